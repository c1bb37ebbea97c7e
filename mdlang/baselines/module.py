"""Any network as a PyTorch module."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mdlang.baselines.cells import fractions, weight_of
from mdlang.errors import InputError
from mdlang.interface.feeds import alphabet_for
from mdlang.network import Activation, Network, Reading, Weight
from mdlang.scoring.predictor import Predictor

_ACTIVATE: dict[Activation, Callable[[Tensor], Tensor]] = {
    "linear": lambda x: x,
    "relu": torch.relu,
    "sigmoid": torch.sigmoid,
    "square": torch.square,
    "floor": torch.floor,
    "step": lambda x: x.sign().relu(),
    "tanh": torch.tanh,
    "mod2": lambda x: x % 2,
    "mod3": lambda x: x % 3,
    "abs": torch.abs,
}
_READ: dict[Reading, Callable[[Tensor], Tensor]] = {
    "normalised": lambda x: _shares(x.relu() + (x.relu().sum(-1, keepdim=True) == 0)),
    "softmax": lambda x: x.softmax(-1),
    "binary": lambda x: torch.cat([1 - x.clamp(0, 1), x.clamp(0, 1)], -1),
    "numeric": lambda x: x,
}


def _shares(masses: Tensor) -> Tensor:
    return masses / masses.sum(-1, keepdim=True)


class _Group(NamedTuple):
    """Units of one kind that can be computed together. A step's row is its values, then the
    values of the step before, then the inputs; `sources` are columns of it."""

    activation: Activation
    product: bool
    units: Tensor
    sources: Tensor
    weights: Tensor
    targets: Tensor
    biases: Tensor


class NetworkModule(nn.Module):
    """`weights` has a float64 parameter for each edge, and `biases` one for each bias.

    Input is `[steps, inputs]` or `[batch, steps, inputs]`, in the order of `network.inputs`.
    Each call is held to the exact network, and raises where rounding has changed its result.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self._biased = {i: unit.bias for i, unit in enumerate(network.units) if unit.bias}
        self.weights = _parameter([edge.weight for edge in network.edges])
        self.biases = _parameter(list(self._biased.values()))
        self._groups = _groups(network, list(self._biased))
        self._checked: tuple[Tensor, Network] | None = None  # parameters, and what they mean

    def forward(self, inputs: Tensor) -> Tensor:
        """At each step, the chance of each output symbol (of 0 and 1 for one), or the numbers."""
        units = self.network.output_units
        read = _READ[self.network.reading](self._values(inputs)[..., units.start : units.stop])
        self._require_exact(read, inputs, None)
        return read

    def values(self, inputs: Tensor) -> Tensor:
        """Every unit's value at each step."""
        values = self._values(inputs)
        self._require_exact(values, inputs, range(len(self.network.units)))
        return values

    def _require_exact(self, got: Tensor, inputs: Tensor, units: range | None) -> None:
        """Raise if the outputs, or these units, are not exact to a third of their digits."""
        if not inputs.isfinite().all():
            raise InputError("an input is not finite")
        now = torch.cat([self.weights, self.biases]).detach().cpu()
        if self._checked is None or not self._checked[0].equal(now):
            self._checked = now, self.to_network()
        network, fed = self._checked[1], inputs.detach().cpu().to(torch.float64)
        distinct, tokens = np.unique(fed.flatten(0, -2).numpy(), axis=0, return_inverse=True)
        vectors = [[_as_written(x) for x in vector] for vector in distinct.tolist()]
        answers = Predictor(network, alphabet_for(network), units, vectors).answers(
            tokens.reshape(-1, inputs.shape[-2]).tolist()
        )
        tolerance = torch.finfo(got.dtype).eps ** (1 / 3)
        exact = torch.from_numpy(answers.read(negligible=tolerance / 10)).reshape(got.shape)
        is_close = got.detach().cpu().double().isclose(exact, tolerance, tolerance)
        if len(wrong := (~(is_close & exact.isfinite())).nonzero()):
            raise InputError(
                f"{got.dtype} cannot hold this network's values: by step "
                f"{int(wrong[:, -2].min()) + 1:,} the module has left what the network means",
                mend="mdlang.predict, and the Python export, are exact at any depth",
            )

    def _values(self, inputs: Tensor) -> Tensor:
        count, width = len(self.network.units), len(self.network.inputs)
        if inputs.dim() < 2 or inputs.shape[-1] != width or not inputs.shape[-2]:
            raise InputError(f"expected [..., steps, {width}] inputs, not {list(inputs.shape)}")
        weights = nn.functional.pad(self.weights, (0, 1), value=1)  # the weight of `in`
        biases = nn.functional.pad(self.biases, (0, 1))  # of a unit that has none
        groups = [_Group(*g[:2], *(t.to(weights.device) for t in g[2:])) for g in self._groups]
        steps = [blank := weights.new_zeros((*inputs.shape[:-2], count))]
        for fed in inputs.to(weights).unbind(-2):
            row = torch.cat([blank, steps[-1], fed], -1)
            for group in groups:
                terms = row[..., group.sources] * weights[group.weights]
                totals = blank[..., : len(group.units)].scatter_reduce(
                    -1,
                    group.targets.expand_as(terms),
                    terms,
                    "prod" if group.product else "sum",
                    include_self=False,
                )
                values = _ACTIVATE[group.activation](totals + biases[group.biases])
                row = row.index_copy(-1, group.units, values)
            steps.append(row[..., :count])
        return torch.stack(steps[1:], -2)

    def to_network(self, denominator: int | None = None) -> Network:
        """The network with the weights as they now are, exact or with a bounded denominator."""

        rounded = cache(lambda number: self.weights.new_tensor(number).item())

        def now(written: Weight, value: Fraction) -> Weight | None:
            allowed = denominator is None or written.denominator <= denominator
            is_as_written = value == rounded(float(written))
            return written if allowed and is_as_written else weight_of(value, denominator)

        units, edges = list(self.network.units), []
        for (index, bias), value in zip(self._biased.items(), fractions(self.biases), strict=True):
            units[index] = replace(units[index], bias=now(bias, value))
        zeroed = set()
        for edge, value in zip(self.network.edges, fractions(self.weights), strict=True):
            if weight := now(edge.weight, value):
                edges.append(replace(edge, weight=weight))
            elif units[edge.target].product:
                zeroed.add(edge.target)
        if any(units[index].role == "input" for index in zeroed):
            raise InputError(
                "a factor of an input unit became 0", mend="allow a larger denominator"
            )
        kept = [edge for edge in edges if edge.target not in zeroed]
        if (tuple(units), tuple(kept)) == (self.network.units, self.network.edges):
            return self.network  # with its machines and families, if it has any
        return Network.build(units, kept, self.network.header)


def _as_written(number: float) -> int | Fraction:
    """0.1 is a tenth."""
    return int(number) if number.is_integer() else Fraction(repr(number))


def _parameter(weights: Sequence[Weight]) -> nn.Parameter:
    return nn.Parameter(torch.tensor([float(weight) for weight in weights], dtype=torch.float64))


def _groups(network: Network, biased: Sequence[int]) -> list[_Group]:
    count = len(network.units)
    depths: dict[int, int] = {}
    alike: dict[tuple[int, Activation, bool], list[int]] = defaultdict(list)
    for index in network.order:
        needs = [depths[edge.source] for edge in network.incoming[index] if not edge.recurrent]
        depths[index] = 1 + max(needs, default=0)
        unit = network.units[index]
        alike[depths[index], unit.activation, unit.product].append(index)
    edge_place = {edge: place for place, edge in enumerate(network.edges)}
    bias_place = {unit: place for place, unit in enumerate(biased)}
    groups = []
    for (_, activation, product), units in sorted(alike.items()):
        terms = []
        for target, index in enumerate(units):
            if index < len(network.inputs):
                terms.append((2 * count + index, len(edge_place), target))
            for edge in network.incoming[index]:
                terms.append((edge.source + count * edge.recurrent, edge_place[edge], target))
        sources, weights, targets = torch.tensor(terms, dtype=torch.int64).reshape(-1, 3).T
        biases = torch.tensor([bias_place.get(index, len(biased)) for index in units])
        groups.append(
            _Group(activation, product, torch.tensor(units), sources, weights, targets, biases)
        )
    return groups
