"""Steps that are numbers: their spelling, and the tokens that stand for them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Context, Decimal, InvalidOperation
from fractions import Fraction
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet, Number
from mdlang.interface.symbols import listed

MOST_DIGITS = 100
# Decimal targets are kept to this many digits of the largest, well above float64's noise.
SIGNIFICANT_DIGITS = 9
_WHOLLY = Context(prec=2 * MOST_DIGITS + 1)
_NUMERAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BRACKETED = re.compile(r"[\[(]([^\[\]()]*)[\])]")


def read_number(text: str) -> Number:
    """The exact value of a numeral: 0.1 is 1/10, and 2.0 is 2."""
    if not _NUMERAL.fullmatch(text):
        raise InputError(f"{text[:40]!r} is not a number")
    try:
        number = Decimal(text)
        digits = max(number.adjusted() + 1, -int(number.as_tuple().exponent))
    except InvalidOperation:  # an exponent too large even to hold
        digits = MOST_DIGITS + 1
    limits.require_within(digits, MOST_DIGITS, "digits on one side of a number's point")
    value = Fraction(number)
    return value.numerator if value.denominator == 1 else value


def as_decimal(number: Number) -> Decimal:
    return _WHOLLY.divide(number.numerator, number.denominator)


def step_name(step: Iterable[Number]) -> str:
    return ",".join(str(n) if isinstance(n, int) else f"{as_decimal(n):f}" for n in step)


def answer_name(numbers: Iterable[Number | None], decimals: int) -> str:
    """A target with every number rounded to the same places, halves upward."""
    wholes = (None if n is None else (2 * n * 10**decimals + 1) // 2 for n in numbers)
    return ",".join("null" if n is None else f"{Decimal(f'{n}e-{decimals}'):f}" for n in wholes)


def read_steps(text: str, width: int) -> list[tuple[Number, ...]]:
    """Typed steps: `3 -1 4` for one channel, `3,0 -1,2` for two, or either as a JSON list."""
    text = text.replace("\N{MINUS SIGN}", "-").strip()
    if groups := _BRACKETED.findall(text):
        if _BRACKETED.sub("", text).strip("[](),; \t\n"):
            raise InputError("some steps are in brackets, and some are not")
    elif ";" in text:
        groups = text.split(";")
    else:
        groups = re.sub(r"\s*,\s*", ",", text).split()
    steps = [tuple(map(read_number, group.replace(",", " ").split())) for group in groups]
    if width == 1 and len(_BRACKETED.findall(text)) < 2:
        steps = [(number,) for step in steps for number in step]
    steps = list(filter(None, steps))
    if not steps:
        raise InputError("the input is empty")
    for place, step in enumerate(steps, 1):
        if len(step) != width:
            raise InputError(
                f"step {place} has {len(step)} numbers, and the network {width} inputs",
                mend="join a step's numbers with commas, and put spaces between steps: 3,0 -1,2",
            )
    return steps


def channel_names(stem: str, count: int) -> tuple[str, ...]:
    """Names whose alphabetical order is their order."""
    digits = len(str(count))
    return (stem,) if count == 1 else tuple(f"{stem}{n:0{digits}}" for n in range(1, count + 1))


def with_steps(alphabet: Alphabet, steps: Iterable[Sequence[Number]]) -> Alphabet:
    """The same channels, with a token for each distinct one of these steps, in rising order."""
    distinct = sorted(set(map(tuple, steps)))
    vectors = tuple(tuple(map(float, step)) for step in distinct)
    return replace(alphabet, tokens=tuple(map(step_name, distinct)), vectors=vectors)


class Precision(NamedTuple):
    """How targets are kept, in words: `summary` ends the phrase "the targets are"."""

    summary: str
    notes: tuple[str, ...]


def with_answers(
    alphabet: Alphabet, targets: Sequence[Sequence[Number | None]]
) -> tuple[Alphabet, list[int], Precision]:
    """An alphabet whose answers are these exact targets, and the index of each among them."""
    written = [as_decimal(n) for n in {n for target in targets for n in target if n}]
    most = max((-int(number.as_tuple().exponent) for number in written), default=0)
    largest = max((number.adjusted() + 1 for number in written), default=0)
    decimals = max(0, min(most, SIGNIFICANT_DIGITS - largest))
    names = [answer_name(target, decimals) for target in targets]
    index = {name: place for place, name in enumerate(dict.fromkeys(names))}
    kind = f"numbers to {decimals} decimal places" if decimals else "whole numbers"
    rounded = f"targets with more than {decimals} decimal places were rounded"
    return (
        replace(alphabet, answers=tuple(index), decimals=decimals),
        [index[name] for name in names],
        Precision(f"{kind} for {listed(alphabet.outputs)}", (rounded,) if decimals < most else ()),
    )
