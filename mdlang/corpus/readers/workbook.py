"""The sheets of an Excel workbook."""

import re
import shlex
import warnings
import zipfile
from collections import Counter
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import repeat
from pathlib import Path
from typing import Any, cast

from mdlang import limits
from mdlang.corpus.cells import Cell, Faulty, plain_spaces, shown
from mdlang.corpus.names import truth
from mdlang.corpus.options import FileOptions, ambiguous
from mdlang.corpus.readers.heading import Top
from mdlang.corpus.table import Origin, Table
from mdlang.errors import InputError, Place, did_you_mean
from mdlang.files import unreadable

WORKBOOKS = (".xlsx", ".xlsm")
_MOST_BYTES = 200_000_000  # unpacked
_MOST_CELLS = 10_000_000
_DIGITS_KEPT = 15  # by Excel
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""")
_ACROSS = "this cell is merged across columns", "if it is the title of a section, remove its row"
_AS_TEXT = "format the column as text, and enter it again"
_CONVERTED = (bool, date, time, timedelta)  # as a typed `true` or `1:2` is, whose spelling is lost
_TIME = re.compile(r"\d+([-/:.]\d| days?,)")
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")


def read_workbook(path: Path, options: FileOptions) -> Table:
    """Of several sheets that are filled, the one that is asked for or that has a heading."""
    tops = {name: Top(table, options) for name, table in sheets_of(path, options.sheet).items()}
    if options.sheet is None:
        names = [name for name, top in tops.items() if top.heading()] or [*tops]
    elif not (names := [name for name in tops if name.lower() == options.sheet.lower()]):
        mend = did_you_mean(options.sheet, tops)
        raise InputError(f"there is no sheet {options.sheet!r} with data", Place(str(path)), mend)
    if len(names) > 1:
        readings = {f"--sheet {shlex.quote(name)}": "" for name in names[:8]}
        raise ambiguous(f"{len(names)} sheets could hold the corpus", Place(str(path)), readings)
    if len(tops) > 1:
        tops[names[0]].table.notes = (f"the sheet {names[0]!r} is read",)
    return tops[names[0]].body()


def sheets_of(path: Path, asked: str | None = None) -> dict[str, Table]:
    """Each sheet that holds anything. A hidden one has to be asked for."""
    from openpyxl import load_workbook

    origin, size = Origin(str(path)), 0
    sheets: dict[str, Table] = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            limits.require_within(unpacked, _MOST_BYTES, "bytes in a workbook")
            books = [load_workbook(file, read_only=True, data_only=only) for only in (True, False)]
            for sheet, formulas in zip(*(book.worksheets for book in books), strict=True):
                if sheet.sheet_state == "visible" or sheet.title.lower() == (asked or "").lower():
                    rows = _rows(sheet, formulas, size)
                    size += sum(map(len, rows))
                    records = [(line, tuple(row), 1) for line, row in enumerate(rows, 1)]
                    table = Table(origin, records.__iter__, is_sheet=True, decimal_commas=True)
                    if table.find(any):
                        sheets[sheet.title] = table
    except InputError as error:
        raise error.at(Place(origin.name)) from None
    except OSError as error:
        raise unreadable(path, error) from None
    except Exception:  # the library passes on whatever its zip and XML readers raise
        mend = "save it as .xlsx or .csv"
        raise InputError("this is not an Excel workbook", Place(origin.name), mend) from None
    if not sheets:
        raise InputError("the workbook is empty", Place(origin.name))
    return sheets


def _rows(sheet: Any, formulas: Any, cells_before: int) -> list[list[Cell]]:
    """Of one width. A cell that is merged downward stands in each of its rows.

    One that is merged across is no value of any column, unless most rows are laid out so.
    """
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as part:  # a sheet that is streamed does not tell of merged cells
        xml = part.read()
    for each in (sheet, formulas):
        each.reset_dimensions()  # some programs state them wrongly
    rows, width = [], 1
    sources = formulas.iter_rows() if _FORMULA.search(xml) else repeat(repeat(None))
    for cells, written in zip(sheet.iter_rows(), sources, strict=False):
        rows.append(list(map(_cell, cells, written)))
        width = max(width, len(cells))
        limits.require_within(cells_before + width * len(rows), _MOST_CELLS, "cells in a workbook")
    rows = [row + [""] * (width - len(row)) for row in rows]
    for at in {at for row in rows for at, cell in enumerate(row) if isinstance(cell, _CONVERTED)}:
        texts = [text for row in rows if (text := shown(row[at]))]
        are_words = 2 * sum(bool(truth(text) or _TIME.match(text)) for text in texts) < len(texts)
        for row in (row for row in rows if isinstance(row[at], _CONVERTED)):
            if are_words:
                row[at] = Faulty(str(row[at]), f"{row[at]} was not stored as text", _AS_TEXT)
            elif not isinstance(row[at], date):
                row[at] = str(row[at])
    spans = [range_boundaries(span.decode()) for span in _MERGED.findall(xml)]
    alike = Counter((left, right) for left, _, right, _ in spans)
    for left, top, right, bottom in cast(list[tuple[int, int, int, int]], spans):
        for row in rows[top - 1 : bottom] if left <= width else ():
            row[left - 1] = rows[top - 1][left - 1]
            if right > left and 2 * alike[left, right] < len(rows):
                across = row[left - 1 : right]
                row[left - 1 : right] = (Faulty(shown(cell), *_ACROSS) for cell in across)
    return rows


def _cell(cell: Any, written: Any) -> Any:
    """A whole number is text, as the sheet shows it, since a string of digits is stored so."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if cell.data_type == "e":
        return Faulty(f"{value}", f"{value} is a spreadsheet's error", "mend it, or remove it")
    if written is not None and written.data_type == "f" and (value, cell.data_type) == (None, "n"):
        return Faulty("", "this formula has no value", "open the workbook and save it again")
    if isinstance(value, _CONVERTED):
        return value
    if type(value) not in (int, float):
        return "" if value is None else plain_spaces(unescape(str(value))).strip()
    if not abs(value) < 10**_DIGITS_KEPT:
        reason = f"this was stored as a number, of which Excel keeps {_DIGITS_KEPT} digits"
        return Faulty(str(value), reason, _AS_TEXT)
    if value % 1:
        return Decimal(repr(value))
    digits = cell.number_format.partition(";")[0]
    return str(int(value)).zfill(0 if digits.strip("0#\\ -") else digits.count("0"))
