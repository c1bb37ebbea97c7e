"""What is certain of each unit's value on every input: its bounds, and what it is a multiple of."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import fmpq

from mdlang.circuits.formulas import Formula, Formulas, Number, Source, in_order
from mdlang.exact import ACTIVATE, as_fraction, as_rational
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Activation, Network

End: TypeAlias = Fraction | float  # a float is infinite
_ZERO, _ONE = Fraction(0), Fraction(1)
_CHANGES_BEFORE_WIDENING = 4
_MOST_ROUNDS = 40
_LONGEST_BITS = 200


class Range(NamedTuple):
    """Values from `low` to `high`, each a whole multiple of `grain` unless that is None."""

    low: End
    high: End
    grain: Fraction | None

    @property
    def constant(self) -> Fraction | None:
        return Fraction(self.low) if self.low == self.high else None

    @property
    def whole(self) -> bool:
        return self.grain is not None and self.grain.denominator == 1

    @property
    def is_bit(self) -> bool:
        return self.whole and self.low >= 0 and self.high <= 1


ANYTHING = Range(-math.inf, math.inf, None)


def exactly(number: Number) -> Range:
    value = Fraction(number)
    return Range(value, value, abs(value))


def common_grain(grains: Iterable[Number | None]) -> Fraction | None:
    """The greatest number of which all are whole multiples."""
    common = _ZERO
    for grain in grains:
        if grain is None:
            return None
        above = math.gcd(common.numerator, grain.numerator)
        common = Fraction(above, math.lcm(common.denominator, grain.denominator))
    return common


def spanning(values: Iterable[Fraction | int]) -> Range:
    every = set(map(Fraction, values))
    return Range(min(every), max(every), common_grain(map(abs, every)))


def ranges_of_inputs(network: Network, alphabet: Alphabet) -> dict[str, Range]:
    """By the inputs' names. A corpus holds only some of the numbers that may be fed."""
    names = [unit.name for unit in network.units if unit.role == "input"]
    if alphabet.feed == "numbers":
        return dict.fromkeys(names, ANYTHING)
    columns = zip(*alphabet.vectors_for(network), strict=True)
    return {name: spanning({0, *column}) for name, column in zip(names, columns, strict=True)}


def activated(activation: Activation, x: Number) -> Fraction | None:
    """None where the value is irrational."""
    value = ACTIVATE[activation](as_rational(x))
    return as_fraction(value) if isinstance(value, fmpq) else None


def ranges(formulas: Formulas, fed: Mapping[str, Range]) -> dict[Source, Range]:
    """Of each unit's value, and of its `prev`. `fed` has those of the inputs."""
    order = in_order(formulas)
    known = {Source(name, True): exactly(_ZERO) for name in formulas}
    changes: Counter[str] = Counter()
    remembered = {s.name for formula in formulas.values() for s in formula.terms if s.recurrent}
    for round_number in range(_MOST_ROUNDS + 1):
        if round_number == _MOST_ROUNDS:
            known = dict.fromkeys(known, ANYTHING)
        for name in order:
            formula = formulas[name]
            known[Source(name)] = fed[name] if formula.role == "input" else _value(formula, known)
        before = changes.total()
        for name in remembered:
            old, now = known[Source(name, True)], known[Source(name)]
            grain = common_grain([old.grain, now.grain])
            new = Range(min(old.low, now.low), max(old.high, now.high), grain)
            if new != old:
                changes[name] += 1
                patient = changes[name] <= _CHANGES_BEFORE_WIDENING
                known[Source(name, True)] = new if patient else _widened(old, new)
        if changes.total() == before:
            break
    return known


def argument(formula: Formula, known: Mapping[Source, Range]) -> Range:
    """Of what the activation is applied to."""
    parts: list[tuple[Number, Range]]
    if formula.product and formula.terms:
        factors = (_times(_short(exactly(w)), known[source]) for source, w in formula.terms.items())
        parts = [(_ONE, reduce(lambda x, y: _short(_times(x, y)), factors))]
    else:
        parts = [(weight, known[source]) for source, weight in formula.terms.items()]
    ends = [(w, x.low, x.high) if w.numerator > 0 else (w, x.high, x.low) for w, x in parts]
    low = _total(formula.bias, [(w, end) for w, end, _ in ends], -math.inf)
    high = _total(formula.bias, [(w, end) for w, _, end in ends], math.inf)
    if any(x.grain is None for _, x in parts):
        return _short(Range(low, high, None))
    grains = (abs(w * x.grain) for w, x in parts if x.grain)
    return _short(Range(low, high, common_grain([abs(Fraction(formula.bias)), *grains])))


def _total(bias: Number, terms: list[tuple[Number, End]], unbounded: float) -> End:
    if any(isinstance(end, float) for _, end in terms):
        return unbounded
    return sum((weight * end for weight, end in terms if end), Fraction(bias))


def _value(formula: Formula, known: Mapping[Source, Range]) -> Range:
    x = argument(formula, known)
    if x.constant is not None and (value := activated(formula.activation, x.constant)) is not None:
        return _short(exactly(value))
    return _short(_IMAGE[formula.activation](x))


def _times(x: Range, y: Range) -> Range:
    ends = [a * b if a and b else _ZERO for a in (x.low, x.high) for b in (y.low, y.high)]
    if not any(ends):
        return exactly(_ZERO)
    grain = None if x.grain is None or y.grain is None else x.grain * y.grain
    return Range(min(ends), max(ends), grain)


def _widened(old: Range, new: Range) -> Range:
    return Range(
        old.low if new.low == old.low else -math.inf,
        old.high if new.high == old.high else math.inf,
        old.grain if new.grain == old.grain else None,
    )


def _short(x: Range) -> Range:
    """Squares of squares would soon fill the memory."""

    def is_long(number: End | None) -> bool:
        if not isinstance(number, Fraction):
            return False
        return max(abs(number.numerator), number.denominator).bit_length() > _LONGEST_BITS

    return Range(
        (_ZERO if x.low >= 0 else -math.inf) if is_long(x.low) else x.low,
        (_ZERO if x.high <= 0 else math.inf) if is_long(x.high) else x.high,
        None if is_long(x.grain) else x.grain,
    )


def _magnitude(x: Range) -> Range:
    return Range(max(x.low, -x.high, _ZERO), max(-x.low, x.high), x.grain)


def _floor(end: End) -> End:
    return Fraction(math.floor(end)) if isinstance(end, Fraction) else end


def _remainder(base: int) -> Callable[[Range], Range]:
    def image(x: Range) -> Range:
        grain = common_grain([x.grain, Fraction(base)])
        return Range(_ZERO, base - (grain or _ZERO), grain)

    return image


_IMAGE: dict[Activation, Callable[[Range], Range]] = {
    "linear": lambda x: x,
    "relu": lambda x: Range(max(x.low, _ZERO), max(x.high, _ZERO), x.grain),
    "sigmoid": lambda x: Range(_ZERO, _ONE, None),
    "square": lambda x: _times(_magnitude(x), _magnitude(x)),
    "floor": lambda x: Range(_floor(x.low), _floor(x.high), _ONE),
    "step": lambda x: Range(Fraction(x.low > 0), Fraction(x.high > 0), _ONE),
    "tanh": lambda x: Range(-Fraction(x.low < 0), Fraction(x.high > 0), None),
    "mod2": _remainder(2),
    "mod3": _remainder(3),
    "abs": _magnitude,
}


def changes_nothing(activation: Activation, x: Range) -> bool:
    """Whether the activation is the identity all over a range."""
    return {
        "relu": x.low >= 0,
        "abs": x.low >= 0,
        "square": x.is_bit,
        "step": x.is_bit,
        "floor": x.whole,
        "mod2": x.low >= 0 and x.high < 2,
        "mod3": x.low >= 0 and x.high < 3,
    }.get(activation, False)
