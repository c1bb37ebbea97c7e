"""The sheets of an Excel workbook."""

import re
import shlex
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from mdlang import limits
from mdlang.corpus.cells import Cell, Faulty, plain_spaces
from mdlang.corpus.options import FileOptions, ambiguous
from mdlang.corpus.readers.heading import Top
from mdlang.corpus.table import Origin, Record, Table
from mdlang.errors import InputError, Place, did_you_mean
from mdlang.files import unreadable

WORKBOOKS = (".xlsx", ".xlsm")
_MOST_BYTES = 200_000_000  # unpacked
_MOST_CELLS = 10_000_000
_DIGITS_KEPT = 15  # by Excel
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""")
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_UNCOMPUTED = Faulty("", "this formula has no value", "open the workbook and save it again")


def read_workbook(path: Path, options: FileOptions) -> Table:
    """Of several sheets that are filled, the one that is asked for or that has a heading."""
    sheets, place = sheets_of(path, options.sheet), Place(str(path))
    tops = {name: Top(table, options, is_sheet=True) for name, table in sheets.items()}
    if options.sheet is None:
        names = [name for name, top in tops.items() if top.heading() is not None] or [*tops]
    elif not (names := [name for name in tops if name.lower() == options.sheet.lower()]):
        mend = did_you_mean(options.sheet, tops)
        raise InputError(f"there is no sheet {options.sheet!r} with data", place, mend)
    if len(names) > 1:
        readings = {f"--sheet {shlex.quote(name)}": "" for name in names[:8]}
        raise ambiguous(f"{len(names)} sheets could hold the corpus", place, readings)
    top = tops[names[0]]
    if len(sheets) > 1:
        top.table.notes = (f"the sheet {names[0]!r} is read",)
    return top.body(top.heading())


def sheets_of(path: Path, asked: str | None = None) -> dict[str, Table]:
    """Each sheet that holds anything. A hidden one has to be asked for."""
    from openpyxl import load_workbook

    place, sheets = Place(str(path)), {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            limits.require_within(unpacked, _MOST_BYTES, "bytes in a workbook", place)
            values, formulas = (
                load_workbook(file, read_only=True, data_only=only) for only in (True, False)
            )
            size = 0
            for sheet in values.worksheets:
                if sheet.sheet_state == "visible" or sheet.title.lower() == (asked or "").lower():
                    rows: list[Record] = []
                    width = 0
                    for number, row in enumerate(_rows(sheet, formulas[sheet.title]), 1):
                        width = max(width, len(row) + 1)
                        size += width
                        limits.require_within(size, _MOST_CELLS, "cells in a workbook", place)
                        rows.append((number, tuple(row) or ("",), 1))
                    if any(any(cells) for _, cells, _ in rows):
                        read = partial(_padded, rows)
                        sheets[sheet.title] = Table(Origin(str(path)), read, decimal_commas=True)
    except InputError:
        raise
    except OSError as error:
        raise unreadable(path, error) from None
    except Exception:  # the library passes on whatever its zip and XML readers raise
        mend = "save it as .xlsx or .csv"
        raise InputError("this is not an Excel workbook", place, mend) from None
    if not sheets:
        raise InputError("the workbook is empty", place)
    return sheets


def _padded(rows: list[Record]) -> Iterator[Record]:
    """A sheet does not store the empty cells that end a row."""
    width = max(len(cells) for _, cells, _ in rows)
    return ((n, (*cells, *[""] * (width - len(cells))), 1) for n, cells, _ in rows)


def _rows(sheet: Any, formulas: Any) -> Iterator[list[Cell]]:
    """A cell that is merged downward stands in each of its rows."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as part:  # a sheet that is streamed does not tell of merged cells
        xml = part.read()
    merged: dict[int, list[tuple[int, int]]] = {}
    for span in _MERGED.findall(xml):
        left, top, _, bottom = (edge or 0 for edge in range_boundaries(span.decode()))
        merged.setdefault(top, []).append((left - 1, bottom))
    for each in (sheet, formulas):
        each.reset_dimensions()  # some programs state them wrongly
    written = formulas.iter_rows() if _FORMULA.search(xml) else None
    spreading: list[tuple[int, int, Cell]] = []
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = list(map(_cell, cells))
        for at, source in enumerate(next(written) if written else ()):
            if source.data_type == "f" and cells[at].value is None and cells[at].data_type == "n":
                row[at] = _UNCOMPUTED
        spreading = [entry for entry in spreading if entry[1] >= number]
        spreading += [(at, end, row[at]) for at, end in merged.get(number, ()) if at < len(row)]
        for at, _, value in spreading:
            row += [""] * (at + 1 - len(row))
            row[at] = value
        yield row


def _cell(cell: Any) -> Cell:
    """A whole number is text, as the sheet shows it, since a string of digits is stored so."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if cell.data_type == "e":
        return Faulty(
            str(value), f"{value} is a spreadsheet's error", "mend the cell, or remove it"
        )
    if isinstance(value, date):
        return value
    if type(value) not in (int, float):
        return "" if value is None else plain_spaces(unescape(str(value))).strip()
    if not abs(value) < 10**_DIGITS_KEPT:
        reason = f"this was stored as a number, of which Excel keeps {_DIGITS_KEPT} digits"
        return Faulty(str(value), reason, "format the column as text, and enter it again")
    if value % 1:
        return Decimal(repr(value))
    is_padded = not cell.number_format.strip("0")
    return str(int(value)).zfill(len(cell.number_format) if is_padded else 0)
