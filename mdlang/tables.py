"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

_FORMULA_STARTS = ("=", "+", "-", "@")
_NEGATIVE = re.compile(r"-([1-9][0-9]*|0)(\.[0-9]+)?([eE][-+]?[0-9]+)?")  # a rating, say


def printable(text: str) -> str:
    """Text with any control character, which a terminal would obey, spelt as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c >= "\xa0" or c.isprintable() else repr(c)[1:-1] for c in text)


def write_csv(rows: Iterable[Iterable[object]], file: TextIO) -> None:
    """Numbers are written in full. Text that would start a formula gets a leading apostrophe."""
    csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and not _NEGATIVE.fullmatch(text)
    return f"'{text}" if is_formula else text
