"""Strings, each of whose symbols is predicted from those before it."""

from mdlang.corpus.data import Example
from mdlang.corpus.formats.base import LineFormat, Sides
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import spell
from mdlang.interface.symbols import look_up, strip_boundaries, with_plain_hash


class Strings(LineFormat):
    title = "strings"

    @staticmethod
    def fits(alphabet: Alphabet) -> bool:
        return alphabet.predicts

    def sides(self, line: str) -> Sides:
        if "\t" in line and self.options.split != "tokens":
            mend = "give --column and its number, or --split tokens if tabs part the symbols"
            raise InputError("this line has a second column", mend=mend)
        if self.plain_hash:
            return with_plain_hash(self.symbols(line)), ()
        return self.symbols(strip_boundaries(line, bool(self.options.stream))), ()

    def alphabet(self, first_line: str, read: set[str], predicted: set[str]) -> Alphabet:
        return Alphabet.of_language(read)

    def example(self, line: str, alphabet: Alphabet) -> Example:
        symbols = look_up(self.sides(line)[0], alphabet.token_of)
        whole = (0, *symbols) if self.options.stream else (0, *symbols, 0)
        return Example(whole[:-1], whole[1:])

    @staticmethod
    def line(example: Example, alphabet: Alphabet) -> str | None:
        tokens, targets, _ = example
        is_string = tokens[1:] == targets[:-1] and tokens[0] == 0
        return spell((*tokens, targets[-1] or 0), alphabet) if is_string else None
