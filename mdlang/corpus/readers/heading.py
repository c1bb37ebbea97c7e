"""Which row of a table names its columns. Only a row near the top can."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, NUMERAL, Cells, shown
from mdlang.corpus.names import folded
from mdlang.corpus.options import COLUMN_KEYS, FileOptions, ambiguous
from mdlang.corpus.table import Record, Table
from mdlang.errors import InputError

Texts = Sequence[str]
TOP_ROWS = 1_000
_HEADING_WITHIN = 30
_NAME = re.compile(r"[^\W\d_]{2}[\w ()-]*+")
_OF_STRINGS = names.STRINGS | names.SPELLINGS


class Top:
    """The first rows of a table. `is_sheet` is false for plain text, which seldom has a heading."""

    def __init__(self, table: Table, options: FileOptions, is_sheet: bool) -> None:
        self.table, self.options, self.is_sheet = table, options, is_sheet
        records = list(islice(table.read(), TOP_ROWS))
        self.lines = [line for line, _, _ in records]
        self.rows = [_trimmed(cells) for _, cells, _ in records]
        said = (options.said(key) or "none" for key in COLUMN_KEYS)
        self.asked = {folded(name) for name in said if not name.isdecimal()}
        self.asked -= {"none", "first", "last"}

    def heading(self) -> int | None:
        """The place among `rows` of one that surely names the columns."""
        if self.options.heading is not None:
            at = next((at for at, n in enumerate(self.lines) if n == self.options.heading), None)
            return at if at is not None and self.rows[at] else None
        is_narrow = all(_filled(row) < 2 or row[0].startswith("#") for row in self.rows)
        found = (at for at, row in enumerate(self.rows[:_HEADING_WITHIN]) if row)
        return next(
            (at for at in found if self._names_all(at) or (is_narrow and self._names_one(at))), None
        )

    def _below(self, at: int) -> list[Texts]:
        return [row for row in self.rows[at + 1 :] if row and row != self.rows[at]]

    def _names_one(self, at: int) -> bool:
        row, above = self.rows[at], self.rows[:at]
        wanted = self.asked | (_OF_STRINGS if self.is_sheet else set())
        if _filled(row) > 1 or folded(row[-1]) not in wanted or "#" in row[-1]:
            return False
        if above and above[-1] and not all(r[0].startswith("#") for r in above if r):
            return False
        if row in self.rows[at + 1 :] and not self.asked:
            raise self._doubt(at)
        return True

    def _names_all(self, at: int) -> bool:
        row, below = self.rows[at], self._below(at)
        given = set(map(folded, row))
        if len(row) < 2 or (_filled(row) == 1 and not _heads_an_index(row, below)):
            return False
        if given & self.asked:
            return True
        if any(map(NUMERAL.fullmatch, row)):
            return False
        others = [p for p, name in enumerate(row) if name and folded(name) not in _OF_STRINGS]
        if any(row[p] in _column(below, p) for p in others):
            return False  # such as the word `word` with the label `accept`
        above = [r for r in self.rows[:at] if _filled(r) > 1 and not r[0].startswith("#")]
        numeric = [p for p, name in enumerate(row) if _is_name(name) and _are_numbers(below, p)]
        if len(given & (names.ROLES | names.SIDES)) > 1:
            are_titles = not self.rows[at - 1] or all(len(r) < len(row) for r in above)
            if above and not are_titles and all(_are_numbers(above, p) for p in numeric):
                raise self._doubt(at)
            return True
        has_strings = bool(given & _OF_STRINGS)
        if above or not (has_strings or self.is_sheet or len(below) > 1):
            return False
        if numeric or not has_strings:
            return bool(numeric)
        are_names = (self.is_sheet or not row[0]) and all(len(name) > 2 for name in row if name)
        if are_names and _akin_share([row]) and _akin_share(below) > 1 / 2:
            raise self._doubt(at)
        return are_names

    def require_no_heading(self) -> None:
        """Refuse a first row of unknown names, if it is unlike all the rows under it."""
        at = next((at for at, row in enumerate(self.rows) if row and row[0][:1] != "#"), None)
        if self.options.heading is not None or at is None:
            return
        row, below = self.rows[at], self._below(at)
        is_table = self.is_sheet or (len(row) > 1 and self.options.split != "tokens")
        if not is_table or len(below) < 3 or not all(_is_name(name) for name in row if name):
            return
        if len(row) == 2 and (share := _akin_share(below)) > 1 / 2:
            is_irregular = share >= 0.9 and not _akin_share([row]) and min(map(len, row)) > 3
            is_named = not _akin_share([row]) and {*map(folded, row)} & (names.SIDES | names.ROLES)
            is_unlike = is_irregular or bool(is_named)
        else:
            is_unlike = any(_stands_out(name, _column(below, p)) for p, name in enumerate(row))
        if is_unlike:
            raise self._doubt(at)

    def _doubt(self, at: int) -> InputError:
        line = self.lines[at]
        readings = {f"--heading {line}": "a heading", "--heading none": "data"}
        place = self.table.origin.place(line, self.rows[at])
        return ambiguous("this row could name the columns, or be data", place, readings)

    def body(self, at: int | None) -> Table:
        """The table under a heading; or with none, the table without any title."""
        if at is None:
            if isinstance(line := self.options.heading, int):
                raise InputError(f"there is no heading on line {line}", self.table.place)
            untitled = self._untitled()
            Top(untitled, self.options, self.is_sheet).require_no_heading()
            return replace(untitled, is_sheet=self.is_sheet)
        table, top, own = self.table, self.lines[at], list(self.rows[at])
        heading = [own[0].lstrip("# "), *own[1:]]
        if (below := self._below(at)) and all(
            len(r) == len(own) + 1 and r[0].isdigit() for r in below
        ):
            heading.insert(0, "")  # R leaves the numbers of the rows without a name
        elif len(own) == 1 and below and all(len(row) == 2 for row in below):
            heading.append("")
        width = len(heading)

        def read() -> Iterator[Record]:
            for line, cells, repeats in table.read():
                if line <= top or (width > 1 and cells[:1] == (own[0],) and _trimmed(cells) == own):
                    continue  # a file that was appended brings its own heading
                if len(cells) > width and any(cells[width:]):
                    message = f"this row has {len(_trimmed(cells))} cells, and the heading {width}"
                    mend = "put a cell in quotes if it holds the separator"
                    raise InputError(message, table.origin.place(line, cells), mend)
                yield line, cells[:width], repeats

        note = f"line {top} is the heading" + (
            ", and those above it are skipped" if top > 1 else ""
        )
        return replace(table, read=read, heading=tuple(heading), notes=(*table.notes, note))

    def _untitled(self) -> Table:
        table, widths = self.table, list(map(_filled, self.rows))
        if not self.is_sheet or widths[:2] != [1, 0] or 1 in widths[2:] or sum(widths) < 5:
            return table
        notes = (*table.notes, f"line {self.lines[0]} is a title")
        return replace(table, read=lambda: islice(table.read(), 2, None), notes=notes)


def _trimmed(cells: Cells) -> Texts:
    texts = list(map(shown, cells))
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _filled(row: Texts) -> int:
    return len(row) - row.count("")


def _column(rows: Sequence[Texts], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place]]


def _is_name(text: str) -> bool:
    return bool(_NAME.match(text)) and text not in MISSING


def _are_numbers(rows: Sequence[Texts], place: int) -> bool:
    cells = [cell for cell in _column(rows, place) if cell not in MISSING]
    return bool(cells) and all(map(NUMERAL.fullmatch, cells))


def _akin_share(rows: Sequence[Texts]) -> float:
    return sum(len(row) == 2 and names.are_akin(*row) for row in rows) / max(1, len(rows))


def _heads_an_index(row: Texts, below: Sequence[Texts]) -> bool:
    """Whether a row with one name is a heading beside a column that has none, and not a title."""
    if (
        below
        and set(map(folded, below[0])) & names.STRINGS
        and not any(map(NUMERAL.match, below[0]))
    ):
        return False
    return bool(below) and all(cells[0] for cells in below)


def _stands_out(name: str, cells: Texts) -> bool:
    """Whether a cell alone in its column has a capital, is no yes or no, or has new letters."""
    if not cells:
        return False
    if names.are_truths(set(cells)):
        return names.truth(name) is None
    if name != name.lower() and all(cell == cell.lower() for cell in cells):
        return True
    distinct = {name, *cells}
    users = Counter(letter for cell in distinct for letter in set(cell))
    new = {cell: sum(users[letter] == 1 for letter in set(cell)) for cell in distinct}
    recurs = 2 < len(distinct) <= len(cells) / 2 and min(Counter(cells).values()) > 1
    own = new.pop(name)
    return name not in cells and (recurs or (own > 2 and max(new.values()) < 2))
