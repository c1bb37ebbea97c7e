"""Fully bracketed sums and differences, whose value is due at the last token."""

import random
import re
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, cast

from mdlang import limits
from mdlang.errors import InputError
from mdlang.tasks.corpus import Alphabet, Corpus, Example
from mdlang.tasks.task import Step, Task, pick

Branching = Literal["random", "left", "right"]
Numerals = Literal["numeric", "tokens"]

OPEN, CLOSE, PLUS, MINUS = range(4)
NUMERALS = range(-10, 11)
TOKENS = ("(", ")", "+", "-", *map(str, NUMERALS))
_ZERO = TOKENS.index("0")
_SIGNS = ("open", "close", "plus", "minus")
_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORDS = {
    **{token: index for index, token in enumerate(TOKENS)},
    **{name: _ZERO + number for number, name in enumerate(_NAMES)},
    "plus": PLUS,
    "minus": MINUS,
    "\N{MINUS SIGN}": MINUS,
}


class State(NamedTuple):
    """All that the rest of an expression depends on, and no more, so that equal futures merge.

    `total` is the sum of the numerals so far, each with the sign that it ends up with. `sign` is
    that of the operand now due, or 0 if none is. `brackets` has an entry for each open bracket:
    its sign until its operator has been read, and 0 after that.
    """

    total: int = 0
    sign: int = 1
    brackets: tuple[int, ...] = ()


class Strategies(NamedTuple):
    """What two ways of evaluating an expression hold after a token.

    The cumulative one keeps the running `total`, and whether it is now `subtracting`. The
    recursive one keeps the present bracket's `partial` result, and its `operator` (1 or -1).
    """

    total: int
    subtracting: bool
    partial: int
    operator: int
    depth: int


def strategies(tokens: Sequence[int]) -> Iterator[Strategies]:
    """What each strategy holds after each token of a valid expression."""
    total, sign, partial, operator = 0, 1, 0, 1
    stack: list[tuple[int, int, int]] = []
    for token in tokens:
        if token == OPEN:
            stack.append((sign, partial, operator))
            partial, operator = 0, 1
        elif token == CLOSE:
            sign, outer, operator = stack.pop()
            partial = outer + operator * partial
        elif token in (PLUS, MINUS):
            operator = 1 if token == PLUS else -1
            sign *= operator
        else:
            total += sign * (token - _ZERO)
            partial += operator * (token - _ZERO)
        yield Strategies(total, sign < 0, partial, operator, len(stack))


def alphabet_with(numerals: Numerals) -> Alphabet:
    inputs = (*_SIGNS, "digit") if numerals == "numeric" else (*_SIGNS, *TOKENS[4:])
    vectors = tuple(
        (0, 0, 0, 0, token - _ZERO)
        if numerals == "numeric" and token > MINUS
        else tuple(int(place == token) for place in range(len(inputs)))
        for token in range(len(TOKENS))
    )
    aliases = tuple(zip(TOKENS, _SIGNS, strict=False))
    return Alphabet(inputs, ("value",), TOKENS, vectors, "numeric", aliases=aliases)


class Arithmetic(Task):
    """`lengths` are the numbers of numerals in sampled expressions; any length is valid."""

    start = State()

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
        total, sign, brackets = cast(State, state)
        if sign:
            ways = {_ZERO + n: State(total + sign * n, 0, brackets) for n in NUMERALS}
            if not brackets or self.branching in ("random", "left" if brackets[-1] else "right"):
                ways = {OPEN: State(total, sign, (*brackets, sign)), **ways}
        elif not brackets:
            ways = {}
        elif outer := brackets[-1]:
            closing = (*brackets[:-1], 0)
            ways = {PLUS: State(total, outer, closing), MINUS: State(total, -outer, closing)}
        else:
            ways = {CLOSE: State(total, 0, brackets[:-1])}
        return [
            Step(token, after, {} if after.brackets else {after.total: Fraction(1)})
            for token, after in ways.items()
        ]

    def sample(self, size: int, seed: int) -> Corpus:
        """`size` expressions of each length."""
        steps = size * sum(4 * length - 3 for length in self.lengths)
        limits.require_within(steps, limits.CORPUS_STEPS, "steps in a sampled corpus")
        chance = random.Random(str(seed))
        drawn = (self._draw(length, chance) for length in self.lengths for _ in range(size))
        return Corpus(self.alphabet, tuple(map(example_of, drawn)))

    def _draw(self, length: int, chance: random.Random) -> tuple[int, ...]:
        tokens: list[int] = []
        due = [-length]  # a token, or minus the length of an expression that is yet to be drawn
        while due:
            item = due.pop()
            if item >= 0:
                tokens.append(item)
            elif item == -1:
                tokens.append(_ZERO + pick(NUMERALS, chance))
            else:
                splits = range(1, -item)
                ends = {"left": splits[-1:], "right": splits[:1], "random": splits}
                left = pick(ends[self.branching], chance)
                due += [CLOSE, item + left, pick((PLUS, MINUS), chance), -left, OPEN]
        return tuple(tokens)


def example_of(tokens: tuple[int, ...], value: int | None = None) -> Example:
    """An expression scored at its end: on its true value, unless another is given."""
    if value is None:
        *_, last = strategies(tokens)
        value = last.total
    return Example(tokens, (*(None for _ in tokens[1:]), value))


def read_expression(text: str) -> tuple[int, ...]:
    """The tokens of a whole expression, in words or digits."""
    tokens: list[int] = []
    operators: list[bool] = []  # whether each open bracket has had its operator
    operand_due, negated = True, False
    for word in re.findall(r"\w+|\S", text.lower()):
        token = _WORDS.get(word)
        if token is None:
            mend = "write numerals from -10 to 10, plus, minus and round brackets"
            raise InputError(f"{word[:40]!r} is not a word of the arithmetic language", mend=mend)
        if operand_due and token == MINUS and not negated:
            negated = True
            continue
        if operand_due and token > MINUS:
            token = 2 * _ZERO - token if negated else token
            operand_due = negated = False
        elif operand_due and token == OPEN and not negated:
            operators.append(False)
        elif not operand_due and token in (PLUS, MINUS) and operators[-1:] == [False]:
            operand_due = operators[-1] = True
        elif not operand_due and token == CLOSE and operators[-1:] == [True]:
            operators.pop()
        else:
            raise _malformed(f"{word!r} cannot be token {len(tokens) + 1} of this expression")
        tokens.append(token)
    if operand_due or operators:
        raise _malformed("the expression is not finished")
    return tuple(tokens)


def _malformed(message: str) -> InputError:
    return InputError(message, mend="give each operator its own brackets: (5 - (2 + -6))")
