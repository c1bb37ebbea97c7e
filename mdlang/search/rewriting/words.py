"""The pairs with their symbols numbered, and the slots in which a rule can see those."""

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
_AHEAD, _BEHIND, _SPELT, _TIER = 5, 6, 4, 2  # how far rules reach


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
        if len(self.cells) > 1:
            slots.append(Slot("cell", 0, self.cells))
        slots += (Slot("tag", n, tags) for n, tags in enumerate(self._exclusive_tags, 1))
        return self.with_tier(slots, tier)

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
