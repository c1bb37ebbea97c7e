"""Counters that the task lacks but a network may keep. They never bear on which moves are open."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import gcd, lcm

from flint import fmpq

from mdlang.exact import ONE, ZERO, Real
from mdlang.machines.machine import Configuration
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.stacks import EMPTY, Under, beneath, stacking
from mdlang.verifier.proof.query import Query, Term
from mdlang.verifier.verdict import one_word

Stack = tuple[str, ...]
_MOST_COUNTED = 6
_BORNE_OUT = 4  # pushes of each entry that a code must fit


@dataclass(frozen=True)
class Tally:
    """How often a token was read since the start, or since the token `reset` was."""

    name: str
    token: int
    reset: int | None = None

    def after(self, query: Query, value: Term, token: int) -> Term:
        return ZERO if token == self.reset else query.sum([value, fmpq(token == self.token)])


def tallies(task: MachineTask) -> list[Tally]:
    names = list(enumerate(map(one_word, task.alphabet.tokens)))
    found = [Tally(f"count({name})", token) for token, name in names]
    if task.stream and task.alphabet.predicts:
        found += [Tally(f"count({name} since #)", token, reset=0) for token, name in names[1:]]
    return found


@dataclass(frozen=True)
class StackCode:
    """A stack as a number: 0 when empty, and a push of x takes v to `base` * v + `digits[x]`."""

    name: str
    base: fmpq
    digits: Mapping[str, fmpq]

    @property
    def whole(self) -> bool:
        return self.base.q == 1

    def of(self, stack: Iterable[str]) -> fmpq:
        value = ZERO
        for entry in stack:
            value = self.base * value + self.digits[entry]
        return value

    def pushed(self, query: Query, value: Term, entry: str) -> Term:
        return query.sum([query.product(self.base, value), self.digits[entry]])

    def uncover(self, query: Query, value: Term, top: str, order: Under) -> Term:
        """Assume that a value codes a stack with this top, and give the code of what is under."""
        if top == EMPTY:
            query.assume(query.compare(value, "=", ZERO))
            return ZERO
        below = {x for entry in order[top] for x in beneath(order, entry)} - {EMPTY}
        if not any(self.digits[entry] for entry in below):
            query.assume(query.compare(value, "=", self.digits[top]))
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

    def explained(self) -> str:
        digits = ", ".join(f"{d} for {x}" for x, d in self.digits.items())
        return f"{self.name} is 0 when empty; a push multiplies it by {self.base} and adds {digits}"


def stack_codes(task: MachineTask, seen: Mapping[Configuration, Sequence[Real]]) -> list[StackCode]:
    """The depth, and each code that some unit seems to keep, given some states of the network."""
    entries = task.machine.entries("stack")
    if not entries:
        return []
    codes = [StackCode("depth", ONE, dict.fromkeys(entries, ONE))]
    under = stacking(task)
    if len(entries) <= _MOST_COUNTED and any(len(under[x]) <= len(entries) for x in entries):
        # Where entries cannot lie in just any order, a network may count each kind apart.
        for counted in entries[1:]:
            digits = {x: fmpq(x == counted) for x in entries}
            codes.append(StackCode(f"held({counted})", ONE, digits))
    by_control: dict[str, dict[Stack, Sequence[Real]]] = defaultdict(dict)
    for at, state in seen.items():
        by_control[at.state][at.stack] = state
    # A unit may hold the code shifted by control, or some entries may be pushed across controls.
    everywhere = {at.stack: state for at, state in seen.items()}
    found = 0
    for states in (max(by_control.values(), key=len), everywhere):
        for values in zip(*states.values(), strict=True):
            exact = {s: v for s, v in zip(states, values, strict=True) if isinstance(v, fmpq)}
            code = _fitted("stack" + "'" * found, exact, entries)
            if code and all((old.base, old.digits) != (code.base, code.digits) for old in codes):
                codes.append(code)
                found += 1
    return codes


def _fitted(name: str, values: Mapping[Stack, fmpq], entries: Sequence[str]) -> StackCode | None:
    """The code that these values are, but for a scale and a shift, judging by the least stacks."""
    pushes: dict[str, list[tuple[fmpq, fmpq]]] = defaultdict(list)
    for stack in sorted(values, key=lambda stack: (len(stack), stack)):
        if stack and stack[:-1] in values:
            pushes[stack[-1]].append((values[stack[:-1]], values[stack]))
    slopes = (
        (after - pairs[0][1]) / (before - pairs[0][0])
        for pairs in pushes.values()
        for before, after in pairs
        if before != pairs[0][0]
    )
    if not (base := next(slopes, None)):
        return None
    added = {entry: pairs[0][1] - base * pairs[0][0] for entry, pairs in pushes.items()}
    if any(
        after != base * before + added[x]
        for x in pushes
        for before, after in pushes[x][:_BORNE_OUT]
    ):
        return None
    empties = ((values[(x,)] - added[x]) / base for x in added if (x,) in values)
    # Where no push is made on an empty stack and a full one alike, any shift will do.
    empty = next(empties, ZERO)
    digits = {
        x: added[x] + (base - 1) * empty if x in added else values.get((x,), empty) - empty
        for x in entries
    }
    if not (first := next(filter(None, digits.values()), None)):
        return None
    scale = fmpq(
        lcm(*(int(d.q) for d in digits.values())), gcd(*(int(d.p) for d in digits.values()))
    )
    return StackCode(
        name, base, {x: d * (scale if first > 0 else -scale) for x, d in digits.items()}
    )
