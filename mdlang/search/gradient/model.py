"""A network with real weights, as one matrix, and the way to and from genes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from mdlang.network import Activation

Reals: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
# A unit that sums a class of inputs; one of its own; or one that is added to a class of outputs.
Kind = Literal["reads", "free", "predicts"]


@dataclass(frozen=True)
class Model:
    """`weights[target, source]`. Targets are the hidden units, then the outputs. Sources are the
    hidden units, their last values, 1 for the bias, the inputs, and the last inputs.

    A hidden unit feeds forward only to those after it.
    """

    activations: tuple[Activation, ...]
    kinds: tuple[Kind, ...]
    weights: Reals

    @staticmethod
    def empty(inputs: int, outputs: int) -> "Model":
        return Model((), (), np.zeros((outputs, 1 + 2 * inputs)))

    @property
    def hidden(self) -> int:
        return len(self.activations)

    @property
    def inputs(self) -> int:
        return (len(self.weights.T) - 1) // 2 - self.hidden

    @property
    def outputs(self) -> int:
        return len(self.weights) - self.hidden

    @property
    def bias(self) -> int:
        return 2 * self.hidden

    def of_kind(self, kind: Kind) -> NDArray[np.int64]:
        return np.flatnonzero(np.array(self.kinds, str) == kind)

    @cached_property
    def open(self) -> Mask:
        """The weights that may be fitted: all but those that define a class, or make a cycle."""
        hidden, reads, predicts = self.hidden, self.of_kind("reads"), self.of_kind("predicts")
        mask = np.ones(self.weights.shape, bool)
        mask[:hidden, :hidden] = np.tri(hidden, k=-1, dtype=bool)
        mask[reads] = mask[:, predicts] = mask[:, hidden + predicts] = False
        return mask

    def scales(self) -> Reals:
        """How far each weight should move: less where it acts for a whole class."""
        edges, reads, predicts = self.weights != 0, self.of_kind("reads"), self.of_kind("predicts")
        rows, columns = np.ones(edges.shape[0]), np.ones(edges.shape[1])
        rows[predicts] = edges[:, predicts].sum(axis=0)
        columns[reads] = columns[self.hidden + reads] = edges[reads].sum(axis=1)
        scales: Reals = 1 / np.sqrt(np.outer(rows, columns))
        return scales

    def with_weights(self, weights: Reals) -> "Model":
        return replace(self, weights=weights)

    def selected(self, units: NDArray[np.int64]) -> "Model":
        """Only these hidden units, in this order."""
        hidden, (targets, sources) = self.hidden, self.weights.shape
        rows = np.concatenate([units, np.arange(hidden, targets)])
        columns = np.concatenate([units, hidden + units, np.arange(2 * hidden, sources)])
        return Model(
            tuple(self.activations[unit] for unit in units),
            tuple(self.kinds[unit] for unit in units),
            self.weights[np.ix_(rows, columns)],
        )

    def in_order(self, ranks: Reals | None = None) -> "Model":
        """Classes that read come first, and those that predict last; between them, by `ranks`."""
        sides = np.array([get_args(Kind).index(kind) for kind in self.kinds])
        return self.selected(
            np.lexsort((np.arange(self.hidden) if ranks is None else ranks, sides))
        )

    def widened(self, activations: Sequence[Activation], kinds: Sequence[Kind]) -> "Model":
        """With more hidden units at the end, which have no edges."""
        more, hidden = len(activations), self.hidden
        weights = np.insert(self.weights, [hidden] * more, 0, axis=0)
        weights = np.insert(weights, [hidden] * more + [2 * hidden] * more, 0, axis=1)
        return Model((*self.activations, *activations), (*self.kinds, *kinds), weights)

    def live(self, edges: Mask) -> Mask:
        """The hidden units that, by these edges, are fed and reach an output."""
        hidden = self.hidden
        reads = edges[:, :hidden] | edges[:, hidden : 2 * hidden]
        fed, reach = edges[:hidden, 2 * hidden :].any(axis=1), reads[hidden:].any(axis=0)
        fed |= np.array([name == "sigmoid" for name in self.activations], bool)
        for flags, links in ((fed, reads[:hidden].T), (reach, reads[:hidden])):
            while (more := links[flags].any(axis=0) & ~flags).any():
                flags |= more
        live: Mask = fed & reach
        return live

    def trimmed(self) -> "Model":
        return self.selected(np.flatnonzero(self.live(self.weights != 0)))
