"""Fewer states and fewer moves, for a machine that does the same."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import replace

from mdlang.graphs import reachable
from mdlang.machines.machine import END, OTHER, OWN, Machine, Move, Symbols


def minimised(machine: Machine, keep: Collection[str] = ()) -> Machine:
    """Without states that cannot be reached, and with those that behave alike merged.

    This is Moore's partition refinement. Moves are compared as they are written, so the result is
    minimal where there is no guard and no `other`. The states in `keep` stay, and stay apart.
    """
    reached = set(reachable([machine.states[0], *keep], lambda state: successors(machine, state)))
    states = [state for state in machine.states if state in reached]
    effects: dict[Hashable, int] = {}
    rows = {
        state: sorted(
            (effects.setdefault((move.symbols, _effect(move)), len(effects)), move.target)
            for written in machine.moves_from[state]
            for move in written.singles
        )
        for state in states
    }

    def look(state: str) -> Hashable:
        said = frozenset(Counter(output[1:] for output in machine.outputs_in[state]).items())
        return state in keep and state, said, tuple(effect for effect, _ in rows[state])

    first = _first_alike({state: look(state) for state in states})
    while True:
        finer = _first_alike({s: (first[s], *[first[t] for _, t in rows[s]]) for s in states})
        if finer == first:
            return _quotient(machine, first)
        first = finer


def successors(machine: Machine, state: str) -> Iterable[str]:
    return (move.target for move in machine.moves_from[state])


def _first_alike(looks: Mapping[str, Hashable]) -> dict[str, str]:
    firsts: dict[Hashable, str] = {}
    return {state: firsts.setdefault(look, state) for state, look in looks.items()}


def _quotient(machine: Machine, first: Mapping[str, str]) -> Machine:
    kept = dict.fromkeys(first.values())
    if len(kept) == len(machine.states):
        return machine
    return replace(
        machine,
        states=tuple(kept),
        moves=tuple(replace(m, target=first[m.target]) for m in machine.moves if m.source in kept),
        outputs=tuple(output for output in machine.outputs if output.state in kept),
    )


def _effect(move: Move) -> Hashable:
    return move.odds, move.guard, move.update, move.stack, move.queue, move.answer


def grouped(machine: Machine, everywhere: bool = False) -> Machine:
    """With the moves that differ only in their symbol as one move.

    With `everywhere`, only for symbols that are alike in every state.
    """
    kinds = [*map(likeness, machine.moves)]
    columns: dict[Symbols, set[Hashable]] = defaultdict(set)
    for move, kind in zip(machine.moves, kinds, strict=True) if everywhere else ():
        columns[move.symbols].add(kind)
    frozen = {symbols: frozenset(column) for symbols, column in columns.items()}
    groups: dict[Hashable, list[Move]] = defaultdict(list)
    for move, kind in zip(machine.moves, kinds, strict=True):
        groups[kind, frozen.get(move.symbols)].append(move)
    return replace(machine, moves=tuple(map(_joined, groups.values())))


def likeness(move: Move) -> Hashable:
    """The same for moves that can be written as one."""
    general = _general(move)
    if move.symbols in (END, OTHER) or general.is_paired:
        return move
    return move.source, move.target, _effect(general)


def _general(move: Move) -> Move:
    if not (move.symbols and any(move.lists())):
        return move
    return move.with_lists(lambda listed: OWN if listed == move.symbols else listed)


def _joined(moves: list[Move]) -> Move:
    if len(moves) == 1:
        return moves[0]
    symbols = tuple(sorted(symbol for move in moves for symbol in move.symbols))
    move = _general(moves[0]).with_lists(lambda listed: symbols if listed == OWN else listed)
    return replace(move, symbols=symbols)
