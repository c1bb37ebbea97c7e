"""The conjecture that a column keeps to evenly spaced values: whole numbers, say, or odd ones."""

from collections.abc import Sequence
from math import gcd

from flint import fmpq

from mdlang.exact import ONE, ZERO
from mdlang.verifier.proof.query import Query, Term

_FINEST = 10_000  # the largest denominator of a spacing
_MOST_MOVES = 4


class Lattice:
    """The values `origin` plus a whole multiple of `spacing`. A spacing of None says nothing."""

    def __init__(self, values: Sequence[fmpq]) -> None:
        self.origin = values[0]
        self.spacing: fmpq | None = ZERO
        self._moves = -len(values)
        for value in values:
            self.admit(value)
        self._moves = 0

    def admit(self, value: fmpq) -> bool:
        """Make room for a value, if it has none."""
        if (old := self.spacing) is None:
            return False
        gap = value - self.origin
        new = fmpq(gcd(int(old.p * gap.q), int(gap.p * old.q)), old.q * gap.q)
        if new == old:
            return False
        self._moves += 1
        self.spacing = None if new.q > _FINEST or self._moves > _MOST_MOVES else new
        return True

    def any_value(self, query: Query) -> Term:
        assert self.spacing
        return query.linear([(self.spacing, query.variable(whole=True)), (ONE, self.origin)])

    def holds(self, query: Query, value: Term) -> str:
        assert self.spacing
        steps = query.rational(query.linear([(1 / self.spacing, query.sum([value, -self.origin]))]))
        if steps.whole and steps.denominator == 1:
            return "true"
        return query.compare(steps, "=", query.floor(steps))

    def written(self, name: str) -> str:
        assert self.spacing
        rest = self.origin - self.spacing * (self.origin / self.spacing).floor()
        return (
            f"{name} is whole"
            if (self.spacing, rest) == (ONE, ZERO)
            else f"{name} = {rest} mod {self.spacing}"
        )
