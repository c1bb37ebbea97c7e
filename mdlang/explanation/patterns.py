"""Counting patterns, fitted to the shortest strings that a network accepts."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mdlang import limits
from mdlang.explanation.behaviour import Behaviour, Point

String = tuple[int, ...]
_MOST_STEPS = 1_200
_MOST_PREFIXES = 5_000
# The fewer the strings fitted, the sooner the network may leave the pattern.
_STRINGS_FITTED = (80, 30, 12, 6, 3)
_VARIABLES = "nmkjpqrs"


class Pattern(NamedTuple):
    text: str
    least: int
    variables: str


def shortest_strings(behaviour: Behaviour, threshold: float) -> list[String]:
    """In order of length, as far as a fixed number of the network's steps shows them."""

    def accepts(point: Point) -> bool:
        return behaviour.accepts(point.label(threshold))

    first = behaviour.after(behaviour.opening)
    onward: dict[Point, list[tuple[int, Point]]] = {}
    sources: dict[Point, list[Point]] = defaultdict(list)
    waiting, steps = deque([first]), 0
    while waiting and steps < _MOST_STEPS:
        if (point := waiting.popleft()) not in onward:
            tokens = behaviour.onward(point, threshold)
            onward[point] = [(token, behaviour.step(point, token)) for token in tokens]
            steps += len(tokens)
            for _, after in onward[point]:
                sources[after].append(point)
                waiting.append(after)
    hopeful = {point for point in (first, *sources) if accepts(point)}
    waiting = deque(hopeful)
    while waiting:
        new = set(sources[waiting.pop()]) - hopeful
        hopeful |= new
        waiting += new
    prefixes: list[tuple[String, Point]] = [((), first)]
    for tokens_read, point in prefixes:
        if len(prefixes) < _MOST_PREFIXES:
            ways = onward.get(point, ())
            prefixes += [((*tokens_read, t), after) for t, after in ways if after in hopeful]
    return [string for string, point in prefixes if accepts(point)][: _STRINGS_FITTED[0]]


def counting_patterns(strings: Sequence[String], symbols: Sequence[str]) -> list[Pattern]:
    """Only those that use a variable twice: the others are automata."""
    fits = (_fit(strings[:count], symbols) for count in _STRINGS_FITTED)
    return list(dict.fromkeys(filter(None, fits))) if len(strings) >= _STRINGS_FITTED[-1] else []


def _fit(strings: Sequence[String], symbols: Sequence[str]) -> Pattern | None:
    runs = [[(token, len(list(run))) for token, run in groupby(string)] for string in strings]
    blocks = [token for token, _ in max(runs, key=len)]
    rows = [list(_exponents(each, blocks)) for each in runs]
    if len(blocks) > limits.PATTERN_BLOCKS or list(map(sum, rows)) != list(map(len, strings)):
        return None
    # Column 0 is the constant, and each other a variable less its least value.
    known = np.ones((len(rows), 1), np.int64)
    formulas: list[list[int]] = []
    for exponent in np.array(rows).T:
        factors = np.linalg.lstsq(known, exponent)[0].round().astype(np.int64)
        if not np.array_equal(known @ factors, exponent):
            low = int(exponent.min())
            factor = math.gcd(*(exponent - low).tolist())
            factors = np.array([low, *[0] * (known.shape[1] - 1), factor])
            known = np.column_stack([known, (exponent - low) // factor])
        formulas.append(factors.tolist())
    variables = _VARIABLES[: known.shape[1] - 1]
    uses = sum(factor != 0 for _, *factors in formulas for factor in factors)
    if (
        min(map(min, formulas)) < 0
        or uses == len(variables)
        or known.shape[1] > len(_VARIABLES) + 1
    ):
        return None
    least = min(constant // sum(factors) for constant, *factors in formulas if any(factors))
    texts = (
        symbols[token] + _exponent_text(constant - least * sum(rest), rest, variables)
        for token, (constant, *rest) in zip(blocks, formulas, strict=True)
    )
    return Pattern(" ".join(texts), least, variables)


def _exponents(runs: Sequence[tuple[int, int]], blocks: Sequence[int]) -> Iterator[int]:
    """Each run goes to the first block that is left for its token."""
    left = deque(runs)
    for token in blocks:
        yield left.popleft()[1] if left and left[0][0] == token else 0


def _exponent_text(constant: int, factors: Sequence[int], variables: str) -> str:
    terms = [f"{f if f > 1 else ''}{v}" for f, v in zip(factors, variables, strict=False) if f]
    terms += [str(constant)] if constant else []
    if terms == ["1"]:
        return ""
    return f"^{terms[0]}" if len(terms) == 1 else f"^({'+'.join(terms)})"
