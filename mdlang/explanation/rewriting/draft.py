"""A network as equations by name, which are easy to edit."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from graphlib import TopologicalSorter
from typing import NamedTuple, TypeAlias

from mdlang.names import RESERVED
from mdlang.network import Activation, Edge, Header, Network, Role, Unit, Weight


class Source(NamedTuple):
    name: str
    recurrent: bool = False


@dataclass(frozen=True)
class Formula:
    """A unit with its edges. No weight in `terms` is 0."""

    role: Role = "unit"
    symbol: str | None = None
    activation: Activation = "linear"
    product: bool = False
    terms: Mapping[Source, Fraction] = field(default_factory=dict)
    bias: Fraction = Fraction(0)

    @property
    def is_sum(self) -> bool:
        return self.activation == "linear" and not self.product

    def as_sum(self, terms: Mapping[Source, Fraction], bias: Fraction) -> "Formula":
        return Formula(self.role, self.symbol, terms=nonzero(terms), bias=bias)


Draft: TypeAlias = dict[str, Formula]


def nonzero(terms: Mapping[Source, Fraction]) -> dict[Source, Fraction]:
    return {source: weight for source, weight in terms.items() if weight}


def draft_of(network: Network) -> Draft:
    """Inputs are bare and no unit reads an output: what they computed moves to new units."""
    read = {edge.source for edge in network.edges}
    draft: Draft = {}
    holder = [unit.name for unit in network.units]
    taken = set(holder)
    for index, unit in enumerate(network.units):
        computes = network.incoming[index] or unit.bias or unit.activation != "linear"
        if computes if unit.role == "input" else unit.role == "output" and index in read:
            holder[index] = fresh(f"{unit.name}_value", taken)
            taken.add(holder[index])
    for unit, edges, name in zip(network.units, network.incoming, holder, strict=True):
        terms = {Source(holder[edge.source], edge.recurrent): edge.weight.value for edge in edges}
        bias = unit.bias.value if unit.bias else Fraction(0)
        whole = Formula(unit.role, unit.symbol, unit.activation, unit.product, terms, bias)
        if unit.role == "input":
            draft[unit.name] = Formula("input", unit.symbol)
            whole = replace(whole, terms={Source(unit.name): Fraction(1), **terms})
        elif name == unit.name:
            draft[name] = whole
        else:
            draft[unit.name] = whole.as_sum({Source(name): Fraction(1)}, Fraction(0))
        if name != unit.name:
            draft[name] = replace(whole, role="unit", symbol=None)
    return draft


def network_of(draft: Draft, header: Header) -> Network:
    """Hidden units are listed in the order in which they are computed."""
    names = [name for name, formula in draft.items() if formula.role != "unit"]
    names += [name for name in in_order(draft) if draft[name].role == "unit"]
    place = {name: index for index, name in enumerate(names)}
    units, edges = [], []
    for name in names:
        f = draft[name]
        bias = Weight.of(f.bias) if f.bias else None
        units.append(Unit(name, f.role, f.symbol, f.activation, f.product, bias))
        edges += [
            Edge(place[source.name], place[name], source.recurrent, Weight.of(weight))
            for source, weight in f.terms.items()
        ]
    return Network.build(units, edges, header)


def in_order(draft: Draft) -> list[str]:
    needs = {
        name: [source.name for source in formula.terms if not source.recurrent]
        for name, formula in draft.items()
    }
    return list(TopologicalSorter(needs).static_order())


def readings(draft: Draft) -> Counter[Source]:
    """How many units read each value."""
    return Counter(source for formula in draft.values() for source in formula.terms)


def alive(draft: Draft) -> Draft:
    """Without the hidden units that reach no output."""
    waiting = [name for name, formula in draft.items() if formula.role != "unit"]
    live = set(waiting)
    while waiting:
        new = {source.name for source in draft[waiting.pop()].terms} - live
        live |= new
        waiting += new
    return {name: formula for name, formula in draft.items() if name in live}


def renamed(draft: Draft, wishes: Mapping[str, str]) -> Draft:
    taken = draft.keys() - wishes.keys()
    names = {name: name for name in taken}
    for old, wish in wishes.items():
        names[old] = fresh(wish, taken)
        taken.add(names[old])
    return {
        names[name]: replace(
            f, terms={Source(names[s.name], s.recurrent): w for s, w in f.terms.items()}
        )
        for name, f in draft.items()
    }


def fresh(wish: str, taken: Collection[str]) -> str:
    name, number = wish[:60], 1
    while name in taken or name.lower() in RESERVED:
        number += 1
        name = f"{wish[:60]}_{number}"
    return name
