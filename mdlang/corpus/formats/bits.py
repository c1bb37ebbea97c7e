"""A row of bits for each input channel, then one for the target."""

import re

from mdlang import limits
from mdlang.corpus.data import Example
from mdlang.corpus.formats.base import LineFormat
from mdlang.corpus.formats.pairs import Pairs, target_symbols
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import MOST_CHANNELS, read_channels, spell


def bit_rows(line: str) -> list[str]:
    """The columns of a line. Where tabs part them, spaces may part the bits."""
    return line.replace(" ", "").split("\t") if "\t" in line else re.split(r"[\s,;]+", line)


class Bits(Pairs):
    title = "rows of bits, the last being the target"
    sides = LineFormat.sides

    @staticmethod
    def fits(alphabet: Alphabet) -> bool:
        return alphabet.feed == "bits"

    def alphabet(self, first_line: str, read: set[str], predicted: set[str]) -> Alphabet:
        width = max(1, len(bit_rows(first_line)) - 1)
        limits.require_within(width, MOST_CHANNELS, "channels")
        names = {1: ("x", "y"), 2: ("x", "y", "sum")}.get(width)
        *channels, output = names or (*(f"x{n + 1}" for n in range(width)), "y")
        return Alphabet.of_bits(tuple(channels), output)

    def example(self, line: str, alphabet: Alphabet) -> Example:
        *rows, wanted = bit_rows(line)
        if len(rows) != len(alphabet.inputs):
            columns = " ".join((*alphabet.inputs, *alphabet.outputs))
            raise InputError(f"expected a row of 0s and 1s for each of: {columns}")
        return self.aligned(read_channels(rows, alphabet), wanted, alphabet)

    @staticmethod
    def line(example: Example, alphabet: Alphabet) -> str:
        return f"{spell(example.tokens, alphabet)} {''.join(target_symbols(example, alphabet))}"
