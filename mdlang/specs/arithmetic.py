"""Fully bracketed sums and differences, whose value is due at the last token."""

import random
from collections.abc import Sequence
from typing import Literal

from mdlang import limits
from mdlang.corpus.data import Corpus, pick
from mdlang.corpus.kinds.arithmetic import example_of
from mdlang.interface.expressions import (
    CLOSE,
    MINUS,
    NUMERALS,
    OPEN,
    PLUS,
    TOKENS,
    ZERO,
    Numerals,
    alphabet_with,
)
from mdlang.machines.machine import Affine, Change, Guard, Machine, Move, Output, Peek
from mdlang.specs.machine_task import MachineTask, states_of

Branching = Literal["random", "left", "right"]


# An open bracket's entry on the stack says which operator it has had, if any.
_FIRST, _ADDED, _SUBTRACTED = ("(",), ("+",), ("-",)
_TOTAL = Affine((1,))


class Arithmetic(MachineTask):
    """`lengths` are the numbers of numerals in sampled expressions; any length is valid.

    The counter is the sum of the numerals so far, each with the sign that it ends up with. The
    state says what that sign now is, and whether an operand is due.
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
        moves = [m for sign in (1, -1) for m in (*self._operands(sign), *_after_operand(sign))]
        machine = Machine(
            "arithmetic",
            states_of(_due(1), moves),
            tuple(moves),
            counters=("total",),
            stack="operators",
            outputs=tuple(Output(_done(sign), _TOTAL, (Peek(),)) for sign in (1, -1)),
        )
        super().__init__(alphabet_with(numerals), machine)

    def _operands(self, sign: int) -> list[Move]:
        here = _due(sign)
        nests: dict[Branching, list[Guard]] = {
            "random": [()],
            "left": [(Peek(),), (Peek(_FIRST),)],
            "right": [(Peek(_FIRST, negated=True),)],
        }
        return [
            *(
                Move(here, ("(",), here, guard=g, stack=Change(push=_FIRST))
                for g in nests[self.branching]
            ),
            *(
                Move(here, (TOKENS[ZERO + n],), _done(sign), update=(Affine((1,), sign * n),))
                for n in NUMERALS
            ),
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


def _due(sign: int) -> str:
    return f"before an operand to {'add' if sign > 0 else 'subtract'}"


def _done(sign: int) -> str:
    return f"after an operand {'added' if sign > 0 else 'subtracted'}"


def _after_operand(sign: int) -> list[Move]:
    ways = (
        ("+", _FIRST, _due(sign), _ADDED),
        ("-", _FIRST, _due(-sign), _SUBTRACTED),
        (")", _ADDED, _done(sign), ()),
        (")", _SUBTRACTED, _done(-sign), ()),
    )
    return [
        Move(_done(sign), (symbol,), target, guard=(Peek(top),), stack=Change(True, pushed))
        for symbol, top, target, pushed in ways
    ]
