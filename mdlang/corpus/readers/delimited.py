"""Text in columns: CSV, TSV, and plain lines, whose cells are parted by tabs."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from mdlang import limits
from mdlang.corpus.options import FileOptions
from mdlang.corpus.readers.heading import TOP_ROWS, Top
from mdlang.corpus.readers.lines import Text
from mdlang.corpus.table import Record, Table
from mdlang.errors import InputError

_SEPARATORS = "\t;,"  # of those that stand in equally many lines, the first is taken
_STATED = re.compile(r'sep=([^"]) *', re.IGNORECASE)  # as Excel reads it
_QUOTED = re.compile(r'"[^"]*+"')
_CLOSING_QUOTE = re.compile(r'[^\t]" *(\t|$)')
csv.field_size_limit(max(csv.field_size_limit(), limits.SEQUENCE_STEPS))


def read_delimited(text: Text, options: FileOptions) -> Table:
    """A file that is not named as a table is one only if it has a heading."""
    is_sheet = text.ending in (".csv", ".tsv") or options.format == "csv"
    if mark := _separator_of_heading(text, options, is_sheet):
        table = cells_of(text, mark)
    elif not is_sheet:
        table = Table(text.origin, partial(_split, text, "\t"))
    elif text.ending != ".tsv" or _stated(text):
        table = cells_of(text)
    elif (mark := _commonest(text) or "\t") != "\t" and all(mark in s for _, s in text.filled()):
        message = f"the name ends in .tsv, but the rows have {mark!r} and no tab"
        raise InputError(message, text.origin.place(1), "end it in .csv, or in .txt for plain text")
    else:
        table = cells_of(text, "\t")
    table.is_sheet = is_sheet
    return Top(table, options).body()


def _separator_of_heading(text: Text, options: FileOptions, is_sheet: bool) -> str | None:
    """Spaces part cells only in rows of one width, which end in numbers unless a flag insists."""
    lines = [line[:100_000].replace('"', "") for line in islice(text, TOP_ROWS)]
    in_all = (mark for mark in ":=" if all(mark in line for line in lines if line.strip()))
    mark = _commonest(lines, f"{_SEPARATORS}|") or next(in_all, None)
    top = Top(Table(text.origin, partial(_split, lines, mark), is_sheet=is_sheet), options)
    if (line := top.heading()) not in top.rows or (width := len(top.rows[line])) < 2:
        return None
    below = top.below(line)
    is_told = top.asked or options.heading or options.format in ("pairs", "labelled")
    is_named = is_told or all(row[-1][-1] in "-0123456789" for row in below)
    is_even = set(map(len, below)) in ({width}, {width + 1})
    return mark or (" " if is_named and is_even and options.split != "tokens" else None)


def cells_of(text: Text, mark: str | None = None, otherwise: str = ",") -> Table:
    """A file that is known to be a table. Among tabs, a quote that nothing closes is a letter."""
    stated = _stated(text)
    mark = stated or mark or _commonest(text) or otherwise
    if mark == "\t" and not stated and not any(_CLOSING_QUOTE.search(s) for s in text if '"' in s):
        return Table(text.origin, partial(_split, text, mark))
    read = partial(_quoted, text, mark, bool(stated))
    return Table(text.origin, read, decimal_commas=mark == ";")


def _stated(text: Text) -> str | None:
    found = _STATED.fullmatch(next(iter(text), ""))
    return found[1] if found else None


def _commonest(lines: Iterable[str], marks: str = _SEPARATORS) -> str | None:
    bare = (_QUOTED.sub("", line) for line in lines if not line.startswith("# "))
    found = Counter(mark for line in bare for mark in marks if mark in line)
    return max(marks, key=found.__getitem__) if found else None


def _split(lines: Iterable[str], mark: str | None) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        is_whole = mark and mark not in line  # as most lines are, and this is far quicker
        yield number, (line.strip(),) if is_whole else tuple(map(str.strip, line.split(mark))), 1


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
        message = f"this is not a row of a table: {error}"
        raise InputError(message, text.origin.place(number), mend) from None
