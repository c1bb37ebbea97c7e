"""The one builder of plain units."""

from collections import Counter
from collections.abc import Iterable, Mapping

from mdlang import limits
from mdlang.circuits.formulas import Formula as Formula
from mdlang.circuits.formulas import Number as Number
from mdlang.circuits.formulas import Source as Source
from mdlang.circuits.formulas import Sum as Sum
from mdlang.circuits.formulas import formula_of, fresh, network_of, nonzero
from mdlang.network import Activation, Header, Network, Unit

ONE = Source("")  # in a sum that is fed to a unit, its weight is the bias


def added(*parts: tuple[Number, Mapping[Source, Number] | Source]) -> Sum:
    """The sum of sources and of sums, each times its factor."""
    total: Sum = {}
    for factor, part in parts:
        for source, weight in ({part: 1} if isinstance(part, Source) else part).items():
            total[source] = total.get(source, 0) + factor * weight
    return nonzero(total)


class Circuit:
    """Hidden units stay in the order of their adding. `reserved` names are never given out."""

    def __init__(self, units: Iterable[Unit] = (), reserved: Iterable[str] = ()) -> None:
        self.formulas = {unit.name: formula_of(unit, {}) for unit in units}
        self._taken = {*self.formulas, *reserved}
        self._wished: Counter[str] = Counter()
        self._edges = 0

    def fresh(self, wish: str) -> str:
        """A name that no other unit has or will have."""
        name = fresh(wish, self._taken, self._wished)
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
        formula = self.formulas[name]
        for source, weight in terms.items():
            if source == ONE:
                formula.bias += factor * weight
            else:
                self._edges += source not in formula.terms
                formula.terms[source] = formula.terms.get(source, 0) + factor * weight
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
        return network_of(self.formulas, header)
