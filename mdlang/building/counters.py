"""A machine's counters as running sums of a network's inputs.

A network cannot reset an unbounded number without a product. But where a form of the counters is
tested, it is as a rule a sum over what was read, such as a's less b's. That sum is solved for.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from math import lcm
from typing import NamedTuple

from flint import fmpq_mat

from mdlang.building.logic import UnwritableError
from mdlang.machines.machine import Affine, Configuration
from mdlang.specs.machine_task import MachineTask, Way

_CONFIGURATIONS, _EQUATIONS = 1_500, 1_000


class Feature(NamedTuple):
    """An input, where it is read in one control state, or in any if that is ""."""

    control: str
    channel: int


Tally = tuple[tuple[Feature, int], ...]  # each feature's weight in a running sum
_Arrival = tuple[tuple[int, ...], Mapping[Feature, int]]  # the counters, and each feature's sum


class Form(NamedTuple):
    """A positive multiple of a form of the counters is `tally` plus `constant`."""

    tally: Tally
    constant: int


def features(task: MachineTask, way: Way) -> dict[Feature, int]:
    return {
        Feature(control, channel): int(value)
        for channel, value in enumerate(task.alphabet.vectors[way.token])
        for control in ("", way.move.source)
        if value
    }


class Counters:
    def __init__(self, task: MachineTask) -> None:
        self._task = task
        self._arrivals: dict[str, list[_Arrival]] = defaultdict(list)
        sums: dict[Configuration, Counter[Feature]] = {task.start: Counter()}
        for at in islice(waiting := [task.start], _CONFIGURATIONS if task.start.counters else 0):
            for way in task.open_ways(at):
                after, total = task.after(way.move, at), sums[at].copy()
                total.update(features(task, way))
                self._arrivals[after.state].append((after.counters, total))
                if sums.setdefault(after, total) is total:
                    waiting.append(after)

    def tests(self) -> list[Form]:
        """Those forms of which it is enough to know whether they are above 0."""
        tests = []
        for control, arrivals in self._arrivals.items():
            for guard in self._task.tested(control):
                signs = {max(-1, min(guard.at(counters), 1)) for counters, _ in arrivals}
                if len(signs) > 1:
                    form = _solved(guard, arrivals[:_EQUATIONS])
                    if 1 in signs:
                        tests.append(form)
                    if -1 in signs:
                        tests.append(Form(form.tally, form.constant + 1))
        return list(dict.fromkeys(tests))

    def value(self) -> Form:
        """The number that is due, wherever one is."""
        targets = ((c, each.target) for c in self._arrivals for each in self._task.due[c])
        due = {c: target for c, target in targets if isinstance(target, Affine)}
        if len(set(due.values())) != 1:
            raise UnwritableError
        arrivals = (each for control in due for each in self._arrivals[control][:_EQUATIONS])
        return _solved(next(iter(due.values())), arrivals)


def _solved(form: Affine, arrivals: Iterable[_Arrival]) -> Form:
    """Features of any control come first, so that they are used where they will do."""
    equations = [(form.at(counters), sums) for counters, sums in arrivals]
    columns = sorted({feature for _, sums in equations for feature in sums})
    rows = [[1, *(sums.get(f, 0) for f in columns), value] for value, sums in equations]
    reduced, rank = fmpq_mat(rows).rref()
    solution = {}
    for row in range(rank):
        pivot = next(column for column in range(reduced.ncols()) if reduced[row, column])
        solution[pivot] = reduced[row, len(columns) + 1]
    if len(columns) + 1 in solution:
        raise UnwritableError
    scale = lcm(*(int(weight.q) for weight in solution.values()))
    whole = {column: int((weight * scale).p) for column, weight in solution.items() if weight}
    return Form(tuple((columns[n - 1], w) for n, w in whole.items() if n), whole.get(0, 0))
