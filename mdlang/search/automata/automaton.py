"""A deterministic automaton with counts of targets, and the networks that compute it."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from mdlang.codes import model_bits
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Code, Header, Network, Reading
from mdlang.search.automata.circuit import Circuit
from mdlang.search.automata.levels import LEVELS, Counts
from mdlang.search.automata.logic import Logic, State, Transition, UnwritableError

_PAIRINGS_TRIED, _SHORTENED = 2, 2


@dataclass(frozen=True)
class Automaton:
    """`moves[state][token]` is the next state, from state 0; a move that is left out never occurs.

    `counts[state]` says how often each target is due on entering it.
    """

    moves: Sequence[dict[int, int]]
    counts: Sequence[Counts]

    def __len__(self) -> int:
        return len(self.moves)


def minimal(automaton: Automaton) -> Automaton:
    """Moore's algorithm: states in which the same targets will be due for ever become one."""
    number: list[int] = []
    marks: list[Hashable] = [(not n, frozenset(due)) for n, due in enumerate(automaton.counts)]
    while len(distinct := dict.fromkeys(marks)) > len(set(number)):
        places = {mark: place for place, mark in enumerate(distinct)}
        number = [places[mark] for mark in marks]
        moves = [{token: number[state] for token, state in row.items()} for row in automaton.moves]
        marks = [(n, frozenset(row.items())) for n, row in zip(number, moves, strict=True)]
    kept = [number.index(place) for place in range(len(distinct))]
    return Automaton([moves[state] for state in kept], [automaton.counts[state] for state in kept])


def to_network(
    automaton: Automaton, alphabet: Alphabet, code: Code, reading: Reading
) -> Network | None:
    """The shortest of several ways to write it; None if the code has no way."""
    levels, outputs = LEVELS[reading], len(alphabet.outputs)
    said = {n: levels.of(counts, outputs) for n, counts in enumerate(automaton.counts) if counts}
    circuits = []
    for states in _layouts(automaton):
        transitions = [
            Transition(states[source], token, states[target])
            for source, moves in enumerate(automaton.moves)
            for token, target in moves.items()
        ]
        with suppress(UnwritableError):
            logic = Logic(Circuit(alphabet), transitions, code)
            for factor in range(len(states[0])):
                logic.define(factor)
            logic.say({states[state]: level for state, level in said.items()}, levels.clipped)
            circuits.append(logic.circuit)
    header = Header.of(None, code, reading)
    networks = [each.network(header) for each in sorted(circuits, key=Circuit.size)[:_SHORTENED]]
    return min(networks, key=lambda network: model_bits(network, code), default=None)


def _layouts(automaton: Automaton) -> Iterator[list[State]]:
    """Ways to factor the states: a unit for each, or one that its copy shares, and a flag."""
    entered = [target for moves in automaton.moves for target in moves.values()]
    # One state needs no unit. Where the start is entered again it has to be the start.
    spares = [0] if 0 in entered else [max(entered, key=entered.count), 0]
    pairings = sorted(_pairings(automaton), key=len, reverse=True)[:_PAIRINGS_TRIED]
    for original in [{}, *pairings]:
        for spare in spares:
            shared = [original.get(state, state) for state in range(len(automaton))]
            yield [
                (None if unit in (0, shared[spare]) else unit, state in original or None)
                for state, unit in enumerate(shared)
            ]


def _pairings(automaton: Automaton) -> Iterator[dict[int, int]]:
    """Where one part of the automaton moves as another does, each copy's original.

    That is how an automaton remembers a bit, such as the number of a subject.
    """
    seen: set[tuple[int, int]] = set()
    for pair in combinations(range(1, len(automaton)), 2):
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
            ours, theirs = automaton.moves[first], automaton.moves[copy]
            waiting += [(ours[token], theirs[token]) for token in ours if token in theirs]
        if len(original) > 1:
            seen.update((first, copy) for copy, first in original.items())
            yield original
