"""What a machine's stack can look like, whatever its counters hold."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeAlias

from mdlang.specs.machine import EMPTY, Machine, Move

Under: TypeAlias = dict[int, set[int]]  # the tops that a pop of each entry can uncover


def reach(start: str, moves_at: Callable[[str, int], Iterable[Move]]) -> Under:
    """Visit every control with each top that it may have, and perhaps with more."""
    under: Under = defaultdict(set)
    seen, before = {(start, EMPTY): None}, -1
    while before < (before := len(seen) + sum(map(len, under.values()))):
        for control, top in (waiting := list(seen)):
            for move in moves_at(control, top):
                if move.target is None:
                    continue
                for kept in [EMPTY] if move.clear else sorted(under[top]) if move.pop else [top]:
                    if move.push is not None:
                        under[move.push].add(kept)
                    arrival = move.target, kept if move.push is None else move.push
                    if arrival not in seen:
                        seen[arrival] = None
                        waiting.append(arrival)
    return under


def stacking(machine: Machine) -> Under:
    def moves_at(control: str, top: int) -> list[Move]:
        return [move for move in machine.moves_from[control] if move.top in (None, top)]

    return reach(machine.start.control, moves_at)


def beneath(under: Under, top: int) -> set[int]:
    """The entries that may be anywhere in a stack with this top, itself included."""
    found = {top}
    for entry in (waiting := [top]):
        waiting += (new := under[entry] - found)
        found |= new
    return found
