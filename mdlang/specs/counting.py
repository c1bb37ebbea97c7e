"""The machine of a counting pattern.

Control says which block is being written. There is a counter for each variable, holding the least
value that the string so far allows, and a last one for the symbols written of the present block.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.specs.machine import Affine, Configuration, Machine, Move
from mdlang.specs.pattern import parse_pattern


def counting(pattern: str, stop: Fraction, least: int) -> Machine:
    """Each variable is `least`, and then grows by 1 until it stops, with chance `stop`."""
    return _Builder(pattern, stop, least).machine()


class _Builder:
    def __init__(self, pattern: str, stop: Fraction, least: int) -> None:
        self.blocks = parse_pattern(pattern)
        self.stop = stop
        self.least = least
        self.variables = [block.introduces for block in self.blocks if block.introduces]
        self.alphabet = Alphabet.of_language(block.symbol for block in self.blocks)
        self.position = next(name for name in "kjitpqrsu" if name not in self.variables)
        symbols = [block.symbol for block in self.blocks]
        self.controls = [
            f"{symbol}^{self.position}" + "'" * symbols[:index].count(symbol)
            for index, symbol in enumerate(symbols)
        ]

    def machine(self) -> Machine:
        nothing = (0,) * (len(self.variables) + 1)
        first = (*(Affine(nothing, self.least) for _ in self.variables), Affine(nothing))
        moves = [Move("start", 0, Fraction(1), "#", update=first), *self._leave("#", 0, ())]
        for index, control in enumerate(self.controls):
            left = self._length(index, written=-1)
            moves.append(self._write(control, index, Fraction(1), (), (left,), stays=True))
            if self.blocks[index].introduces:
                moves.append(self._write(control, index, 1 - self.stop, (left,), (), stays=True))
            moves += self._leave(control, index + 1, (left,))
        mean = self.least + 1 / float(self.stop) - 1
        steps = 1 + sum(b.constant + sum(mean * f for f in b.factors.values()) for b in self.blocks)
        try:
            machine = Machine(self.alphabet, moves, (*self.variables, self.position), False, steps)
            self._require_one_reading(machine)
        except InputError:
            raise InputError(
                "with least = 0, an empty block lets two blocks of one symbol meet",
                mend="set least = 1, or give the block between them a constant: b^(m+1)",
            ) from None
        return machine

    def _length(self, index: int, written: int = 0) -> Affine:
        block = self.blocks[index]
        return Affine((*(block.factors.get(v, 0) for v in self.variables), written), block.constant)

    def _write(
        self,
        source: str,
        index: int,
        chance: Fraction,
        zero: tuple[Affine, ...],
        positive: tuple[Affine, ...],
        stays: bool = False,
    ) -> Move:
        """Write a block's symbol. With no room left (`positive` is empty), its variable grows."""
        grown = None if positive else self.blocks[index].introduces
        update = [
            Affine((*(int(v == name) for v in self.variables), 0), int(name == grown))
            for name in self.variables
        ]
        update.append(Affine((*(0 for _ in self.variables), int(stays)), 1))
        token = self.alphabet.tokens.index(self.blocks[index].symbol)
        return Move(source, token, chance, self.controls[index], zero, positive, tuple(update))

    def _leave(self, source: str, first: int, zero: tuple[Affine, ...]) -> Iterator[Move]:
        """Move to the first block from `first` on that is not empty, or end the string."""
        chance = self.stop if first and self.blocks[first - 1].introduces else Fraction(1)
        for index in range(first, len(self.blocks)):
            length = self._length(index)
            yield self._write(source, index, chance, zero, (length,))
            if length.constant or self.least:
                return
            zero = (*zero, length)
            if self.blocks[index].introduces:
                yield self._write(source, index, chance * (1 - self.stop), zero, ())
                chance *= self.stop
        yield Move(source, 0, chance, None, zero)

    def _require_one_reading(self, machine: Machine) -> None:
        """With empty blocks, a symbol could belong to either of two: only 0 or not matters."""
        for values in product((0, 1), repeat=len(self.variables)) if self.least == 0 else ():
            known = dict(zip(self.variables, values, strict=True))
            for index, control in enumerate(["#", *self.controls]):
                seen = {block.introduces for block in self.blocks[:index]}
                counters = tuple(known[v] if v in seen else 0 for v in self.variables)
                written = self._length(index - 1).at((*counters, 0)) if index else 0
                if written or not index:
                    machine.validate(Configuration(control, (*counters, written)))
