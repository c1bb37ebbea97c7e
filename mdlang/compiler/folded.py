"""One network compiled with its weights folded in, for whatever runs long."""

import copy
import ctypes
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler.llvm import FLOATS, INT, LANES, Function, MachineCode
from mdlang.compiler.lowering import LOWER
from mdlang.compiler.readings import Floats
from mdlang.network import Network

_VECTOR_BYTES = 8 * LANES
_CHUNK_NUMBERS = 1 << 20
# Past this many edges, optimising takes longer than it saves.
_MOST_EDGES_OPTIMISED = 500
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 6)


class CompiledNetwork:
    """`vectors[token]` are a token's inputs, and `keep` the units whose values are wanted.

    One that is only for `brief` use is not optimised.
    """

    def __init__(
        self,
        network: Network,
        vectors: Sequence[Sequence[SupportsFloat]],
        keep: Sequence[int] | None = None,
        brief: bool = False,
    ) -> None:
        self._optimised = not brief and len(network.edges) <= _MOST_EDGES_OPTIMISED
        self.network = network
        self._vectors = np.array(vectors, dtype=np.float64)
        self._keep = list(range(len(network.units)) if keep is None else keep)

    @cached_property
    def ir(self) -> str:
        """Each lane is a sequence. A lane whose `goes_on` is 0 first clears its state."""
        network = self.network
        code = Function("run", ["steps", "inputs", "goes_on", "state", "values", "stride"])
        steps, inputs, goes_on, state, values, stride = code.arguments
        with code.loop(code.constant(INT, 0), steps) as step:
            kept = (goes_on + step * _VECTOR_BYTES).load(FLOATS) > 0.0
            slots = {u: state + n * _VECTOR_BYTES for n, u in enumerate(network.remembered)}
            before = {unit: kept.select(slot.load(FLOATS), 0.0) for unit, slot in slots.items()}
            fed = inputs + step * (len(network.inputs) * _VECTOR_BYTES)
            now = dict(before)
            for index in network.order:
                unit = network.units[index]
                terms = [(fed + index * _VECTOR_BYTES).load(FLOATS)] if unit.role == "input" else []
                for edge in network.incoming[index]:
                    terms.append(
                        (before if edge.recurrent else now)[edge.source] * float(edge.weight)
                    )
                total = terms[0] if terms else code.constant(FLOATS, 0.0)
                for term in terms[1:]:
                    total = total * term if unit.product else total + term
                now[index] = LOWER[unit.activation](total + float(unit.bias or 0))
            for index, slot in slots.items():
                slot.store(now[index])
            for column, index in enumerate(self._keep):
                (values + step * stride + column * _VECTOR_BYTES).store(now[index])
        return code.finish()

    @cached_property
    def _machine_code(self) -> MachineCode:
        return MachineCode(self.ir, "run", self._optimised)

    def fed(self, vectors: Floats) -> "CompiledNetwork":
        """The same machine code, with other inputs for the tokens."""
        self._machine_code  # noqa: B018 (compiled once, for all copies)
        other = copy.copy(self)
        other._vectors = vectors
        return other

    def _advance(self, tokens: NDArray[np.int64], goes_on: Floats, state: Floats) -> Floats:
        """From tokens[step, lane], values[step, lane, unit]; `state[unit, lane]` is updated."""
        inputs = np.ascontiguousarray(self._vectors[tokens].transpose(0, 2, 1))
        values = np.empty((len(tokens), len(self._keep), LANES))
        addresses = [array.ctypes.data for array in (inputs, goes_on, state, values)]
        stride = len(self._keep) * _VECTOR_BYTES
        _SIGNATURE(self._machine_code.address)(len(tokens), *addresses, stride)
        return values.transpose(0, 2, 1)

    def run(self, sequences: Sequence[Sequence[int]]) -> Floats:
        """The kept values at every step of every sequence, each read from a zero state."""
        tokens = np.fromiter(chain.from_iterable(sequences), dtype=np.int64)
        starts = np.cumsum([0, *map(len, sequences)])
        goes_on = np.ones(len(tokens) + 1)
        goes_on[starts] = 0
        # Each lane takes a run of whole sequences, about an equal share of the steps.
        cuts = starts[np.searchsorted(starts, np.linspace(0, len(tokens), LANES + 1))]
        longest = int(np.diff(cuts).max())
        chunk = max(1, _CHUNK_NUMBERS // (LANES * (len(self._keep) + len(self.network.inputs))))
        state = np.zeros((len(self.network.remembered), LANES))
        result = np.empty((len(tokens), len(self._keep)))
        for first in range(0, longest, chunk):
            places = cuts[:-1] + np.arange(first, min(first + chunk, longest))[:, None]
            used = places < cuts[1:]
            places[~used] = 0
            result[places[used]] = self._advance(tokens[places], goes_on[places], state)[used]
        return result

    def step(self, states: Floats, tokens: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """One step from each of many states: the kept values, and the new states."""
        values = np.empty((len(tokens), len(self._keep)))
        after = np.empty((len(tokens), len(self.network.remembered)))
        goes_on = np.ones((1, LANES))
        for first in range(0, len(tokens), LANES):
            rows = np.minimum(np.arange(first, first + LANES), len(tokens) - 1)
            state = np.ascontiguousarray(states[rows].T, dtype=np.float64)
            values[rows] = self._advance(np.asarray(tokens)[rows][None], goes_on, state)[0]
            after[rows] = state.T
        return values, after
