"""A network as its machines, which are run as machines, and its free units, which read them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

from mdlang.errors import InputError
from mdlang.exact import Evaluator
from mdlang.interface.alphabet import Number, Vector
from mdlang.machines.machine import Configuration, Machine, Move, holds
from mdlang.network import BOUNDARY, Network, Unit
from mdlang.parts.expansion import compose
from mdlang.parts.parts import INPUT, OUTPUT, Composed, Equation, Term

STUCK = ""  # the state of a machine that had no move
Held: TypeAlias = tuple[Configuration, ...] | None  # of each machine; None before the first step

_EDGES_TO_A_UNIT_OF_WORK = 50
_COPIED_FOR_A_UNIT_OF_WORK = 4_000  # entries of a store


class Read(NamedTuple):
    """A token as one machine sees it. Its symbol is "" where none of the moves names it."""

    symbol: str
    amounts: tuple[int, ...]
    only_starts: bool


def work_of(network: Network) -> int:
    """Of one exact step."""
    return 1 + len(network.edges) // _EDGES_TO_A_UNIT_OF_WORK


def split(network: Network, vectors: Sequence[Vector]) -> "Split":
    """All units are free where the machines would not see one symbol at a time."""
    if isinstance(network, Composed) and network.parts.machines:
        with suppress(InputError):
            return Split(network, free_units(network), network.parts.machines, vectors)
    return Split(network, network, (), vectors)


class Split:
    """`free` has an input for each thing that machines show to units, or add to an output."""

    def __init__(
        self,
        network: Network,
        free: Network,
        machines: Sequence[Machine],
        vectors: Sequence[Vector],
    ) -> None:
        self.free, self.machines, self._vectors = free.pruned(), machines, vectors
        self.evaluator = Evaluator(self.free)
        self.work = work_of(self.free) + len(machines)
        self._outputs = {symbol: added_to(symbol) for symbol in network.outputs}
        self._names = [unit.name for unit in free.units if unit.role == INPUT]
        self.wanted = {free.units[edge.source].name for edge in self.free.edges}
        self.numbers = {name for m in machines for name in (m.name, *m.counters)}
        self.fed: list[dict[str, Number]] = []
        self.reads: list[list[Read]] = []
        named = [{symbol for move in m.moves for symbol in move.symbols} for m in machines]
        for vector in vectors if machines else ():
            given = dict(zip(network.inputs, vector, strict=True))
            self.reads.append(
                [_read(m, own, given) for m, own in zip(machines, named, strict=True)]
            )
            fed = zip(network.units, vector, strict=False)
            self.fed.append({u.name: value for u, value in fed if value and u.name in self.wanted})

    @cached_property
    def is_affine(self) -> bool:
        """Whether the free units are affine in the machines' `numbers`, and remember none."""
        free, varying = self.free, set[int]()
        for index in free.order:
            unit = free.units[index]
            sources = [e for e in free.incoming[index] if e.source in varying and not e.recurrent]
            if sources and (unit.activation != "linear" or (unit.product and len(sources) > 1)):
                return False
            if sources or unit.name in self.numbers:
                varying.add(index)
        return not varying.intersection(free.remembered)

    def step(self, held: Held, token: int) -> tuple[Held, Sequence[Number]]:
        """The machines' configurations after a token, and the inputs of the free units."""
        if not self.machines:
            return None, self._vectors[token]
        before = held or [machine.start for machine in self.machines]
        moves = self.moves(before, token, is_first=held is None)
        after = tuple(
            move.after(at, read.amounts)
            for move, at, read in zip(moves, before, self.reads[token], strict=True)
        )
        return after, self.inputs(after, moves, token)

    def moves(self, before: Sequence[Configuration], token: int, is_first: bool) -> list[Move]:
        """The move that each machine takes. To start, or to be stuck, is a move too."""
        return [
            Move(at.state, (), at.state)
            if is_first and read.only_starts
            else machine.open_move(at, read.symbol) or Move(at.state, (), STUCK)
            for machine, at, read in zip(self.machines, before, self.reads[token], strict=True)
        ]

    def inputs(
        self, after: Sequence[Configuration], moves: Sequence[Move], token: int
    ) -> tuple[Number, ...]:
        values = dict(self.fed[token])
        for machine, at, move in zip(self.machines, after, moves, strict=True):
            for name, value in self._shown(machine, at, move):
                if name in self.wanted:
                    values[name] = values[name] + value if name in values else value
        return tuple([values.get(name, 0) for name in self._names])

    def _shown(
        self, machine: Machine, at: Configuration, taken: Move
    ) -> Iterator[tuple[str, Number]]:
        yield from zip(machine.counters, at.counters, strict=True)
        yield from ((name, 1) for name, guard in machine.tests if holds(guard, at))
        if at.state == STUCK:
            return
        yield at.state, 1
        odds: Mapping[str, Fraction] = machine.odds(at, self._outputs) if machine.predicts else {}
        for symbol, value in (*odds.items(), *machine.answers(at, taken).items()):
            yield machine.name if symbol is None else self._outputs[symbol], value

    def work_at(self, held: Held) -> int:
        return self.work + size_of(held) // _COPIED_FOR_A_UNIT_OF_WORK


def size_of(held: Held) -> int:
    return sum([len(at.counters) + len(at.stack) + len(at.queue) for at in held or ()])


def state_written(machine: Machine, state: str) -> str:
    return f"{machine.name} is {'stuck' if state == STUCK else f'in {state}'}"


def added_to(symbol: str) -> str:
    return f"added to {symbol}"  # which no written unit can be called


def free_units(network: Composed) -> Network:
    """Without the machines, for which it has more inputs."""
    parts, machines = network.parts, network.parts.machines
    said = {symbol for machine in machines for symbol in parts.fed_by(machine)}
    equations = [
        Equation(unit, (*terms, Term(added_to(str(unit.symbol)))))
        if unit.role == OUTPUT and unit.symbol in said
        else Equation(unit, terms)
        for unit, terms in parts.equations
    ]
    shown = [name for machine in machines for name in machine.readable if name in parts.names_read]
    for name in (*shown, *map(added_to, sorted(said))):
        equations.append(Equation(Unit(name, "input", f"\0{name}")))
    return compose(replace(parts, equations=tuple(equations), machines=()), network.header)


def _read(machine: Machine, named: set[str], given: Mapping[str, Number]) -> Read:
    on = {symbol: value for symbol, value in given.items() if value}
    if not named <= given.keys():  # then they are rows of bits
        symbols, flags = ["".join(map(str, given.values()))], [*on.values()]
    else:
        symbols = [symbol for symbol in on if symbol in named]
        flags = [on[symbol] for symbol in symbols]
    amounts = [given[symbol] for symbol in machine.amounts]
    are_whole = all(amount.denominator == 1 for amount in amounts)
    if len(symbols) > 1 or {*flags, on.get(BOUNDARY, 1)} != {1} or not are_whole:
        raise InputError(f"{machine.name} is not fed one symbol at a time")
    return Read(symbols[0] if symbols else "", tuple(map(int, amounts)), BOUNDARY in on)
