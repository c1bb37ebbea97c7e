"""A corpus file, or a Python caller's data, as examples. It is read in bounded memory."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from mdlang import limits
from mdlang.corpus.cells import Cells, count_of
from mdlang.corpus.columns import Columns
from mdlang.corpus.data import Corpus, Example
from mdlang.corpus.kinds import KINDS, Kind, Numbers, Rewriting
from mdlang.corpus.layout import layout_of
from mdlang.corpus.options import FileOptions
from mdlang.corpus.readers import WORKBOOKS, read_table
from mdlang.corpus.table import Table
from mdlang.corpus.tidying import require_no_total
from mdlang.errors import InputError, placed
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.rewriting import Pair
from mdlang.interface.symbols import Unscorable

BATCH_STEPS = 250_000
_MISFITS = {
    "labelled": "give --labels none to leave the labels out",
    "pairs": "give --format strings to leave the targets out",
}


class Row(NamedTuple):
    """In place of an `example`, the reason why the alphabet has no place for this row."""

    line: int
    cells: Cells
    repeats: int
    example: Example | Unscorable
    times: float  # with its repeats and its count


class Word(NamedTuple):
    """A row's input as symbols, which may be new to the network."""

    line: int
    cells: Cells
    symbols: Sequence[str]
    tags: tuple[str, ...]


class CorpusFile:
    """`known` is the alphabet of the task or network, if any; without one, the file gives it.

    If `is_lenient`, a row that has no place in that alphabet is left out, and counted.
    If `is_bare`, only `words` are wanted, and the file needs no labels or targets.
    If `is_free`, words that change their length are left for each network to align.
    """

    def __init__(
        self,
        given: Path | Table,
        options: FileOptions,
        known: Alphabet | None,
        is_lenient: bool = False,
        is_bare: bool = False,
        is_free: bool = False,
    ) -> None:
        self.options, self.known = options, known
        self._is_lenient, self._is_bare, self._is_free = is_lenient, is_bare, is_free
        self._table = given if isinstance(given, Table) else read_table(given, options)
        self.place = self._table.place
        has_sheets = isinstance(given, Path) and given.suffix.lower() in WORKBOOKS
        if options.sheet is not None and not has_sheets and not known:
            message = "this is not a workbook, so it has no sheets"
            raise InputError(message, self.place, "leave out --sheet")

    def ignore(self, *keys: str) -> None:
        """Leave these roles to no column of a table that has a heading, unless a flag gives one."""
        if self._table.heading:
            unsaid = {key: "none" for key in keys if self.options.said(key) is None}
            self.options = structs.replace(self.options, **unsaid)

    @cached_property
    def kind(self) -> Kind[Any]:
        known, options = self.known, self.options
        with placed(self.place):
            form, columns = layout_of(self._table, options, known, self._is_bare)
        kind = KINDS[form](columns, options, known, self._is_free)
        if known and not kind.fits(known):
            mend = _MISFITS.get(form) if known.predicts else None
            message = f"the network or task does not read {kind.title}"
            raise InputError(message, self.place, mend or "give another --format")
        if options.rewrites and not known and not isinstance(kind, Rewriting):
            message = f"this is read as {kind.title}, and only pairs of words can lag or resize"
            raise InputError(message, self.place, "leave out the flag, or give --format pairs")
        return kind

    @property
    def columns(self) -> Columns:
        return self.kind.columns

    @property
    def table(self) -> Table:
        return self.columns.strings.table

    @cached_property
    def alphabet(self) -> Alphabet:
        kind = self.kind
        if self.known and not isinstance(kind, Numbers):
            return self.known
        for _ in self.table.map(lambda cells: kind.meet(kind.item(cells))):
            pass
        with placed(self.place):
            alphabet = kind.alphabet()
            if len(alphabet.classes) < 2 and not alphabet.numeric:
                raise InputError("there is nothing to predict: every target is the same symbol")
        return alphabet

    def rows(self, in_order: bool = False) -> Iterator[Row]:
        """The example of each row. Equal rows are merged, unless they are wanted `in_order`."""
        found = self.table.map(lambda cells: (self._example(cells), self._count(cells)), in_order)
        return (Row(*record, example, record[2] * count) for record, (example, count) in found)

    def _example(self, cells: Cells) -> Example | Unscorable:
        try:
            return self.kind.example(self.kind.item(cells), self.alphabet)
        except Unscorable as error:
            if not self._is_lenient:
                raise
            return error

    def _count(self, cells: Cells) -> float:
        """A line of plain text that has no count occurs once."""
        counts, missing = self.columns.counts, self.options.missing_count
        if counts is None or not (counts.table.heading or counts.of(cells)):
            return 1
        return count_of(counts.of(cells), missing, counts.table.decimal_commas)

    def words(self) -> Iterator[Word]:
        """The input of each row, in order. The cells are under `table.heading`, if there is one."""
        kind = self.kind
        found = self.table.map(lambda row: (kind.source(row), kind.tags(row)), in_order=True)
        return (Word(line, cells, *rest) for (line, cells, _), rest in found)

    def pairs(self) -> list[tuple[Pair, float]]:
        """Each distinct row of a rewriting as it is written, and how often it occurs."""
        if not isinstance(kind := self.kind, Rewriting):
            return []
        found = self.table.map(lambda cells: (kind.item(cells), self._count(cells)))
        return [(pair, repeats * count) for (_, _, repeats), (pair, count) in found]

    def batches(self) -> Iterator[Corpus]:
        """The corpus in parts. A lenient file may have none."""
        require_no_total(self.columns.strings)
        examples: list[Example] = []
        steps, is_empty = 0, True
        for _, _, _, example, times in self.rows():
            if isinstance(example, Example) and example.tokens and times:
                examples.append(Example(example.tokens, example.targets, times))
                steps, is_empty = steps + len(example.tokens), False
            if steps >= BATCH_STEPS:
                yield Corpus(self.alphabet, tuple(examples))
                examples, steps = [], 0
        if examples:
            yield Corpus(self.alphabet, tuple(examples))
        if is_empty and not self.left_out:
            raise InputError("the corpus has no step to score", self.place)

    def require_holdable(self) -> None:
        """Refuse a file that is too large for memory, far sooner than making examples would."""
        seen: set[int] = set()
        size, what = 0, "characters in distinct lines to hold in memory"
        for _, cells, _ in self._table.distinct():
            if len(cells) > 1:  # only the columns that are used are held
                used = filter(None, (self.columns.strings, self.columns.answers))
                cells = tuple(column.of(cells) for column in used)
            if (key := hash(cells)) not in seen:
                seen.add(key)
                size += sum(len(cell) for cell in cells if isinstance(cell, str))
                limits.require_within(size, limits.HELD_CHARACTERS, what, self.place)

    @cached_property
    def left_out(self) -> list[tuple[int, Unscorable, float]]:
        """Each row of a lenient file that has no example: its line, why, and its `times`."""
        rows = self.rows() if self._is_lenient else ()
        return [(n, why, times) for n, _, _, why, times in rows if isinstance(why, Unscorable)]

    def notes(self) -> Iterator[str]:
        """How the file was read."""
        table, columns, alphabet = self.table, self.columns, self.alphabet
        rows = table.count(bool)
        unit = "cases" if table.is_log else "items" if table.origin.itemised else "lines"
        counted = ", with counts," if columns.counts else ""
        with placed(self.place):
            notes = [f"read {rows:,} {unit}{counted} as {self.kind.summary(alphabet)}"]
            notes += [*table.notes, *columns.notes(), *self.kind.notes(alphabet)]
        if counted and (zeros := sum(row[2] for row, count in table.map(self._count) if not count)):
            notes.append(f"strings left out, since their count is 0: {zeros:,}")
        if (table.is_typed or len(table.columns) > 1) and (empty := rows - columns.strings.count()):
            notes.append(f"empty strings: {empty:,}")
        yield from (f"{self.place}: {note}" for note in notes)
        if self.left_out:
            (line, why, _), total = self.left_out[0], sum(row[2] for row in self.left_out)
            reason = f"{table.origin.place(line)}: {why.message}"
            yield f"{reason}; such rows ({total:,.10g}) are left out of the held-out bits"
