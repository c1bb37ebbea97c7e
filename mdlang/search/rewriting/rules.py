"""A rule: where all of its conditions hold, a weight is added to some outputs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.search.rewriting.contexts import Steps
from mdlang.search.rewriting.words import ALWAYS, EMPTY, Members, Values

_MOST_BITS_KEPT = 200_000_000
Conditions = tuple[tuple[int, Members], ...]  # slots in order, and the values that each may hold


class Target(NamedTuple):
    """All of `outputs` or, with a `slot`, the one that is paired with its value in `sources`."""

    outputs: Members
    slot: int = ALWAYS
    sources: Members = ()

    @staticmethod
    def paired(slot: int, pairs: dict[int, int]) -> "Target":
        sources = tuple(sorted(pairs))
        return Target(tuple(pairs[source] for source in sources), slot, sources)

    @property
    def copies(self) -> bool:
        return self.sources == self.outputs

    def table(self, values: int) -> Values:
        """The outputs for each value of the slot, or -1."""
        if self.slot == ALWAYS:
            return np.array([self.outputs], np.int16)
        table = np.full((values, 1), -1, np.int16)
        table[list(self.sources), 0] = self.outputs
        return table


class Rule(NamedTuple):
    target: Target
    conditions: Conditions = ()

    @property
    def slots(self) -> set[int]:
        return {self.target.slot, *(slot for slot, _ in self.conditions)}

    def within(self, domains: NDArray[np.bool_]) -> "Rule | None":
        """Without the symbols that its slots cannot hold, unless nothing is left of it."""
        rule, target = self, self.target
        for slot, members in self.conditions:
            if members == (EMPTY,):
                continue
            if not (kept := tuple(n for n in members if domains[slot, n])):
                return None
            rule = rule.where(slot, kept)
        if target.slot == ALWAYS:
            return rule
        pairs = zip(target.sources, target.outputs, strict=True)
        held = {source: output for source, output in pairs if domains[target.slot, source]}
        return rule._replace(target=Target.paired(target.slot, held)) if len(held) > 1 else None

    def where(self, slot: int, members: Members | None) -> "Rule":
        """With another condition on a slot, or none."""
        others = [condition for condition in self.conditions if condition[0] != slot]
        own = [(slot, members)] if members else []
        return Rule(self.target, tuple(sorted(others + own)))


class Cover(NamedTuple):
    """The steps at which a rule holds, its outputs at each, and how often one of them is right."""

    rows: NDArray[np.int64]
    outputs: Values
    times: NDArray[np.float64]
    hits: float
    packed: NDArray[np.uint64]  # the rows, as a bit for each step


def mask(members: Members, values: int) -> NDArray[np.bool_]:
    allowed = np.zeros(values, bool)
    allowed[list(members)] = True
    return allowed


def members_of(allowed: NDArray[np.bool_]) -> Members:
    return tuple(allowed.nonzero()[0].tolist())


class Covers:
    """Finds where rules hold, and remembers where each condition does."""

    def __init__(self, steps: Steps, values: int) -> None:
        self._steps, self._values = steps, values
        self._columns = np.ascontiguousarray(steps.values.T)
        self._rows = np.arange(len(steps.targets))
        self._met: dict[tuple[int, Members], NDArray[np.uint64]] = {}

    def packed(self, rule: Rule) -> NDArray[np.uint64]:
        """A bit for each step."""
        target = rule.target
        met = self.where(target.slot, target.sources or (0,))
        for slot, members in rule.conditions:
            met = met & self.where(slot, members)
        return met

    def where(self, slot: int, members: Members) -> NDArray[np.uint64]:
        if (slot, members) not in self._met:
            if len(self._met) * len(self._rows) > _MOST_BITS_KEPT:
                self._met.clear()
            held = mask(members, self._values).take(self._columns[slot])
            padded = np.append(held, np.zeros(-len(held) % 64, bool))
            self._met[slot, members] = np.packbits(padded, bitorder="little").view(np.uint64)
        return self._met[slot, members]

    def whole(self, target: Target) -> Cover:
        """Of a rule with no conditions. Rows are shared where they can be, and hits not counted."""
        if target.slot != ALWAYS:
            return self.of(Rule(target))
        outputs = np.tile(target.table(self._values), (len(self._rows), 1))
        return Cover(self._rows, outputs, self._steps.times, 0.0, self.packed(Rule(target)))

    def rows(self, rule: Rule) -> NDArray[np.int64]:
        bits = np.unpackbits(self.packed(rule).view(np.uint8), bitorder="little")
        return bits.view(bool).nonzero()[0]

    def of(self, rule: Rule) -> Cover:
        steps, target = self._steps, rule.target
        packed, rows = self.packed(rule), self.rows(rule)
        outputs = target.table(self._values).take(self._columns[target.slot].take(rows), axis=0)
        times = steps.times.take(rows)
        right = outputs == steps.targets.take(rows)[:, None]
        return Cover(rows, outputs, times, float(times[right.nonzero()[0]].sum()), packed)
