"""Odds for the moves of a task's machine, counted from the corpus."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from mdlang.compiler.tree import PrefixTree
from mdlang.machines.machine import Configuration, holds
from mdlang.search.steering.judged import DemandTree
from mdlang.search.tables.odds import Choice, Rounder
from mdlang.specs.machine_task import MachineTask

_Context = tuple[int, ...]  # the moves that are open together, by their places in their state
_UNSEEN = 0.5  # added to every count
_MARGIN = 2  # times the tolerance: the least share that a legal symbol is counted with
_FITTING_ROUNDS = 40


def counted_odds(task: MachineTask, tree: PrefixTree) -> list[Fraction]:
    """For each move. Configurations near the start count too, if the corpus never reaches them."""
    counts: dict[str, dict[_Context, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
    for node, step in enumerate(DemandTree(tree, task).steps):
        if step:
            at, seen = (
                cast(Configuration, step.state),
                tree.counts[node] if node < len(tree) else {},
            )
            legal = {n: due for n, due in enumerate(task.due[at.state]) if holds(due.guard, at)}
            times = {n: seen.get(cast(int, due.target), 0) for n, due in legal.items()}
            counts[at.state][tuple(legal)].update(times)
    rounder, odds = Rounder(), {}
    for state in task.machine.states:
        choice = _choice(counts[state], len(task.due[state]), _MARGIN * task.tolerance)
        odds[state] = iter(rounder.rounded(choice))
    return [Fraction(next(odds[move.source])) for move in task.machine.moves]


def _choice(counts: dict[_Context, Counter[int]], moves: int, least: float) -> Choice:
    times, masses, is_open = [0.0] * moves, [], [0] * moves
    for place, (context, seen) in enumerate(counts.items()):
        own = [max(seen[move] + _UNSEEN, least * seen.total()) for move in context]
        masses.append(sum(own))
        for move, count in zip(context, own, strict=True):
            times[move] += count
            is_open[move] |= 1 << place
    return Choice(masses, is_open, times, _fitted([*counts], masses, times))


def _fitted(
    contexts: Sequence[_Context], masses: Sequence[float], times: Sequence[float]
) -> list[float]:
    """The likeliest odds, by Hunter's minorise-maximise steps for Luce's model of choice."""
    odds = [1.0] * len(times)
    for _ in range(_FITTING_ROUNDS if len(contexts) > 1 else 1):
        exposures = [0.0] * len(times)
        for context, mass in zip(contexts, masses, strict=True):
            share = mass / sum(odds[move] for move in context)
            for move in context:
                exposures[move] += share
        odds = [n / exposure if n else 1.0 for n, exposure in zip(times, exposures, strict=True)]
    return odds
