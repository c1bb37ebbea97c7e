"""Steps that are numbers: their spelling, and the tokens that stand for them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Context, Decimal, InvalidOperation
from fractions import Fraction
from statistics import median_high
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet, Number, places_of
from mdlang.interface.symbols import listed

MOST_DIGITS = 100
# A target with more digits than the most written by hand is taken for a float, whose last digits
# are noise. It is kept to 9, well above the noise of float64.
_WRITTEN_DIGITS, _KEPT_DIGITS = 12, 9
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


def _rounded(number: Number, places: int) -> str:
    """Halves go upward."""
    return f"{Decimal(f'{(2 * number * 10**places + 1) // 2}e-{places}'):f}"


def _spellings(numbers: Iterable[Number]) -> dict[Number, str]:
    """One output's targets, each to the last place of any, or to 9 digits if that is coarser.

    A float that is far below the usual size may be all noise, so it gets no more places than a
    usual one has in 12 digits.
    """
    written = {number: _WHOLLY.normalize(as_decimal(number)) for number in numbers}
    most = max((-int(n.as_tuple().exponent) for n in written.values()), default=0)
    usual = median_high([n.adjusted() + 1 for n in written.values() if n] or [0])

    def places(number: Decimal) -> int:
        _, digits, exponent = number.as_tuple()
        kept = _KEPT_DIGITS - (number.adjusted() + 1 if number else usual)
        if len(digits) <= _WRITTEN_DIGITS:
            return max(min(most, kept), -int(exponent), 0)
        return max(min(kept, _WRITTEN_DIGITS - usual), 0)

    return {number: _rounded(number, places(decimal)) for number, decimal in written.items()}


def _shared_spellings(numbers: Iterable[Number]) -> dict[Number, str]:
    """All to the same places, which leave the largest 9 digits."""
    written = {number: _WHOLLY.normalize(as_decimal(number)) for number in numbers}
    most = max((-int(n.as_tuple().exponent) for n in written.values()), default=0)
    largest = max((n.adjusted() + 1 for n in written.values() if n), default=0)
    return {n: _rounded(n, max(0, min(most, _KEPT_DIGITS - largest))) for n in written}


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
    alphabet: Alphabet, targets: Sequence[Sequence[Number | None]], is_shared: bool = False
) -> tuple[Alphabet, list[int], Precision]:
    """An alphabet whose answers are these exact targets, and the index of each among them."""
    columns = zip(*targets, strict=True)
    outputs = [_spellings({n for n in column if n is not None}) for column in columns]
    if is_shared:
        shared = _shared_spellings({number for each in outputs for number in each})
        outputs = [shared] * len(outputs)
    names = [
        ",".join("null" if n is None else each[n] for n, each in zip(target, outputs, strict=True))
        for target in targets
    ]
    index = {name: place for place, name in enumerate(dict.fromkeys(names))}
    kinds: dict[str, list[str]] = {}
    for name, spellings in zip(alphabet.outputs, outputs, strict=False):
        most = max(map(places_of, spellings.values()), default=0)
        kind = f"numbers to {most} decimal places" if most else "whole numbers"
        kinds.setdefault(kind, []).append(name)
    summary = " and ".join(f"{kind} for {listed(names)}" for kind, names in kinds.items())
    notes: tuple[str, ...] = ()
    if any(Fraction(text) != number for each in outputs for number, text in each.items()):
        notes = (f"long targets were rounded, to about {_KEPT_DIGITS} digits",)
    return (
        replace(alphabet, answers=tuple(index)),
        [index[name] for name in names],
        Precision(summary, notes),
    )
