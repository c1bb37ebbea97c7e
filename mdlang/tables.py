"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

_FORMULA_STARTS = ("=", "+", "-", "@")
_SIZE = r"([1-9][0-9]*+|0)(\.[0-9]++)?([eE][-+]?[0-9]++)?"
_NO_FORMULA = re.compile(rf"[-+]|-{_SIZE}([ ,]-?{_SIZE})*+")  # a sign as a class, or numbers


def printable(text: str) -> str:
    """Text with any control character, which a terminal would obey, spelt as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c >= "\xa0" or c.isprintable() else repr(c)[1:-1] for c in text)


def distinct_names(wishes: Iterable[str], taken: Sequence[str]) -> list[str]:
    """Names for columns, none of which is `taken` or is used twice."""
    names = dict.fromkeys(taken)
    for name in wishes:
        while name in names:
            name += "_"
        names[name] = None
    return list(names)[len(taken) :]


def write_csv(rows: Iterable[Iterable[object]], file: TextIO) -> None:
    """Numbers are written in full. Text that would start a formula gets a leading apostrophe."""
    csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and not _NO_FORMULA.fullmatch(text)
    return f"'{text}" if is_formula else text
