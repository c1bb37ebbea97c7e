"""What a machine's stack can look like, whatever its counters hold."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeAlias

from mdlang.graphs import reachable
from mdlang.machines.machine import Configuration, Guard, Move, Peek
from mdlang.specs.machine_task import MachineTask

EMPTY = ""  # the top of an empty stack
Under: TypeAlias = dict[str, set[str]]  # the tops that a pop of each entry can uncover


def top_of(at: Configuration) -> str:
    return at.stack[-1] if at.stack else EMPTY


def on_top(entry: str) -> Peek:
    return Peek(() if entry == EMPTY else (entry,))


def allows(guard: Guard, top: str) -> bool:
    """Whether a guard's tests of the stack hold with this top."""
    at = Configuration("", stack=on_top(top).entry)
    return all(test.holds(at) for test in guard if isinstance(test, Peek))


def reach(start: str, moves_at: Callable[[str, str], Iterable[Move]]) -> Under:
    """Visit every state with each top that it may have, and perhaps with more."""
    under: Under = defaultdict(set)
    seen, before = {(start, EMPTY): None}, -1
    while before < (before := len(seen) + sum(map(len, under.values()))):
        for state, top in (waiting := list(seen)):
            for move in moves_at(state, top):
                pop, push = move.stack
                for kept in sorted(under[top]) if pop else [top]:
                    if push:
                        under[push[0]].add(kept)
                    arrival = move.target, push[0] if push else kept
                    if arrival not in seen:
                        seen[arrival] = None
                        waiting.append(arrival)
    return under


def stacking(task: MachineTask) -> Under:
    def moves_at(state: str, top: str) -> list[Move]:
        moves = (way.move for way in task.ways[state])
        return [move for move in moves if allows(move.guard, top) and move.target != task.dead_end]

    return reach(task.start.state, moves_at)


def beneath(under: Under, top: str) -> set[str]:
    """The entries that may be anywhere in a stack with this top, itself included."""
    return set(reachable([top], under.__getitem__))
