"""Some sequences of the corpus, and the values of signals along them."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mdlang.compiler.readings import Floats, Indices
from mdlang.compiler.tree import ROOT
from mdlang.search.programs.signals import STATE, Operation, Signal

_POINTWISE: dict[Operation, Callable[..., Floats]] = {
    "product": np.multiply,
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0.0),
    "step": lambda x: (x > 0).astype(np.float64),
    "abs": np.abs,
    "square": np.square,
    "floor": np.floor,
    "mod2": lambda x: x - 2 * np.floor(x / 2),
    "mod3": lambda x: x - 3 * np.floor(x / 3),
}
_Known = dict[Signal, Floats]
_MOST_KEPT = 3_000_000


class Steps(NamedTuple):
    """Nodes of a prefix tree. `inputs` and `targets` have a column for each; NaN is unscored.

    `scales` turn each target into a count of its last decimal place.
    """

    parents: Indices
    depths: Indices
    inputs: Floats
    targets: Floats
    scales: Floats


class Trace:
    """The steps that lead to `ends`, which are taken in order until there are `most` steps."""

    def __init__(self, steps: Steps, ends: Iterable[int], most: int) -> None:
        taken: set[int] = set()
        for node in ends:
            while node != ROOT and node not in taken:
                taken.add(node)
                node = int(steps.parents[node])
            if len(taken) >= most:
                break
        nodes = np.array(sorted(taken))
        nodes = nodes[np.argsort(steps.depths[nodes], kind="stable")]
        place = np.full(len(steps.parents) + 1, ROOT)
        place[nodes] = np.arange(len(nodes))
        parents, depths = place[steps.parents[nodes]], steps.depths[nodes]
        columns = (rows[:, nodes] for rows in (steps.inputs, steps.targets, steps.scales))
        self.steps = Steps(parents, depths, *columns)
        cuts = np.searchsorted(depths, np.arange(depths[-1] + 2)).tolist()
        self._layers = [slice(*pair) for pair in pairwise(cuts)]
        self._known: _Known = {}

    def __len__(self) -> int:
        return len(self.steps.parents)

    def values(self, signal: Signal) -> Floats:
        if len(self._known) * len(self) > _MOST_KEPT:
            self._known.clear()
        return np.broadcast_to(self._whole(signal, self._known), len(self))

    def table(self, signals: Sequence[Signal]) -> Floats:
        return np.array([self.values(signal) for signal in signals]).reshape(-1, len(self))

    def filled(self, template: Signal, holes: Sequence[Floats]) -> Floats:
        """A template's values for many arguments at once, whose arrays broadcast together."""
        return self._whole(template, {Signal("hole", number=n): h for n, h in enumerate(holes)})

    def _whole(self, signal: Signal, known: _Known) -> Floats:
        if (found := known.get(signal)) is not None:
            return found
        if signal.operation == "one":
            found = np.ones(1)
        elif signal.operation in ("input", "target"):
            found = (self.steps.inputs if signal.operation == "input" else self.steps.targets)[
                signal.number
            ]
        elif signal.operation == "prev":
            found = self._wide(self._whole(signal.arguments[0], known))[..., self.steps.parents]
            found[..., self._layers[0]] = 0
        elif signal.operation == "loop":
            found = self._looped(signal.arguments[0], known)
        else:
            found = _combined(signal, [self._whole(part, known) for part in signal.arguments])
        known[signal] = found
        return found

    def _wide(self, values: Floats) -> Floats:
        return np.broadcast_to(values, (*values.shape[:-1], len(self)))

    def _looped(self, update: Signal, known: _Known) -> Floats:
        inside = [part for part in update.parts if part.is_open and part != STATE]
        outside = {
            argument: self._whole(argument, known)
            for part in inside
            for argument in part.arguments
            if not argument.is_open
        }
        shape = np.broadcast_shapes((len(self),), *(values.shape for values in outside.values()))
        result = np.zeros(shape)
        for layer in self._layers:
            now = {
                signal: values[..., layer] if values.shape[-1] > 1 else values
                for signal, values in outside.items()
            }
            now[STATE] = result[..., self.steps.parents[layer]]  # the first layer reads zeros
            for part in inside:
                now[part] = _combined(part, [now[argument] for argument in part.arguments])
            result[..., layer] = now[update]
        return result


def _combined(signal: Signal, arguments: list[Floats]) -> Floats:
    if signal.operation != "sum":
        return _POINTWISE[signal.operation](*arguments)
    terms = [x if w == 1 else x * float(w) for x, w in zip(arguments, signal.weights, strict=True)]
    return reduce(np.add, sorted(terms, key=np.size) or [np.zeros(1)])
