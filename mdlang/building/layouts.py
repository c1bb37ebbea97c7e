"""State encodings: which units stand for the states of a finite machine."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias

from mdlang.building.logic import State

Successors: TypeAlias = Sequence[Mapping[int, int]]  # of each state on each token, from state 0
_PAIRINGS_TRIED = 2


def layouts(successors: Successors) -> Iterator[list[State]]:
    """Ways to factor the states: a unit for each, or one that its copy shares, and a flag."""
    entered = [target for moves in successors for target in moves.values()]
    # One state needs no unit. Where the start is entered again it has to be the start.
    spares = [0] if 0 in entered else [max(entered, key=entered.count), 0]
    pairings = sorted(_pairings(successors), key=len, reverse=True)[:_PAIRINGS_TRIED]
    for original in [{}, *pairings]:
        for spare in spares:
            shared = [original.get(state, state) for state in range(len(successors))]
            yield [
                (None if unit in (0, shared[spare]) else unit, state in original or None)
                for state, unit in enumerate(shared)
            ]


def _pairings(successors: Successors) -> Iterator[dict[int, int]]:
    """Where one part of the machine moves as another does, each copy's original.

    That is how a machine remembers a bit, such as the number of a subject.
    """
    seen: set[tuple[int, int]] = set()
    for pair in combinations(range(1, len(successors)), 2):
        if pair in seen:
            continue
        original: dict[int, int] = {}
        waiting = [pair]
        for first, copy in waiting:
            if first == copy or original.get(copy) == first:
                continue
            if {first, copy} & {0, *original, *original.values()}:
                continue
            original[copy] = first
            ours, theirs = successors[first], successors[copy]
            waiting += [(ours[token], theirs[token]) for token in ours if token in theirs]
        if len(original) > 1:
            seen.update((first, copy) for copy, first in original.items())
            yield original
