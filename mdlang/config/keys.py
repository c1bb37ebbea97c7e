"""Checking the keys and values of one section against its struct, with a mend for each slip."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from mdlang.config.tasks import TASKS, AnyTask
from mdlang.errors import InputError, Place, did_you_mean

Locate = Callable[[str], Place | None]
S = TypeVar("S", bound=msgspec.Struct)
_PLAIN_WORDS = {
    "Expected": "expected",
    "`int`": "a whole number",
    "`float`": "a number",
    "`str`": "text in quotes",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
}


def folded(word: str) -> str:
    """A key or name without its letter case, and with any hyphen or space as an underscore."""
    return re.sub(r"[-\s]", "_", word.strip().lower())


def fold_keys(table: Mapping[str, Any], locate: Locate) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in table.items():
        if folded(key) in found:
            raise InputError(f"{folded(key)!r} is given twice", locate(folded(key)))
        found[folded(key)] = value
    return found


def read_section(kind: type[S], table: Mapping[str, Any], title: str, locate: Locate) -> S:
    """`table` has folded keys."""
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    values = {}
    for key, value in table.items():
        if key not in fields:
            mend = did_you_mean(key, fields) if fields else "it takes none"
            raise InputError(f"{title} has no key {key!r}", locate(key), mend)
        try:
            spelt = _respelt(value, inspect.type_info(fields[key].type))
            values[key] = msgspec.convert(spelt, fields[key].type)
        except InputError as error:
            raise InputError(f"{key}: {error.message}", locate(key), error.mend) from None
        except msgspec.ValidationError as error:
            raise InputError(f"{key}: {_plain(error)}", locate(key)) from None
    for field in fields.values():
        if field.required and field.name not in values:
            raise InputError(f"{title} needs the key {field.name!r}", locate("name"))
    return kind(**values)


def read_task(table: Mapping[str, Any], locate: Locate) -> AnyTask:
    if not isinstance(name := table.get("name"), str):
        mend = f'add name = "...", one of: {", ".join(TASKS)}'
        raise InputError("[task] needs a name, in quotes", locate("name"), mend)
    if folded(name) not in TASKS:
        raise InputError(f"there is no task {name!r}", locate("name"), did_you_mean(name, TASKS))
    rest = {key: value for key, value in table.items() if key != "name"}
    return read_section(TASKS[folded(name)], rest, f"the task {folded(name)}", locate)


def _respelt(value: Any, kind: inspect.Type) -> Any:
    """A value with each name in it spelt as its type has it."""
    match kind, value:
        case _, int() if value.bit_length() > 63:
            raise InputError("a whole number must fit in 64 bits")
        case inspect.LiteralType(values=choices), str():
            return _one_of(value, map(str, choices))
        case inspect.VarTupleType(item_type=item), list():
            return [_respelt(entry, item) for entry in value]
        case inspect.DictType(key_type=key, value_type=item), dict():
            return {_respelt(name, key): _respelt(entry, item) for name, entry in value.items()}
        case inspect.UnionType(types=options), _:
            for option in options:
                value = _respelt(value, option)
    return value


def _one_of(word: str, choices: Iterable[str]) -> str:
    known = {folded(choice): choice for choice in choices}
    if folded(word) not in known:
        raise InputError(f"{word!r} is not known", mend=did_you_mean(word, known.values()))
    return known[folded(word)]


def _plain(error: msgspec.ValidationError) -> str:
    text = str(error).partition(" - at `")[0].replace(" | null", "")
    for jargon, words in _PLAIN_WORDS.items():
        text = text.replace(jargon, words)
    return text
