"""A network's minimal automaton, by Kearns and Vazirani's algorithm as AALpy has it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from aalpy import SUL, Oracle, run_KV

from mdlang.explanation import automata
from mdlang.explanation.behaviour import (
    Arc,
    Behaviour,
    Conjecture,
    Label,
    Point,
    counterexample,
    near_visits,
)
from mdlang.machines.machine import END, Machine, Move, Output
from mdlang.verifier.deadline import OutOfTimeError

MOST_STATES = 64
MOST_STATES_UNPROVED = 16  # more may be just the first steps of a counter
BEFORE = -1  # the state in which the opening # is due
DEAD_END = -2  # a recogniser's, which is not shown and so takes no number
_QUERIED_STEPS_TO_A_UNIT_OF_WORK = 40
_HOLDS_BEYOND = 6


def state_name(state: Hashable) -> str:
    return "start" if state == BEFORE else "dead_end" if state == DEAD_END else f"q{state}"


def learn(
    behaviour: Behaviour, threshold: float, hints: Sequence[tuple[int, ...]] = ()
) -> Conjecture | None:
    """One that passes the tests and the `hints`, or else a small one that holds for long.

    Its states are numbered from 0, in the order of their shortest inputs.
    """
    teacher = _Teacher(behaviour, threshold, hints)
    kind = "moore" if behaviour.opening else "mealy"
    with suppress(OutOfTimeError):
        symbols = list(behaviour.symbols)
        run_KV(symbols, teacher.sul, teacher, kind, cache_and_non_det_check=False, print_level=0)
    return teacher.passed or teacher.held


def machine_of(behaviour: Behaviour, learned: Conjecture) -> Machine | None:
    """None if it accepts no string but the empty one, or if some step has no one answer."""
    alphabet, states = behaviour.alphabet, learned.states()
    if behaviour.is_language:
        states.remove(BEFORE)
    names = tuple(map(state_name, states))
    said = _mean_chances(behaviour, learned) if alphabet.predicts else {}

    def odds(state: Hashable, token: int) -> Fraction | None:
        return Fraction(f"{said[state][token]:.3g}") if said else None

    moves = []
    for state, name in zip(states, names, strict=True):
        for token, target, label in learned.arcs(state):
            if not behaviour.is_language and len(label) != 1:
                return None
            answer = None if behaviour.is_language else (alphabet.classes[min(label)],)
            symbols = (alphabet.tokens[token],)
            moves.append(Move(name, symbols, state_name(target), odds(state, token), answer=answer))
    if not behaviour.is_language:
        return Machine(automata.NAME, names, tuple(moves))
    labels = {arc.target: arc.label for state in (BEFORE, *states) for arc in learned.arcs(state)}
    ending = [state for state in states if behaviour.accepts(labels[state])]
    if alphabet.predicts:
        moves += (Move(state_name(state), END, names[0], odds(state, 0)) for state in ending)
    outputs = () if said else tuple(Output(state_name(state), automata.YES) for state in ending)
    machine = automata.trimmed(Machine(automata.NAME, names, tuple(moves), outputs=outputs))
    return machine if machine and automata.transitions(machine, names[0]) else None


def _mean_chances(behaviour: Behaviour, learned: Conjecture) -> dict[Hashable, list[float]]:
    """Over the nearest inputs that reach a state, each weighed by its chance."""
    sums: dict[Hashable, np.ndarray] = defaultdict(lambda: np.zeros(len(behaviour.symbols) + 1))
    for visit in near_visits(behaviour, learned):
        sums[visit.arc.target] += visit.weight * np.array(visit.point.chances)
    first: dict[Hashable, Point] = {learned.start: behaviour.start}
    for state in learned.states():
        for token, target, _ in learned.arcs(state):
            first.setdefault(target, behaviour.step(first[state], token))
    return {
        state: (sums[state] / sums[state].sum()).tolist() if sums[state].any() else [*point.chances]
        for state, point in first.items()
    }


class _Subject(SUL):  # type: ignore[misc]
    """Says None from the first token on that the network does not allow."""

    def __init__(self, behaviour: Behaviour, threshold: float) -> None:
        super().__init__()
        self._behaviour, self._threshold = behaviour, threshold
        self._point: Point | None = None

    def query(self, word: Sequence[int]) -> Any:
        self._behaviour.spend(1 + len(word) // _QUERIED_STEPS_TO_A_UNIT_OF_WORK)
        return super().query(word)

    def pre(self) -> None:
        self._point = self._behaviour.after(self._behaviour.opening)

    def post(self) -> None:
        pass

    def step(self, letter: int | None) -> Label | None:
        point, behaviour = self._point, self._behaviour
        if point and letter is not None:
            allowed = not behaviour.alphabet.predicts or point.chances[letter] > self._threshold
            point = self._point = behaviour.step(point, letter) if allowed else None
        return point.label(self._threshold) if point else None


class _Teacher(Oracle):  # type: ignore[misc]
    def __init__(
        self, behaviour: Behaviour, threshold: float, hints: Sequence[tuple[int, ...]]
    ) -> None:
        super().__init__(list(behaviour.symbols), _Subject(behaviour, threshold))
        self._behaviour, self._threshold = behaviour, threshold
        opened = len(behaviour.opening)
        self._hints: list[tuple[int, ...]] = [(symbol,) for symbol in behaviour.symbols]
        self._hints += [hint[opened:] for hint in hints if hint[opened:]]
        self.passed: Conjecture | None = None
        self.held: Conjecture | None = None

    def find_cex(self, hypothesis: Any) -> tuple[int, ...] | None:
        if hypothesis.size > MOST_STATES + 1:
            return None
        for word in [*self._hints, *self._ruled_out(hypothesis)]:
            said = hypothesis.execute_sequence(hypothesis.initial_state, word)
            for length, pair in enumerate(zip(said, self.sul.query(word), strict=True), 1):
                if pair[0] != pair[1]:
                    return word[:length]
        learned = self._table(hypothesis)
        size = len(learned.states()) - len(self._behaviour.opening)
        found = counterexample(self._behaviour, learned, self._threshold, size)
        if found is None:
            self.passed = learned
            return None
        holds_long = len(found) > 2 * size + _HOLDS_BEYOND
        if holds_long and size <= MOST_STATES_UNPROVED and not self.held:
            self.held = learned
        return found[len(self._behaviour.opening) :]

    def _ruled_out(self, hypothesis: Any) -> list[tuple[int, ...]]:
        """A step from each state: a hypothesis may take an allowed one for a dead end."""
        states = hypothesis.states if self._behaviour.alphabet.predicts else ()
        return [
            (*state.prefix, token)
            for state in states
            for token in sorted((state.output or Label()) - {0})
            if state.transitions[token].output is None
        ]

    def _table(self, hypothesis: Any) -> Conjecture:
        behaviour, first = self._behaviour, hypothesis.initial_state
        number, states = {first: 0}, [first]
        arcs: dict[Hashable, list[Arc]] = {}
        if behaviour.opening:
            arcs[BEFORE] = [Arc(0, 0, first.output)]
        for state in states:
            arcs[number[state]] = []
            for token in behaviour.symbols:
                if behaviour.alphabet.predicts and token not in state.output:
                    continue
                target = state.transitions[token]
                if target not in number:
                    is_trap = all(after is target for after in target.transitions.values())
                    rejects = behaviour.alphabet.recognises and target.output == {0}
                    count = sum(each >= 0 for each in number.values())
                    number[target] = DEAD_END if is_trap and rejects else count
                    states.append(target)
                label = target.output if behaviour.opening else state.output_fun[token]
                arcs[number[state]].append(Arc(token, number[target], label))
        return Conjecture(BEFORE if behaviour.opening else 0, arcs.__getitem__)
