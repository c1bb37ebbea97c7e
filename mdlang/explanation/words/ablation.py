"""A network in which any one hidden unit can be held at a value, compiled once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdlang.circuits.formulas import Formula, Formulas, Source, Sum, network_of
from mdlang.compiler import CompiledNetwork, read_outputs
from mdlang.compiler.readings import Floats
from mdlang.network import Header

Word = tuple[int, ...]  # its tokens, after the opening #
_LEAST_CHANCE = 2.0**-30  # so that one impossible word does not hide all else


class Recording(NamedTuple):
    """A row for each step of each word in turn; `starts` are the words' first rows."""

    chances: Floats
    values: Floats
    starts: np.ndarray
    bits: Floats  # of each word, its end included


class Ablation:
    def __init__(
        self, formulas: Formulas, header: Header, symbols: Sequence[str], units: Sequence[str]
    ) -> None:
        self._network = network = network_of(_gated(formulas, units), header)
        place = {unit.name: index for index, unit in enumerate(network.units)}
        self._symbols = len(symbols)
        self._free = np.zeros((len(symbols), len(network.inputs)))
        self._free[range(len(symbols)), list(map(network.inputs.index, symbols))] = 1
        self._gates = [(place[f"{name} goes"], place[f"{name} held"]) for name in units]
        self._free[:, [goes for goes, _ in self._gates]] = 1
        kept = [*network.output_units, *(place[name] for name in units)]
        self._compiled = CompiledNetwork(network, self._free.tolist(), kept)

    def nudged(self, words: Sequence[Word], unit: int, value: float) -> Floats:
        """[steps later, word, class]: the chances once a unit is set at the last step but one."""
        held = self._free.copy()
        held[:, self._gates[unit]] = 0, value
        inputs = [[0, *word] for word in words]
        for tokens in inputs:
            tokens[-2] += self._symbols
        rows = self._compiled.fed(np.vstack([self._free, held])).run(inputs)
        ends = np.cumsum(list(map(len, inputs)))
        return np.stack([self._chances(rows[ends - 2]), self._chances(rows[ends - 1])])

    def _chances(self, rows: Floats) -> Floats:
        chances = read_outputs(rows[:, : self._symbols], self._network.reading)
        return np.maximum(np.nan_to_num(chances), _LEAST_CHANCE)

    def run(self, words: Sequence[Word], held: tuple[int, float] | None = None) -> Recording:
        """`held` is the number of a unit, and its value."""
        vectors = self._free.copy()
        if held:
            vectors[:, self._gates[held[0]]] = 0, held[1]
        rows = self._compiled.fed(vectors).run([(0, *word) for word in words])
        chances = self._chances(rows)
        targets = [token for word in words for token in (*word, 0)]
        starts = np.cumsum([0, *(len(word) + 1 for word in words[:-1])])
        bits = np.add.reduceat(-np.log2(chances[range(len(targets)), targets]), starts)
        values = np.nan_to_num(rows[:, self._symbols :]).clip(-1e100, 1e100)
        return Recording(chances, values, starts, bits)


def _gated(formulas: Formulas, units: Sequence[str]) -> Formulas:
    """Each unit becomes `own * goes + held`. No name of a user's has a space in it."""

    def both(first: str, second: str) -> Sum:
        return {Source(first): 1, Source(second): 1}

    gated = dict(formulas)
    for name in units:
        own, goes, held, kept = (f"{name} {part}" for part in ("own", "goes", "held", "kept"))
        gated[goes], gated[held] = (Formula(role="input", symbol=f"\0{n}") for n in (goes, held))
        gated[own] = formulas[name]
        gated[kept] = Formula(product=True, terms=both(own, goes))
        gated[name] = Formula(terms=both(kept, held))
    return gated
