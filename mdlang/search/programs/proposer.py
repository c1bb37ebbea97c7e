"""Programs for a corpus with targets, as proposals for the search."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mdlang.compiler.readings import Floats, scale_rows, wanted_numbers
from mdlang.compiler.tree import ROOT, PrefixTree
from mdlang.interface.alphabet import Alphabet
from mdlang.network import ACTIVATIONS, BOUNDARY, Header, Network, Reading
from mdlang.search.plan import Plan, Prior
from mdlang.search.programs.induction import Attempt, Formula, Induction
from mdlang.search.programs.lowering import network_of
from mdlang.search.programs.signals import ONE, Signal, apply, size, total, with_sums_joined
from mdlang.search.programs.traces import Steps, Trace
from mdlang.search.proposals import Round

_ATTEMPTS = (
    Attempt(feedback=False, tallies=False, rounds=0),
    Attempt(feedback=True, tallies=False, rounds=1),
    Attempt(feedback=False, tallies=True, rounds=2),
    Attempt(feedback=True, tallies=False, rounds=6),
    Attempt(feedback=True, tallies=True, rounds=8),
    Attempt(feedback=False, tallies=False, rounds=6),
    Attempt(feedback=False, tallies=True, rounds=8),
)
# Values computed in all. Symbols get fewer, since other methods suit most corpora of them.
_WORK_ON_NUMBERS, _WORK_ON_SYMBOLS, _WORK_ON_LABELS = 1_500_000_000, 400_000_000, 60_000_000
_MOST_STEPS, _DEEPEST = 16_000, 200
_LONGEST_IDLE = 50
_MOST_INPUTS, _MOST_FED_BACK = 64, 8
_MOST_NUMBERED = 8
_SOFTMAX_GAIN = 16


class _Targets(NamedTuple):
    """The numbers to fit, for each class if targets are symbols, and the outputs made of them."""

    of_class: Floats | None
    outputs: list[Signal]


def propose(plan: Plan, _: Round) -> Iterator[Network | None]:
    alphabet, prior = plan.tree.alphabet, plan.priors[plan.annealed or 0]
    is_numeric = bool(alphabet.answers) or alphabet.feed == "numbers"
    is_open = prior.code.activations == ACTIVATIONS and prior.code.products
    if (is_numeric or is_open) and not alphabet.predicts and len(alphabet.inputs) <= _MOST_INPUTS:
        work = _WORK_ON_LABELS if alphabet.labelled else _WORK_ON_SYMBOLS
        programs = _programs(plan, prior, _WORK_ON_NUMBERS if is_numeric else work)
        while True:
            with np.errstate(all="ignore"):  # a signal that overflows is passed over
                network = next(programs, None)
            if network is None:
                return
            yield network


def _programs(plan: Plan, prior: Prior, work: int) -> Iterator[Network]:
    alphabet, rng = plan.tree.alphabet, random.Random(f"{plan.seed}/programs")
    targets = _targets(alphabet, prior.reading)
    steps = _steps(plan.tree, targets.of_class)
    ends = np.flatnonzero(np.isfinite(steps.targets).any(axis=0) & (steps.depths < _DEEPEST))
    if not len(ends):
        return
    trace = Trace(steps, sorted(ends.tolist(), key=lambda _: rng.random()), _MOST_STEPS)
    induction = Induction(trace, *_inputs(alphabet), prior.code, alphabet.numeric, rng)
    header = Header.of(None, prior.code, prior.reading)
    best = [Formula(ONE * 0, np.inf, fits=False, is_exact=False)] * len(steps.targets)
    solved: set[int] = set()
    for attempt in _ATTEMPTS if induction.channels else _ATTEMPTS[:2]:
        if len(best) > _MOST_FED_BACK:
            attempt = attempt._replace(feedback=False)
        unsolved = [number for number in range(len(best)) if number not in solved]
        for done, number in enumerate(unsolved):
            allowance = induction.work + (work - induction.work) // (len(unsolved) - done)
            for formula in induction.formulas(number, attempt):
                signals = [formula.signal if n == number else f.signal for n, f in enumerate(best)]
                yield network_of(alphabet, signals, targets.outputs, header)
                if formula.fits and (joined := [*map(with_sums_joined, signals)]) != signals:
                    yield network_of(alphabet, joined, targets.outputs, header)
                best[number] = min(best[number], formula, key=lambda f: (not f.fits, f.bits))
                if formula.is_exact:
                    solved.add(number)
                if formula.is_exact or (attempt.rounds and induction.work > allowance):
                    break
        if attempt.rounds > 1 and (induction.work > work or all(formula.fits for formula in best)):
            return


def _numerals(symbols: tuple[str, ...]) -> list[int] | None:
    """The whole numbers that symbols spell, if they all do; # counts as 0."""
    if all(re.fullmatch(rf"0|-?[1-9][0-9]{{0,4}}|{BOUNDARY}", symbol) for symbol in symbols):
        return [0 if symbol == BOUNDARY else int(symbol) for symbol in symbols]
    return None


def _inputs(alphabet: Alphabet) -> tuple[list[Signal], list[Signal]]:
    """The inputs as numbers, and as flags. A symbol's number is what it spells, or its place
    among a few."""
    inputs = [Signal("input", number=n) for n in range(len(alphabet.inputs))]
    if alphabet.has_channels or alphabet.feed == "expression":
        return inputs, []
    numbers = _numerals(alphabet.inputs) or range(len(inputs))
    if isinstance(numbers, range) and len(inputs) > _MOST_NUMBERED:
        return [], inputs
    value = total(zip(inputs, numbers, strict=True))
    return [value if len(value.terms) == 1 else apply("linear", value)], inputs


def _targets(alphabet: Alphabet, reading: Reading) -> _Targets:
    targets = [Signal("target", number=n) for n in range(len(alphabet.outputs))]
    if alphabet.numeric:
        return _Targets(None, targets)
    if alphabet.targets == "bit":
        return _Targets(np.array([[0.0], [1.0]]), targets)
    numbers = BOUNDARY not in alphabet.outputs and _numerals(alphabet.outputs)
    if len(targets) == 2:
        table, outputs = np.array([[0.0], [1.0]]), [1 - targets[0], targets[0]]
    elif numbers:
        table = np.array(numbers, np.float64)[:, None]
        outputs = [1 - size(targets[0] - number) for number in numbers]
    else:
        table, outputs = np.eye(len(targets)), targets
    gain = _SOFTMAX_GAIN if reading == "softmax" else 1
    return _Targets(table, [output * gain for output in outputs])


def _steps(tree: PrefixTree, of_class: Floats | None) -> Steps:
    """A node with several targets takes the commonest."""
    due = [max(counts, key=counts.__getitem__) if counts else None for counts in tree.counts]
    kept = _without_idling(tree, due)
    parents = [ROOT if parent == ROOT else kept[parent] for parent in tree.parents]
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent == ROOT else depths[parent] + 1)
    scored = [node for node, target in enumerate(due) if target is not None and kept[node] == node]
    commonest = np.array([due[node] for node in scored], np.int64)
    rows = wanted_numbers(commonest, tree.alphabet) if of_class is None else of_class[commonest]
    targets = np.full((rows.shape[1], len(tree)), np.nan)
    targets[:, scored], scales = rows.T, np.ones_like(targets)
    if of_class is None:
        scales[:, scored] = scale_rows(commonest, tree.alphabet).T
    inputs = np.array(tree.alphabet.vectors, np.float64)[tree.tokens].T
    return Steps(np.array(parents), np.array(depths), inputs, targets, scales)


def _without_idling(tree: PrefixTree, due: list[int | None]) -> list[int]:
    """The node that stands for each. A long run of one input and one target is cut short, so
    that what follows it is still near enough to the start to be looked at."""
    kept: list[int] = []
    runs: list[int] = []
    for node, parent in enumerate(tree.parents):
        repeats = parent != ROOT and tree.tokens[node] == tree.tokens[parent]
        is_idle = repeats and due[node] is not None and due[node] == due[parent]
        runs.append(runs[parent] + 1 if is_idle else 1)
        kept.append(kept[parent] if runs[node] > _LONGEST_IDLE else node)
    return kept
