"""Counters that the task lacks but a network may keep. They never bear on which moves are open."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import gcd, lcm

from flint import fmpq

from mdlang.exact import ONE, ZERO, Real
from mdlang.specs.machine import EMPTY, Machine
from mdlang.verifier.proof.query import Query, Term
from mdlang.verifier.verdict import one_word


@dataclass(frozen=True)
class Tally:
    """How often a token was read since the start, or since the token `reset` was."""

    name: str
    token: int
    reset: int | None = None

    def after(self, query: Query, value: Term, token: int) -> Term:
        return ZERO if token == self.reset else query.sum([value, fmpq(token == self.token)])


def tallies(machine: Machine) -> list[Tally]:
    names = list(enumerate(map(one_word, machine.alphabet.tokens)))
    found = [Tally(f"count({name})", token) for token, name in names]
    if machine.stream and machine.alphabet.predicts:
        found += [Tally(f"count({name} since #)", token, reset=0) for token, name in names[1:]]
    return found


@dataclass(frozen=True)
class StackCode:
    """A stack as a number: 0 when empty, and a push of x takes v to `base` * v + `digits[x]`."""

    name: str
    base: fmpq
    digits: Mapping[int, fmpq]

    @property
    def whole(self) -> bool:
        return self.base.q == 1

    def of(self, stack: Iterable[int]) -> fmpq:
        value = ZERO
        for entry in stack:
            value = self.base * value + self.digits[entry]
        return value

    def pushed(self, query: Query, value: Term, entry: int) -> Term:
        return query.sum([query.product(self.base, value), self.digits[entry]])

    def uncover(self, query: Query, value: Term, top: int) -> Term:
        """Assume that a value codes a stack with this top, and give the code of what is under."""
        if top == EMPTY:
            query.assume(query.compare(value, "=", ZERO))
            return ZERO
        under = query.variable(whole=self.whole)
        for relation, end in zip((">=", "<="), self._range(), strict=True):
            if end is not None:
                query.assume(query.compare(under, relation, end))
        query.assume(query.compare(value, "=", self.pushed(query, under, top)))
        return under

    def _range(self) -> tuple[fmpq | None, fmpq | None]:
        """A range that holds 0 and that no push leaves."""
        low, high = min(ZERO, *self.digits.values()), max(ZERO, *self.digits.values())
        if 0 <= self.base < 1:
            return low / (1 - self.base), high / (1 - self.base)
        if -1 < self.base < 0:
            reach = max(-low, high) / (1 + self.base)
            return -reach, reach
        if self.base < 0:
            return None, None
        return ZERO if low == 0 else None, ZERO if high == 0 else None

    def explained(self, tokens: Sequence[str]) -> str:
        digits = ", ".join(f"{d} for {one_word(tokens[x])}" for x, d in self.digits.items())
        return f"{self.name} is 0 when empty; a push multiplies it by {self.base} and adds {digits}"


def stack_codes(
    machine: Machine, seen: Mapping[tuple[int, ...], Sequence[Real]]
) -> list[StackCode]:
    """The depth, and each code that some unit seems to keep, given a state for some stacks."""
    entries = sorted({move.push for move in machine.moves if move.push is not None})
    if not entries:
        return []
    codes = [StackCode("depth", ONE, dict.fromkeys(entries, ONE))]
    first = entries[0]
    stacks = [(), (first, first), *((entry,) for entry in entries)]
    if not all(stack in seen for stack in stacks):
        return codes
    for empty, twice, *once in zip(*(seen[stack] for stack in stacks), strict=True):
        rises = [value - empty for value in (twice, *once)]
        exact = [rise for rise in rises if isinstance(rise, fmpq)]
        if len(exact) < len(rises) or not exact[1]:
            continue
        base, digits = exact[0] / exact[1] - 1, exact[1:]
        scale = fmpq(lcm(*(int(d.q) for d in digits)), gcd(*(int(d.p) for d in digits)))
        whole = {
            x: d * (scale if digits[0] > 0 else -scale)
            for x, d in zip(entries, digits, strict=True)
        }
        if all((code.base, code.digits) != (base, whole) for code in codes):
            codes.append(StackCode("stack" + "'" * (len(codes) - 1), base, whole))
    return codes
