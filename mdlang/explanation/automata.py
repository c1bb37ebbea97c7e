"""A finite automaton or transducer as `explain` gives it: a Machine with no guard and no `other`.

One that predicts has odds, a recogniser has accepting states, and a transducer answers on moves.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from mdlang.config import tasks
from mdlang.graphs import reachable
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, Affine, Machine, Move, Output
from mdlang.machines.minimising import minimised

NAME = "automaton"
YES = Affine((), 1)


def transitions(machine: Machine, state: str) -> list[Move]:
    """A move for each symbol that may come next."""
    moves = (move for move in machine.moves_from[state] if move.symbols != END or not move.odds)
    return [single for move in moves for single in move.singles]


def chances(machine: Machine, state: str) -> dict[str, float]:
    """To three digits, by symbol. Empty unless the machine predicts."""
    odds = {s: move.odds for move in machine.moves_from[state] for s in move.symbols if move.odds}
    total = float(sum(odds.values()))
    return {symbol: float(f"{float(share) / total:.3g}") for symbol, share in odds.items()}


def accepting(machine: Machine) -> list[str]:
    """The states in which a string may end."""
    ends = (move.source for move in machine.moves if move.symbols == END and move.odds)
    return [*ends, *(output.state for output in machine.outputs)]


def answer_of(move: Move) -> str | None:
    if isinstance(move.answer, Affine):
        return str(move.answer.constant)
    return move.answer[0] if move.answer else None


def is_transducer(machine: Machine) -> bool:
    return any(move.answer is not None for move in machine.moves)


def trimmed(machine: Machine) -> Machine | None:
    """Without the states from which no string can end. None if the start is one."""
    sources = defaultdict(list)
    for move in machine.moves:
        if move.symbols != END or not move.odds:
            sources[move.target].append(move.source)
    live = set(reachable(accepting(machine), sources.__getitem__))
    if machine.states[0] not in live:
        return None
    states = tuple(state for state in machine.states if state in live)
    moves = tuple(move for move in machine.moves if move.target in live)
    return replace(machine, states=states, moves=moves)


def acceptor(machine: Machine) -> Machine:
    """The minimal recogniser of the strings that a trimmed automaton generates or accepts."""
    moves = (replace(m, odds=None) for state in machine.states for m in transitions(machine, state))
    outputs = tuple(Output(state, YES) for state in accepting(machine))
    return minimised(Machine(NAME, machine.states, tuple(moves), outputs=outputs))


def as_json(machine: Machine) -> dict[str, Any]:
    said = {state: chances(machine, state) for state in machine.states}
    return {
        "states": machine.states,
        "transitions": [
            {
                "source": state,
                "symbol": move.symbols[0],
                "target": move.target,
                "chance": said[state].get(move.symbols[0]),
                "answer": answer_of(move),
            }
            for state in machine.states
            for move in transitions(machine, state)
        ],
        "accept": {state: said[state].get(END[0]) for state in accepting(machine)},
    }


def task_of(machine: Machine, alphabet: Alphabet) -> tasks.Automaton | tasks.Transducer:
    moves = [move for state in machine.states for move in transitions(machine, state)]
    if is_transducer(machine):
        return tasks.Transducer(
            tuple((m.source, m.symbols[0], m.target, answer_of(m) or "") for m in moves),
            len(alphabet.inputs) if alphabet.feed == "bits" else 0,
            alphabet.outputs if len(alphabet.outputs) > 1 else (),
        )
    unused = set(alphabet.tokens[1:]) - {move.symbols[0] for move in moves}
    return tasks.Automaton(
        tuple(row for state in machine.states for row in _rows(machine, state)),
        tuple(accepting(machine)),
        symbols=tuple(sorted(unused)),
        recognise=alphabet.labelled,
    )


def _rows(machine: Machine, state: str) -> Iterator[tuple[str | float, ...]]:
    """Ending, or else the last transition, takes what the rounded chances leave."""
    moves, said = transitions(machine, state), chances(machine, state)
    stated: Sequence[Move] = moves if END[0] in said else moves[:-1]
    given = {move.symbols: said[move.symbols[0]] for move in stated if said}
    if sum(given.values()) > 0.9999 or not all(given.values()):
        given = {}
    for move in moves:
        chance = [given[move.symbols]] if move.symbols in given else []
        yield state, move.symbols[0], move.target, *chance
