"""The cells of an Excel workbook, as text."""

import warnings
import zipfile
from pathlib import Path

from mdlang import limits
from mdlang.corpus.lines import composed
from mdlang.corpus.sources.table import Numeral
from mdlang.errors import InputError, Place
from mdlang.files import unreadable

WORKBOOKS = (".xlsx", ".xlsm")
_MOST_BYTES = 200_000_000  # unpacked
_MOST_CELLS = 10_000_000


def sheets_of(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each sheet that holds anything."""
    import openpyxl

    place, size = Place(str(path)), 0
    sheets: dict[str, list[list[str]]] = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            limits.require_within(unpacked, _MOST_BYTES, "bytes in a workbook", place)
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = sheets[sheet.title] = []
                for row in sheet.iter_rows(values_only=True):
                    size += len(row) + 1
                    limits.require_within(size, _MOST_CELLS, "cells in a workbook", place)
                    rows.append(list(map(_text, row)) or [""])
    except InputError:
        raise
    except OSError as error:
        raise unreadable(path, error) from None
    except Exception:  # the library passes on whatever its zip and XML readers raise
        mend = "save it as .xlsx or .csv"
        raise InputError("this is not an Excel workbook", place, mend) from None
    if not (filled := {name: rows for name, rows in sheets.items() if any(map(any, rows))}):
        raise InputError("the workbook is empty", place)
    return filled


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return Numeral(cell)
    return "" if cell is None else composed(str(cell)).strip()
