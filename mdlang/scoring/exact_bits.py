"""Data bits in exact or rigorously bounded arithmetic."""

import math
from collections.abc import Callable

from flint import arb, fmpq

from mdlang import exact
from mdlang.codes import integer_bits
from mdlang.corpus.data import Corpus
from mdlang.corpus.tree import ROOT, PrefixTree
from mdlang.interface.alphabet import Alphabet, Targets
from mdlang.network import Network

_TOLERANCE = 1e-7
_Bounds = tuple[float, float]


def agree(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_TOLERANCE, abs_tol=10 * _TOLERANCE)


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
    states = [evaluator.start]
    numbers: dict[object, int] = {}
    steps: dict[tuple[int, int], tuple[int, list[exact.Real], dict[int, _Bounds]]] = {}
    reached: list[int] = []
    total = doubt = 0.0
    for parent, token, counts in zip(tree.parents, tree.tokens, tree.counts, strict=True):
        key = (0 if parent == ROOT else reached[parent], token)
        if key not in steps:
            values = evaluator.step(states[key[0]], vectors[token])
            state = evaluator.state(values)
            number = numbers.setdefault(tuple(map(_identity, state)), len(states))
            if number == len(states):
                states.append(state)
            steps[key] = number, evaluator.read(values), {}
        number, read, costs = steps[key]
        reached.append(number)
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
    for output, wanted in zip(read, alphabet.row(target), strict=True):
        if wanted is not None:
            rounded = exact.ACTIVATE["floor"](output * 10**alphabet.decimals + exact.HALF)
            errors.append(abs(int(rounded.p) - wanted) if isinstance(rounded, fmpq) else None)
    return errors


def exactly_right(network: Network, corpus: Corpus) -> list[bool]:
    """For each scored step of numeric targets, whether exact arithmetic rounds to the target."""
    evaluator, vectors = exact.Evaluator(network.pruned()), corpus.alphabet.vectors_for(network)
    right = []
    with exact.precision(exact.PRECISIONS[1]):
        for example in corpus.examples:
            state = evaluator.start
            for token, target in zip(example.tokens, example.targets, strict=True):
                values = evaluator.step(state, vectors[token])
                state = evaluator.state(values)
                if target is not None:
                    errors = _errors(evaluator.read(values), target, corpus.alphabet)
                    right.append(set(errors) == {0})
    return right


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
