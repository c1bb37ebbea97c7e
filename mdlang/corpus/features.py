"""Reading a table of features, which has a row for each symbol."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from mdlang import limits
from mdlang.corpus.cells import Cells, shown
from mdlang.corpus.readers.delimited import cells_of
from mdlang.corpus.readers.lines import Text
from mdlang.corpus.readers.objects import Data, plain
from mdlang.corpus.readers.workbook import WORKBOOKS, sheets_of
from mdlang.corpus.table import Record, Table
from mdlang.errors import InputError, Place
from mdlang.interface.features import FeatureTable

MOST_FEATURES = 300
MOST_ROWS = 20_000
_SIGNS = {
    **dict.fromkeys(("+", "1", "+1", "true", "yes"), "+"),
    **dict.fromkeys(("-", "-1", "false", "no", *"\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}"), "-"),
    **dict.fromkeys(("0", "", "nan", "na", "±", "+/-", "-/+"), ""),
}


def read_features(path: Path, encoding: str | None = None) -> FeatureTable:
    if path.suffix.lower() in WORKBOOKS:
        table = max(sheets_of(path).values(), key=lambda each: each.count(any) * len(each.columns))
    else:
        table = cells_of(Text(path, encoding), otherwise=" ")
    rows: list[Record] = []
    for line, cells, _ in table.read():
        limits.require_within(line, MOST_ROWS, "rows of features", table.place)
        is_remark = shown(cells[0]).startswith("# ") and not (rows and any(cells[1:]))
        if any(cells if rows else cells[1:]) and not is_remark:  # a title has one cell
            rows.append((line, cells, 1))
    if len(rows) < 2:
        mend = "give a heading of features, then a row for each symbol, with tabs or commas"
        raise InputError("this is not a table of features", table.place, mend)
    (top, heading, _), *body = rows
    if all(len(cells) == len(heading) + 1 for _, cells, _ in body):
        heading = ("", *heading)  # no cell above the symbols
    table = replace(table, read=body.__iter__, heading=tuple(map(shown, heading)))
    return _features(table, table.origin.place(top))


def features_from(value: Any) -> FeatureTable:
    """A data frame with the symbols as its index or first column, or a dict of their features."""
    if not hasattr(value, "columns"):
        if not isinstance(rows := plain(value), dict) or set(map(type, rows.values())) != {dict}:
            mend = 'give a path, a data frame, or a dict such as {"a": {"back": "+"}}'
            raise InputError("the features are not a table", mend=mend)
        keys = [key for row in rows.values() for key in row]
        value = [{"": symbol} | dict.fromkeys(keys, "") | row for symbol, row in rows.items()]
    table = Data.of("the features", value)
    return _features(table, table.place)


def _features(table: Table, top: Place) -> FeatureTable:
    """The symbols are the shortest column of text. One of glosses or of row numbers is let be."""
    limits.require_within(len(table.columns), MOST_FEATURES, "features", table.place)
    texts = [c for c in table.columns if c.mostly(lambda text: _value(text) not in _SIGNS)]
    words = [column for column in texts if not column.is_numeric] or table.columns[:1]
    symbols = min(words, key=lambda column: sum(map(len, column.texts())))
    features = [c for c in table.columns if c not in (symbols, *texts) and c.is_filled]
    names = [column.name for column in features]
    if all(name.lower() in _SIGNS for name in names):
        raise InputError("no feature has a name", top, "add a heading, and + and -")
    if odd := [name for name in names if not name or names.count(name) > 1]:
        twice = f"the feature {odd[0]!r} is there twice"
        raise InputError(twice if odd[0] else "a feature has no name", top)
    rows: dict[str, list[str]] = {}

    def values(cells: Cells) -> tuple[str, list[str]]:
        if any(table.heading[len(cells) :]) or any(cells[len(table.heading) :]):
            raise InputError(f"this row has {len(cells)} cells, unlike the heading")
        if not (symbol := shown(symbols.of(cells))) or symbol in rows:
            raise InputError(f"{symbol!r} has a row already" if symbol else "no symbol is here")
        found = [_value(shown(column.of(cells))) for column in features]
        for name, value in zip(names, found, strict=True):
            if value not in _SIGNS:
                raise InputError(f"{value[:40]!r} is no value for {name}", mend="write +, - or 0")
        return symbol, found

    rows.update(row for _, row in table.map(values, in_order=True))
    used = {value for row in rows.values() for value in row} - {"", "nan", "na"}
    sign_of = _SIGNS | ({"0": "-"} if used == {"0", "1"} else {})
    signs = {symbol: tuple(sign_of[value] for value in row) for symbol, row in rows.items()}
    return FeatureTable(table.place, tuple(names), signs)


def _value(cell: str) -> str:
    """A spreadsheet may write 1 as 1.0, and put an apostrophe before a sign.

    A sound that has several values in turn, as a diphthong may, is in neither class.
    """
    if re.fullmatch(r"[-+0](, ?[-+0])+", cell):
        return cell[0] if len(set(cell) - set(", ")) == 1 else "±"
    return re.sub(r"(?<=\d)\.0$|^'", "", cell.lower())
