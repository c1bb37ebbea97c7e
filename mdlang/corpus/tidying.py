"""Rows that are not data: blank ones, comments, a footer, and a spreadsheet's total."""

import re
from collections import deque
from math import isclose

from mdlang.corpus.cells import NUMERAL, Cells, shown
from mdlang.corpus.options import FileOptions, ambiguous
from mdlang.corpus.readers.heading import TOP_ROWS
from mdlang.corpus.readers.traits import column_of, looks_odd
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import characters
from mdlang.network import BOUNDARY

_TOTAL = re.compile(
    r"(?i:total|gesamt|итого|合计|合計|^(sum|summe|somme|suma):?$)|^(All|Mean|Average)$"
)
_FOOTER = re.compile(rf"(?i:^\W*(end|eof|notes?|sources?)\b)|:$|{_TOTAL.pattern}")


def tidied(table: Table, options: FileOptions, known: Alphabet | None) -> Table:
    """Without blank rows and comments, and with no heading without an empty margin."""
    is_list = not table.find(lambda cells: len(cells) > 1 and sum(map(bool, cells)) > 1)
    is_list = len(table.heading) == 1 or (is_list and not table.heading)
    way = options.blank_lines if is_list and options.format in (None, "strings") else "skip"
    has_comments = options.hash != "symbol" and _has_comments(table, known)
    margin = 0 if table.heading else next((c.at for c in table.columns if c.is_filled), 0)

    def tidy(cells: Cells) -> list[Cells]:
        if not any(cells) or (has_comments and _is_comment(cells)):
            return [("",)] if way == "empty" and not any(cells) else []
        end = max(at for at, cell in enumerate(cells) if cell) + 1
        return [cells if table.heading else cells[end - 1 if is_list else margin : end]]

    notes = []
    if has_comments:
        notes.append(f"comments skipped: {table.count(_is_comment):,} (--hash symbol reads them)")
    if (is_list or not table.heading) and (blanks := table.count(lambda cells: not any(cells))):
        done = "read as the empty string" if way == "empty" else "skipped"
        notes.append(f"blank lines {done}: {blanks:,} (--blank-lines {way})")
    table = table.each(tidy, *notes) if notes or len(table.columns) > 1 else table
    return table if is_list and not table.is_sheet else without_footer(table, options)


def without_footer(table: Table, options: FileOptions) -> Table:
    """Up to three last rows of one cell each could be a footer, if two signs say so."""
    tail = list(deque(table.distinct(), TOP_ROWS)) if options.footer != "keep" else []
    rows = [list(map(shown, cells)) for _, cells, _ in tail]
    widths = [len(row) - row.count("") for row in rows]

    def begins(at: int) -> bool:
        (before, _, _), (last, _, _), (line, _, repeats) = tail[at - 2 : at + 1]
        above = column_of(rows[:at], rows[at].index(text := max(rows[at])))
        if repeats > 1 or text in above or NUMERAL.match(text) or set(widths[at:]) != {1}:
            return False
        is_alone = 4 * at >= 3 * len(rows) and min(widths[:at]) > 1
        is_odd = (is_alone and table.heading) or looks_odd(text, above)
        is_set_off = line - last > last - before == 1
        return sum(map(bool, (is_alone, is_odd, is_set_off, _FOOTER.search(text)))) > 1

    if not (start := next(filter(begins, range(max(2, len(rows) - 3), len(rows))), None)):
        return table
    (line, first, _), foot = tail[start], [cells for _, cells, _ in tail[start:]]
    if not options.footer:
        readings = {"--footer skip": "a footer", "--footer keep": "data"}
        raise ambiguous("a footer could begin here", table.origin.place(line, first), readings)
    return table.each(lambda row: [] if row in foot else [row], f"a footer begins on line {line}")


def _is_comment(cells: Cells) -> bool:
    """In a file that has comments."""
    first = cells[0] if cells else None
    return isinstance(first, str) and first[:1] == BOUNDARY and " " in first and not any(cells[1:])


def _has_comments(table: Table, known: Alphabet | None) -> bool:
    """Whether lines such as `# second survey` hold words that are no symbols of the others."""
    if not table.columns or BOUNDARY not in (first := table.columns[0]).letters:
        return False
    remarks = (shown(cells[0]) for _, cells, _ in table.distinct() if _is_comment(cells))
    words = [word for text in remarks if text[-1] != BOUNDARY for word in text.lstrip("#").split()]
    if not words or len(table.heading) > 1:
        return bool(words)
    if first.find(lambda s: s[0] == BOUNDARY and " " not in s) or first.all(re.compile("#").match):
        return False
    foreign = {word for word in words if len(characters(word)) > 1}
    foreign.difference_update(known.tokens if known else ())
    foreign.difference_update(w for text in first.texts() if text[0] != "#" for w in text.split())
    return 2 * sum(word in foreign for word in words) >= len(words)


def require_no_total(strings: Column) -> None:
    """Refuse a row that sums up the others, and is named so or else is last and has no string."""
    table, suspects, rows = strings.table, [], 0
    for line, cells, repeats in table.distinct() if len(table.columns) > 1 else ():
        rows += repeats
        if any(isinstance(cell, str) and _TOTAL.search(cell) for cell in cells):
            suspects.append((line, cells))
    if rows > 4 and not strings.of(cells):
        suspects.append((line, cells))
    for column in (c for c in table.columns if suspects and c is not strings and c.is_numeric):
        whole = sum(_figure(column, cells) * repeats for _, cells, repeats in table.distinct())
        for line, cells in suspects:
            own, is_mean = _figure(column, cells), cells[0] in ("Mean", "Average")
            is_sum = own > 1 and isclose(2 * own, whole)
            if is_sum or (is_mean and isclose(rows * own, whole, rel_tol=0.01)):
                place = table.origin.place(line, cells)
                raise InputError("this line is the total or mean of the others", place, "remove it")


def _figure(column: Column, cells: Cells) -> float:
    try:
        return float(shown(column.of(cells)).replace(",", ".").lower().replace("nan", "0"))
    except ValueError:
        return 0
