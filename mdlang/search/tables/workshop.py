"""What a worker holds for annealing tables on one corpus."""

import math
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.codes.parts.actions import Actions
from mdlang.codes.parts.tape import Writer
from mdlang.compiler.program import layout
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import OWN, Affine, Change, Compare, Machine, Peek
from mdlang.search.shares import menu_slots
from mdlang.search.tables import tuning
from mdlang.search.tables.conversion import RELATION_OF, Table
from mdlang.search.tables.interface import Interface, columns
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.anneal import anneal
from mdlang.search.tables.native.records import Bench, Configuration
from mdlang.search.tables.steps import Walks


class Reached(NamedTuple):
    """`bits` are the annealer's own reckoning, on one level of the corpus."""

    bits: float
    table: Table


class Workshop:
    def __init__(self, interface: Interface, alphabet: Alphabet, walks: Walks) -> None:
        self.interface, self.alphabet, self.levels = interface, alphabet, walks.levels
        self._previews = walks.previews
        self._benches = np.zeros(1, layout(Bench))
        self.bench = bench = self._benches[0]
        self._at = np.zeros(walks.deepest + 2, layout(Configuration))
        symbols, classes = len(interface.symbols), len(alphabet.classes)
        width = columns(interface, alphabet)
        bench["shape"] = interface.kind, symbols, classes, width, len(interface.amounts)
        bench["words"] = words = genes.STATES * symbols * genes.CELL + 1
        self._table: NDArray[np.int64] = bench["table"][:words]
        self._best: NDArray[np.int64] = bench["best"][:words]
        bench["repeat"], bench["alike"] = tuning.REPEAT, tuning.ALIKE if symbols > 2 else 0
        bench["doubt"] = tuning.DOUBT
        can_refuse = interface.kind == genes.LABELS and classes == 2
        self.menus = [_menu(shares, can_refuse) for shares in tuning.MENUS]
        _set_prices(bench["prices"], symbols + 1)

    def blank(self) -> Table:
        """Every move stays where it is."""
        table = np.zeros_like(self._table)
        cells(table)[:, :, : genes.SPLIT] = np.arange(genes.STATES)[:, None, None]
        return table

    @staticmethod
    def packed(table: Table) -> bytes:
        return zlib.compress(table.astype("<i8").tobytes())

    def unpacked(self, packed: bytes) -> Table:
        return np.frombuffer(zlib.decompress(packed), "<i8").astype(np.int64)

    def begin(self, table: Table, seed: int, menu: int = 0) -> None:
        self._table[:] = table
        self.bench["rng"]["state"], self.bench["menu"] = seed, self.menus[menu]

    def cool(
        self, level: int, candidates: int, temperature: float, cooling: float
    ) -> tuple[Reached, float]:
        """Walk on, and give the best on the way and the last temperature."""
        steps, few = self.levels[level], self._previews[level]
        bits, temperature = anneal(
            self._benches, *steps, *few, self._at, candidates, temperature, cooling
        )
        return Reached(bits, (self._best if bits < math.inf else self._table).copy()), temperature

    def weigh(self, table: Table, level: int = -1) -> float:
        """Its bits. The bench is left with its moves and contexts."""
        self._table[:] = table
        return self.cool(level, 0, 1.0, 1.0)[0].bits


def cells(table: Table) -> Table:
    """A view by state, symbol and word."""
    return table[:-1].reshape(genes.STATES, -1, genes.CELL)


def _menu(shares: dict[tuning.Mutation, float], can_refuse: bool) -> NDArray[np.int64]:
    shares = {kind: n for kind, n in shares.items() if can_refuse or kind != tuning.Mutation.REFUSE}
    return menu_slots(shares)


def _set_prices(prices: np.void, entries: int) -> None:
    """Asked of the code itself."""

    def chance(spell: Callable[[Actions], object], counters: int = 0) -> float:
        tape = Writer()
        machine = Machine("", (), (), ("n",) * counters, None if counters else "stack")
        spell(Actions(tape, machine, [*map(str, range(entries))], []))
        return tape.chance

    def test(given: Compare | Peek) -> float:
        return chance(lambda actions: actions.test(given), isinstance(given, Compare))

    def value(form: Affine) -> float:
        return chance(lambda actions: actions.new_value(form, 0), 1)

    def change(given: Change) -> float:
        return chance(lambda actions: actions.change(given))

    for signs, relation in RELATION_OF.items():
        prices["signs"][signs] = test(Compare(Affine((1,)), relation))
    prices["peek"] = [test(Peek(entry)) for entry in ((), OWN, ("0",))]
    prices["change"] = [change(Change(pop, push)) for push in ((), OWN) for pop in (False, True)]
    # The annealer multiplies these by the chances of the numbers in them.
    prices["keep"], prices["add"] = value(Affine((1,))), 4 * value(Affine((1,), 1))
    prices["reset"], prices["general"] = 2 * value(Affine((0,))), 16 * value(Affine((2,)))
