"""Shortening sums: a unit is written out in its readers, or a common part gets a unit."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from mdlang.circuits.circuit import ONE, added
from mdlang.circuits.formulas import Formula, Formulas, Number, Source, Sum, fresh, nonzero
from mdlang.circuits.ranges import ANYTHING
from mdlang.circuits.tidying import tidied

_UNIT_BITS = 7  # a rough price, good enough in any code to tell which of two forms is shorter


def shortened(formulas: Formulas, edge_bits: Callable[[Number], int]) -> Formulas:
    """The same outputs. `edge_bits` is the price of an edge with a given weight."""
    fed = {name: ANYTHING for name, formula in formulas.items() if formula.role == "input"}
    while True:
        sums = _Sums(tidied(formulas, fed, nameless=()), edge_bits)
        if not (sums.inline() or sums.share()):
            return sums.formulas
        formulas = sums.formulas


def _terms(formula: Formula) -> Sum:
    return nonzero({**formula.terms, ONE: formula.bias})


class _Sums:
    def __init__(self, formulas: Formulas, edge_bits: Callable[[Number], int]) -> None:
        self.formulas, self._edge_bits = formulas, edge_bits

    def _bits(self, terms: Sum) -> int:
        return sum(map(self._edge_bits, terms.values()))

    def _apply(self, changed: dict[str, Sum]) -> None:
        for name, terms in changed.items():
            bias = terms.pop(ONE, 0)
            self.formulas[name] = replace(self.formulas[name], terms=terms, bias=bias)

    def _substituted(self, name: str) -> dict[str, Sum] | None:
        """The terms of a sum's readers with its own in its place, if all can take them."""
        value, changed = _terms(self.formulas[name]), {}
        for reader, formula in self.formulas.items():
            now, before = (formula.terms.get(Source(name, late), 0) for late in (False, True))
            if not (now or before):
                continue
            if formula.product or (before and any(s.recurrent or s == ONE for s in value)):
                return None
            rest = {source: w for source, w in _terms(formula).items() if source.name != name}
            delayed = {Source(source.name, True): weight for source, weight in value.items()}
            changed[reader] = added((1, rest), (now, value), (before, delayed))
        return changed

    def inline(self) -> bool:
        """Write each hidden sum out in its readers, where that is shorter."""
        formulas, count = self.formulas, len(self.formulas)
        for name in reversed([*formulas]):
            formula = formulas[name]
            if formula.role != "unit" or not formula.is_sum or Source(name, True) in formula.terms:
                continue
            if (changed := self._substituted(name)) is not None:
                old = sum(self._bits(_terms(formulas[each])) for each in (name, *changed))
                if sum(map(self._bits, changed.values())) < _UNIT_BITS + old:
                    self._apply(changed)
                    del formulas[name]
        return len(formulas) < count

    def share(self) -> bool:
        """Give a unit of its own to the part that several sums have in common."""
        sums = {  # integers hash much faster than fractions
            name: {(source, w.numerator, w.denominator) for source, w in _terms(formula).items()}
            for name, formula in self.formulas.items()
            if not formula.product
        }
        parts = {frozenset(a & b) for a, b in combinations(sums.values(), 2)}
        best: tuple[int, Sum, list[str]] = 0, {}, []
        for part in sorted(sorted(part) for part in parts if len(part) > 1):
            sharers = [name for name, terms in sums.items() if terms.issuperset(part)]
            common: Sum = {source: Fraction(above, below) for source, above, below in part}
            links = len(sharers) * self._edge_bits(1)
            gain = (len(sharers) - 1) * self._bits(common) - links - _UNIT_BITS
            if gain > best[0]:
                best = gain, common, sharers
        gain, shared, sharers = best
        if gain:
            name, formulas = fresh("shared", self.formulas), self.formulas
            link = added((-1, shared), (1, Source(name)))
            formulas[name] = Formula()
            self._apply({n: added((1, _terms(formulas[n])), (1, link)) for n in sharers})
            self._apply({name: shared})
        return gain > 0
