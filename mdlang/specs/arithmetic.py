"""Fully bracketed sums and differences, whose value is due at the last token."""

import random
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, cast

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
from mdlang.specs.task import Step, Task

Branching = Literal["random", "left", "right"]


class Pending(NamedTuple):
    """All that the rest of an expression depends on, and no more, so that equal futures merge.

    `total` is the sum of the numerals so far, each with the sign that it ends up with. `sign` is
    that of the operand now due, or 0 if none is. `brackets` has an entry for each open bracket:
    its sign until its operator has been read, and 0 after that.
    """

    total: int = 0
    sign: int = 1
    brackets: tuple[int, ...] = ()


class Arithmetic(Task):
    """`lengths` are the numbers of numerals in sampled expressions; any length is valid."""

    start = Pending()

    def __init__(
        self,
        lengths: Sequence[int],
        branching: Branching = "random",
        numerals: Numerals = "numeric",
    ) -> None:
        self.lengths = tuple(lengths)
        self.branching = branching
        self.numerals = numerals
        self.alphabet = alphabet_with(numerals)

    def steps(self, state: Hashable) -> list[Step]:
        total, sign, brackets = cast(Pending, state)
        if sign:
            ways = {ZERO + n: Pending(total + sign * n, 0, brackets) for n in NUMERALS}
            if not brackets or self.branching in ("random", "left" if brackets[-1] else "right"):
                ways = {OPEN: Pending(total, sign, (*brackets, sign)), **ways}
        elif not brackets:
            ways = {}
        elif outer := brackets[-1]:
            closing = (*brackets[:-1], 0)
            ways = {PLUS: Pending(total, outer, closing), MINUS: Pending(total, -outer, closing)}
        else:
            ways = {CLOSE: Pending(total, 0, brackets[:-1])}
        return [
            Step(token, after, {} if after.brackets else {after.total: Fraction(1)})
            for token, after in ways.items()
        ]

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
