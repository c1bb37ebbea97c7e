"""What a rule can see at each step: a number in each of a few slots."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.codes.parts.rewriting import spell_chunks, vowel_sets
from mdlang.codes.parts.tape import Writer
from mdlang.interface.aligner import SPELT, Aligner, Alignment, Numbers
from mdlang.interface.alphabet import NOTHING
from mdlang.interface.rewriting import (
    MORE,
    START,
    Pair,
    Symbols,
    cell_of,
    is_cell,
    letters_and_results,
    piece_name,
    spelling_bits,
)
from mdlang.network import BOUNDARY

Values = NDArray[np.int16]
Members = tuple[int, ...]  # sorted numbers of symbols
Kind = Literal["always", "read", "spelt", "tier", "heard", "odd", "tag", "cell"]
Side = Literal["read", "spelt", "tag", "cell", "none"]
EMPTY = 0  # what a slot holds where there is no symbol, and the piece that has none
ESCAPE = 1  # the number of MORE
_MOST_CELLS = 128
_AHEAD, _BEHIND, _SPELT, _TIER, _COPIED = 5, 6, 4, 2, 3  # how far rules reach


class Slot(NamedTuple):
    """`read` is the symbol `depth` places ahead. `spelt` counts back through what has been spelt,
    and `tier` through those of its `members` that were read before, of which the first is `START`.
    `heard` is the last member that was read or spelt, `tag` and `cell` the one that the word has,
    and `odd` alternates.
    """

    kind: Kind
    depth: int = 0
    members: Members = ()

    @property
    def side(self) -> Side:
        """Which inputs its symbols come from."""
        if self.kind in ("always", "odd"):
            return "none"
        return self.kind if self.kind in ("spelt", "tag", "cell") else "read"


ALWAYS, HERE = range(2)  # the first slots


class Steps(NamedTuple):
    """The slots' values at each step, its right output, and how often it occurs.

    The places of all words come first, and then the steps at which pieces are spelt.
    """

    values: Values
    targets: Values
    times: NDArray[np.float64]


class Words:
    """Pairs in the order of reading, with their symbols numbered. The outputs are numbered first.

    `chunks` are the pieces of several symbols that may be outputs. The pairs may be a sample of
    `every` one, whose symbols and tags are all numbered.
    """

    def __init__(
        self,
        counted: Sequence[tuple[Pair, float]],
        every: Sequence[Pair],
        backwards: bool,
        chunks: Iterable[Symbols],
        spaced: bool = False,
    ) -> None:
        self.backwards, self._every = backwards, every
        self.pairs = [pair.backwards() if backwards else pair for pair, _ in counted]
        letters, said = letters_and_results(every, spaced)
        tags = sorted({tag for pair in every for tag in pair.tags})
        cells = Counter(cell for pair in every for cell in cell_of(pair.tags))
        tags += sorted(cell for cell, count in cells.most_common(_MOST_CELLS) if count > 1)
        longer = sorted(chunk[::-1] if backwards else chunk for chunk in chunks)
        pieces = [*((symbol,) for symbol in sorted(said)), *longer]
        outputs = [NOTHING, MORE, *(piece_name(piece, backwards) for piece in pieces)]
        symbols = [*outputs, *sorted(letters - said), BOUNDARY, START]
        self.names, self.outputs = [*symbols, *tags], len(outputs)
        self.number = {symbol: n for n, symbol in enumerate(symbols)}
        self.pieces = {(): EMPTY} | {piece: n for n, piece in enumerate(pieces, ESCAPE + 1)}
        self._tag_number = {tag: n for n, tag in enumerate(tags, len(symbols))}
        self.cells = tuple(n for tag, n in self._tag_number.items() if is_cell(tag))
        self.tags = tuple(n for tag, n in self._tag_number.items() if not is_cell(tag))
        self.letters, self.said = self.numbered(letters), self.numbered(said)
        self.edges = self.numbered([BOUNDARY, START])
        self.vowels, self.vowel_like = map(self.numbered, vowel_sets([*letters, BOUNDARY, START]))
        self.symbol_bits = spelling_bits(len(said))
        self.chunks = tuple(self.pieces[chunk] for chunk in longer)
        self.chunks_bits, self.opposites = cache(self._chunks_bits), cache(self._opposites)
        self.times = np.array([times for _, times in counted], np.float64)
        self.read, self.starts = self._joined((START, *p.source, BOUNDARY) for p in self.pairs)
        self.written, _ = self._joined(pair.result for pair in self.pairs)
        self.word_at = np.repeat(np.arange(len(counted)), np.diff(self.starts))

    def numbered(self, symbols: Iterable[str]) -> Members:
        return tuple(sorted(self.number[symbol] for symbol in symbols))

    def _chunks_bits(self, unused: Members) -> int:
        tape = Writer()
        spell_chunks(tape, [self.names[n] for n in range(self.outputs) if n not in unused])
        return tape.spent

    def _opposites(self, members: Members) -> list[Members]:
        """The letters that are not in a class of letters, without and with the edges."""
        others = tuple(n for n in self.letters if n not in members)
        if not 1 < len(others) < len(self.letters):
            return []
        return [others, others + tuple(n for n in self.edges if n not in members)]

    def _joined(self, strings: Iterable[Sequence[str]]) -> tuple[Values, Numbers]:
        rows = [[self.number[symbol] for symbol in string] for string in strings]
        flat = np.array([number for row in rows for number in row], np.int16)
        return flat, np.cumsum([0, *map(len, rows)])

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self.pairs, self.pieces)

    def cut(self, sizes: Numbers, spelt: NDArray[np.bool_] | bool = False) -> Alignment:
        """With pieces of these sizes, each spelt if so marked or if it is not an output."""
        results = tuple(symbol for pair in self.pairs for symbol in pair.result)
        spans = zip(np.cumsum(sizes).tolist(), sizes.tolist(), strict=True)
        pieces = [self.pieces.get(results[end - size : end], SPELT) for end, size in spans]
        return Alignment(sizes, np.where(spelt, SPELT, pieces))

    def slots(self, tier: Members, lag: int | None) -> list[Slot]:
        """In the order in which the code's tree asks for them, the nearest first."""
        ahead = _AHEAD if lag is None else lag
        depths = sorted(range(-_BEHIND, ahead + 1), key=lambda depth: (abs(depth), -depth))
        slots = [Slot("always"), Slot("read")]
        slots += [Slot("spelt", depth) for depth in range(1, _SPELT + 1)]
        slots += [Slot("read", depth) for depth in depths if depth]
        slots += [Slot("tier", depth) for depth in range(1, _TIER + 1)]
        slots += [Slot("heard", 1), Slot("odd", 0, (1,))]
        slots += [Slot("cell", 0, self.cells)] if len(self.cells) > 1 else []
        return self.with_tier(
            [*slots, *(Slot("tag", *each) for each in enumerate(self._exclusive_tags, 1))], tier
        )

    def with_tier(self, slots: Sequence[Slot], tier: Members) -> list[Slot]:
        members = {"tier": (*tier, self.number[START])}
        members["heard"] = tuple(n for n in tier if n in self.said)
        return [slot._replace(members=members.get(slot.kind, slot.members)) for slot in slots]

    @cached_property
    def _exclusive_tags(self) -> list[Members]:
        """Groups of tags of which no word has two, such as the cases."""
        bundles = {frozenset(pair.tags) for pair in self._every}
        often = Counter(tag for pair in self._every for tag in pair.tags)
        groups: list[list[str]] = []
        for tag in sorted(often, key=lambda tag: (-often[tag], tag)):
            beside = frozenset().union(*(bundle for bundle in bundles if tag in bundle))
            group = next((group for group in groups if beside.isdisjoint(group)), None)
            if group is None:
                groups.append([tag])
            else:
                group.append(tag)
        return [tuple(sorted(self._tag_number[tag] for tag in group)) for group in groups]

    def tags_among(self, members: Members) -> Values:
        """The one that each word has."""
        had = (
            {self._tag_number.get(tag, EMPTY) for tag in (*pair.tags, *cell_of(pair.tags))}
            for pair in self.pairs
        )
        return np.array([min(tags.intersection(members), default=EMPTY) for tags in had], np.int16)

    def domain(self, slot: Slot) -> Members:
        """The symbols that a slot may hold."""
        if slot.kind == "spelt":
            return (ESCAPE, *self.said)
        if slot.kind == "read":
            return self.letters + self.edges
        return slot.members

    def units(self, slot: Slot) -> Members:
        """The symbols of a slot's family. All slots for tags share one."""
        return self.tags if slot.kind == "tag" else self.domain(slot)


class Contexts:
    """The steps of some words under one alignment."""

    def __init__(self, words: Words, alignment: Alignment, slots: Sequence[Slot]) -> None:
        self.words, self.alignment, self.slots = words, alignment, list(slots)
        sizes, pieces = alignment
        escapes = np.flatnonzero(pieces == SPELT)
        escapes = escapes[np.lexsort((-escapes, words.word_at[escapes]))]  # the last is spelt first
        counts = sizes[escapes] + 1
        place = np.repeat(escapes, counts)
        so_far = np.arange(len(place)) - np.repeat(np.cumsum(counts) - counts, counts)
        at, written = (np.cumsum(sizes) - sizes)[place] + so_far, np.append(words.written, EMPTY)
        spelt = np.where(so_far < sizes[place], written[at], EMPTY)
        echoes = np.where(so_far > 0, written[at - 1], ESCAPE)
        self.word_at = np.concatenate([words.word_at, words.word_at[place]])
        # In `_order`, each word's steps stand together as the network takes them.
        self._order = np.argsort(self.word_at, kind="stable")
        self._read = np.concatenate([words.read, np.zeros_like(echoes)])[self._order]
        self._echoes = np.concatenate([np.zeros_like(words.read), echoes])[self._order]
        lengths = np.bincount(self.word_at)
        self._first = np.repeat(np.cumsum(lengths) - lengths, lengths)
        self._stop = np.repeat(np.cumsum(lengths), lengths)
        values = np.zeros((len(self.word_at), len(slots)), np.int16)
        for n, slot in enumerate(slots):
            values[self._order, n] = self._column(slot)
        targets = np.concatenate([np.where(pieces == SPELT, ESCAPE, pieces), spelt])
        self.steps = Steps(values, targets.astype(np.int16), words.times[self.word_at])

    def _column(self, slot: Slot) -> Numbers | Values:
        kind, depth, members = slot
        if kind == "read":
            return self._shifted(self._read, depth)
        if kind == "spelt":
            return self._shifted(self._echoes, 1 - depth)
        if kind == "tier":
            return self._shifted(self._last(self._read, members, depth), -1)
        if kind == "heard":
            return self._last(self._read + self._echoes, members, depth)
        if kind in ("tag", "cell"):
            return self.words.tags_among(members).take(self.word_at[self._order])
        if kind == "odd":
            tags = np.array(
                [len(pair.tags) + len(cell_of(pair.tags)) for pair in self.words.pairs]
            )[self.word_at[self._order]]
            return np.asarray((tags + np.arange(len(tags)) - self._first) % 2)
        return np.zeros_like(self._read)

    def _shifted(self, symbols: Numbers, ahead: int) -> Numbers:
        there = np.arange(len(symbols)) + ahead
        return np.where(
            (there >= self._first) & (there < self._stop), np.roll(symbols, -ahead), EMPTY
        )

    def _last(self, symbols: Numbers, among: Members, depth: int) -> Numbers:
        """Counting back from each step's own symbol, and only those `among`."""
        counts = np.isin(symbols, among)
        seen = np.cumsum(counts)
        within = seen - depth >= (seen - counts)[self._first]
        return np.append(symbols[counts], EMPTY)[np.where(within, seen - depth, -1)]

    @cached_property
    def barred(self) -> list[int]:
        """Slots that get no new rules. Cells would keep spelt suffixes from sharing their parts."""
        is_spelt = 2 * (self.alignment.pieces == SPELT).sum() > len(self.words.pairs)
        cells = [n for n, slot in enumerate(self.slots) if slot.kind == "cell"]
        return [ALWAYS, *(cells if is_spelt else ())]

    @property
    def tier(self) -> Members:
        """Its letters."""
        return next(slot.members[:-1] for slot in self.slots if slot.kind == "tier")

    @cached_property
    def copyable(self) -> dict[int, Members]:
        """The slots that a rule may copy, each with those of its symbols that are outputs."""
        words, found = self.words, {}
        for n, slot in enumerate(self.slots):
            both = tuple(symbol for symbol in words.domain(slot) if symbol in words.said)
            if slot.kind in ("read", "heard") and -_COPIED <= slot.depth <= 1 and len(both) > 1:
                found[n] = both
        return found

    @cached_property
    def usual(self) -> dict[int, int]:
        """The output that most often answers each symbol."""
        values, targets, _ = self.steps
        counts = Counter(zip(values[:, HERE].tolist(), targets.tolist(), strict=True))
        return dict(pair for pair, _ in reversed(counts.most_common()))

    @cached_property
    def nearer(self) -> Numbers:
        """For each slot, the one that comes between it and what is answered, or else `ALWAYS`."""
        numbers = {slot: n for n, slot in enumerate(self.slots) if slot.kind in ("read", "spelt")}
        return np.array(
            [
                numbers.get(slot._replace(depth=slot.depth - np.sign(slot.depth)), ALWAYS)
                if slot.depth
                else ALWAYS
                for slot in self.slots
            ]
        )

    @cached_property
    def domains(self) -> NDArray[np.bool_]:
        """Which symbols each slot may hold."""
        domains = np.zeros((len(self.slots), len(self.words.names)), bool)
        for row, slot in zip(domains, self.slots, strict=True):
            row[list(self.words.domain(slot))] = True
        return domains

    @cached_property
    def held(self) -> NDArray[np.bool_]:
        """Which values occur in each slot."""
        held = np.zeros((len(self.slots), len(self.words.names)), bool)
        held[np.arange(len(self.slots)), self.steps.values] = True
        return held
