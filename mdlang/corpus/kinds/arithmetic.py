"""An arithmetic expression and, if it is not the true one, its value."""

import re
from collections.abc import Sequence

from mdlang import limits
from mdlang.corpus.cells import Cells, shown, text_of
from mdlang.corpus.data import Example
from mdlang.corpus.kinds.base import Kind
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.expressions import alphabet_with, read_expression, strategies


class Arithmetic(Kind[Example]):
    title = "arithmetic expressions"

    def fits(self, alphabet: Alphabet) -> bool:
        return alphabet.feed == "expression"

    def source(self, cells: Cells) -> Sequence[str]:
        names = (self.known or self.alphabet()).tokens
        text = text_of(shown(self.columns.strings.of(cells))).partition("=")[0]
        return [names[token] for token in read_expression(text)]

    def item(self, cells: Cells) -> Example:
        text, equals, value = text_of(shown(self.columns.strings.of(cells))).partition("=")
        value = value.strip() or shown(self.answer(cells))
        if (equals or value) and not re.fullmatch(rf"-?[0-9]{{1,{limits.DIGITS}}}", value):
            raise InputError("the value is not a whole number", mend="write (5 - 7) = -2")
        return example_of(read_expression(text), int(value) if value else None)

    def alphabet(self) -> Alphabet:
        return alphabet_with("numeric")

    def example(self, item: Example, alphabet: Alphabet) -> Example:
        return item


def example_of(tokens: tuple[int, ...], value: int | None = None) -> Example:
    """An expression scored at its end: on its true value, unless another is given."""
    if value is None:
        *_, last = strategies(tokens)
        value = last.total
    return Example(tokens, (*(None for _ in tokens[1:]), value))
