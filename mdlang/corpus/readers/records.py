"""JSON and JSON Lines, and the lists and dicts that they share with Python."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal, InvalidOperation
from enum import Enum
from fractions import Fraction
from itertools import islice
from typing import Any

from mdlang import limits
from mdlang.corpus import names
from mdlang.corpus.cells import Cell, Faulty, plain_spaces
from mdlang.corpus.readers.lines import Text
from mdlang.corpus.table import Origin, Record, Table
from mdlang.errors import InputError, Place, placed
from mdlang.interface.numbers import MOST_DIGITS, as_decimal

DOCUMENT_CHARACTERS = 200_000_000
_LIST_OF_RECORDS = re.compile(r"\[\s*+(\{|$)")
_MISSING = "fill it in, or remove the row; only a step's target may be left open, as null or None"


def read_json(text: Text) -> Table:
    """One value a line if the first line is a whole value, and is not all that there is."""
    text, place = replace(text, longest=DOCUMENT_CHARACTERS), Place(text.origin.name)
    (_, first), *more = islice(text.filled(), 2)
    try:
        value = decoded(first, place)
    except InputError:
        value = None
    is_record = isinstance(value, dict) and {"input", "string"} & set(map(names.folded, value))
    has_lines = text.ending in (".jsonl", ".ndjson") and not _LIST_OF_RECORDS.match(first)
    if has_lines or (value is not None and more) or is_record:
        return table_of(
            text.origin,
            lambda: ((n, decoded(s, Place(place.file, n, text=s))) for n, s in text.filled()),
        )
    with placed(place):
        limits.require_within(sum(map(len, text)), DOCUMENT_CHARACTERS, "characters of JSON")
        items = items_of(decoded("\n".join(text), place), "the JSON")
    return table_of(Origin(place.file, itemised=True), lambda: enumerate(items, 1))


def decoded(text: str, place: Place | None) -> Any:
    """Every number is exact."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = text.split("\n")[error.lineno - 1]
        here = place and Place(place.file, place.line or error.lineno, error.colno, line)
        mend = "mend it; or, if it is plain text, give --format strings and end its name in .txt"
        raise InputError(f"this is not JSON: {error.msg}", here, mend) from None
    except RecursionError:
        raise InputError("lists are nested too deeply", place) from None
    except (ValueError, InvalidOperation):
        message = f"too many digits in a number: the limit is {sys.get_int_max_str_digits():,}"
        raise InputError(message, place) from None
    except InputError as error:
        raise InputError(error.message, place) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise InputError("a key is given twice")
    return found


_DECODER = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_object)


def items_of(value: Any, name: str, are_counts: bool = False) -> list[Any]:
    """A list as it is; a dict of columns, or from strings to what each has, as records."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        mend = "give a path, a list of strings, a dict of counts or a data frame"
        raise InputError(f"{name} cannot be a {type(value).__name__}", mend=mend)
    columns = {str(key): column for key, column in value.items() if isinstance(column, list)}
    if len(columns) == 1:
        ((key, only),) = columns.items()
        return [item if isinstance(item, dict) else {key: item} for item in only]
    if columns:
        if len(set(map(len, columns.values()))) > 1:
            raise InputError(f"the columns of {name} differ in length")
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    role = "label"
    if all(type(entry) in (int, float, Decimal) for entry in value.values()):
        role = "count" if are_counts or set(value.values()) not in ({0, 1}, {-1, 1}) else role
    elif 2 * sum(names.are_akin(str(key), str(entry)) for key, entry in value.items()) > len(value):
        role = "target"
    return [{"string": key, role: entry} for key, entry in value.items()]


def table_of(origin: Origin, items: Callable[[], Iterable[tuple[int, Any]]]) -> Table:
    """Each key of any record is a column. Other items are the one column `string`."""
    heading: list[str] = []
    places: dict[object, int] = {}
    are_records = any(isinstance(item, dict) for _, item in islice(items(), 1))

    def place_of(key: object) -> int:
        """Keys that differ only as names of columns may, as `Inputs` and `input`, are one."""
        wanted = names.folded(str(key))
        same = (n for n, name in enumerate(heading) if names.folded(name) == wanted in names.ROLES)
        if (at := next(same, len(heading))) == len(heading):
            heading.append(str(key))
            limits.require_within(len(heading), limits.SYMBOLS, "keys")
        return places.setdefault(key, at)

    def cells(item: Any) -> tuple[Cell, ...]:
        if isinstance(item, dict) != are_records:
            raise InputError("strings and records are mixed")
        if not are_records:
            return (cell_of(item),)
        found = {places[key] if key in places else place_of(key): item[key] for key in item}
        if len(found) < len(item):
            raise InputError("a key is given twice")
        return tuple(cell_of(found.get(at)) for at in range(max(found, default=-1) + 1))

    def read() -> Iterator[Record]:
        for number, item in items():
            try:
                yield number, cells(item), 1
            except InputError as error:
                raise error.at(origin.place(number)) from None

    table = Table(origin, read, is_typed=True)
    if not table.count(lambda _: True):  # which also meets every key
        raise InputError("the corpus is empty", table.place)
    table.heading = tuple(heading) or ("string",)
    return table


def cell_of(value: Any, depth: int = 0) -> Cell:
    if isinstance(value, str):
        return plain_spaces(value).strip() or (value[:1] if depth else "")
    if value is None or (isinstance(value, int | date) and type(value).__name__ != "NaTType"):
        if isinstance(value, int) and value.bit_length() > 4 * MOST_DIGITS:
            return Faulty("", f"too many digits in a number: the limit is {MOST_DIGITS}")
        return value
    if isinstance(value, list | tuple):
        limits.require_within(depth, limits.NESTING, "levels of nesting")
        return tuple(cell_of(entry, depth + 1) for entry in value)
    if isinstance(value, Fraction) and 10**MOST_DIGITS % value.denominator == 0:
        return as_decimal(value)
    if isinstance(value, float | Fraction):
        value = Decimal(repr(float(value)))
    if isinstance(value, Decimal) and value.is_finite():
        return value
    if isinstance(value, Enum):
        return str(value)
    if isinstance(value, Mapping):
        value = json.dumps(value, default=str, skipkeys=True)
    return Faulty(str(value), f"{value!s:.40} is not text or a number", _MISSING)
