"""What the code makes of the inputs and outputs of a network that rewrites words."""

from collections.abc import Sequence
from typing import NamedTuple

from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import Habits
from mdlang.interface.rewriting import IDLE, MORE, START, echo, is_cell, is_echo, piece_of
from mdlang.interface.symbols import tag_of
from mdlang.interface.vowels import is_vowel, may_be_a_vowel
from mdlang.machines.machine import Symbols
from mdlang.network import BOUNDARY

_END, _AGAIN = range(2)  # among the numbers of a chunk's symbols
_SYMBOL_WEIGHT, _END_WEIGHT = 2, 8


class InputKinds(NamedTuple):
    """Sets that need no spelling out. `places` are the letters and the edges of a word."""

    tags: Symbols
    cells: Symbols
    echoes: Symbols
    places: Symbols
    letters: Symbols

    @staticmethod
    def of(inputs: Sequence[str]) -> "InputKinds":
        if not rewrites(inputs):
            return InputKinds((), (), (), (), ())
        cells = tuple(symbol for symbol in inputs if is_cell(tag_of(symbol) or ""))
        tags = tuple(symbol for symbol in inputs if tag_of(symbol) and symbol not in cells)
        echoes = tuple(symbol for symbol in inputs if is_echo(symbol) and symbol != IDLE)
        places = tuple(symbol for symbol in inputs if not tag_of(symbol) and not is_echo(symbol))
        letters = tuple(symbol for symbol in places if symbol not in (START, BOUNDARY))
        return InputKinds(tags, cells, echoes, places, letters)

    def known(self) -> list[Symbols]:
        """With the vowels that are read, and those that are fed back."""
        spelt = [symbol.removeprefix(echo("")) for symbol in self.echoes]
        echoes = (tuple(map(echo, each)) for each in vowel_sets(spelt))
        return [*self, *vowel_sets(self.places), *echoes]


def vowel_sets(symbols: Sequence[str]) -> tuple[Symbols, Symbols]:
    """The vowels, and a wider set of which any class of vowels is likely to be a part."""
    wider = (symbol for symbol in symbols if may_be_a_vowel(symbol) or symbol in (START, BOUNDARY))
    return tuple(filter(is_vowel, symbols)), tuple(wider)


def rewrites(inputs: Sequence[str]) -> bool:
    return START in inputs


def spell_chunks(tape: Tape, outputs: Sequence[str]) -> None:
    """Outputs of several symbols are the network's own choice, so it pays for their spelling.

    Otherwise any result could be had for nothing, by naming an output after it. A symbol is cheap
    after one that it has followed before, and so is doubling where other symbols were doubled.
    """
    pieces = sorted(piece_of(name) for name in outputs if name != MORE)
    symbols = sorted({symbol for piece in pieces for symbol in piece})
    numbers = {symbol: n for n, symbol in enumerate(symbols, _AGAIN + 1)}
    weights, follows = [_END_WEIGHT] * 2 + [_SYMBOL_WEIGHT] * len(symbols), Habits[int](tape)
    for chunk in (piece for piece in pieces if len(piece) > 1):
        pairs = zip((None, *chunk), chunk, strict=False)
        last = _END
        for number in (*(_AGAIN if one == other else numbers[other] for one, other in pairs), _END):
            last = follows.choose(number, range(len(weights)), last, weights)
        tape.note("wiring", f"the output {' '.join(chunk)}")
