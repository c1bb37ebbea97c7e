"""What a cell can hold, and reading one as text, a list of tokens or a count."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from typing import TypeAlias

from mdlang import limits
from mdlang.errors import InputError


@dataclass(frozen=True)
class Faulty:
    """A cell with no usable value, such as NaN. It is an error only in a column that is used."""

    text: str
    reason: str
    mend: str | None = None

    def __str__(self) -> str:
        return self.text


# None is a cell that is missing, which is not the empty string.
Cell: TypeAlias = "str | int | Decimal | date | Faulty | tuple[Cell, ...] | None"
Cells: TypeAlias = tuple[Cell, ...]

NUMERAL = re.compile(r"[-+]?[.,]?\d[\d.,]*+([eE][-+]?\d++)?%?")
_SPREADSHEET_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"}
_SPREADSHEET_ERRORS |= {"#SPILL!", "#CALC!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#NOM?"}
MISSING = {"", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "<NA>", *_SPREADSHEET_ERRORS}
_COUNT = re.compile(r"(\d++([.,]\d*+)?|\.\d++)([eE][-+]?\d++)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}[,.]\d{3}")
_UNUSUAL_SPACE = re.compile(r"[^\S\x00-\x7f]")
composed = partial(unicodedata.normalize, "NFC")


def plain_spaces(text: str) -> str:
    return text if text.isascii() else _UNUSUAL_SPACE.sub(" ", text)


def shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return composed(cell)
    if isinstance(cell, tuple):
        return " ".join(map(shown, cell))
    return "" if cell is None else str(cell)


def builtin(cell: Cell) -> object:
    """A cell as JSON or CSV can write it."""
    if isinstance(cell, tuple):
        return list(map(builtin, cell))
    if isinstance(cell, Decimal):
        return float(cell)
    return cell if isinstance(cell, int | None) else str(cell)


def usable(cell: Cell) -> Cell:
    if isinstance(cell, Faulty):
        raise InputError(cell.reason, mend=cell.mend)
    return cell


def text_of(cell: Cell) -> str:
    if not isinstance(cell, str):
        if usable(cell) is None:
            raise InputError("a string is missing here", mend='the empty string is ""')
        mend = "store the column as text: in pandas, read it with dtype=str, keep_default_na=False"
        raise InputError(f"{shown(cell):.40} is not text or a list of tokens", mend=mend)
    if not cell.isprintable() and re.search(r"[\t\n\r\ud800-\udfff]", cell):
        raise InputError("a string cannot hold a tab, a line end or half a character")
    if "E+" in cell and re.fullmatch(r"\d([.,]\d+)?E\+\d\d", cell):
        mend = "format the column as text, and enter it again"
        raise InputError(f"{cell} is how a spreadsheet rounds a long string of digits", mend=mend)
    if cell in _SPREADSHEET_ERRORS:
        raise InputError(f"{cell} is a spreadsheet's error", mend="mend the cell, or remove it")
    limits.require_within(len(cell), limits.SEQUENCE_STEPS, "characters in a string")
    return composed(cell)


def tokens_of(cell: Cells) -> list[str]:
    for token in cell:
        if type(usable(token)) not in (str, int) or token == "":
            mend = "a token is text or a whole number; sequences of other numbers need targets"
            raise InputError(f"{builtin(token)!r:.40} cannot be a token", mend=mend)
    # Wherever symbols are written, spaces part them.
    return ["_".join(text_of(str(token)).split()) or " " for token in cell]


def count_of(cell: Cell, missing: float | None, decimal_commas: bool) -> float:
    """A whole one is an int. With `decimal_commas`, 1.234 may be a thousand and more."""
    text = shown(cell)
    if text in MISSING or text in ("-", "?"):
        if missing is None:
            mend = "give --missing-count 1 to count such a row once, or --missing-count 0 for none"
            raise InputError("this row has no count", mend=mend)
        return missing if missing % 1 else int(missing)
    if not _COUNT.fullmatch(text):
        mend = "write digits only, with a point before any decimals"
        raise InputError(f"the count {text[:40]!r} is not a number of 0 or more", mend=mend)
    if isinstance(cell, str) and _GROUPED.fullmatch(text) and ("," in text or decimal_commas):
        mend = "write it without the mark if it is whole, or else with a fourth decimal"
        raise InputError(f"the count {text} could have thousands, or decimals", mend=mend)
    if (value := float(text.replace(",", "."))) >= 10**limits.DIGITS:
        raise InputError(f"too many digits in a count: the limit is {limits.DIGITS}")
    return value if value % 1 else int(value)
