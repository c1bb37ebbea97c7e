"""A network as it is written: equations, classes, families, machines and a rate of exceptions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from mdlang.machines.machine import Affine, Machine, Symbols
from mdlang.network import BOUNDARY, Activation, Classes, Code, Network, Unit, Weight

INPUT, OUTPUT = "input", "output"  # the two families that every network has


class Member(NamedTuple):
    """The sum of a family's units for some symbols.

    On a family's own line, `of` may be the number of one of its lists, for that list's turn.
    """

    family: str
    of: Symbols | int


class Term(NamedTuple):
    """`source` is the name of a unit, or of something that a machine lets units read."""

    source: str | Member
    weight: Weight = Weight()
    recurrent: bool = False


class Equation(NamedTuple):
    unit: Unit
    terms: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Family:
    """One line for each symbol of the first of `lists`. The others are paired with that one.

    It gives each symbol a hidden unit or, if `name` is `OUTPUT`, adds to each symbol's output.
    `scale` multiplies what is added.
    """

    name: str
    lists: tuple[Symbols, ...]
    terms: tuple[Term, ...]
    activation: Activation = "linear"
    product: bool = False
    bias: Weight | None = None
    scale: Weight = field(default_factory=Weight)

    @property
    def is_sum(self) -> bool:
        return self.activation == "linear" and not self.product

    @cached_property
    def is_shared(self) -> bool:
        """Whether one unit computes what it adds to all of its outputs."""
        return self.name == OUTPUT and not (self.is_sum or self.varies)

    @property
    def varies(self) -> bool:
        """Whether its expression differs from symbol to symbol."""
        sources = (term.source for term in self.terms)
        return any(isinstance(source, Member) and isinstance(source.of, int) for source in sources)


def latch(name: str, symbols: Symbols, read: str, recurrent: bool = False) -> Family:
    """A family that is 1 for the last of its symbols that the family `read` held."""
    terms = (
        Term(Member(read, 0), Weight.of(2), recurrent),
        Term(Member(name, 0), recurrent=True),
        Term(Member(read, symbols), Weight.of(-1), recurrent),
    )
    return Family(name, (symbols,), terms, "step")


@dataclass(frozen=True)
class Parts:
    """`equations` has every input and output. With chance `exceptions`, any target may come."""

    equations: tuple[Equation, ...]
    classes: Classes = ()
    families: tuple[Family, ...] = ()
    machines: tuple[Machine, ...] = ()
    exceptions: Fraction = Fraction(0)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The name of each symbol's input."""
        return {u.symbol or "": u.name for u, _ in self.equations if u.role == INPUT}

    @cached_property
    def input_symbols(self) -> dict[str, str]:
        """The symbol of each input, by its name."""
        return {name: symbol for symbol, name in self.inputs.items()}

    @cached_property
    def outputs(self) -> dict[str, str]:
        return {u.symbol or "": u.name for u, _ in self.equations if u.role == OUTPUT}

    @cached_property
    def every_symbol(self) -> Symbols:
        """The class `symbols`: those that are read and written or, if none is, those read."""
        read = sorted(symbol for symbol in self.inputs if symbol != BOUNDARY)
        return tuple(symbol for symbol in read if symbol in self.outputs) or tuple(read)

    @cached_property
    def declared(self) -> list[str]:
        """The names that its parts have, which all share one scope."""
        names = [unit.name for unit, _ in self.equations] + [name for name, _ in self.classes]
        names += (family.name for family in self.families if family.name != OUTPUT)
        for machine in self.machines:
            names += machine.readable if machine.has_value else [machine.name, *machine.readable]
            names += machine.stores.values()
        return names

    def idle_machines(self) -> list[str]:
        """The names of those that can have no effect."""
        read = self.names_read
        return [
            machine.name
            for machine in self.machines
            if not (machine.predicts or machine.outputs or read.intersection(machine.readable))
            and all(move.answer is None for move in machine.moves)
        ]

    @cached_property
    def names_read(self) -> set[str]:
        """By equations and families."""
        lines = [*(e.terms for e in self.equations), *(family.terms for family in self.families)]
        return {term.source for terms in lines for term in terms if isinstance(term.source, str)}

    def fed_by(self, machine: Machine) -> set[str]:
        """The symbols of the outputs to which a machine may add."""
        answers = [*(move.answer for move in machine.moves), *(o.answer for o in machine.outputs)]
        said = {s for each in answers if each and not isinstance(each, Affine) for s in each}
        for move in machine.moves:
            if move.odds:
                said.update(move.symbols or self.outputs.keys() - {BOUNDARY})
        return said

    @property
    def is_plain(self) -> bool:
        sums = any(isinstance(t.source, Member) for _, terms in self.equations for t in terms)
        return not (sums or self.classes or self.families or self.machines or self.exceptions)


@dataclass(frozen=True)
class Composed(Network):
    """A network whose units and edges are the expansion of `parts`. Make one with `compose`.

    `named` are the units that its author named or implied, as against those of the expansion.
    """

    parts: Parts = field(kw_only=True)
    named: tuple[str, ...] = field(kw_only=True)

    @property
    def code(self) -> Code:
        return self.header.code or Code.named("parts")


def parts_of(network: Network) -> Parts:
    """A plain network is an equation for each unit."""
    if isinstance(network, Composed):
        return network.parts
    units = network.units
    return Parts(
        tuple(
            Equation(unit, tuple(Term(units[e.source].name, e.weight, e.recurrent) for e in edges))
            for unit, edges in zip(units, network.incoming, strict=True)
        )
    )


def named(network: Network) -> Sequence[str]:
    """The units that its text names, inputs and outputs first."""
    return network.named if isinstance(network, Composed) else [u.name for u in network.units]


def expanded(network: Network) -> Network:
    """The same network as plain units, in the same code."""
    if not isinstance(network, Composed):
        return network
    return Network(network.units, network.edges, replace(network.header, code=network.code))
