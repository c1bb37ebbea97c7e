"""A row of bits for each input channel, then one for the target."""

from collections.abc import Sequence

from mdlang import limits
from mdlang.corpus.cells import Cells, shown
from mdlang.corpus.data import Example
from mdlang.corpus.kinds.base import Kind
from mdlang.corpus.plain import bit_rows
from mdlang.errors import InputError
from mdlang.interface.alignment import with_targets
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import MOST_CHANNELS, read_channels


class Bits(Kind[list[str]]):
    title = "rows of bits, the last being the target"
    _channels = 1

    def fits(self, alphabet: Alphabet) -> bool:
        return alphabet.feed == "bits"

    def source(self, cells: Cells) -> Sequence[str]:
        assert self.known
        tokens = read_channels(self.item(cells)[: len(self.known.inputs)], self.known)
        return [self.known.tokens[token] for token in tokens]

    def item(self, cells: Cells) -> list[str]:
        wanted = shown(self.answer(cells)).replace(" ", "")
        return [*bit_rows((self.columns.strings.of(cells),)), *filter(None, [wanted])]

    def meet(self, item: list[str]) -> None:
        limits.require_within(len(item) - 1, MOST_CHANNELS, "channels")
        self._channels = max(self._channels, len(item) - 1)

    def alphabet(self) -> Alphabet:
        names = {1: ("x", "y"), 2: ("x", "y", "sum")}.get(self._channels)
        *channels, output = names or (*(f"x{n + 1}" for n in range(self._channels)), "y")
        return Alphabet.of_bits(tuple(channels), output)

    def example(self, item: list[str], alphabet: Alphabet) -> Example:
        *rows, wanted = item
        if len(rows) != len(alphabet.inputs):
            columns = " ".join((*alphabet.inputs, *alphabet.outputs))
            raise InputError(f"expected a row of 0s and 1s for each of: {columns}")
        return Example(*with_targets(read_channels(rows, alphabet), wanted, alphabet))
