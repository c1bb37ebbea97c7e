"""Which row of a table names its columns. Only a row near the top can."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mdlang.corpus import names
from mdlang.corpus.cells import NUMERAL, Cells, shown
from mdlang.corpus.names import folded
from mdlang.corpus.options import COLUMN_KEYS, FileOptions, ambiguous
from mdlang.corpus.readers.traits import Texts, are_units, column_of, could_be_names, heads_numbers
from mdlang.corpus.table import Record, Table
from mdlang.errors import InputError

TOP_ROWS = 1_000
_HEADING_WITHIN = 30
_RULER = re.compile(":?---+:?")
_OF_STRINGS = names.STRINGS | names.SPELLINGS


class Top:
    """The first filled rows of a table, by their lines. Plain text seldom has a heading."""

    def __init__(self, table: Table, options: FileOptions) -> None:
        self.table, self.options = table, options
        rows = [(line, _trimmed(cells)) for line, cells, _ in islice(table.read(), TOP_ROWS)]
        self._rulers = {line for line, row in rows[:_HEADING_WITHIN] if _is_ruler(row)}
        self.rows = {line: row for line, row in rows if row and line not in self._rulers}
        said = (options.said(key) or "none" for key in COLUMN_KEYS)
        self.asked = {folded(name) for name in said if not name.isdecimal()}
        self.asked -= {"none", "first", "last"}

    def heading(self) -> int | None:
        """The line that surely names the columns."""
        if said := self.options.said("heading"):
            return None if said == "none" else int(said.partition("-")[0])
        is_list = all(_filled(row) < 2 or row[0][:1] == "#" for row in self.rows.values())
        for line in islice(self.rows, _HEADING_WITHIN):
            if self._names_all(line) or (is_list and self._names_one(line)):
                return line
        return None

    def below(self, line: int) -> list[Texts]:
        return [row for n, row in self.rows.items() if n > line and row != self.rows[line]]

    def _above(self, line: int) -> list[Texts]:
        return [row for n, row in self.rows.items() if n < line and row[0][:1] != "#"]

    def _names_one(self, line: int) -> bool:
        *_, name = row = self.rows[line]
        wanted = self.asked | (_OF_STRINGS if self.table.is_sheet else set())
        is_set_off = line - 1 not in self.rows or not self._above(line)
        if _filled(row) > 1 or folded(name) not in wanted or "#" in name or not is_set_off:
            return False
        if list(self.rows.values()).count(row) > 1 and not self.asked:
            raise self._doubt(line)
        return True

    def _names_all(self, line: int) -> bool:
        row, below = self.rows[line], self.below(line)
        given, above = set(map(folded, row)), [r for r in self._above(line) if _filled(r) > 1]
        # A lone name heads a column only beside an index. Else it is a title.
        is_title = _filled(row) == 1 and not (
            below and all(r[0] for r in below) and _known(below[0]) <= _known(row)
        )
        if len(row) < 2 or is_title:
            return False
        if given & self.asked:
            return True
        others = [at for at, name in enumerate(row) if name and folded(name) not in _OF_STRINGS]
        if any(map(NUMERAL.fullmatch, row)) or any(row[p] in column_of(below, p) for p in others):
            return False  # such as the word `word` with the label `accept`
        numeric = [at for at, name in enumerate(row) if heads_numbers(name, column_of(below, at))]
        if _known(row) > 1:
            are_titles = line - 1 not in self.rows or all(len(r) < len(row) for r in above)
            if not are_titles and all(heads_numbers(row[p], column_of(above, p)) for p in numeric):
                raise self._doubt(line)
            return True
        if above or not given & _OF_STRINGS:
            return bool(numeric and not above and (self.table.is_sheet or len(below) > 1))
        are_names = (self.table.is_sheet or not row[0]) and all(len(s) > 2 for s in row if s)
        if are_names and all(len(r) == 2 and names.are_akin(*r) for r in (row, *below[:1])):
            raise self._doubt(line)
        return bool(numeric) or are_names

    def _doubt(self, line: int) -> InputError:
        readings = {f"--heading {line}": "a heading", "--heading none": "data"}
        place = self.table.origin.place(line, self.rows[line])
        return ambiguous("this row could name the columns, or be data", place, readings)

    def body(self) -> Table:
        """The table under its heading; or with none, the table without any title."""
        if (top := self.heading()) is None:
            return self._headless()
        if top not in self.rows:
            raise InputError(f"there is no heading on line {top}", self.table.place)
        table, own, below = self.table, list(self.rows[top]), self.below(top)
        end = max(top, int((self.options.said("heading") or "0").rpartition("-")[2]))
        end += end + 1 in self._rulers
        if self.options.heading is None:
            self._require_no_units(top)
        heading = [own[0].lstrip("# "), *own[1:]]
        if below and all(len(row) == len(own) + 1 and row[0].isdigit() for row in below):
            heading.insert(0, "")  # R leaves the numbers of the rows without a name
        width = len(heading)

        def read() -> Iterator[Record]:
            for line, cells, repeats in table.read():
                if line <= end or (width > 1 and cells[:1] == (own[0],) and _trimmed(cells) == own):
                    continue  # a file that was appended brings its own heading
                if len(cells) > width and any(cells[width:]):
                    message = f"this row has {len(_trimmed(cells))} cells, and the heading {width}"
                    mend = "put a cell in quotes if it holds the separator"
                    raise InputError(message, table.origin.place(line, cells), mend)
                yield line, cells[:width], repeats

        note = f"line {top} is the heading, and the data begin after line {end}"
        return replace(table, read=read, heading=tuple(heading), notes=(*table.notes, note))

    def _require_no_units(self, top: int) -> None:
        under = {n: row for n, row in self.rows.items() if n > top and not _is_remark(row)}
        lines, rows = list(under), [row for row in under.values() if row != self.rows[top]]
        for count in (2, 1):
            if len(rows) > count + 1 and all(are_units(row, rows[count:]) for row in rows[:count]):
                readings = {f"--heading {top}-{lines[count - 1]}": "part of the heading"}
                place = self.table.origin.place(lines[0], rows[0])
                message = "this row could give the columns' units, or be data"
                raise ambiguous(message, place, readings | {f"--heading {top}": "data"})

    def _headless(self) -> Table:
        """A title is the one row with a lone cell, and has a blank line under it."""
        table, lines = self.table, [n for n, row in self.rows.items() if not _is_remark(row)]
        widths = [_filled(self.rows[line]) for line in lines]
        is_alone = len(lines) > 2 and lines[1] > lines[0] + 1 and widths[0] == 1 < min(widths[1:])
        if is_alone and table.is_sheet and not NUMERAL.fullmatch(self.rows[lines[0]][-1]):
            title, read = lines.pop(0), table.read
            table = replace(table, read=lambda: (record for record in read() if record[0] > title))
            table.notes += (f"line {title} is a title",)
        if len(lines) > 2 and self.options.heading is None:
            first, *rest = (self.rows[line] for line in lines)
            is_table = table.is_sheet or (len(first) > 1 and self.options.split != "tokens")
            is_set_off = lines[1] > lines[0] + 1 or first[0].endswith(":")
            if could_be_names(first, rest, is_table or is_set_off):
                raise self._doubt(lines[0])
        return table


def _trimmed(cells: Cells) -> Texts:
    texts = list(map(shown, cells))
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _filled(row: Texts) -> int:
    return len(row) - row.count("")


def _known(row: Texts) -> int:
    return len(set(map(folded, row)) & (names.ROLES | names.SIDES))


def _is_ruler(row: Texts) -> bool:
    """As under the heading of a Markdown table."""
    return _filled(row) > 1 and all(_RULER.fullmatch(text) for text in row if text)


def _is_remark(row: Texts) -> bool:
    return row[0].startswith("#") and " " in row[0] and not row[0].endswith("#")
