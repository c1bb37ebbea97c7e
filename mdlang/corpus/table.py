"""What every reader gives: rows of typed cells, which can be gone through any number of times.

A rule about a file is a question put to all of a `Column`, so the order of the rows has no say.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from sys import getsizeof
from typing import TypeVar

from mdlang.corpus.cells import MISSING, NUMERAL, Cell, Cells, shown
from mdlang.errors import InputError, Place

Record = tuple[int, Cells, int]  # a line's number, its cells, and how many rows it stands for
HELD_BYTES = 60_000_000  # of distinct rows; a larger table is read again for each question
_BYTES_A_ROW = 200
_MOST_VALUES = 1_000
T = TypeVar("T")


@dataclass(frozen=True)
class Origin:
    """Where rows come from. Those of a JSON or Python list are items, and have no line."""

    name: str
    itemised: bool = False

    def place(self, number: int, cells: Sequence[Cell] = ()) -> Place:
        text = "\t".join(map(shown, cells)).rstrip("\t")
        if self.itemised:
            return Place(f"{self.name}, item {number}", text=text)
        return Place(self.name, number, text=text)


@dataclass(eq=False)
class Table:
    """`read` gives each row in order. `shortcut`, if any, gives them with equal ones merged.

    `is_typed` says that each row is data, as in JSON: none is blank or a comment. `beside` names
    the columns that a Python caller gave as keywords.
    """

    origin: Origin
    read: Callable[[], Iterable[Record]]
    heading: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    is_typed: bool = False
    is_sheet: bool = False  # whose cells are parted already, unlike lines of plain text
    is_log: bool = False  # each row is a case, with its events
    decimal_commas: bool = False
    beside: tuple[str, ...] = ()
    shortcut: Callable[[], Iterable[Record]] | None = None

    def distinct(self) -> Iterator[Record]:
        """The rows, with equal ones merged where they first stand, as far as memory allows."""
        if self._held is not None:
            return iter(self._held)
        return chain.from_iterable(rows for rows, _ in _merged(self.read(), HELD_BYTES // 20))

    @cached_property
    def _held(self) -> list[Record] | None:
        rows, is_whole = next(_merged((self.shortcut or self.read)(), HELD_BYTES))
        return rows if is_whole else None

    def map(self, read: Callable[[Cells], T], in_order: bool = False) -> Iterator[tuple[Record, T]]:
        """Each row with what is read from it. An error is given the row's place."""
        for record in self.read() if in_order else self.distinct():
            try:
                value = read(record[1])
            except InputError as error:
                raise error.at(self.origin.place(*record[:2])) from None
            yield record, value

    def each(self, change: Callable[[Cells], Iterable[Cells]], *notes: str) -> "Table":
        """The table in which each row has become none, one or several."""

        def read(in_order: bool = True) -> Iterator[Record]:
            changed = self.map(change, in_order)
            return ((line, new, repeats) for (line, _, repeats), rows in changed for new in rows)

        return replace(self, read=read, shortcut=partial(read, False), notes=(*self.notes, *notes))

    @cached_property
    def columns(self) -> list["Column"]:
        width = len(self.heading) or max((len(cells) for _, cells, _ in self.distinct()), default=0)
        return [Column(self, at) for at in range(width)]

    def find(self, test: Callable[[Cells], object]) -> Place | None:
        found = (self.origin.place(n, cells) for n, cells, _ in self.distinct() if test(cells))
        return next(found, None)

    def count(self, test: Callable[[Cells], object]) -> int:
        return sum(repeats for _, cells, repeats in self.distinct() if test(cells))

    @property
    def place(self) -> Place:
        return Place(self.origin.name)


def _merged(records: Iterable[Record], most_bytes: int) -> Iterator[tuple[list[Record], bool]]:
    """Parts of bounded size, and whether each is the last."""
    rows: dict[Cells, Record] = {}
    size = 0
    for line, cells, repeats in records:
        if first := rows.get(cells):
            rows[cells] = first[0], first[1], first[2] + repeats
            continue
        if size > most_bytes:
            yield list(rows.values()), False
            rows, size = {}, 0
        rows[cells] = line, cells, repeats
        size += _BYTES_A_ROW + sum(map(getsizeof, cells))
    yield list(rows.values()), True


@dataclass(eq=False)
class Column:
    """Its questions are about the cells that are filled, each as it is shown."""

    table: Table
    at: int

    @property
    def name(self) -> str:
        return self.table.heading[self.at] if self.table.heading else ""

    def __str__(self) -> str:
        return repr(self.name) if self.name else str(self.at + 1)

    def of(self, cells: Cells) -> Cell:
        return cells[self.at] if self.at < len(cells) else None

    def cells(self) -> Iterator[Cell]:
        at = self.at
        return (cells[at] for _, cells, _ in self.table.distinct() if at < len(cells))

    def texts(self) -> Iterator[str]:
        return filter(None, map(shown, self.cells()))

    def all(self, test: Callable[[str], object]) -> bool:
        return self.is_filled and all(map(test, self.texts()))

    def find(self, test: Callable[[str], object]) -> Place | None:
        return self.table.find(lambda cells: (text := shown(self.of(cells))) and test(text))

    def count(self, test: Callable[[str], object] = bool) -> int:
        return self.table.count(lambda cells: (text := shown(self.of(cells))) and test(text))

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * self.count(test) > self.count()

    @cached_property
    def is_filled(self) -> bool:
        return any(self.texts())

    @cached_property
    def is_numeric(self) -> bool:
        return self.all(lambda text: text in MISSING or NUMERAL.fullmatch(text))

    @cached_property
    def has_lists(self) -> bool:
        return any(isinstance(cell, tuple) for cell in self.cells())

    @cached_property
    def letters(self) -> set[str]:
        """Every character of its text, as it was saved. Many questions need go no further."""
        return set(chain.from_iterable(c if type(c) is str else shown(c) for c in self.cells()))

    @cached_property
    def values(self) -> Counter[str]:
        """In how many distinct rows each text stands. It is empty if there are very many."""
        found: Counter[str] = Counter()
        for text in self.texts():
            found[text] += 1
            if len(found) > _MOST_VALUES:
                return Counter()
        return found

    @cached_property
    def repeats(self) -> bool:
        """An empty cell may stand for the value above it."""
        return self.is_filled and len(set(self.texts())) < self.table.count(bool)

    def recurs(self, times: float = 2) -> bool:
        """Whether it has several values, which on average stand in so many distinct rows."""
        return 1 < len(self.values) <= self.values.total() / times
