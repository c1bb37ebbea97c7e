"""Text in columns: CSV, TSV, and plain lines, whose cells are parted by tabs."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from msgspec import structs

from mdlang import limits
from mdlang.corpus.options import FileOptions
from mdlang.corpus.readers.heading import TOP_ROWS, Top
from mdlang.corpus.readers.lines import Text
from mdlang.corpus.table import Record, Table
from mdlang.errors import InputError, Place

SEPARATORS = "\t;,"  # of those that stand in equally many lines, the first is taken
_STATED = re.compile(r'sep=([^"]) *', re.IGNORECASE)  # as Excel reads it
_QUOTED = re.compile(r'"[^"]*+"')
_CLOSING_QUOTE = re.compile(r'[^\t]" *(\t|$)')
csv.field_size_limit(max(csv.field_size_limit(), limits.SEQUENCE_STEPS))


def read_delimited(text: Text, options: FileOptions) -> Table:
    """The separator is the one that is stated, or that makes a heading, or else the commonest."""
    is_sheet = text.ending in (".csv", ".tsv") or options.format == "csv"
    top = list(islice(text, TOP_ROWS))
    stated = _stated(text) if is_sheet else None
    present = [mark for mark in f"{SEPARATORS}|" if any(mark in line for line in top)]
    for mark in [stated] if stated else present or [" "]:
        rough = Table(text.origin, partial(_roughly, top, mark, bool(stated)))
        found = Top(rough, options, is_sheet)
        at = found.heading()
        if at is not None and len(found.rows[at]) > 1 and (mark != " " or _is_aligned(found, at)):
            headed = structs.replace(options, heading=found.lines[at])
            return read_rows(cells_of(text, mark), headed, is_sheet)
    if not is_sheet:
        return read_rows(Table(text.origin, partial(_unquoted, text)), options, is_sheet)
    if text.ending != ".tsv" or stated:
        return read_rows(cells_of(text), options, is_sheet)
    other = _commonest(text)
    if other and other != "\t" and all(other in line for _, line in text.filled()):
        message = f"the name ends in .tsv, but the rows have {other!r} and no tab"
        raise InputError(message, text.origin.place(1), "end it in .csv, or in .txt for plain text")
    return read_rows(cells_of(text, "\t"), options, is_sheet)


def read_rows(table: Table, options: FileOptions, is_sheet: bool) -> Table:
    top = Top(table, options, is_sheet)
    return top.body(top.heading())


def cells_of(text: Text, mark: str | None = None, otherwise: str = ",") -> Table:
    """A file that is known to be a table. Among tabs, a quote that nothing closes is a letter."""
    stated = _stated(text)
    mark = mark or stated or _commonest(text) or otherwise
    if mark == "\t" and not stated and not any(_CLOSING_QUOTE.search(s) for s in text if '"' in s):
        return Table(text.origin, partial(_unquoted, text))
    table = Table(text.origin, partial(_quoted, text, mark, bool(stated)))
    return replace(table, decimal_commas=mark == ";")


def _stated(text: Text) -> str | None:
    found = _STATED.fullmatch(next(iter(text), ""))
    return found[1] if found else None


def _commonest(text: Text) -> str | None:
    bare = (_QUOTED.sub("", line) for _, line in text.filled() if not line.startswith("# "))
    lines = Counter(mark for line in bare for mark in SEPARATORS if mark in line)
    return max(SEPARATORS, key=lines.__getitem__) if lines else None


def _unquoted(text: Text) -> Iterator[Record]:
    for number, line in enumerate(text, 1):
        yield (
            number,
            tuple(map(str.strip, line.split("\t"))) if "\t" in line else (line.strip(),),
            1,
        )


def _quoted(text: Text, mark: str, skipped: int) -> Iterator[Record]:
    lines = (line.strip(" ") + "\n" for line in islice(text, skipped, None))
    rows = csv.reader(lines, delimiter=mark, strict=True, skipinitialspace=True)
    number = 1 + skipped
    try:
        for cells in rows:
            yield number, tuple(map(str.strip, cells)) or ("",), 1
            number = rows.line_num + 1 + skipped
    except csv.Error as error:
        mend = "mend its quotes; or, if it is plain text, end the file's name in .txt"
        place = Place(text.origin.name, number)
        raise InputError(f"this is not a row of a table: {error}", place, mend) from None


def _roughly(lines: list[str], mark: str, skipped: int) -> Iterator[Record]:
    """The cells of lines that may not be rows at all."""
    for number, line in enumerate(lines[skipped:], 1 + skipped):
        cells = next(csv.reader([line[:100_000].strip(" ")], delimiter=mark, skipinitialspace=True))
        yield number, tuple(cell.strip(' "') for cell in cells), 1


def _is_aligned(top: Top, at: int) -> bool:
    """Whether words with spaces between them are columns, and not a sentence."""
    width, below = len(top.rows[at]), [row for row in top.rows[at + 1 :] if row]
    is_named = bool(top.asked or top.options.heading) or all(row[-1][-1].isdigit() for row in below)
    widths = set(map(len, below))
    return is_named and top.options.split != "tokens" and widths in ({width}, {width + 1})
