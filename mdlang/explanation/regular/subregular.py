"""A regular language as a few constraints, which are proved to give just that language.

Each round takes a shortest string that the constraints so far let through wrongly, and adds one
that rules it out and that every string of the language obeys.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain, combinations, islice
from typing import NamedTuple, TypeAlias

from mdlang.graphs import reachable
from mdlang.machines.machine import Machine, Symbols
from mdlang.verifier.deadline import Deadline, OutOfTimeError

Word: TypeAlias = tuple[int, ...]  # of classes of symbols, by their numbers
_Progress: TypeAlias = tuple[int, int]  # a bit for each matched prefix of a pattern, and a count
_MOST_CONSTRAINTS = 8
_LONGEST_PATTERN = 8
_MOST_COUNTED = 12
_MOST_SUBSEQUENCES = 200


@dataclass(frozen=True)
class Language:
    """A complete automaton that starts in state 0, over the classes of symbols that act alike."""

    classes: tuple[Symbols, ...]
    rows: tuple[tuple[int, ...], ...]
    accepting: frozenset[int]

    @staticmethod
    def of(acceptor: Machine, symbols: Sequence[str]) -> "Language":
        """From a minimal one, without guards, whose outputs are its accepting states."""
        number, stuck = {state: n for n, state in enumerate(acceptor.states)}, len(acceptor.states)
        columns: dict[tuple[int, ...], Symbols] = {}
        for symbol in symbols:
            cells = (acceptor.table.get((state, (symbol,))) for state in acceptor.states)
            column = (*(number[cell[0].target] if cell else stuck for cell in cells), stuck)
            columns[column] = (*columns.get(column, ()), symbol)
        accepting = frozenset(number[output.state] for output in acceptor.outputs)
        return Language(tuple(columns.values()), tuple(zip(*columns, strict=True)), accepting)

    @cached_property
    def complement(self) -> "Language":
        return replace(self, accepting=frozenset(range(len(self.rows))) - self.accepting)

    @cached_property
    def live(self) -> set[int]:
        """The states from which some string is accepted."""
        sources: list[list[int]] = [[] for _ in self.rows]
        for state, row in enumerate(self.rows):
            for target in row:
                sources[target].append(state)
        return set(reachable(self.accepting, sources.__getitem__))

    @cached_property
    def every(self) -> frozenset[int]:
        return frozenset(range(len(self.classes)))

    @cached_property
    def tier(self) -> frozenset[int]:
        """The classes that ever change the state."""
        moves = (c for state, row in enumerate(self.rows) for c, t in enumerate(row) if t != state)
        return frozenset(moves)


class Pattern(NamedTuple):
    """Something to count in a string, once the symbols off the `tier` are erased.

    Each place has the classes that fit it. A subsequence, or a factor at an edge, counts once.
    """

    places: tuple[frozenset[int], ...]
    tier: frozenset[int]
    at_start: bool = False
    at_end: bool = False
    is_subsequence: bool = False

    @property
    def recurs(self) -> bool:
        return not (self.at_start or self.at_end or self.is_subsequence)


@dataclass(frozen=True)
class Constraint:
    """A pattern's count is among `counts`: modulo `size`, or else with `size` - 1 for any more."""

    pattern: Pattern
    size: int = 2
    is_modular: bool = False
    counts: frozenset[int] = frozenset()

    start = (1, 0)

    @property
    def negated(self) -> "Constraint":
        return replace(self, counts=frozenset(range(self.size)) - self.counts)

    def step(self, progress: _Progress, symbol: int) -> _Progress:
        """Baeza-Yates and Gonnet's shift-and."""
        pattern, (prefixes, count) = self.pattern, progress
        if symbol not in pattern.tier:
            return progress
        longer = (prefixes & self._fitted[symbol]) << 1
        if pattern.is_subsequence:
            longer |= prefixes
        elif not pattern.at_start:
            longer |= 1
        found = longer >> len(pattern.places)
        if pattern.at_end:
            return longer, found
        count += found
        return longer, count % self.size if self.is_modular else min(count, self.size - 1)

    def count(self, progress: _Progress) -> int:
        return progress[1] if self.pattern.places else progress[0] & 1

    def count_in(self, word: Word) -> int:
        return self.count(reduce(self.step, word, self.start))

    @cached_property
    def _fitted(self) -> dict[int, int]:
        places = list(enumerate(self.pattern.places))
        return {c: sum(1 << n for n, place in places if c in place) for c in self.pattern.tier}


class Description(NamedTuple):
    """A string obeys all of the constraints or, with `any_of`, at least one."""

    constraints: tuple[Constraint, ...]
    any_of: bool = False


def descriptions(language: Language, work: int) -> Iterator[Description]:
    """One for each style of constraint that is enough, each found within so much work."""
    for any_of in (False, True):
        search = _Search(language.complement if any_of else language)
        for style in search.styles:
            search.budget = Deadline.after_work(work)
            with suppress(OutOfTimeError):
                if found := search.conjunction(style):
                    yield Description(tuple(c.negated if any_of else c for c in found), any_of)


_Style: TypeAlias = Sequence[Callable[[Word], Iterable[Constraint]]]


class _Search:
    budget: Deadline

    def __init__(self, language: Language) -> None:
        self._language = language
        self.styles: list[_Style] = [
            [self._factors, self._tallies],
            [self._tallies, self._factors],
            [self._tallies, self._subsequences],
            [self._tallies, self._subsequences, self._factors_on_any_tier],
        ]

    def conjunction(self, style: _Style) -> list[Constraint] | None:
        chosen: list[Constraint] = []
        while (wrong := self._shortest(chosen, accepted=False)) is not None:
            found = next(chain.from_iterable(kind(wrong) for kind in style), None)
            if not found or len(chosen) == _MOST_CONSTRAINTS:
                return None
            chosen.append(found)
        for constraint in chosen[:-1]:
            rest = [other for other in chosen if other != constraint]
            if self._shortest(rest, accepted=False) is None:
                chosen = rest
        return chosen

    def _shortest(self, constraints: Sequence[Constraint], accepted: bool) -> Word | None:
        """Of the strings that obey the constraints, and are in the language or else outside it."""
        language, start = self._language, (0, (Constraint.start,) * len(constraints))
        words: dict[Hashable, Word] = {start: ()}
        waiting = [start]
        for node in waiting:
            state, progress = node
            pairs = list(zip(constraints, progress, strict=True))
            obeys = all(constraint.count(at) in constraint.counts for constraint, at in pairs)
            if obeys and (state in language.accepting) == accepted:
                return words[node]
            if any(_is_broken_for_good(constraint, at) for constraint, at in pairs):
                continue
            self.budget.check(len(language.classes) * (1 + len(constraints)))
            for symbol, target in enumerate(language.rows[state]):
                after = target, tuple(constraint.step(at, symbol) for constraint, at in pairs)
                if after not in words:
                    words[after] = (*words[node], symbol)
                    waiting.append(after)
        return None

    @cached_property
    def _example(self) -> Word:
        """What every string must have is in this one."""
        return self._shortest([], accepted=True) or ()

    def _against(self, wrong: Word, blank: Constraint) -> Constraint | None:
        """With the counts that the language has, unless the wrong string's is one of them."""
        language, ruled_out, counts = self._language, blank.count_in(wrong), set()
        waiting, seen = [(0, blank.start)], {(0, blank.start)}
        for state, progress in waiting:
            if state in language.accepting:
                counts.add(blank.count(progress))
                if ruled_out in counts:
                    return None
            self.budget.check(len(language.classes))
            for symbol, target in enumerate(language.rows[state]):
                after = target, blank.step(progress, symbol)
                if target in language.live and after not in seen:
                    seen.add(after)
                    waiting.append(after)
        return replace(blank, counts=frozenset(counts)) if counts else None

    def _counted(self, wrong: Word, pattern: Pattern) -> Iterator[Constraint]:
        """By a remainder, or else by bounds."""
        most = min(len(self._language.rows), _MOST_COUNTED) if pattern.recurs else 1
        moduli = range(2, most + 1) if len(pattern.places) <= 2 else ()
        bounded = self._against(wrong, Constraint(pattern, most + 1))
        if bounded and max(bounded.counts, default=0) < most and _is_run(bounded.counts):
            yield bounded
            return
        for modulus in moduli:
            if modular := self._against(wrong, Constraint(pattern, modulus, is_modular=True)):
                yield modular
        if bounded and _is_run(bounded.counts):
            yield bounded

    def _tallies(self, wrong: Word) -> Iterator[Constraint]:
        language = self._language
        singles = [frozenset([symbol]) for symbol in sorted(language.tier)]
        for place in dict.fromkeys([*singles, language.tier, language.every]):
            yield from self._counted(wrong, Pattern((place,), language.every))

    def _factors(self, wrong: Word) -> Iterator[Constraint]:
        tier = self._language.tier
        words = [[symbol for symbol in word if symbol in tier] for word in (self._example, wrong)]
        for size in range(2, _LONGEST_PATTERN + 1):
            for pattern in dict.fromkeys(p for word in words for p in _windows(word, size, tier)):
                yield from self._counted(wrong, pattern)

    def _factors_on_any_tier(self, wrong: Word) -> Iterator[Constraint]:
        """Each is on as small a tier as keeps it true, which makes it rule out more."""
        for constraint in self._factors(wrong):
            pattern = constraint.pattern
            for symbol in sorted(pattern.tier.difference(*pattern.places)):
                smaller = constraint.pattern._replace(tier=constraint.pattern.tier - {symbol})
                found = self._against(wrong, replace(constraint, pattern=smaller))
                if found and found.counts == constraint.counts == {0}:
                    constraint = found
            yield constraint

    def _subsequences(self, wrong: Word) -> Iterator[Constraint]:
        parts = (
            part
            for size in range(2, _LONGEST_PATTERN + 1)
            for word in (wrong, self._example)
            for part in dict.fromkeys(islice(combinations(word, size), _MOST_SUBSEQUENCES))
        )
        for part in islice(parts, _MOST_SUBSEQUENCES):
            pattern = Pattern(_places(part), self._language.every, is_subsequence=True)
            yield from self._counted(wrong, pattern)


def _windows(word: Sequence[int], size: int, tier: frozenset[int]) -> Iterator[Pattern]:
    """The factors of a word between its two edges, each of which takes a place."""
    for first in range(-1, len(word) + 2 - size):
        inside = word[max(first, 0) : first + size]
        at_start, at_end = first < 0, first + size > len(word)
        if not (at_start and at_end and inside):  # to list whole strings describes nothing
            yield Pattern(_places(inside), tier, at_start, at_end)


def _places(word: Sequence[int]) -> tuple[frozenset[int], ...]:
    return tuple(frozenset([symbol]) for symbol in word)


def _is_run(counts: frozenset[int]) -> bool:
    return bool(counts) and len(counts) == max(counts) - min(counts) + 1


def _is_broken_for_good(constraint: Constraint, progress: _Progress) -> bool:
    only_grows = not (constraint.is_modular or constraint.pattern.at_end)
    return only_grows and progress[1] > max(constraint.counts)
