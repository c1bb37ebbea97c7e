"""Running one network in float64, eight sequences at a time."""

import copy
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Self, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler.arithmetic import checks_for
from mdlang.compiler.folded import folded_ir
from mdlang.compiler.kernel import SIGNATURE, VECTOR_BYTES, Style
from mdlang.compiler.llvm import LANES, MachineCode
from mdlang.compiler.readings import Floats
from mdlang.compiler.schedule import Schedule, as_float
from mdlang.compiler.tabled import Tabled
from mdlang.network import Network

_CHUNK_NUMBERS, _LEAST_CHUNK = 1 << 17, 16  # so many numbers stay in the cache
# Folding an edge in takes as long as reading it from a table this many times. Past the most
# edges, it takes longer still.
_STEPS_BEFORE_FOLDING, _MOST_EDGES_FOLDED = 300_000, 500


class _Kernels:
    """The tabled kernel, until the work asked for pays for folding. They give the same bits."""

    def __init__(self, schedule: Schedule, style: Style) -> None:
        self._schedule, self._style, self._steps = schedule, style, 0

    @cached_property
    def _tabled(self) -> Tabled:
        return Tabled(self._schedule, self._style)

    @cached_property
    def _folded(self) -> MachineCode:
        return MachineCode(folded_ir(self._schedule, self._style), "run", optimise=True)

    def for_steps(self, steps: int) -> Callable[..., None]:
        self._steps += steps
        if self._steps < _STEPS_BEFORE_FOLDING or self._schedule.edges > _MOST_EDGES_FOLDED:
            return self._tabled
        return SIGNATURE(self._folded.address)


class _Native:
    """A step gives a row of `width` numbers, and a state has `state_size`."""

    def __init__(self, schedule: Schedule, style: Style, vectors: Floats) -> None:
        self.schedule, self.style, self._vectors = schedule, style, vectors
        self._kernels = _Kernels(schedule, style)
        self.width, self.state_size = len(schedule.keep), len(schedule.remembered)
        if style.checks != "none":
            self.width += self.width if style.each else 1
            self.state_size += 1 if style.checks == "whole" else self.state_size + 1

    def fed(self, vectors: Floats) -> Self:
        """The same machine code, with other inputs for the tokens."""
        other = copy.copy(self)
        other._vectors = vectors
        return other

    def _advance(
        self, kernel: Callable[..., None], tokens: NDArray[np.int64], goes_on: Floats, state: Floats
    ) -> Floats:
        """From tokens[step, lane], rows[step, lane, column]; `state[slot, lane]` is updated."""
        inputs = np.ascontiguousarray(self._vectors[tokens].transpose(0, 2, 1))
        values = np.empty((len(tokens), self.width, LANES))
        addresses = [array.ctypes.data for array in (inputs, goes_on, state, values)]
        kernel(len(tokens), *addresses, self.width * VECTOR_BYTES)
        return values.transpose(0, 2, 1)

    def run(self, sequences: Sequence[Sequence[int]]) -> Floats:
        """The kept values at every step of every sequence, each read from a zero state."""
        return self.run_with_radii(sequences)[0]

    def run_with_radii(self, sequences: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
        """Radii are seldom read but for their maximum, and are copied quickest column by column."""
        tokens = np.fromiter(chain.from_iterable(sequences), dtype=np.int64)
        starts = np.cumsum([0, *map(len, sequences)])
        goes_on = np.ones(len(tokens) + 1)
        goes_on[starts] = 0
        # Each lane takes a run of whole sequences, about an equal share of the steps.
        cuts = starts[np.searchsorted(starts, np.arange(LANES + 1) * len(tokens) // LANES)]
        longest = int(np.diff(cuts).max())
        kernel = self._kernels.for_steps(longest)
        chunk = max(_LEAST_CHUNK, _CHUNK_NUMBERS // (LANES * (self.width + self.schedule.inputs)))
        state = np.zeros((self.state_size, LANES))
        kept = len(self.schedule.keep)
        values, radii = np.empty((len(tokens), kept)), np.empty((self.width - kept, len(tokens)))
        for first in range(0, longest, chunk):
            places = cuts[:-1] + np.arange(first, min(first + chunk, longest))[:, None]
            places[places >= cuts[1:]] = 0
            rows = self._advance(kernel, tokens[places], goes_on[places], state)
            for lane in range(LANES):
                start = min(cuts[lane] + first, cuts[lane + 1])
                stop = min(start + chunk, cuts[lane + 1])
                values[start:stop] = rows[: stop - start, lane, :kept]
                radii[:, start:stop] = rows[: stop - start, lane, kept:].T
        return values, radii.T

    def step(self, states: Floats, tokens: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """One step from each of many states: the rows, and the new states."""
        values = np.empty((len(tokens), self.width))
        after = np.empty((len(tokens), self.state_size))
        goes_on, kernel = np.ones((1, LANES)), self._kernels.for_steps(0)
        for first in range(0, len(tokens), LANES):
            rows = np.minimum(np.arange(first, first + LANES), len(tokens) - 1)
            state = np.ascontiguousarray(states[rows].T, dtype=np.float64)
            values[rows] = self._advance(kernel, np.asarray(tokens)[rows][None], goes_on, state)[0]
            after[rows] = state.T
        return values, after


class CompiledNetwork(_Native):
    """Plain float64, which the search's scorer matches bit for bit.

    `vectors[token]` are a token's inputs, and a row has the values of the units in `keep`.
    """

    def __init__(
        self,
        network: Network,
        vectors: Sequence[Sequence[SupportsFloat]],
        keep: Sequence[int] | None = None,
    ) -> None:
        schedule = Schedule.plain(network, range(len(network.units)) if keep is None else keep)
        super().__init__(schedule, Style(), np.array(vectors, dtype=np.float64))

    @property
    def ir(self) -> str:
        return folded_ir(self.schedule, self.style)


class CheckedNetwork(_Native):
    """A row has the values of `keep`, and then how far each may be from the exact one.

    There is a single radius for all where they are whole, or `each` is not asked for. It is NaN
    where float64 has lost the network's course. A value of radius 0 is the nearest to the truth.
    `inputs[token]` are exact, and scaled as the schedule has them.
    """

    def __init__(
        self,
        network: Network,
        vectors: Sequence[Sequence[int | Fraction]],
        keep: Sequence[int],
        each: bool,
    ) -> None:
        channels = zip(*vectors, strict=True) if vectors else [()] * len(network.inputs)
        denominators = [math.lcm(*{x.denominator for x in channel}) for channel in channels]
        schedule = Schedule.scaled(network, keep, denominators)
        scales = [scale or 1 for scale in schedule.scales[schedule.first_input :]]
        if max(scales) > 1:
            vectors = [[x * s for x, s in zip(vector, scales, strict=True)] for vector in vectors]
        self.inputs = vectors
        each = each and not all(schedule.scales[unit] for unit in keep)
        rounded = [[as_float((x.numerator, x.denominator)) for x in vector] for vector in vectors]
        super().__init__(schedule, Style(checks_for(schedule), each), np.array(rounded, np.float64))
