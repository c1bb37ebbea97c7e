"""An arithmetic expression and, if it is not the true one, its value."""

import re

from mdlang import limits
from mdlang.corpus.data import Example
from mdlang.corpus.formats.base import LineFormat
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.expressions import alphabet_with, read_expression, strategies
from mdlang.interface.feeds import spell


class Expressions(LineFormat):
    title = "arithmetic expressions"

    @staticmethod
    def fits(alphabet: Alphabet) -> bool:
        return alphabet.feed == "expression"

    def alphabet(self, first_line: str, read: set[str], predicted: set[str]) -> Alphabet:
        return alphabet_with("numeric")

    def example(self, line: str, alphabet: Alphabet) -> Example:
        text, *rest = re.split(r"[=\t]", line, maxsplit=1)
        if rest and not re.fullmatch(rf"-?[0-9]{{1,{limits.DIGITS}}}", rest[0].strip()):
            raise InputError("the value is not a whole number", mend="write (5 - 7) = -2")
        return example_of(read_expression(text), int(rest[0]) if rest else None)

    @staticmethod
    def line(example: Example, alphabet: Alphabet) -> str:
        return f"{spell(example.tokens, alphabet)} = {example.targets[-1]}"


def example_of(tokens: tuple[int, ...], value: int | None = None) -> Example:
    """An expression scored at its end: on its true value, unless another is given."""
    if value is None:
        *_, last = strategies(tokens)
        value = last.total
    return Example(tokens, (*(None for _ in tokens[1:]), value))
