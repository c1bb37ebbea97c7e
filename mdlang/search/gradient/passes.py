"""Passes over the corpus, for one set of edges at a time."""

import ctypes
import math
from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler import gradient as native
from mdlang.compiler.gradient import Goal
from mdlang.compiler.memory import CACHE_LINE, aligned_zeros
from mdlang.compiler.tiles import WIDTH, Batch, Tiling
from mdlang.compiler.tree import PrefixTree
from mdlang.network import ACTIVATIONS
from mdlang.search.gradient import tuning
from mdlang.search.gradient.model import Mask, Model, Reals

_CALL = ctypes.CFUNCTYPE(None, ctypes.c_int64)
_LINEAR = ACTIVATIONS.index("linear")
_DRAWS_APART = 389


class Data:
    """The corpus in batches, which are the same for every seed and are laid out when first used."""

    def __init__(self, tree: PrefixTree) -> None:
        self.tiling, self.nodes = Tiling(tree), len(tree)
        leaves = self.tiling.leaves
        self.parts = min(tuning.parts(self.nodes), -(-len(leaves) // (2 * WIDTH)))
        shuffles = max(1, tuning.BATCHES // self.parts) if self.parts > 1 else 1
        rng = np.random.default_rng(0)
        self._leaves = [
            part
            for _ in range(shuffles)
            for part in np.array_split(rng.permutation(leaves), self.parts)
        ]
        self._batches: dict[int, Batch] = {}
        columns = native.NOISE_COLUMNS + len(tree.alphabet.outputs)
        self.noise = (rng.integers(0, 2, (columns, WIDTH)) * 2 - 1).astype(np.float32)
        self._room = np.zeros(0, np.uint8)

    def batch(self, turn: int) -> Batch:
        """Any `parts` of them in a row, from a multiple of that, sum to the corpus."""
        turn %= len(self._leaves)
        if turn not in self._batches:
            self._batches[turn] = self.tiling.batch(self._leaves[turn])
        return self._batches[turn]

    def glimpse(self) -> "Data":
        """With only the first few batches, for a first result before the rest are laid out."""
        part = copy(self)
        part.whole, part._leaves = self.whole, self._leaves[: tuning.FIRST_BATCHES]
        return part

    @cached_property
    def whole(self) -> list[Batch]:
        """Each prefix once, but for a few where it is cut to keep memory small."""
        count = min(len(self.tiling.leaves), -(-self.nodes // tuning.MOST_NODES_A_SWEEP))
        return [*map(self.tiling.batch, np.array_split(self.tiling.leaves_by_branch, count))]

    def room(self, size: int) -> int:
        """The address of that many bytes, which the next call may overwrite."""
        if len(self._room) < size + CACHE_LINE:
            self._room = np.zeros(2 * size + CACHE_LINE, np.uint8)
        return self._room.ctypes.data + -self._room.ctypes.data % CACHE_LINE


def _records(dtype: np.dtype[np.void], *fields: NDArray[np.integer]) -> NDArray[np.int64]:
    assert len(fields) == len(dtype.names or ())
    return np.stack(fields, axis=1).astype(np.int64)


class Circuit:
    """Those of a model's edges that matter, at `places` in its flattened weights."""

    def __init__(self, data: Data, model: Model, edges: Mask) -> None:
        self._data = data
        live, every = np.flatnonzero(model.live(edges)), model.hidden
        hidden, outputs, inputs = len(live), model.outputs, model.inputs
        rows = np.concatenate([live, every + np.arange(outputs)])
        columns = np.concatenate([live, every + live, 2 * every + np.arange(1 + 2 * inputs)])
        targets, sources = np.nonzero(edges[np.ix_(rows, columns)])
        self.places = rows[targets] * edges.shape[1] + columns[sources]

        codes = np.full(len(columns), _LINEAR)
        codes[:hidden] = [ACTIVATIONS.index(model.activations[unit]) for unit in live]
        target_column, source_column = np.arange(len(rows)), np.arange(len(columns))
        target_column[hidden:] += hidden
        source_column[2 * hidden :] += outputs
        target_column *= native.COLUMN_BYTES
        source_column *= native.COLUMN_BYTES
        ends = np.searchsorted(targets, np.arange(len(rows) + 1))
        unit_codes = np.concatenate([codes[:hidden], np.full(outputs, _LINEAR)])
        by_source = np.argsort(sources, kind="stable")
        starts = np.searchsorted(sources[by_source], np.arange(len(columns) + 1))
        read = np.flatnonzero(np.diff(starts))
        senders = np.concatenate([np.arange(hidden)[::-1], read[read >= hidden]])
        fed = read[read > 2 * hidden]
        from_parent, token = np.divmod(fed - 2 * hidden - 1, inputs)
        self._tables: dict[str, NDArray[np.generic]] = {
            "units": _records(native.UNIT, target_column, unit_codes, ends[:-1], ends[1:]),
            "sources": source_column[sources].astype(np.int64),
            "senders": _records(
                native.UNIT,
                source_column[senders],
                codes[senders],
                starts[senders],
                starts[senders + 1],
            ),
            "links": _records(native.LINK, target_column[targets[by_source]], by_source),
            "feeds": _records(native.FEED, source_column[fed], token, from_parent),
            "noise": data.noise,
        }
        self._fields = {name: table.ctypes.data for name, table in self._tables.items()} | {
            "hidden": hidden,
            "outputs": outputs,
            "feed_count": len(fed),
            "edge_count": len(targets),
            "sender_count": len(senders),
        }
        self._columns = len(columns) + outputs
        self._jobs: dict[Goal, tuple[NDArray[np.void], dict[str, NDArray[np.floating]]]] = {}

    def _job(self, goal: Goal) -> tuple[NDArray[np.void], dict[str, NDArray[np.floating]]]:
        if goal not in self._jobs:
            edges, size = len(self.places), self._columns * WIDTH
            sizes = {"values": size, "gradients": size, "weights": edges, "results": max(edges, 1)}
            sizes["sums"] = WIDTH if goal == "bits" else edges * native.SUM_LANES
            number = np.float64 if goal == "bits" else np.float32
            arrays = {name: aligned_zeros((count,), number) for name, count in sizes.items()}
            one = 2 * self._fields["hidden"] + self._fields["outputs"]
            arrays["values"][one * WIDTH : (one + 1) * WIDTH] = 1
            job = np.zeros(1, native.JOB)
            for name, field in (
                self._fields | {n: a.ctypes.data for n, a in arrays.items()}
            ).items():
                job[name] = field
            self._jobs[goal] = job, arrays
        return self._jobs[goal]

    def _run(self, goal: Goal, weights: Reals, batches: Sequence[Batch]) -> Reals:
        job, arrays = self._job(goal)
        arrays["weights"][:], arrays["results"][:] = weights, 0
        tile_bytes = self._fields["hidden"] * WIDTH * arrays["values"].itemsize
        fields = job[0]
        for draw, batch in enumerate(batches):
            size = (len(batch.tiles) + 1) * tile_bytes
            fields["states"] = states = self._data.room(2 * size)
            fields["state_gradients"], fields["tile_count"] = states + size, len(batch.tiles)
            fields["tiles"], fields["copies"], fields["targets"] = (a.ctypes.data for a in batch)
            fields["draw"] = draw * _DRAWS_APART
            _CALL(native.kernel(goal).address)(job.ctypes.data)
        return arrays["results"].astype(np.float64)

    def bits(self, weights: Reals) -> float:
        """The data bits of the whole corpus, in float64; infinite if a value overflows."""
        bits = float(self._run("bits", weights, self._data.whole)[0])
        return bits if math.isfinite(bits) else math.inf

    def gradient(self, weights: Reals, turn: int = 0, parts: int | None = None) -> Reals:
        """Of the data bits, as that many batches estimate it, or else all of them."""
        if parts is None or parts >= self._data.parts:
            return self._run("gradient", weights, self._data.whole)[: len(weights)] / math.log(2)
        return self._sampled("gradient", weights, turn, parts)

    def curvature(self, weights: Reals, turn: int, draws: int) -> Reals:
        """Each draw is a batch under fresh noise."""
        return self._sampled("curvature", weights, turn, draws)

    def _sampled(self, goal: Goal, weights: Reals, turn: int, count: int) -> Reals:
        batches = [self._data.batch(turn + n) for n in range(count)]
        scale = self._data.parts / count / math.log(2)
        return self._run(goal, weights, batches)[: len(weights)] * scale


def data_bits(data: Data, model: Model) -> float:
    circuit = Circuit(data, model, model.weights != 0)
    return circuit.bits(model.weights.reshape(-1)[circuit.places])
