"""The worst that a network was seen to do while it was right."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from mdlang.exact import ONE, ZERO, Real, as_rational, ball, hull
from mdlang.verifier.claim import Judgement
from mdlang.verifier.rounding import decimal
from mdlang.verifier.verdict import Worst


@dataclass
class Extremes:
    """`gap` is the largest distance from a true chance."""

    most_illegal: Real = ZERO
    least_legal: Real = ONE
    gap: float = 0.0

    @property
    def worst(self) -> Worst:
        return Worst(decimal(self.most_illegal, up=True), decimal(self.least_legal, up=False))

    def note(self, judgement: Judgement, expected: Mapping[int, Fraction]) -> None:
        if not judgement.illegal <= self.most_illegal:
            self.most_illegal = _end(judgement.illegal, upper=True, limit=self.most_illegal)
        for symbol, chance in expected.items():
            said = judgement.said[symbol]
            if not said >= self.least_legal:
                self.least_legal = _end(said, upper=False, limit=self.least_legal)
            if abs(float(said) - chance) > self.gap:
                # A box holds states that no input reaches, so only its nearest point counts.
                distance = ball(said - as_rational(chance)).abs_lower()
                self.gap = max(self.gap, float(distance))


def _end(value: Real, upper: bool, limit: Real) -> Real:
    """The outer end of a value and the limit so far, as one exact number."""
    if isinstance(value, fmpq) and (value > limit if upper else value < limit):
        return value
    both = ball(value) if value > limit or value < limit else hull(value, limit)
    return both.upper() if upper else both.lower()
