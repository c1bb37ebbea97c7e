"""A probabilistic finite automaton that a task file spells out."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError, did_you_mean
from mdlang.graphs import reachable
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, Machine, Move
from mdlang.network import BOUNDARY
from mdlang.specs.machine_task import MachineTask, states_of
from mdlang.specs.task import as_written

Entry = str | int | float
_EXAMPLE = 'write ["from", "symbol", "to"], or with a chance: ["even", "1", "odd", 0.4]'


class _Transition(NamedTuple):
    source: str
    symbol: str
    target: str
    chance: Fraction | None


def automaton(
    rows: Sequence[Sequence[Entry]],
    accept: Sequence[Entry],
    start: Entry | None,
    more_symbols: Iterable[str] = (),
    stop: Fraction | None = None,
) -> MachineTask:
    """What a state's chances leave is shared by its moves without one and, if it accepts, by #.

    With `stop`, # takes that share of it first.
    """
    transitions = [_transition(row) for row in rows]
    leaving: dict[str, list[_Transition]] = {t.source: [] for t in transitions}
    for transition in transitions:
        leaving[transition.source].append(transition)
        leaving.setdefault(transition.target, [])
    limits.require_within(len(leaving), limits.TASK_STATES, "states")
    symbols = {transition.symbol for transition in transitions}.union(map(_symbol, more_symbols))
    limits.require_within(len(symbols), limits.SYMBOLS, "symbols")
    first = transitions[0].source if start is None else str(start)
    accepting = [str(state) for state in accept]
    for state in (first, *accepting):
        if state not in leaving:
            mend = did_you_mean(state, leaving)
            raise InputError(f"no transition names the state {state!r}", mend=mend)
    _require_live(transitions, first, accepting)
    moves = [
        move
        for state, ways in leaving.items()
        for move in _moves(state, ways, state in accepting, first, stop)
    ]
    machine = Machine("automaton", states_of(first, moves), tuple(moves))
    return MachineTask(Alphabet.of_language(symbols), machine, mean_steps=_mean_steps(machine))


def _mean_steps(machine: Machine) -> float:
    """The expected steps from a state are those from each next one, plus 1, by their chances."""
    import numpy as np

    place = {state: n for n, state in enumerate(machine.states)}
    onward = np.zeros((len(place), len(place)))
    for move in machine.moves:
        if move.symbols != END:
            onward[place[move.source], place[move.target]] += float(move.odds or 0)
    # The slight leak keeps the system regular where a state all but never ends.
    leaky = np.eye(len(place)) - (1 - 1e-12) * onward
    return 1 + float(np.linalg.solve(leaky, onward.sum(axis=1))[0])


def _transition(row: Sequence[Entry]) -> _Transition:
    if len(row) not in (3, 4):
        raise InputError(f"the transition {list(row)} has {len(row)} parts", mend=_EXAMPLE)
    source, symbol, target = map(str, row[:3])
    return _Transition(source, _symbol(symbol), target, _chance(row[3]) if len(row) == 4 else None)


def _symbol(symbol: str) -> str:
    if symbol == BOUNDARY:
        raise InputError("# ends every string", mend="list the states that may end one in accept")
    if symbol.split() != [symbol]:
        raise InputError(f"the symbol {symbol!r} is empty or has a space in it")
    return unicodedata.normalize("NFC", symbol)


def _chance(cell: Entry) -> Fraction:
    if isinstance(cell, str):
        if re.fullmatch(r"[1-9][0-9]{0,17}/[1-9][0-9]{0,17}", cell) and Fraction(cell) <= 1:
            return Fraction(cell)
    elif 0 < cell <= 1:
        return as_written(cell)
    raise InputError(f"{cell!r} is not a chance", mend='write one above 0, up to 1: 0.25 or "1/3"')


def _moves(
    state: str,
    ways: Sequence[_Transition],
    accepts: bool,
    first: str,
    stop: Fraction | None,
) -> Iterator[Move]:
    if len({way.symbol for way in ways}) < len(ways):
        mend = "the automaton must be deterministic"
        raise InputError(f"the state {state!r} has two transitions on one symbol", mend=mend)
    given = sum((way.chance for way in ways if way.chance), Fraction(0))
    sharing = accepts + sum(way.chance is None for way in ways)
    if given >= 1 if sharing else given != 1:
        need = "less than 1, to leave some for ending and for moves without one" if sharing else "1"
        raise InputError(
            f"the chances given for the state {state!r} sum to {float(given):.12g}",
            mend=f'they must sum to {need}; a third is written "1/3"',
        )
    share = Fraction(1 - given, sharing or 1)
    if accepts and stop and sharing > 1:
        yield Move(state, END, first, stop * (1 - given))
        share = (1 - stop) * (1 - given) / (sharing - 1)
    elif accepts:
        yield Move(state, END, first, share)
    for way in ways:
        yield Move(state, (way.symbol,), way.target, way.chance or share)


def _require_live(transitions: Sequence[_Transition], first: str, accepting: list[str]) -> None:
    reached = _closure([first], ((t.source, t.target) for t in transitions))
    ending = _closure(accepting, ((t.target, t.source) for t in transitions))
    if dead := sorted(reached - ending):
        raise InputError(
            f"no string can end once it is in the state {dead[0]!r}",
            mend="leave out the transitions into a rejecting sink, or add the state to accept",
        )


def _closure(seeds: Sequence[str], links: Iterable[tuple[str, str]]) -> set[str]:
    onward = defaultdict(set)
    for here, there in links:
        onward[here].add(there)
    return set(reachable(seeds, onward.__getitem__))
