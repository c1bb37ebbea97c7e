"""One sequence's inputs and targets, from JSON or from Python, as checked steps."""

import json
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn, cast

from mdlang.errors import InputError
from mdlang.interface.alphabet import Number
from mdlang.interface.numbers import MOST_DIGITS, read_number

Numbers = tuple[Number | None, ...]
Step = str | Numbers
SHAPE = 'write each line as {"input": [3, 1], "target": [null, 4]}'
_CEILING = 10**MOST_DIGITS
_read_number = lru_cache(maxsize=4096)(read_number)


class Line(NamedTuple):
    inputs: tuple[Step, ...]
    targets: tuple[Step | None, ...]


def decoded(text: str) -> tuple[Any, Any]:
    """The input and target of a line, with every number exact."""
    try:
        record = json.loads(
            text,
            parse_int=_read_number,
            parse_float=_read_number,
            parse_constant=_not_finite,
            object_pairs_hook=_folded,
        )
    except json.JSONDecodeError as error:
        message = f"this is not JSON: {error.msg}, at column {error.colno}"
        raise InputError(message, mend=SHAPE) from None
    except RecursionError:
        raise InputError("lists are nested too deeply", mend=SHAPE) from None
    for key in ("input", "target"):
        if not isinstance(record, dict) or key not in record:
            raise InputError(f'this line has no "{key}"', mend=SHAPE)
    return record["input"], record["target"]


def checked(given: Any, wanted: Any) -> Line:
    given, wanted = _plain(given), _plain(wanted)
    if not isinstance(given, list | tuple) or not given:
        raise InputError("the input is not a list of one or more steps", mend=SHAPE)
    if isinstance(wanted, int | float | Fraction):
        wanted = [*[None] * (len(given) - 1), wanted]
    if not isinstance(wanted, list | tuple):
        raise InputError("the target is not a list of steps", mend=SHAPE)
    if len(wanted) != len(given):
        message = f"the input has {len(given)} steps, and the target {len(wanted)}"
        raise InputError(message, mend="give a target for each step, or null for none")
    inputs = tuple(map(_step, given))
    if any(step is None or (isinstance(step, tuple) and None in step) for step in inputs):
        raise InputError("an input cannot be null")
    return Line(cast(tuple[Step, ...], inputs), tuple(map(_step, wanted)))


def _plain(value: Any) -> Any:
    """An array, or one of its numbers, as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def _not_finite(word: str) -> NoReturn:
    raise InputError(f"{word} is not a number", mend="a target that is not known is null")


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = {key.strip().lower().removesuffix("s"): value for key, value in pairs}
    if len(record) < len(pairs):
        raise InputError("a key is given twice")
    return record


def _step(value: Any) -> Step | None:
    if type(value) is int:
        return (_number(value),)
    if (value := _plain(value)) is None or (isinstance(value, str) and value):
        return value or None
    numbers = tuple(map(_number, (value if isinstance(value, list | tuple) else [value]) or [""]))
    return numbers if numbers.count(None) < len(numbers) else None


def _number(value: Any) -> Number | None:
    if (value := _plain(value)) is None or (type(value) is int and abs(value) < _CEILING):
        return value
    if type(value) is Fraction and _CEILING % value.denominator == 0:
        return value
    if type(value) in (int, float, Fraction):
        if abs(value) >= _CEILING:
            raise InputError(f"a number is infinite, or has over {MOST_DIGITS} digits")
        return _read_number(repr(float(value)))
    raise InputError(
        "a step is a number, a list of numbers or a symbol in quotes",
        mend="write 1 and 0 for true and false" if isinstance(value, bool) else None,
    )
