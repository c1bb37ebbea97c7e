"""Arithmetic expressions as tokens."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet

Numerals = Literal["numeric", "tokens"]
OPEN, CLOSE, PLUS, MINUS = range(4)
NUMERALS = range(-10, 11)
TOKENS = ("(", ")", "+", "-", *map(str, NUMERALS))
ZERO = TOKENS.index("0")
_SIGNS = ("open", "close", "plus", "minus")
_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORDS = {
    **{token: index for index, token in enumerate(TOKENS)},
    **{name: ZERO + number for number, name in enumerate(_NAMES)},
    "plus": PLUS,
    "minus": MINUS,
    "\N{MINUS SIGN}": MINUS,
}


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
            total += sign * (token - ZERO)
            partial += operator * (token - ZERO)
        yield Strategies(total, sign < 0, partial, operator, len(stack))


def alphabet_with(numerals: Numerals) -> Alphabet:
    inputs = (*_SIGNS, "digit") if numerals == "numeric" else (*_SIGNS, *TOKENS[4:])
    vectors = tuple(
        (0, 0, 0, 0, token - ZERO)
        if numerals == "numeric" and token > MINUS
        else tuple(int(place == token) for place in range(len(inputs)))
        for token in range(len(TOKENS))
    )
    aliases = tuple(zip(TOKENS, _SIGNS, strict=False))
    return Alphabet(inputs, ("value",), TOKENS, vectors, "numbers", "expression", aliases)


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
            token = 2 * ZERO - token if negated else token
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
