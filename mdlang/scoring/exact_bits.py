"""Data bits on a prefix tree by the reference evaluator, to hold the search's float64 to."""

import math
from collections.abc import Callable

import numpy as np
from flint import arb, fmpq

from mdlang import exact
from mdlang.codes import integer_bits
from mdlang.compiler import CompiledNetwork, read_outputs, step_bits
from mdlang.compiler.scored import ScoredSteps
from mdlang.compiler.tree import ROOT, PrefixTree
from mdlang.corpus.data import Corpus
from mdlang.interface.alphabet import Alphabet, Targets
from mdlang.network import Network

_TOLERANCE = 1e-7
_REMEMBERED_STEPS = 10_000  # most networks never repeat a state, and all would fill the memory
_Bounds = tuple[float, float]
_State = tuple[int, tuple[exact.Real, ...]]  # with the first node to reach it, as its number


def agree(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_TOLERANCE, abs_tol=10 * _TOLERANCE)


def float_data_bits(network: Network, corpus: Corpus) -> float:
    """In plain float64, as the search's scorer has them."""
    alphabet, scored = corpus.alphabet, ScoredSteps.of(corpus.examples)
    compiled = CompiledNetwork(network, alphabet.vectors_for(network), network.output_units)
    outputs = compiled.run([example.tokens for example in corpus.examples])[scored.rows]
    read = read_outputs(outputs, network.reading)
    return float(step_bits(read, scored.targets, alphabet) @ scored.times)


def exact_data_bits(network: Network, tree: PrefixTree) -> float | None:
    """None where no precision pins the figure down."""
    for bits in exact.PRECISIONS:
        with exact.precision(bits):
            total = _total(network.pruned(), tree)
        if total is not None:
            return total
    return None


def _total(network: Network, tree: PrefixTree) -> float | None:
    evaluator = exact.Evaluator(network)
    vectors = tree.alphabet.vectors_for(network)
    cost = _COST[tree.alphabet.targets]
    # Equal states get one number, so that a step from each is computed once.
    numbered: dict[object, _State] = {}
    steps: dict[tuple[int, int], tuple[_State, list[exact.Real], dict[int, _Bounds]]] = {}
    waiting = {ROOT: (ROOT, evaluator.start)}  # the nodes with children still to come
    last_child = np.zeros(len(tree) + 1, np.int64)  # the root's is at the end
    np.maximum.at(last_child, np.array(tree.parents, np.int64), np.arange(len(tree)))
    total = doubt = 0.0
    nodes = zip(tree.parents, tree.tokens, tree.counts, strict=True)
    for node, (parent, token, counts) in enumerate(nodes):
        number, state = waiting.pop(parent) if last_child[parent] == node else waiting[parent]
        if (number, token) not in steps:
            if len(steps) == _REMEMBERED_STEPS:
                steps.clear()
                numbered.clear()
            values = evaluator.step(state, vectors[token])
            state = evaluator.state(values)
            reached = numbered.setdefault(tuple(map(_identity, state)), (node, state))
            steps[number, token] = reached, evaluator.read(values), {}
        reached, read, costs = steps[number, token]
        if last_child[node]:
            waiting[node] = reached
        for target, times in counts.items():
            if target not in costs:
                costs[target] = cost(read, target, tree.alphabet)
            low, high = costs[target]
            if low == math.inf:
                return low
            total += times * low
            doubt += times * (high - low)
    return total if doubt <= _TOLERANCE * max(total, 1) / 10 else None


def _identity(value: exact.Real) -> object:
    if isinstance(value, fmpq):
        return value.p, value.q
    return (value.mid().man_exp(), value.rad().man_exp()) if value.is_finite() else None


def _surprisal(read: list[exact.Real], target: int, _: Alphabet) -> _Bounds:
    chance = read[target]
    if chance == 0:
        return math.inf, math.inf
    if isinstance(chance, fmpq):
        bits = math.log2(int(chance.q)) - math.log2(int(chance.p))
        return bits, bits
    if not chance > 0:
        return 0.0, math.inf
    ball = -chance.log() / arb.const_log2()
    return float(ball.lower()), float(ball.upper())


def _errors(read: list[exact.Real], target: int, alphabet: Alphabet) -> list[int | None]:
    """How far each scored output, rounded to the last decimal place, is off; None if undecided."""
    errors: list[int | None] = []
    for output, wanted, scale in zip(
        read, alphabet.row(target), alphabet.scales(target), strict=True
    ):
        if wanted is not None:
            rounded = exact.ACTIVATE["floor"](output * scale + exact.HALF)
            errors.append(abs(int(rounded.p) - wanted) if isinstance(rounded, fmpq) else None)
    return errors


def _error_bits(read: list[exact.Real], target: int, alphabet: Alphabet) -> _Bounds:
    errors = _errors(read, target, alphabet)
    if None in errors:
        return 0.0, math.inf
    bits = float(sum(integer_bits(error) + 1 if error else 1 for error in errors))
    return bits, bits


_COST: dict[Targets, Callable[[list[exact.Real], int, Alphabet], _Bounds]] = {
    "symbols": _surprisal,
    "bit": _surprisal,
    "numbers": _error_bits,
}
