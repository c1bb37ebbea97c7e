"""A network under construction, as equations by name."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from mdlang import limits
from mdlang.names import RESERVED
from mdlang.network import Activation, Edge, Header, Network, Role, Unit, Weight

_LONGEST_WISH = 60


class Source(NamedTuple):
    name: str
    recurrent: bool = False


ONE = Source("")  # what a bias multiplies
Number: TypeAlias = Fraction | int
Sum: TypeAlias = dict[Source, Number]


def added(*parts: tuple[Number, Mapping[Source, Number] | Source]) -> Sum:
    """The sum of sources and of sums, each times its factor."""
    total: Sum = {}
    for factor, part in parts:
        for source, weight in ({part: 1} if isinstance(part, Source) else part).items():
            total[source] = total.get(source, 0) + factor * weight
    return {source: weight for source, weight in total.items() if weight}


@dataclass
class Formula:
    """What a unit computes. The weight of `ONE` is its bias, in a product too."""

    terms: Sum = field(default_factory=dict)
    activation: Activation = "linear"
    product: bool = False
    role: Role = "unit"
    symbol: str | None = None

    @property
    def is_sum(self) -> bool:
        return self.activation == "linear" and not self.product


class Circuit:
    """Hidden units stay in the order of their adding. `reserved` names are never given out."""

    def __init__(self, units: Iterable[Unit] = (), reserved: Iterable[str] = ()) -> None:
        self.formulas = {
            unit.name: Formula(
                {ONE: unit.bias.value} if unit.bias else {},
                unit.activation,
                unit.product,
                unit.role,
                unit.symbol,
            )
            for unit in units
        }
        self._taken = {*self.formulas, *reserved}
        self._wished: Counter[str] = Counter()
        self._edges = 0

    def fresh(self, wish: str) -> str:
        """A name that no other unit has or will have."""
        name = wish = wish[:_LONGEST_WISH]
        while name in self._taken or name.lower() in RESERVED:
            self._wished[wish] += 1
            name = f"{wish}_{self._wished[wish] + 1}"
        self._taken.add(name)
        return name

    def define(
        self, name: str, terms: Sum, activation: Activation = "linear", product: bool = False
    ) -> Source:
        self.formulas[name] = Formula({}, activation, product)
        limits.require_within(len(self.formulas), limits.UNITS, "units")
        self.feed(name, terms)
        return Source(name)

    def add(
        self, wish: str, terms: Sum, activation: Activation = "linear", product: bool = False
    ) -> Source:
        return self.define(self.fresh(wish), terms, activation, product)

    def feed(self, name: str, terms: Mapping[Source, Number], factor: Number = 1) -> None:
        """Add terms to a sum, or factors to a product."""
        own = self.formulas[name].terms
        for source, weight in terms.items():
            self._edges += source not in own and source != ONE
            own[source] = own.get(source, 0) + factor * weight
        limits.require_within(self._edges, limits.EDGES, "edges")

    def single(self, wish: str, terms: Sum) -> Source:
        """One source that has the value of a sum."""
        (first, weight), *others = terms.items() or [(ONE, 0)]
        return self.add(wish, terms) if others or weight != 1 or first == ONE else first

    def multiply(self, wish: str, first: Sum, second: Sum) -> Source:
        left, right = self.single(f"{wish}_by", first), self.single(f"{wish}_of", second)
        if left == right:
            return self.add(wish, {left: 1}, "square")
        return self.add(wish, {left: 1, right: 1}, product=True)

    def network(self, header: Header) -> Network:
        place = {name: index for index, name in enumerate(self.formulas)}
        units, edges = [], []
        for name, formula in self.formulas.items():
            bias = Weight.of(number) if (number := formula.terms.get(ONE)) else None
            units.append(
                Unit(name, formula.role, formula.symbol, formula.activation, formula.product, bias)
            )
            edges += [
                Edge(place[source.name], place[name], source.recurrent, Weight.of(weight))
                for source, weight in formula.terms.items()
                if weight and source != ONE
            ]
        return Network.build(units, edges, header)
