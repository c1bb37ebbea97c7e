"""Sequences with a target for each step, where a step is a symbol, a number or several."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import cast

from mdlang.corpus.cells import Cell, Cells, composed, usable
from mdlang.corpus.data import Example
from mdlang.corpus.kinds.base import Kind
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet, Number
from mdlang.interface.numbers import read_number
from mdlang.interface.sequences import Inventory, Step, name_of

Steps = tuple[tuple[Step, ...], tuple[Step | None, ...]]  # inputs and targets
_SHAPE = 'write each line as {"input": [3, 1], "target": [null, 4]}'
_read_number = lru_cache(maxsize=4096)(read_number)


@dataclass(eq=False)
class Numbers(Kind[Steps]):
    """Its alphabet lists the numbers in this corpus, so it is not `known` itself, but fits it."""

    title = "sequences"
    _inventory: Inventory = field(default_factory=Inventory)

    def fits(self, alphabet: Alphabet) -> bool:
        return alphabet.feed != "words" or alphabet.added_steps == alphabet.lag

    def _given(self, cells: Cells) -> tuple[Step, ...]:
        if not isinstance(given := usable(self.columns.strings.of(cells)), tuple) or not given:
            raise InputError("the input is not a list of one or more steps", mend=_SHAPE)
        inputs = tuple(map(_step, given))
        if any(step is None or (isinstance(step, tuple) and None in step) for step in inputs):
            raise InputError("an input cannot be null")
        return cast(tuple[Step, ...], inputs)

    def source(self, cells: Cells) -> Sequence[str]:
        return list(map(name_of, self._given(cells)))

    def item(self, cells: Cells) -> Steps:
        inputs, wanted = self._given(cells), usable(self.answer(cells))
        if isinstance(wanted, int | Decimal):
            wanted = (*[None] * (len(inputs) - 1), wanted)
        if not isinstance(wanted, tuple):
            raise InputError('this input has no "target" that is a list of steps', mend=_SHAPE)
        if len(wanted) != len(inputs):
            message = f"the input has {len(inputs)} steps, and the target {len(wanted)}"
            raise InputError(message, mend="give a target for each step, or null for none")
        return inputs, tuple(map(_step, wanted))

    def meet(self, item: Steps) -> None:
        self._inventory.meet(*item)

    def alphabet(self) -> Alphabet:
        return self._inventory.alphabet(self.known, self.options.precision == "shared")

    def example(self, item: Steps, alphabet: Alphabet) -> Example:
        return Example(*self._inventory.steps(*item, alphabet))

    def summary(self, alphabet: Alphabet) -> str:
        return f"{self.title}; {self._inventory.summary(alphabet)}"

    def notes(self, alphabet: Alphabet) -> Iterable[str]:
        return self._inventory.notes()


def _step(cell: Cell) -> Step | None:
    if isinstance(cell, str) and cell:
        return composed(cell)
    values = tuple(map(_number, (cell or ("",)) if isinstance(cell, tuple) else (cell,)))
    return values if values.count(None) < len(values) else None


def _number(cell: Cell) -> Number | None:
    if type(cell) in (int, Decimal):
        return _read_number(str(cell))
    if usable(cell) is not None:
        mend = "write 1 and 0 for true and false" if isinstance(cell, bool) else None
        raise InputError("a step is a number, a list of numbers or a symbol in quotes", mend=mend)
    return None
