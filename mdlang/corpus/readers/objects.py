"""A Python caller's lists, arrays and data frames."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from mdlang import limits
from mdlang.corpus import names
from mdlang.corpus.cells import Cell, Cells, builtin
from mdlang.corpus.readers.records import cell_of, items_of, table_of
from mdlang.corpus.table import Origin, Table
from mdlang.errors import InputError


class Data(Table):
    """A corpus that a Python caller gave."""

    @staticmethod
    def of(name: str, value: Any, **beside: Any) -> "Data":
        """`beside` are any of `labels`, `targets` and `counts`, with a value for each item."""
        heading, rows = rows_of(value, name)
        given = {role: column for role, column in beside.items() if column is not None}
        columns = [_matched(column, role, value, rows, name) for role, column in given.items()]
        records = [
            (number, (*row, *[None] * (len(heading) - len(row)), *rest), 1)
            for number, (row, *rest) in enumerate(zip(rows, *columns, strict=True), 1)
        ]
        origin, heading = Origin(name, itemised=True), (*heading, *given)
        heading = heading if any(heading) else ()
        return Data(origin, records.__iter__, heading, is_typed=True, beside=tuple(given))


def rows_of(value: Any, name: str) -> tuple[tuple[str, ...], list[Cells]]:
    """A heading and rows. A frame's index is a column too, if it has a name or is of text."""
    index = _index(value)
    has_words = index is not None and len(index) > 0 and all(isinstance(k, str) for k in index)
    if index is not None and not hasattr(value, "columns"):
        if has_words and value.dtype.kind in "biuf":
            are_counts = value.name in (None, "count", "proportion") and 0 not in plain(value)
            records = zip(index, plain(value), strict=True)
            items = items_of(dict(records), name, are_counts)
            if len(items) < len(index):
                raise InputError(f"{name} has a word twice in its index", mend="give a data frame")
            return _tabled(items, name)
        if names.folded(str(index.name)) in names.STRINGS:
            value = value.to_frame()
    if not hasattr(value, "columns"):
        return _tabled(items_of(plain(value), name, isinstance(value, Counter)), name)
    if index is None:
        columns = [(str(key), value[key]) for key in value.columns]
    else:
        own = [(key if isinstance(key, str) else "", column) for key, column in value.items()]
        levels = [key for key in index.names if isinstance(key, str) and key not in dict(own)]
        columns = [*((key, index.get_level_values(key)) for key in levels), *own]
        if has_words and index.name is None:
            columns.append(("", index))
    cells = [list(map(cell_of, plain(column))) for _, column in columns]
    return tuple(key for key, _ in columns), list(zip(*cells, strict=True))


def _tabled(items: list[Any], name: str) -> tuple[tuple[str, ...], list[Cells]]:
    if not items:
        return ("string",), []
    table = table_of(Origin(name, itemised=True), lambda: enumerate(items, 1))
    return table.heading, [cells for _, cells, _ in table.read()]


def _index(value: Any) -> Any:
    """That of a pandas object. A list has a method of this name."""
    return index if hasattr(index := getattr(value, "index", None), "names") else None


def _matched(column: Any, role: str, data: Any, rows: Sequence[Cells], name: str) -> list[Cell]:
    """A value for each row: by string if the values are keyed so, and else by position."""
    index, own = _index(column), _index(data)
    if index is not None and (own is None or not index.equals(own)):
        if all(isinstance(key, str | tuple) for key in index) and index.is_unique:
            column = dict(zip(index, plain(column), strict=True))
        elif own is not None and set(index) == set(own):
            mend = "reindex them, or give .to_numpy() to match them by position"
            raise InputError(f"{name} and its {role} have one index in two orders", mend=mend)
    values = plain(column)
    if isinstance(values, dict) and all(type(key) is int for key in values):
        values = list(values.values())
    elif isinstance(values, dict):
        keyed = {cell_of(key): entry for key, entry in values.items()}
        columns = zip(*rows, strict=False)
        strings = max(columns, key=lambda cells: len(keyed.keys() & cells), default=())
        if missing := [key for key in strings if key not in keyed]:
            raise InputError(f"no {role[:-1]} is given for {builtin(missing[0])!r:.40}")
        if role == "counts" and len(set(strings)) < len(strings):
            mend = "give each string once, or the counts alone in place of the strings"
            raise InputError(f"{name} repeats a string, and so would multiply its count", mend=mend)
        values = [keyed[key] for key in strings]
    if not isinstance(values, list) or len(values) != len(rows):
        has = f"{len(values):,}" if isinstance(values, list) else f"{values!r:.40}"
        raise InputError(f"{name} has {len(rows):,} items, and its {role} are {has}")
    return list(map(cell_of, values))


def plain(value: Any, depth: int = 0) -> Any:
    """Arrays, data frames and any iterable as the lists, dicts and scalars that JSON would give."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    limits.require_within(depth, limits.NESTING, "levels of nesting")
    if hasattr(value, "columns"):
        return plain(value.to_numpy(), depth + 1)
    if str(getattr(value, "dtype", "")).lower().endswith(("float16", "float32")):
        import numpy as np

        # The shortest decimal that a narrow float stands for: 0.1, and not 0.100000001.
        narrow = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        if narrow.dtype.kind == "f":
            return narrow.astype(str).astype(np.float64).tolist()
    if hasattr(value, "tolist"):
        return plain(value.tolist(), depth + 1)
    if isinstance(value, Mapping):
        return {key: plain(entry, depth + 1) for key, entry in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        entries = sorted(value, key=repr) if isinstance(value, Set) else value
        return [plain(entry, depth + 1) for entry in entries]
    return value
