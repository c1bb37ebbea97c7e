"""A learned automaton as a reader sees it, with chances, and as a task."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from mdlang.config import tasks
from mdlang.explanation.behaviour import Behaviour, Point, near_visits
from mdlang.explanation.learning import BEFORE, DEAD_END, Learned
from mdlang.explanation.regex import regex_of
from mdlang.interface.alphabet import Alphabet


@dataclass(frozen=True)
class Transition:
    """It has a `chance` where the network predicts, and an `answer` where one is due each step."""

    source: str
    symbol: str
    target: str
    chance: float | None = None
    answer: str | None = None


@dataclass(frozen=True)
class Automaton:
    """The first of `states` is the start. `accept` has each state's chance of ending, if any.

    A state from which no string can end is left out.
    """

    states: tuple[str, ...]
    transitions: tuple[Transition, ...]
    accept: dict[str, float | None]

    @property
    def regex(self) -> str | None:
        return regex_of([(t.source, t.symbol, t.target) for t in self.transitions], self.accept)


def state_name(state: Hashable) -> str:
    return "start" if state == BEFORE else "dead_end" if state == DEAD_END else f"q{state}"


def acceptor(behaviour: Behaviour, learned: Learned) -> Automaton | None:
    """None if it accepts no string but the empty one."""
    labels = {way.target: way.label for ways in learned.ways.values() for way in ways}
    ending = [state for state, label in labels.items() if behaviour.accepts(label)]
    live = set(ending)
    while more := {s for s in labels if any(w.target in live for w in learned.ways[s])} - live:
        live |= more
    said = _mean_chances(behaviour, learned) if behaviour.alphabet.predicts else {}

    def chance(state: Hashable, token: int) -> float | None:
        return float(f"{said[state][token]:.3g}") if said else None

    states = [state for state in labels if state in live]
    symbols = behaviour.alphabet.tokens
    transitions = tuple(
        Transition(state_name(state), symbols[token], state_name(target), chance(state, token))
        for state in states
        for token, target, _ in learned.ways[state]
        if target in live
    )
    accept = {state_name(state): chance(state, 0) for state in ending}
    return Automaton(tuple(map(state_name, states)), transitions, accept) if transitions else None


def transducer(alphabet: Alphabet, learned: Learned) -> Automaton | None:
    """None unless each step has one answer."""
    transitions = []
    for state, ways in learned.ways.items():
        for token, target, label in ways:
            if len(label) != 1:
                return None
            ends = state_name(state), alphabet.tokens[token], state_name(target)
            transitions.append(Transition(*ends, answer=alphabet.classes[min(label)]))
    return Automaton(tuple(map(state_name, learned.ways)), tuple(transitions), {})


def _mean_chances(behaviour: Behaviour, learned: Learned) -> dict[Hashable, list[float]]:
    """Over the nearest inputs that reach a state, each weighed by its chance."""
    sums: dict[Hashable, np.ndarray] = defaultdict(lambda: np.zeros(len(behaviour.symbols) + 1))
    for visit in near_visits(behaviour, learned.outline):
        sums[visit.way.target] += visit.weight * np.array(visit.point.chances)
    first: dict[Hashable, Point] = {learned.outline.start: behaviour.start}
    for state, ways in learned.ways.items():
        for token, target, _ in ways:
            first.setdefault(target, behaviour.step(first[state], token))
    return {
        state: (sums[state] / sums[state].sum()).tolist() if sums[state].any() else [*point.chances]
        for state, point in first.items()
    }


def acceptor_task(automaton: Automaton, alphabet: Alphabet) -> tasks.Automaton:
    rows: list[tuple[str | float, ...]] = []
    for state in automaton.states:
        leaving = [t for t in automaton.transitions if t.source == state]
        # Ending, or else the last transition, takes what the rounded chances leave.
        stated = leaving if state in automaton.accept else leaving[:-1]
        if not all(t.chance for t in stated) or sum(t.chance or 0 for t in stated) > 0.9999:
            stated = []
        rows += [
            (t.source, t.symbol, t.target, *([t.chance] if t.chance and t in stated else []))
            for t in leaving
        ]
    unused = set(alphabet.tokens[1:]) - {t.symbol for t in automaton.transitions}
    return tasks.Automaton(
        tuple(rows),
        tuple(automaton.accept),
        symbols=tuple(sorted(unused)),
        recognise=alphabet.labelled,
    )


def transducer_task(automaton: Automaton, alphabet: Alphabet) -> tasks.Transducer:
    return tasks.Transducer(
        tuple((t.source, t.symbol, t.target, t.answer or "") for t in automaton.transitions),
        len(alphabet.inputs) if alphabet.feed == "bits" else 0,
        alphabet.outputs if len(alphabet.outputs) > 1 else (),
    )
