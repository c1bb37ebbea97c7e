"""A table of features, with a row for each symbol, and the natural classes that it defines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mdlang import limits
from mdlang.corpus.cells import shown
from mdlang.corpus.readers.delimited import cells_of
from mdlang.corpus.readers.lines import Text
from mdlang.corpus.readers.objects import plain, rows_of
from mdlang.corpus.readers.workbook import WORKBOOKS, sheets_of
from mdlang.corpus.table import Origin
from mdlang.errors import InputError, Place
from mdlang.interface.features import FeatureTable

MOST_FEATURES = 300
MOST_ROWS = 20_000
_SIGNS = {
    **dict.fromkeys(("+", "1", "+1", "true", "yes"), "+"),
    **dict.fromkeys(
        ("-", "-1", "false", "no", "\N{MINUS SIGN}", "\N{EN DASH}", "\N{EM DASH}"), "-"
    ),
    **dict.fromkeys(("0", "", "nan", "na", "±", "+/-", "-/+"), ""),
}


def read_features(path: Path, encoding: str | None = None) -> FeatureTable:
    if path.suffix.lower() in WORKBOOKS:
        table = max(sheets_of(path).values(), key=lambda each: each.count(any) * len(each.columns))
    else:
        table = cells_of(Text(path, encoding), otherwise=" ")
    return _table(table.origin, ((line, list(map(shown, row))) for line, row, _ in table.read()))


def features_from(value: Any) -> FeatureTable:
    """A data frame with the symbols as its index or first column, or a dict of their features."""
    rows: list[Sequence[Any]]
    if hasattr(value, "columns"):
        heading, body = rows_of(value, "the features")
        rows = [heading, *body]
    elif isinstance(table := plain(value), dict) and all(type(r) is dict for r in table.values()):
        names = list(dict.fromkeys(name for row in table.values() for name in row))
        rows = [["", *names], *([key, *map(row.get, names)] for key, row in table.items())]
    else:
        mend = 'give a path, a data frame, or a dict such as {"a": {"back": "+"}}'
        raise InputError("the features are not a table", mend=mend)
    cells = ([shown(cell).strip() for cell in row] for row in rows)
    return _table(Origin("the features", itemised=True), enumerate(cells))


def _table(origin: Origin, rows: Iterable[tuple[int, Sequence[str]]]) -> FeatureTable:
    place = Place(origin.name)
    filled = [(number, row) for number, row in _bounded(rows, place) if any(row)]
    while filled and (not any(filled[0][1][1:]) or filled[0][1][0].startswith("# ")):
        del filled[0]  # a title
    if len(filled) < 2:
        mend = "give a heading of features, then a row for each symbol, with tabs or commas"
        raise InputError("this is not a table of features", place, mend)
    (top, heading), *body = filled
    body = [(number, row) for number, row in body if any(row[1:]) or not row[0].startswith("# ")]
    if all(len(row) == len(heading) + 1 for _, row in body):
        heading = ["", *heading]  # no cell above the symbols
    limits.require_within(len(heading), MOST_FEATURES, "features", place)
    for number, row in body:
        if any(heading[len(row) :]) or any(row[len(heading) :]):
            message = f"this row has {len(row)} cells, and the heading {len(heading)}"
            raise InputError(message, origin.place(number, "\t".join(row)))
    symbols, places = _columns([list(row) + [""] * len(heading) for _, row in body], heading)
    names = [heading[place] for place in places]
    if all(name.lower() in _SIGNS for name in names):
        raise InputError("no feature has a name", origin.place(top), "add a heading, and + and -")
    for name in names:
        if not name or names.count(name) > 1:
            message = f"the feature {name!r} is there twice" if name else "a feature has no name"
            raise InputError(message, origin.place(top))
    cells: dict[str, list[str]] = {}
    for number, row in body:
        at, row = origin.place(number, "\t".join(row)), [*row, *[""] * len(heading)]
        if not (symbol := row[symbols]) or symbol in cells:
            raise InputError(
                f"{symbol!r} has a row already" if symbol else "this row has no symbol", at
            )
        cells[symbol] = [_value(row[place]) for place in places]
        for name, cell in zip(names, cells[symbol], strict=True):
            if cell not in _SIGNS:
                raise InputError(f"{cell[:40]!r} is no value for {name}", at, "write +, - or 0")
    used = {cell for row in cells.values() for cell in row}
    signs = _SIGNS | ({"0": "-"} if used - {"", "nan", "na"} == {"0", "1"} else {})
    return FeatureTable(
        place, tuple(names), {s: tuple(map(signs.__getitem__, row)) for s, row in cells.items()}
    )


def _columns(rows: Sequence[Sequence[str]], heading: Sequence[str]) -> tuple[int, list[int]]:
    """That of the symbols, and those of features. One of glosses or of row numbers is neither."""
    filled = [[_value(row[place]) for row in rows if row[place]] for place in range(len(heading))]
    texts = [
        p for p, cells in enumerate(filled) if 2 * sum(c in _SIGNS for c in cells) < len(cells)
    ]
    named = [place for place in texts if not all(map(str.isdigit, filled[place]))]
    symbols = min(named or [0], key=lambda place: sum(map(len, filled[place])))
    others = (p for p, cells in enumerate(filled) if p not in (symbols, *texts) and cells)
    return symbols, list(others)


def _value(cell: str) -> str:
    """A spreadsheet may write 1 as 1.0, and put an apostrophe before a sign.

    A sound that has several values in turn, as a diphthong may, is in neither class.
    """
    if re.fullmatch(r"[-+0](, ?[-+0])+", cell):
        return cell[0] if len(set(cell) - set(", ")) == 1 else "±"
    return re.sub(r"(?<=\d)\.0$|^'", "", cell.lower())


def _bounded(
    rows: Iterable[tuple[int, Sequence[str]]], place: Place
) -> Iterator[tuple[int, Sequence[str]]]:
    for number, row in rows:
        limits.require_within(number, MOST_ROWS, "rows of features", place)
        yield number, row
