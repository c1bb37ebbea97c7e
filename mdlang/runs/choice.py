"""A run's answer: the network of fewest total bits or, if it is steered, the shortest proved."""

from typing import NamedTuple

from mdlang.runs.folder import UNCONSTRAINED
from mdlang.search.plan import Plan
from mdlang.search.state import Found, Improvement, Standing

_STEERED = "The specification steered this search: this is not learning from the corpus alone."
_BUILT = "The network descends from one that was built from the task's machine."


class Choice(NamedTuple):
    """`log` leads up to `found`. `reasons` go in its file, and `notes` add what a proof cost."""

    found: Found | None
    log: tuple[Improvement, ...]
    unconstrained: Found | None = None
    built: bool = False
    reasons: tuple[str, ...] = ()
    is_proved: bool = False

    @property
    def notes(self) -> tuple[str, ...]:
        if not (self.found and self.unconstrained and self.is_proved):
            return self.reasons
        total = self.unconstrained.total_bits
        more = self.found.total_bits - total
        cost = f"cost {more:.2f} bits" if more > 0 else "cost nothing"
        return *self.reasons, f"The proof {cost}: {UNCONSTRAINED} takes {total:.2f} in all."


def choose(plan: Plan, standing: Standing) -> Choice:
    best, leader = standing.best, standing.findings.leader
    if not plan.steering:
        return Choice(best, standing.log)
    if not leader:
        return Choice(best, standing.log, best, reasons=(_STEERED, "No network was proved."))
    reasons = [_STEERED, _BUILT] if leader.built else [_STEERED]
    if not leader.proved:
        reasons.append("No network was proved. This one was right for longest.")
    log = standing.findings_log
    return Choice(leader.found, log, best, leader.built, (*reasons,), leader.proved)
