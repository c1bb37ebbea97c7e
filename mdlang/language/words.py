"""Names, quoted text and numbers, read and written."""

import json
import operator
import re
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from heapq import nlargest
from typing import TypeVar, cast

from mdlang import limits
from mdlang.codes import check_digits
from mdlang.errors import InputError, did_you_mean
from mdlang.interface.quoting import quoted as quoted
from mdlang.language.lines import NAME_LETTERS
from mdlang.language.syntax import brief, look_alike_mend
from mdlang.names import RESERVED
from mdlang.network import Weight

Choice = TypeVar("Choice", bound=str)


def check_letters(name: str) -> None:
    limits.require_within(len(name), NAME_LETTERS, "letters in a name")
    if name.isidentifier():
        return
    odd = next((letter for letter in name if not f"a{letter}".isidentifier()), None)
    if odd is None:
        message = f"a name starts with a letter or _, and {brief(quoted(name))} does not"
        raise InputError(message, mend=f"write, say: q{brief(name)}" if name.isascii() else None)
    message = f"{quoted(odd)} cannot be part of a name, as in {brief(name)}"
    raise InputError(message, mend=look_alike_mend(odd))


def check_name(name: str) -> None:
    check_letters(name)
    if name.lower() in RESERVED:
        raise InputError(f"{name} is a reserved word", mend=f"choose another name, such as {name}_")


def one_of(word: str, choices: Collection[Choice], what: str) -> Choice:
    """The choice that a word is, in any letter case."""
    if word.lower() not in choices:
        message = f"unknown {what} {brief(word)}" if word else f"the {what} is missing"
        raise InputError(message, mend=did_you_mean(word, choices))
    return cast(Choice, word.lower())


def alike(word: str, names: Iterable[str]) -> list[str]:
    """A short list, since weighing every name of a large network as a mend would take long."""
    return nlargest(200, names, key=lambda name: sum(map(operator.eq, word, name)))


def check_text(text: str) -> None:
    if re.search("[\ud800-\udfff]", text):
        raise InputError("this text has half of a surrogate pair, which is no character")


def check_symbols(inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """For symbols that come as two lists, before units are named after them."""
    limits.require_within(len(inputs) + len(outputs), limits.UNITS, "units")
    for role, symbols in (("input", inputs), ("output", outputs)):
        check_text("".join(symbols))
        if len(set(symbols)) < len(symbols):
            raise InputError(f"an {role} symbol is repeated")


def unquoted(literal: str) -> str:
    try:
        text: str = json.loads(literal)
    except json.JSONDecodeError:
        mend = r"quote it as JSON does: \\ for a backslash, \t for a tab"
        raise InputError("this text has a bad escape or a control character", mend=mend) from None
    check_text(text)
    return text


def weight_of(number: str, sign: int) -> Weight | None:
    """A fraction as written, a decimal reduced, and None for 0."""
    if "/" in number:
        numerator, denominator = (int(half.strip()) for half in number.split("/"))
        if not numerator or not denominator:
            mend = "both numbers of a fraction are at least 1"
            raise InputError(f"{brief(number)} is not a weight", mend=mend)
        return Weight(sign, numerator, denominator)
    exponent = int(number.lower().partition("e")[2] or 0)
    if abs(exponent) > 2 * limits.WEIGHT_DIGITS:
        limits.require_within(abs(exponent), limits.WEIGHT_DIGITS, "digits in a weight")
    value = Fraction(number)
    check_digits(value.numerator, value.denominator)
    return Weight.of(sign * value) if value else None
