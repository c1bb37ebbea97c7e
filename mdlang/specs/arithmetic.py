"""Fully bracketed sums and differences, whose value is due at the last token."""

import random
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Literal

from mdlang import limits
from mdlang.corpus.data import Corpus, pick
from mdlang.corpus.formats.arithmetic import example_of
from mdlang.interface.expressions import (
    CLOSE,
    MINUS,
    NUMERALS,
    OPEN,
    PLUS,
    ZERO,
    Numerals,
    alphabet_with,
)
from mdlang.specs.machine import EMPTY, Affine, Machine, Move

Branching = Literal["random", "left", "right"]


# An open bracket's entry on the stack says which operator it has had, if any.
_FIRST, _ADDED, _SUBTRACTED = range(3)
_ENTRIES = ("(", "+", "-")
_TOTAL = Affine((1,))


class Arithmetic(Machine):
    """`lengths` are the numbers of numerals in sampled expressions; any length is valid.

    The counter is the sum of the numerals so far, each with the sign that it ends up with. Control
    says what that sign now is, and whether an operand is due.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        branching: Branching = "random",
        numerals: Numerals = "numeric",
    ) -> None:
        self.lengths = tuple(lengths)
        self.branching = branching
        self.numerals = numerals
        self._values = {
            _done(sign): [Move(_done(sign), 0, Fraction(1), None, top=EMPTY, value=_TOTAL)]
            for sign in (1, -1)
        }
        tops = (EMPTY, _FIRST, _ADDED, _SUBTRACTED)
        moves = [
            replace(move, chance=Fraction(1, len(ways)), top=top)
            for sign, top in product((1, -1), tops)
            for ways in (self._operands(sign, top), _after_operand(sign, top))
            for move in ways
        ]
        super().__init__(alphabet_with(numerals), moves, ("total",), entries=_ENTRIES)

    def _operands(self, sign: int, top: int) -> list[Move]:
        here, one = _due(sign), Fraction(1)
        ways = [
            Move(here, ZERO + n, one, _done(sign), update=(Affine((1,), sign * n),))
            for n in NUMERALS
        ]
        nests = top == EMPTY or self.branching in ("random", "left" if top == _FIRST else "right")
        return [Move(here, OPEN, one, here, push=_FIRST), *ways] if nests else ways

    def due(self, control: str) -> Sequence[Move]:
        return self._values.get(control, ())

    def sample(self, size: int, seed: int) -> Corpus:
        """`size` expressions of each length."""
        steps = size * sum(4 * length - 3 for length in self.lengths)
        limits.require_within(steps, limits.CORPUS_STEPS, "steps in a sampled corpus")
        rng = random.Random(str(seed))
        drawn = (self._draw(length, rng) for length in self.lengths for _ in range(size))
        return Corpus(self.alphabet, tuple(map(example_of, drawn)))

    def _draw(self, length: int, rng: random.Random) -> tuple[int, ...]:
        tokens: list[int] = []
        due = [-length]  # a token, or minus the length of an expression that is yet to be drawn
        while due:
            item = due.pop()
            if item >= 0:
                tokens.append(item)
            elif item == -1:
                tokens.append(ZERO + pick(NUMERALS, rng))
            else:
                splits = range(1, -item)
                ends = {"left": splits[-1:], "right": splits[:1], "random": splits}
                left = pick(ends[self.branching], rng)
                due += [CLOSE, item + left, pick((PLUS, MINUS), rng), -left, OPEN]
        return tuple(tokens)


def _due(sign: int) -> str:
    return f"before an operand to {'add' if sign > 0 else 'subtract'}"


def _done(sign: int) -> str:
    return f"after an operand {'added' if sign > 0 else 'subtracted'}"


def _after_operand(sign: int, top: int) -> list[Move]:
    here, one = _done(sign), Fraction(1)
    if top == EMPTY:
        return [Move(here, 0, one, None)]
    if top == _FIRST:
        return [
            Move(here, PLUS, one, _due(sign), pop=True, push=_ADDED),
            Move(here, MINUS, one, _due(-sign), pop=True, push=_SUBTRACTED),
        ]
    return [Move(here, CLOSE, one, _done(-sign if top == _SUBTRACTED else sign), pop=True)]
