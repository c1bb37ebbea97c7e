"""The automaton of a network that remembers only its machines' states, read off by visiting all."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from mdlang.circuits.formulas import fresh
from mdlang.exact import PRECISIONS, Real, as_fraction, as_rational, precision
from mdlang.explanation import automata
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, Configuration, Machine, Move, Output
from mdlang.machines.minimising import minimised
from mdlang.network import Network, Unit
from mdlang.parts import Composed, Equation, Term, parts_of
from mdlang.parts.split import STUCK, Held, Split, split
from mdlang.specs.task import as_written
from mdlang.verifier.deadline import Deadline

_MOST_MOVES = 200_000
_MOVES_IN_A_SECOND = 15_000  # so many are always visited, so that a busy processor loses no proof


class ReadOff(NamedTuple):
    """`least` is the least chance of a symbol that may come."""

    machine: Machine
    least: float = 1


class _UnclearError(Exception):
    """The network is no small automaton, or leaves a step in doubt."""


def read_off(
    network: Network, alphabet: Alphabet, tolerance: float, deadline: Deadline
) -> ReadOff | None:
    """Minimal, and with the states' own names where the network has one machine.

    It is right at this tolerance on every input. Raises OutOfTimeError past the deadline.
    """
    runner = split(network, alphabet.vectors_for(network))
    has_memory = runner.free.remembered or any(m.counters or m.stores for m in runner.machines)
    hears_symbols = not runner.wanted.isdisjoint(parts_of(network).inputs.values())
    if not runner.machines or has_memory or (alphabet.predicts and hears_symbols):
        return None
    try:
        with precision(PRECISIONS[0]):
            visit = _Visit(runner, alphabet, as_written(tolerance), deadline)
    except _UnclearError:
        return None
    machine: Machine | None = visit.machine
    if alphabet.predicts or alphabet.recognises:
        machine = automata.trimmed(visit.machine)
    if not machine or (alphabet.predicts and machine.states != visit.machine.states):
        return None
    machine = minimised(machine)
    if len(runner.machines) > 1:
        machine = _numbered(machine)
    return ReadOff(machine, float(visit.least)) if len(machine.moves) > alphabet.predicts else None


def factors(network: Network) -> dict[str, Composed]:
    """Where the output is a product of recognisers: a network for each of them, by its name."""
    if not isinstance(network, Composed) or network.parts.families:
        return {}
    parts = network.parts
    inputs = [equation for equation in parts.equations if equation.unit.role == "input"]
    (output, terms), *others = parts.equations[len(inputs) :]
    is_product = output == Unit(output.name, "output", output.symbol, product=True) and not others
    if not is_product or set(terms) != {Term(machine.name) for machine in parts.machines}:
        return {}
    only_accept = all(o.accepts and o.odds >= 1 for m in parts.machines for o in m.outputs)
    if not only_accept or any(map(automata.is_transducer, parts.machines)):
        return {}

    def alone(machine: Machine) -> Composed:
        """Its plain units are still those of the whole, and are not for use."""
        equations = (*inputs, Equation(replace(output, product=False), (Term(machine.name),)))
        return replace(network, parts=replace(parts, equations=equations, machines=(machine,)))

    return {machine.name: alone(machine) for machine in parts.machines}


class _Visit:
    """A language's states say what may come, or whether to accept. A transducer's moves answer."""

    def __init__(
        self, runner: Split, alphabet: Alphabet, tolerance: Fraction, deadline: Deadline
    ) -> None:
        self._runner, self._alphabet = runner, alphabet
        self._tolerance = as_rational(tolerance)
        self._is_language = alphabet.predicts or alphabet.recognises
        self._starts = tuple(machine.start for machine in runner.machines)
        self._names: dict[Hashable, str] = {}
        self._taken: set[str] = set()
        self._waiting: list[tuple[str, Held, Sequence[Real]]] = []
        self._said: dict[Hashable, Sequence[Real]] = {}
        self.least = Fraction(1)
        first = self._state(*self._step(None, 0)) if self._is_language else self._state(None, ())
        moves: list[Move] = []
        outputs = []
        for state, held, said in self._waiting:
            if len(moves) > _MOVES_IN_A_SECOND:
                deadline.check(len(alphabet.tokens))
            moves += self._moves(state, held, said, first)
            if alphabet.recognises and self._answer(said):
                outputs.append(Output(state, automata.YES))
            if len(moves) > _MOST_MOVES:
                raise _UnclearError
        states = tuple(self._names.values())
        self.machine = Machine(automata.NAME, states, tuple(moves), outputs=tuple(outputs))

    def _step(self, held: Held, token: int) -> tuple[Held, Sequence[Real]]:
        runner = self._runner
        taken = runner.moves(held or self._starts, token, is_first=held is None)
        after = tuple(Configuration(move.target) for move in taken)
        # Odds are dear to gather, and a predictor's do not depend on the token.
        key: Hashable = after, *(move.answer for move in taken)
        if not self._alphabet.predicts:
            key = runner.inputs(after, taken, token)
        if key not in self._said:
            values = runner.evaluator.step((), runner.inputs(after, taken, token))
            self._said[key] = runner.evaluator.read(values)
        return after, self._said[key]

    def _state(self, held: Held, said: Sequence[Real]) -> str:
        key: Hashable = held
        if self._is_language:  # `_step` gives one object for each thing that a predictor says
            key = held, id(said) if self._alphabet.predicts else self._answer(said)
        if key not in self._names:
            (own, *others), name = held or self._starts, f"q{len(self._names)}"
            if held is None and self._alphabet.labelled:
                name = "start"
            elif not others:
                name = fresh("stuck" if own.state == STUCK else own.state, self._taken)
            self._names[key] = name
            self._taken.add(name)
            self._waiting.append((name, held, said))
        return self._names[key]

    def _moves(self, state: str, held: Held, said: Sequence[Real], first: str) -> Iterator[Move]:
        alphabet = self._alphabet
        odds = self._odds(said) if alphabet.predicts else {}
        tokens: Sequence[int] = range(len(alphabet.tokens))
        if alphabet.predicts:
            tokens = [token for token in odds if token]
        elif alphabet.labelled:  # a # comes first, and nowhere else
            tokens = tokens[1:] if held else [0]
        if 0 in odds:
            yield Move(state, END, first, odds[0])
        for token in tokens:
            after, says = self._step(held, token)
            answer = None if self._is_language else (alphabet.classes[self._answer(says)],)
            target, symbols = self._state(after, says), (alphabet.tokens[token],)
            yield Move(state, symbols, target, odds.get(token), answer=answer)

    def _odds(self, said: Sequence[Real]) -> dict[int, Fraction]:
        odds = {n: as_fraction(chance) for n, chance in enumerate(said) if chance > self._tolerance}
        if not sum(p for n, p in enumerate(said) if n not in odds) <= self._tolerance:
            raise _UnclearError
        self.least = min(self.least, *odds.values())
        return odds

    def _answer(self, said: Sequence[Real]) -> int:
        for answer, chance in enumerate(said):
            if 2 * chance > 1 and chance > self._tolerance and 1 - chance <= self._tolerance:
                return answer
        raise _UnclearError


def _numbered(machine: Machine) -> Machine:
    name = {state: f"q{number}" for number, state in enumerate(machine.states)}
    return machine.with_state_names(name)
