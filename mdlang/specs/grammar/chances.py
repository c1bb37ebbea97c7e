"""A chance for every rule, such that sentences end."""

from collections.abc import Callable
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.errors import InputError
from mdlang.specs.grammar.factoring import factored
from mdlang.specs.grammar.rules import Row, Rules, Symbol

_SLACK = Fraction(1, 100)  # as in NLTK, so that three times 0.333 will do
_LONGEST_MEAN = 1e9
_DAMPINGS = [Fraction(1, 2**power) for power in range(8)]


class Grammar(NamedTuple):
    """In `chances`, a category comes after all those that it can begin with."""

    rules: Rules
    chances: dict[str, list[tuple[Row, Fraction]]]
    nullable: set[Symbol]
    mean_words: float

    @property
    def start(self) -> str:
        return next(iter(self.rules.ways))


def with_chances(rules: Rules) -> Grammar:
    """Ways with no chance share what is left evenly.

    If sentences would then grow without end, each category in such a way halves its share, as
    many times over as it takes.
    """
    ending = _closure(rules, lambda symbol: isinstance(symbol, int))
    if endless := [name for name in rules.ways if name not in ending]:
        trail = endless[-1:]  # to one that lacks a way out, and does not only use such
        while trail.count(trail[-1]) == 1:
            trail.append(
                next(s for s in rules.ways[trail[-1]][0].row if s in endless and isinstance(s, str))
            )
        raise InputError(
            f"the rule {rules.written(trail[-1])} never ends",
            mend="give it a way that leads to words alone",
        )
    order = _by_left_corner(rules, _closure(rules, lambda _: False))
    for damping in _DAMPINGS:
        chances = {name: _shared(rules, name, damping) for name in order}
        children, words = _expected_children(chances)
        sizes, lengths = _totals(children, np.ones(len(order))), _totals(children, words)
        if np.all((sizes > 0) & (sizes < _LONGEST_MEAN)):
            start = order.index(next(iter(rules.ways)))
            return _grammar(factored(rules, chances), float(lengths[start]))
    if abs(np.linalg.eigvals(children)).max() < 1 - 1 / _LONGEST_MEAN:
        raise InputError(
            "the grammar's sentences are too long: over a billion rules each, on average",
            mend="use fewer levels of categories that each hold several",
        )
    raise InputError(
        f"the rule {rules.written(order[_most_fertile(children)])} never ends, on average: "
        "with these chances a sentence's expected length is infinite, or over a billion words",
        mend="give less of a chance to the ways that lead back to it",
    )


def _grammar(rules: Rules, mean_words: float) -> Grammar:
    nullable = _closure(rules, lambda _: False)
    chances = {name: _shared(rules, name, Fraction(1)) for name in _by_left_corner(rules, nullable)}
    return Grammar(rules, chances, nullable, mean_words)


def _closure(rules: Rules, given: Callable[[Symbol], bool]) -> set[Symbol]:
    """The categories that can be rewritten to nothing but `given` symbols."""
    found: set[Symbol] = set()
    before = -1
    while before < (before := len(found)):
        for name, ways in reversed(rules.ways.items()):
            if name not in found and any(all(s in found or given(s) for s in w.row) for w in ways):
                found.add(name)
    return found


def _by_left_corner(rules: Rules, nullable: set[Symbol]) -> list[str]:
    corners: dict[str, list[str]] = {name: [] for name in rules.ways}
    for name, ways in rules.ways.items():
        for way in ways:
            for symbol in way.row:
                corners[name] += [symbol] if isinstance(symbol, str) else []
                if symbol not in nullable:
                    break
    try:
        return list(TopologicalSorter(corners).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        through = f", through {', '.join(circle[1:-1][:5])}" if len(circle) > 2 else ""
        raise InputError(
            f"the rule {rules.written(circle[0])} is left-recursive{through}",
            mend="recur on the right: for NP -> NP PP | N, write NP -> N PPs and PPs -> PP PPs |",
        ) from None


def _shared(rules: Rules, name: str, damping: Fraction) -> list[tuple[Row, Fraction]]:
    ways = rules.ways[name]
    given = sum((way.chance for way in ways if way.chance), Fraction(0))
    categories = [len([symbol for symbol in way.row if isinstance(symbol, str)]) for way in ways]
    shares = [
        Fraction(0) if w.chance else damping**n for w, n in zip(ways, categories, strict=True)
    ]
    if given >= 1 if any(shares) else abs(given - 1) >= _SLACK:
        need = "less than 1, to leave some for the ways without one" if any(shares) else "1"
        raise InputError(
            f"the chances in the rule {rules.written(name)} sum to {float(given):.12g}",
            mend=f"they must sum to {need}; a third is written [1/3]",
        )
    if not any(shares):
        return [(way.row, way.chance / given) for way in ways if way.chance]
    unit = (1 - given) / sum(shares, Fraction(0))
    return [(way.row, way.chance or unit * share) for way, share in zip(ways, shares, strict=True)]


def _expected_children(
    chances: dict[str, list[tuple[Row, Fraction]]],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """How many of each category, and how many words, one rewriting of each category gives."""
    place: dict[Symbol, int] = {name: n for n, name in enumerate(chances)}
    counts = np.zeros((len(place), len(place) + 1))
    for name, ways in chances.items():
        for row, chance in ways:
            for symbol in row:
                counts[place[name], place.get(symbol, -1)] += float(chance)
    return counts[:, :-1], counts[:, -1]


def _totals(children: NDArray[np.float64], own: NDArray[np.float64]) -> NDArray[np.float64]:
    # The slight leak keeps the system regular where a category just fails to end.
    return np.linalg.solve(np.eye(len(own)) - (1 - 1e-12) * children, own).astype(np.float64)


def _most_fertile(children: NDArray[np.float64]) -> int:
    """The category that weighs most in both leading eigenvectors, which lies on a circle."""
    left = right = np.ones(len(children))
    for _ in range(200):
        left, right = left + left @ children, right + children @ right
        left, right = left / left.max(), right / right.max()
    return int(np.argmax(left * right))
