"""The machine of a counting pattern.

The state says which block is being written. There is a counter for each variable, holding the least
value that the string so far allows, and a last one for the symbols written of the present block.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, Affine, Compare, Configuration, Guard, Machine, Move, holds
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.pattern import parse_pattern

_BEGUN = "#"


def counting(pattern: str, stop: Fraction, least: int) -> MachineTask:
    """Each variable is `least`, and then grows by 1 until it stops, with chance `stop`."""
    return _Builder(pattern, stop, least).task()


class _Builder:
    def __init__(self, pattern: str, stop: Fraction, least: int) -> None:
        self.blocks = parse_pattern(pattern)
        self.stop = stop
        self.least = least
        self.variables = [block.introduces for block in self.blocks if block.introduces]
        self.alphabet = Alphabet.of_language(block.symbol for block in self.blocks)
        self.position = next(name for name in "kjitpqrsu" if name not in self.variables)
        symbols = [block.symbol for block in self.blocks]
        self.states = [
            f"{symbol}^{self.position}" + "'" * symbols[:index].count(symbol)
            for index, symbol in enumerate(symbols)
        ]

    def task(self) -> MachineTask:
        moves = [*self._first_moves()]
        for index, state in enumerate(self.states):
            left = self._length(index, written=-1)
            has_room, is_full = (Compare(left, ">"),), (Compare(left, "="),)
            moves.append(self._write(state, index, Fraction(1), has_room, stays=True))
            if self.blocks[index].introduces:
                moves.append(self._write(state, index, 1 - self.stop, is_full, True, grows=True))
            moves += self._leave(state, index + 1, is_full)
        counters = (*self.variables, self.position)
        machine = Machine("counting", (_BEGUN, *self.states), tuple(moves), counters)
        mean = self.least + 1 / float(self.stop) - 1
        steps = 1 + sum(b.constant + sum(mean * f for f in b.factors.values()) for b in self.blocks)
        try:
            task = MachineTask(self.alphabet, machine, mean_steps=steps)
            self._require_one_reading(task)
        except InputError:
            raise InputError(
                "with least = 0, an empty block lets two blocks of one symbol meet",
                mend="set least = 1, or give the block between them a constant: b^(m+1)",
            ) from None
        return task

    def _first_moves(self) -> Iterator[Move]:
        """Counters start at 0, so these give each variable its least value."""
        at = Configuration(_BEGUN, (self.least,) * len(self.variables) + (0,))
        for move in self._leave(_BEGUN, 0, ()):
            if holds(move.guard, at):
                update = (Affine((0,) * len(at.counters), f.at(at.counters)) for f in move.update)
                yield replace(move, guard=(), update=tuple(update))

    def _length(self, index: int, written: int = 0) -> Affine:
        block = self.blocks[index]
        return Affine((*(block.factors.get(v, 0) for v in self.variables), written), block.constant)

    def _write(
        self,
        source: str,
        index: int,
        chance: Fraction,
        guard: Guard,
        stays: bool = False,
        grows: bool = False,
    ) -> Move:
        """Write a block's symbol. Where it has no room left, its variable `grows`."""
        grown = self.blocks[index].introduces if grows else None
        update = [
            Affine((*(int(v == name) for v in self.variables), 0), int(name == grown))
            for name in self.variables
        ]
        update.append(Affine((*(0 for _ in self.variables), int(stays)), 1))
        symbols = (self.blocks[index].symbol,)
        return Move(source, symbols, self.states[index], chance, guard, tuple(update))

    def _leave(self, source: str, first: int, guard: Guard) -> Iterator[Move]:
        """Move to the first block from `first` on that is not empty, or end the string."""
        chance = self.stop if first and self.blocks[first - 1].introduces else Fraction(1)
        for index in range(first, len(self.blocks)):
            length = self._length(index)
            if length.constant or self.least:
                yield self._write(source, index, chance, guard)
                return
            yield self._write(source, index, chance, (*guard, Compare(length, ">")))
            guard = (*guard, Compare(length, "="))
            if self.blocks[index].introduces:
                yield self._write(source, index, chance * (1 - self.stop), guard, grows=True)
                chance *= self.stop
        yield Move(source, END, _BEGUN, chance, guard)

    def _require_one_reading(self, task: MachineTask) -> None:
        """With empty blocks, a symbol could belong to either of two: only 0 or not matters."""
        for values in product((0, 1), repeat=len(self.variables)) if self.least == 0 else ():
            known = dict(zip(self.variables, values, strict=True))
            for index, state in enumerate(task.machine.states):
                seen = {block.introduces for block in self.blocks[:index]}
                counters = tuple(known[v] if v in seen else 0 for v in self.variables)
                written = self._length(index - 1).at((*counters, 0)) if index else 0
                if written or not index:
                    task.validate(Configuration(state, (*counters, written)))
