"""Which of a run's networks is its answer, and what must be said where that is not the shortest."""

from collections.abc import Callable
from typing import NamedTuple

from mdlang.corpus.data import Corpus
from mdlang.runs.folder import UNCONSTRAINED
from mdlang.scoring.predictor import Predictor
from mdlang.search.automata.tightness import is_much_wider
from mdlang.search.plan import Plan
from mdlang.search.programs.agreement import agree_when_longer
from mdlang.search.rules import displaces, is_exact
from mdlang.search.schedule import held_rule
from mdlang.search.state import Found, Improvement, Standing

_STEERED = "The specification steered this search: this is not learning from the corpus alone."
_BUILT = "The network descends from one that was built from the task's machine."
_RULE = "Chosen as an exact fit. The shortest network gets labels wrong, or accepts far more."
_NOISY_RULE = "Chosen as an automaton with exceptions. The shortest network has more, or is looser."
_PROGRAM = "Chosen as an exact fit. The shortest network departs from it, here or on longer inputs."
_AUTOMATON = "Chosen for keeping to the automaton that the corpus shows; the shortest need not."
# A network with over this share of a program's bits is taken for a trimmed copy, not a rival.
_TRIMMED = 0.5


class Choice(NamedTuple):
    """`log` leads up to `found`. `reasons` go in its file, and `notes` add what it cost."""

    found: Found | None
    log: tuple[Improvement, ...]
    unconstrained: Found | None = None
    built: bool = False
    reasons: tuple[str, ...] = ()
    gain: str | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        if not (self.found and self.unconstrained and self.gain):
            return self.reasons
        total = self.unconstrained.total_bits
        more = self.found.total_bits - total
        cost = f"cost {more:.2f} bits" if more > 0 else "cost nothing"
        return *self.reasons, f"{self.gain} {cost}: {UNCONSTRAINED} takes {total:.2f} in all."


def choose(plan: Plan, standing: Standing, errs: Callable[[Found, Found], bool]) -> Choice:
    best, leader, rule = standing.best, standing.findings.leader, standing.findings.rule
    if leader:
        reasons = [_STEERED, *[_BUILT] * leader.built]
        if not leader.proved:
            reasons.append("No network was proved. This one was right for longest.")
        gain = "The proof" if leader.proved else None
        return Choice(leader.found, standing.findings_log, best, leader.built, (*reasons,), gain)
    if plan.steering:
        return Choice(best, standing.log, best, reasons=(_STEERED, "No network was proved."))
    if plan.tree.alphabet.predicts:
        rule = held_rule(plan, standing)
    if rule and best and rule.total_bits > best.total_bits and errs(best, rule):
        reason = _reason(plan, rule)
        return Choice(rule, standing.findings_log, best, reasons=(reason,), gain="That")
    return Choice(best, standing.log)


def _reason(plan: Plan, rule: Found) -> str:
    if plan.tree.alphabet.predicts:
        return _AUTOMATON
    if not is_exact(plan, rule):
        return _NOISY_RULE
    return _PROGRAM if plan.tree.alphabet.numeric else _RULE


def departs(plan: Plan, corpus: Corpus, found: Found, rule: Found) -> bool:
    """Whether a network gets wrong what the rule gets right, or goes far beyond it."""
    network = plan.network(found.genes, found.prior)
    program = plan.network(rule.genes, rule.prior)
    if corpus.alphabet.numeric:
        is_trimmed = found.model_bits > _TRIMMED * rule.model_bits
        is_worse = found.data_bits > rule.data_bits
        return is_worse or (is_trimmed and not agree_when_longer(program, network, corpus))
    if corpus.alphabet.predicts:  # it is presumed to leak, unless it is far the shorter
        return rule.total_bits - found.total_bits < found.model_bits
    if not is_exact(plan, rule):
        return not displaces(plan, found, rule)
    predictor = Predictor(network, corpus.alphabet)
    return any(
        not answers.right(scored.targets).all()
        for _, scored, answers in predictor.scored_answers(corpus.examples)
    ) or is_much_wider(network, program, plan.tree)
