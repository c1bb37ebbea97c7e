"""What a network is: the one immutable value that everything else takes or gives."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Literal, TypeAlias, get_args

from mdlang import limits
from mdlang.errors import InputError
from mdlang.graphs import reachable

Activation = Literal[
    "linear", "relu", "sigmoid", "square", "floor", "step", "tanh", "mod2", "mod3", "abs"
]
ACTIVATIONS: tuple[Activation, ...] = get_args(Activation)
Role = Literal["input", "output", "unit"]
ROLES: tuple[Role, ...] = get_args(Role)
Reading = Literal["normalised", "binary", "numeric", "softmax"]
CodeName = Literal["paper", "tacl", "compact", "parts"]
CODES: tuple[CodeName, ...] = get_args(CodeName)
OPEN_CODES: tuple[CodeName, ...] = ("compact", "parts")  # which allow everything, and classes
READINGS: tuple[Reading, ...] = get_args(Reading)
STATED_READINGS = tuple(name for name in READINGS if name not in ("normalised", "binary"))
# What a step is: see `mdlang.interface.alphabet.Feed`.
Inputs = Literal["symbols", "numbers", "strings", "words", "rewriting"]
INPUTS: tuple[Inputs, ...] = get_args(Inputs)
MOST_LAG = 8
BOUNDARY = "#"
Classes: TypeAlias = tuple[tuple[str, tuple[str, ...]], ...]  # names, and their symbols

# A value in a header line; tuples and `Table` keep a network hashable.
Setting: TypeAlias = "bool | int | float | str | tuple[Setting, ...] | Table"


@dataclass(frozen=True)
class Table:
    entries: tuple[tuple[str, Setting], ...] = ()


@dataclass(frozen=True)
class TaskLine:
    """`task NAME(key = value, ...)`: the keys of a task file's `[task]`."""

    name: str
    settings: Table = Table()


@dataclass(frozen=True)
class Code:
    """A bit code and what it can express. `costs` are extra bits for each use of an activation.

    `classes` are named sets of symbols that both sides know, for the open codes to refer to.
    """

    name: CodeName = "paper"
    activations: tuple[Activation, ...] = ("linear", "relu", "sigmoid", "square")
    products: bool = False
    costs: tuple[tuple[Activation, int], ...] = ()
    classes: Classes = ()

    @staticmethod
    def named(name: CodeName) -> "Code":
        """A code with no settings."""
        return Code(name, ACTIVATIONS, products=True) if name in OPEN_CODES else Code(name)

    def __post_init__(self) -> None:
        limits.require_within(len(self.classes), limits.CLASSES, "classes")
        if self.classes and self.name not in OPEN_CODES:
            raise InputError(f"the {self.name} code has no classes", mend="use the parts code")
        allowed = tuple(name for name in ACTIVATIONS if name in self.activations)
        extra = dict(self.costs)
        if not allowed:
            raise InputError("no activation is allowed", mend='allow at least "linear"')
        for name, bits in extra.items():
            if name not in allowed:
                raise InputError(f"{name} has a cost but is not among the allowed activations")
            if not 0 <= bits <= limits.ACTIVATION_COST:
                raise InputError(f"the cost of {name} must be 0 to {limits.ACTIVATION_COST} bits")
        object.__setattr__(self, "activations", allowed)
        object.__setattr__(self, "costs", tuple((a, extra[a]) for a in allowed if extra.get(a)))


@dataclass(frozen=True)
class Header:
    """The optional lines that let a network stand alone."""

    task: TaskLine | None = None
    code: Code | None = None
    outputs: Reading | None = None  # None for those that the number of outputs implies
    inputs: Inputs | None = None  # None for those that the units and `outputs` imply
    lag: int = 0  # how many steps after its symbol a word's output comes
    backwards: bool = False  # whether a rewriting reads words from the right
    spaced: bool = False  # whether its results have spaces between their symbols

    @staticmethod
    def of(task: TaskLine | None, code: Code | None, reading: Reading) -> "Header":
        return Header(task, code, reading if reading in STATED_READINGS else None)


@dataclass(frozen=True)
class Weight:
    """A signed fraction kept as written: 2/4 costs more bits than 1/2."""

    sign: int = 1
    numerator: int = 1
    denominator: int = 1

    def __post_init__(self) -> None:
        if self.sign not in (1, -1) or self.numerator < 1 or self.denominator < 1:
            raise InputError("a weight is a sign, and a numerator and a denominator of at least 1")

    @staticmethod
    def of(value: Fraction | int) -> "Weight":
        return Weight(1 if value > 0 else -1, abs(value.numerator), value.denominator)

    @property
    def value(self) -> Fraction:
        return Fraction(self.sign * self.numerator, self.denominator)

    def __float__(self) -> float:
        try:
            return self.sign * self.numerator / self.denominator
        except OverflowError:
            return self.sign * math.inf

    def __str__(self) -> str:
        whole = str(self.sign * self.numerator)
        return whole if self.denominator == 1 else f"{whole}/{self.denominator}"


@dataclass(frozen=True)
class Unit:
    """`activation(sum or product of its edges, plus bias)`. Only hidden units lack a symbol."""

    name: str
    role: Role = "unit"
    symbol: str | None = None
    activation: Activation = "linear"
    product: bool = False
    bias: Weight | None = None


@dataclass(frozen=True)
class Edge:
    source: int
    target: int
    recurrent: bool = False
    weight: Weight = Weight()

    @property
    def key(self) -> tuple[int, int, bool]:
        return self.source, self.target, self.recurrent


class ForwardCycleError(InputError):
    """Units that need each other's value within one step; `names` goes round once."""

    names: Sequence[str] = ()


def symbol_order(symbol: str) -> tuple[bool, str]:
    return symbol != BOUNDARY, symbol


@dataclass(frozen=True)
class Network:
    """Units numbered inputs, outputs, hidden, and edges sorted by key. Make one with `build`."""

    units: tuple[Unit, ...]
    edges: tuple[Edge, ...]
    header: Header = field(default_factory=Header)

    @staticmethod
    def build(
        units: Sequence[Unit], edges: Iterable[Edge], header: Header | None = None
    ) -> "Network":
        """Check and number units given in any order; edges refer to places in `units`."""
        edges = list(edges)
        _check(units, edges)
        header = header or Header()
        # Channels are kept as declared. With a single output there is no alphabet to sort by.
        has_alphabet = sum(unit.role == "output" for unit in units) > 1
        sorts = {
            "input": has_alphabet and header.inputs != "numbers",
            "output": not (header.inputs and header.outputs == "numeric"),
        }

        def rank(old: int) -> tuple[int, tuple[bool, str]]:
            symbol = units[old].symbol if sorts.get(units[old].role) else None
            return ROLES.index(units[old].role), symbol_order(symbol or "")

        order = sorted(range(len(units)), key=rank)
        new = {old: index for index, old in enumerate(order)}
        moved = (replace(e, source=new[e.source], target=new[e.target]) for e in edges)
        network = Network(
            tuple(units[old] for old in order),
            tuple(sorted(moved, key=lambda edge: edge.key)),
            header,
        )
        network.order  # noqa: B018 (refuses a forward cycle)
        return network

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(unit.symbol or "" for unit in self.units if unit.role == "input")

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        return tuple(unit.symbol or "" for unit in self.units if unit.role == "output")

    @property
    def output_units(self) -> range:
        return range(len(self.inputs), len(self.inputs) + len(self.outputs))

    @property
    def code(self) -> Code | None:
        """The code that its file names or implies, which a task file may override."""
        return self.header.code

    @property
    def reading(self) -> Reading:
        return self.header.outputs or ("binary" if len(self.outputs) == 1 else "normalised")

    @cached_property
    def incoming(self) -> tuple[tuple[Edge, ...], ...]:
        """Each unit's edges in the order of summation, which the order of lines cannot change."""

        def rank(edge: Edge) -> tuple[int, int, str, bool]:
            name = self.units[edge.source].name
            return min(edge.source, self.output_units.stop), len(name), name, edge.recurrent

        lists: list[list[Edge]] = [[] for _ in self.units]
        for edge in sorted(self.edges, key=rank):
            lists[edge.target].append(edge)
        return tuple(map(tuple, lists))

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The units, each after those that feed it forward."""
        needs = {
            target: [edge.source for edge in edges if not edge.recurrent]
            for target, edges in enumerate(self.incoming)
        }
        try:
            return tuple(TopologicalSorter(needs).static_order())
        except CycleError as cycle:
            names = [self.units[index].name for index in cycle.args[1]]
            error = ForwardCycleError(
                "forward cycle: " + " -> ".join(names),
                mend=f"read one of them from the step before, as in prev({names[0]})",
            )
            error.names = names
            raise error from None

    @cached_property
    def remembered(self) -> tuple[int, ...]:
        """The units that `prev` reads: their values are the network's state."""
        return tuple(sorted({edge.source for edge in self.edges if edge.recurrent}))

    def __str__(self) -> str:
        return RENDERERS["text"](self)

    def _repr_svg_(self) -> str | None:
        """A notebook shows the drawing, unless the network is too large for one."""
        try:
            return RENDERERS["svg"](self)
        except InputError:
            return None

    def pruned(self) -> "Network":
        """The same outputs and numbering, with units that reach no output left bare."""
        live = set(reachable(self.output_units, lambda n: (e.source for e in self.incoming[n])))
        return replace(self, edges=tuple(edge for edge in self.edges if edge.target in live))


# Text and drawings are made by layers above this one, which the package registers here.
RENDERERS: dict[str, Callable[[Network], str]] = {}


def _check(units: Sequence[Unit], edges: Sequence[Edge]) -> None:
    limits.require_within(len(units), limits.UNITS, "units")
    limits.require_within(len(edges), limits.EDGES, "edges")
    if len({unit.name for unit in units}) < len(units):
        raise InputError("two units have the same name")
    for role in ("input", "output"):
        symbols = [unit.symbol for unit in units if unit.role == role]
        if not symbols:
            raise InputError(f"a network needs at least one {role}")
        if not all(symbols) or len(set(symbols)) < len(symbols):
            raise InputError(f"each {role} needs a symbol of its own")
    if not all(0 <= end < len(units) for edge in edges for end in (edge.source, edge.target)):
        raise InputError("an edge names a unit that does not exist")
    if len({edge.key for edge in edges}) < len(edges):
        raise InputError("an edge is repeated")
