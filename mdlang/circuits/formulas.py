"""A network as equations by name, which are easy to edit."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from graphlib import TopologicalSorter
from typing import NamedTuple, TypeAlias

from mdlang.graphs import reachable
from mdlang.names import RESERVED
from mdlang.network import Activation, Edge, Header, Network, Role, Unit, Weight

_LONGEST_WISH = 60


class Source(NamedTuple):
    name: str
    recurrent: bool = False


Number: TypeAlias = Fraction | int
Sum: TypeAlias = dict[Source, Number]


@dataclass
class Formula:
    """What a unit computes: `activation(sum or product of its terms, plus bias)`."""

    terms: Sum = field(default_factory=dict)
    activation: Activation = "linear"
    product: bool = False
    role: Role = "unit"
    symbol: str | None = None
    bias: Number = 0

    @property
    def is_sum(self) -> bool:
        return self.activation == "linear" and not self.product

    def as_sum(self, terms: Mapping[Source, Number], bias: Number) -> "Formula":
        return Formula(nonzero(terms), role=self.role, symbol=self.symbol, bias=bias)


Formulas: TypeAlias = dict[str, Formula]


def nonzero(terms: Mapping[Source, Number]) -> Sum:
    return {source: weight for source, weight in terms.items() if weight}


def formula_of(unit: Unit, terms: Sum) -> Formula:
    bias = unit.bias.value if unit.bias else 0
    return Formula(terms, unit.activation, unit.product, unit.role, unit.symbol, bias)


def holders(network: Network) -> list[str]:
    """For each unit, the name of the formula that does its work in `formulas_of`."""
    read = {edge.source for edge in network.edges}
    names = [unit.name for unit in network.units]
    taken = set(names)
    for index, unit in enumerate(network.units):
        computes = network.incoming[index] or unit.bias or unit.activation != "linear"
        if computes if unit.role == "input" else unit.role == "output" and index in read:
            names[index] = fresh(f"{unit.name}_value", taken)
            taken.add(names[index])
    return names


def formulas_of(network: Network) -> Formulas:
    """Inputs are bare and no unit reads an output: what they computed moves to new units."""
    formulas: Formulas = {}
    holder = holders(network)
    for unit, edges, name in zip(network.units, network.incoming, holder, strict=True):
        terms: Sum = {Source(holder[e.source], e.recurrent): e.weight.value for e in edges}
        whole = formula_of(unit, terms)
        if unit.role == "input":
            formulas[unit.name] = Formula(role="input", symbol=unit.symbol)
            whole = replace(whole, terms={Source(unit.name): 1, **terms})
        elif name == unit.name:
            formulas[name] = whole
        else:
            formulas[unit.name] = whole.as_sum({Source(name): 1}, 0)
        if name != unit.name:
            formulas[name] = replace(whole, role="unit", symbol=None)
    return formulas


def network_of(formulas: Formulas, header: Header) -> Network:
    place = {name: index for index, name in enumerate(formulas)}
    units, edges = [], []
    for name, f in formulas.items():
        bias = Weight.of(f.bias) if f.bias else None
        units.append(Unit(name, f.role, f.symbol, f.activation, f.product, bias))
        edges += [
            Edge(place[source.name], place[name], source.recurrent, Weight.of(weight))
            for source, weight in f.terms.items()
            if weight
        ]
    return Network.build(units, edges, header)


def in_order(formulas: Formulas) -> list[str]:
    """Each after those that feed it forward."""
    needs = {
        name: [source.name for source in formula.terms if not source.recurrent]
        for name, formula in formulas.items()
    }
    return list(TopologicalSorter(needs).static_order())


def ordered(formulas: Formulas) -> Formulas:
    """With the hidden units last, in the order in which they are computed."""
    ends = {name: formula for name, formula in formulas.items() if formula.role != "unit"}
    return ends | {name: formulas[name] for name in in_order(formulas)}


def fan_out(formulas: Formulas) -> Counter[Source]:
    """How many units read each value."""
    return Counter(source for formula in formulas.values() for source in formula.terms)


def alive(formulas: Formulas) -> Formulas:
    """Without the hidden units that reach no output."""
    ends = (name for name, formula in formulas.items() if formula.role != "unit")
    live = set(reachable(ends, lambda name: (source.name for source in formulas[name].terms)))
    return {name: formula for name, formula in formulas.items() if name in live}


def renamed(formulas: Formulas, wishes: Mapping[str, str]) -> Formulas:
    taken = formulas.keys() - wishes.keys()
    names = {name: name for name in taken}
    for old, wish in wishes.items():
        names[old] = fresh(wish, taken)
        taken.add(names[old])
    return {
        names[name]: replace(
            f, terms={Source(names[s.name], s.recurrent): w for s, w in f.terms.items()}
        )
        for name, f in formulas.items()
    }


def fresh(wish: str, taken: Collection[str], tried: Counter[str] | None = None) -> str:
    """`tried` keeps how far each wish has been numbered, for a caller that asks often."""
    tried = Counter() if tried is None else tried
    name = wish = wish[:_LONGEST_WISH]
    while name in taken or name.lower() in RESERVED:
        tried[wish] += 1
        name = f"{wish}_{tried[wish] + 1}"
    return name
