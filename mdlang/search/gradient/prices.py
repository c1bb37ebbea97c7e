"""What edges and weights cost in each code, as guides. The code itself has the last word."""

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.codes import compact, integer_bits
from mdlang.network import CodeName, Weight
from mdlang.search.gradient.model import Mask, Model, Reals

_LARGEST_PART = 63  # of a fraction
_RIGID = 1e12


def _bit_lengths(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.frexp(numbers)[1].astype(np.int64)


def unit_numbers(model: Model) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """In the network, of each target and each source. The bias is given as -1."""
    inputs, fixed = np.arange(model.inputs), model.inputs + model.outputs
    hidden = fixed + np.arange(model.hidden)
    targets = np.concatenate([hidden, np.arange(model.inputs, fixed)])
    return targets, np.concatenate([hidden, hidden, [-1], inputs, inputs])


def _paper_wiring(model: Model, _: Mask) -> Reals:
    targets, sources = (2.0 * _bit_lengths(numbers) + 1 for numbers in unit_numbers(model))
    bits: Reals = targets[:, None] + sources + 1
    bits[:, model.bias] = 2 * targets + 1
    return bits


def _tacl_wiring(model: Model, _: Mask) -> Reals:
    units = model.inputs + model.outputs + model.hidden
    bits = np.full(model.weights.shape, (units - 1).bit_length() + 1.5)
    bits[:, model.bias] = -2
    return bits


def _compact_wiring(model: Model, edges: Mask) -> Reals:
    """The more edges a block has, the less one more costs."""
    hidden, bits = model.hidden, np.zeros(model.weights.shape)
    cuts = np.cumsum([0, hidden, hidden, 1, model.inputs, model.inputs])
    edges = edges & model.open
    for rows, (first, stop) in product((slice(hidden), slice(hidden, None)), pairwise(cuts)):
        block = edges[rows, first:stop]
        count = int(block.sum())
        mantissa, twos = np.frexp((block.size - count + 1) / (count + 1))
        bits[rows, first:stop] = max(0.5, twos + 2 * mantissa - 1.8)  # about log2, on any machine
    return bits


def _plain_weight_bits(weight: Weight) -> int:
    return 1 + integer_bits(weight.numerator) + integer_bits(weight.denominator)


class Tariff(NamedTuple):
    wiring: Callable[[Model, Mask], Reals]
    weight_bits: Callable[[Weight], int]
    usual_weight_bits: float  # with the data bits that rounding loses
    class_bits: tuple[int, int]  # for a class, and for each member


TARIFFS: dict[CodeName, Tariff] = {
    "paper": Tariff(_paper_wiring, _plain_weight_bits, 9, (2, 28)),
    "tacl": Tariff(_tacl_wiring, _plain_weight_bits, 9, (8, 15)),
    "compact": Tariff(_compact_wiring, lambda weight: len(compact.weight_word(weight)), 7, (11, 0)),
}
TARIFFS["parts"] = TARIFFS["compact"]  # from whose chances it starts


def wiring_bits(code: CodeName, model: Model, edges: Mask) -> Reals:
    """Each edge's bits but for its weight, with its share of a class that it keeps in use."""
    bits, (base, each) = TARIFFS[code].wiring(model, edges), TARIFFS[code].class_bits
    reads, predicts, hidden = model.of_kind("reads"), model.of_kind("predicts"), model.hidden
    fed, read = edges.sum(axis=1), edges.sum(axis=0)
    shares = (base + each * fed[reads]) / (1 + read[reads] + read[hidden + reads])
    bits[:, reads] += shares
    bits[:, hidden + reads] += shares
    bits[predicts] += ((base + each * read[predicts]) / (1 + fed[predicts]))[:, None]
    return bits.reshape(-1)


@cache
def _ladders(code: CodeName) -> list[tuple[int, Reals]]:
    """For each length of a weight, the values that have it."""
    by_bits: dict[int, list[float]] = {}
    for parts in product(range(1, _LARGEST_PART + 1), repeat=2):
        if math.gcd(*parts) == 1:
            by_bits.setdefault(TARIFFS[code].weight_bits(Weight(1, *parts)), []).append(
                parts[0] / parts[1]
            )
    return [
        (bits, np.sort([*sizes, *(-s for s in sizes)])) for bits, sizes in sorted(by_bits.items())
    ]


def rounded(code: CodeName, weights: Reals, curvature: Reals) -> tuple[Reals, Reals]:
    """The fractions for which a weight's bits and the data bits lost are least, and that sum."""
    best, least = np.zeros(len(weights)), np.full(len(weights), np.inf)
    for bits, ladder in _ladders(code):
        values = ladder[np.searchsorted((ladder[1:] + ladder[:-1]) / 2, weights)]
        cost = bits + curvature * (values - weights) ** 2 / 2
        best, least = np.where(cost < least, values, best), np.minimum(cost, least)
    return best, least


def weight_bits(code: CodeName, fractions: Reals) -> Reals:
    return rounded(code, fractions, np.full(len(fractions), _RIGID))[1]
