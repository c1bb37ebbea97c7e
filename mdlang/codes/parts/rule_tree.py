"""Rules as a tree of their conditions, so that what several begin with is written once.

A node has effects, and branches. A branch reads one source, and leads to a node for a class of its
symbols, or to a node for each of some single ones. The source is cheap if it is next to those that
were read on the way, so an ending costs little more than its letters.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple, TypeVar

from mdlang import limits
from mdlang.codes.parts.lists import Lists
from mdlang.codes.parts.rules import (
    LARGEST_WEIGHT,
    MOST_CONDITIONS,
    Condition,
    Effect,
    Rule,
    Sources,
)
from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import Urn, padded, place_of
from mdlang.interface.alphabet import NOTHING
from mdlang.interface.rewriting import START, piece_of
from mdlang.machines.machine import Symbols
from mdlang.network import BOUNDARY

Item = TypeVar("Item")
# A count is told one at a time. These are the odds of one more and of no more; the last repeat.
Odds = tuple[tuple[int, int], ...]


class Shape(NamedTuple):
    """A node without effects has a branch for certain, and only its `further` ones are counted."""

    effects: Odds
    branches: Odds
    further: Odds
    singles: Odds  # after a branch's first


_SHAPES = (
    Shape(((3, 1),), ((3, 1),), ((3, 1),), ((3, 1), (5, 1))),
    Shape(((1, 1), (1, 2), (1, 1), (2, 1)), ((1, 2), (1, 1)), ((1, 2), (1, 1)), ((1, 2), (2, 1))),
    Shape(((2, 1), (1, 7), (1, 2)), ((1, 5), (1, 3)), ((1, 7), (1, 3)), ((1, 5), (1, 1))),
)
OLDER, NEWER, ELSEWHERE = range(3)  # where a source is, from the one before
ONE, SEVERAL, COPY, TABLE = range(4)  # the outputs of an effect
LISTED, ALL_BUT, LETTERS_BUT = range(3)  # the symbols of a class
FIRST_WEIGHTS = {
    "step": (16, 16, 8),
    "is class": (16, 8),
    "effect": (32, 4, 4, 8),
    "class": (16, 4, 4),
    "is negative": (24, 8),
    "weight": tuple(3 if size <= 16 else 1 for size in range(1, LARGEST_WEIGHT + 1)),
}
SOURCE_WEIGHT = 4
_BLANK = Effect((), 1)


def shape_at(depth: int) -> Shape:
    return _SHAPES[min(depth, len(_SHAPES) - 1)]


def _odds_after(odds: Odds, count: int) -> tuple[int, int]:
    return odds[min(count, len(odds) - 1)]


@cache
def count_bits(odds: Odds, count: int) -> float:
    *passed, last = (_odds_after(odds, n) for n in range(count + 1))
    return sum(math.log2(sum(each) / each[0]) for each in passed) + math.log2(sum(last) / last[1])


def output_weights(outputs: Sequence[str]) -> list[int]:
    """Rules often write nothing, and an output of several symbols is there to be written."""
    return [12 if name == NOTHING or len(piece_of(name)) > 1 else 3 for name in outputs]


def next_to(read: Sequence[int], neighbours: Mapping[int, int]) -> int | None:
    """The nearest source in one direction from the last that was `read`, past the others."""
    source = read[-1]
    for _ in read:
        if source not in neighbours:
            return None
        if (source := neighbours[source]) not in read:
            return source
    return None


def as_told(members: Set[Item], among: Set[Item], edges: Set[Item]) -> tuple[int, Set[Item]]:
    """A class is told by the symbols that it lacks, if those are fewer."""
    is_letters = members.isdisjoint(edges) and not among.isdisjoint(edges)
    lacking = among - members - edges if is_letters else among - members
    if not 0 < len(lacking) < len(members):
        return LISTED, members
    return LETTERS_BUT if is_letters else ALL_BUT, lacking


class _Branch(NamedTuple):
    source: int
    is_class: bool
    symbols: Symbols


class RuleTree:
    def __init__(self, tape: Tape, lists: Lists, sources: Sources, outputs: Symbols) -> None:
        self._tape, self._lists, self._sources, self._outputs = tape, lists, sources, outputs
        # A family's last values are seldom read where another family repeats them.
        repeated = {n + 1 for n, older in sources.older.items() if older != n + 1}
        self._first_weights = FIRST_WEIGHTS | {
            "source": [1 if n in repeated else SOURCE_WEIGHT for n in range(len(sources))],
            "output": output_weights(outputs),
        }
        self._urns: dict[tuple[str, Hashable], Urn] = {}
        self._nodes = 0

    def code(self, given: Sequence[Rule]) -> list[Rule]:
        rules = [*self._node(given, (), ELSEWHERE)]
        self._tape.note("wiring", "the end of the rules")
        return rules

    def _choose(self, what: str, choice: int, context: Hashable = None) -> int:
        if (what, context) not in self._urns:
            self._urns[what, context] = Urn(self._tape, self._first_weights[what])
        return self._urns[what, context].choose(choice)

    def _count(self, count: int, odds: Odds) -> int:
        read = 0
        while self._tape.flag(count > read, *_odds_after(odds, read)):
            read += 1
            limits.require_within(read, limits.UNITS, "rules")
        return read

    def _node(
        self, given: Sequence[Rule], path: tuple[Condition, ...], step: int
    ) -> Iterator[Rule]:
        """`given` are the rules that begin with `path`, and `step` is where its last source was."""
        self._nodes += 1
        limits.require_within(self._nodes, limits.EDGES, "conditions")
        limits.require_within(len(path), MOST_CONDITIONS, "conditions in a rule")
        effects, below = [], defaultdict(list)
        for rule in given:
            if rule.conditions == path:
                effects.append(rule.effect)
            else:
                below[rule.conditions[len(path)]].append(rule)
        effects.sort(key=lambda effect: (effect.table or (), effect.outputs, effect.weight))
        shape, read = shape_at(len(path)), [source for source, _ in path]
        count = self._count(len(effects), shape.effects)
        for effect in padded(effects, count, _BLANK):
            yield Rule(path, self._effect(effect, read, step))
        branches = self._branches(below)
        if count or not path:
            count = self._count(len(branches), shape.branches)
        else:
            count = 1 + self._count(len(branches) - 1, shape.further)
        for branch in padded(branches, count, _Branch(0, False, ())):
            source, own_step = self._source(branch.source, read, step)
            for symbols in self._conditions(branch, self._sources[source].symbols, shape):
                condition = Condition(source, symbols)
                yield from self._node(below[condition], (*path, condition), own_step)

    def _branches(self, conditions: Collection[Condition]) -> list[_Branch]:
        classes = [_Branch(n, True, symbols) for n, symbols in conditions if len(symbols) > 1]
        singles: defaultdict[int, Symbols] = defaultdict(tuple)
        for source, symbols in conditions:
            if len(symbols) <= 1:
                singles[source] += symbols
        return sorted([*classes, *(_Branch(n, False, own) for n, own in singles.items())])

    def _source(self, given: int, read: Sequence[int], last_step: int) -> tuple[int, int]:
        """With where it is."""
        if read:
            near = [next_to(read, way) for way in (self._sources.older, self._sources.newer)]
            step = self._choose("step", [*near, given].index(given), last_step)
            if step != ELSEWHERE:
                if (source := near[step]) is None:
                    raise self._tape.refuse("a rule reads past the last of its sources")
                return source, step
        return self._choose("source", given, bool(read)), ELSEWHERE

    def _conditions(self, given: _Branch, among: Symbols, shape: Shape) -> list[Symbols]:
        tape = self._tape
        if not among:
            return [()]
        if self._choose("is class", given.is_class):
            found = [self._class(given.symbols, among)]
        else:
            count = 1 + self._count(len(given.symbols) - 1, shape.singles)
            places = sorted(map(among.index, given.symbols))
            found = [(among[place],) for place in tape.places(places, count, len(among))]
        tape.note("wiring", f"rules ask for {' or '.join(map(' '.join, found))}")
        return found

    def _class(self, given: Symbols, among: Symbols) -> Symbols:
        edges = {START, BOUNDARY}
        way, told = as_told(set(given), set(among), edges)
        if self._lists.knows(given):
            way, told = LISTED, set(given)
        way = self._choose("class", way)
        listed = self._lists.code([*told], among, "rule")
        if way == LISTED:
            return listed
        lacking = {*listed, *edges} if way == LETTERS_BUT else set(listed)
        if not (members := tuple(symbol for symbol in among if symbol not in lacking)):
            raise self._tape.refuse("a class has no symbols")
        return members

    def _effect(self, given: Effect, read: Sequence[int], step: int) -> Effect:
        tape, table = self._tape, None
        kind = self._choose("effect", _kind_of(given))
        if kind in (COPY, TABLE):
            source, symbols = given.table or Condition(0, ())
            source, _ = self._source(source, read, step)
            if not (among := self._sources[source].symbols):
                raise tape.refuse("a table reads a unit that has no symbols")
            table = Condition(source, self._class(symbols, among))
        if kind == SEVERAL:
            outputs = self._lists.code(given.outputs, self._outputs, "outputs")
        elif kind == COPY and table:
            outputs = table.symbols
        else:
            count = len(table.symbols) if table else 1
            outputs = tuple(map(self._output, padded(given.outputs, count, "")))
        tape.note("wiring", f"a rule for {' '.join(outputs)}")
        sign = -1 if self._choose("is negative", given.weight < 0) else 1
        weight = sign * (1 + self._choose("weight", abs(given.weight) - 1))
        tape.note("weights", f"a rule adds {weight}")
        return Effect(outputs, weight, table)

    def _output(self, given: str) -> str:
        return self._outputs[self._choose("output", place_of(given, self._outputs))]


def _kind_of(effect: Effect) -> int:
    if effect.table:
        return COPY if effect.table.symbols == effect.outputs else TABLE
    return SEVERAL if len(effect.outputs) > 1 else ONE
