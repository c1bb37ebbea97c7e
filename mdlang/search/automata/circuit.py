"""A network under construction, and the algebra that shortens it without changing its outputs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple, TypeAlias

from mdlang.codes import integer_bits
from mdlang.interface.alphabet import Alphabet
from mdlang.names import plain_units
from mdlang.network import Activation, Edge, Header, Network, Weight

# Rough prices, good enough in any code to tell which of two forms is shorter.
_WIRING_BITS, _UNIT_BITS = 10, 7


class Term(NamedTuple):
    unit: int
    recurrent: bool = False


ONE = Term(-1)  # what a bias multiplies
Number: TypeAlias = Fraction | int
Sum: TypeAlias = dict[Term, Number]


def added(*parts: tuple[Number, Mapping[Term, Number] | Term]) -> Sum:
    """The sum of terms and of sums, each times its factor."""
    total: Sum = {}
    for factor, part in parts:
        for term, weight in ({part: 1} if isinstance(part, Term) else part).items():
            total[term] = total.get(term, 0) + factor * weight
    return {term: w.numerator if w.denominator == 1 else w for term, w in total.items() if w}


def weight_bits(weight: Number) -> int:
    return 1 + integer_bits(abs(weight.numerator)) + integer_bits(weight.denominator)


def _bits(terms: Sum) -> int:
    return sum(_WIRING_BITS + weight_bits(weight) for weight in terms.values())


@dataclass
class Node:
    terms: Sum = field(default_factory=dict)
    activation: Activation = "linear"
    product: bool = False


class Circuit:
    """`nodes` are numbered as a network's units are: inputs, outputs, then hidden."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self._fixed = self._count = len(alphabet.inputs) + len(alphabet.outputs)
        self.outputs = range(len(alphabet.inputs), self._fixed)
        self.nodes = {unit: Node() for unit in range(self._fixed)}

    def add(self, terms: Sum, activation: Activation = "linear", product: bool = False) -> Term:
        self.nodes[self._count] = Node(terms, activation, product)
        self._count += 1
        return Term(self._count - 1)

    def size(self) -> int:
        """A forecast of the edges that will be left: a sum of one term is only a name."""
        self._prune()
        return sum(len(node.terms) for node in self.nodes.values() if len(node.terms) > 1)

    def network(self, header: Header) -> Network:
        self._prune()
        while self._merge_twins() or self._inline() or self._share():
            self._prune()
        place = {unit: index for index, unit in enumerate(self.nodes)}
        hidden = len(self.nodes) - self._fixed
        units, edges = plain_units(self.alphabet.inputs, self.alphabet.outputs, hidden), []
        for index, node in enumerate(self.nodes.values()):
            bias = Weight.of(node.terms[ONE]) if ONE in node.terms else None
            units[index] = replace(
                units[index], activation=node.activation, product=node.product, bias=bias
            )
            edges += [
                Edge(place[term.unit], index, term.recurrent, Weight.of(weight))
                for term, weight in node.terms.items()
                if term != ONE
            ]
        return Network.build(units, edges, self.alphabet.stated(header))

    def _hidden(self) -> list[int]:
        return [unit for unit in self.nodes if unit >= self._fixed]

    def _prune(self) -> None:
        live = {ONE.unit, *range(self._fixed)}
        waiting = list(self.outputs)
        while waiting:
            sources = {term.unit for term in self.nodes[waiting.pop()].terms} - live
            live |= sources
            waiting += sources
        self.nodes = {unit: node for unit, node in self.nodes.items() if unit in live}

    def _readers(self, unit: int) -> Iterator[tuple[int, Node]]:
        for reader, node in self.nodes.items():
            if (unit, False) in node.terms or (unit, True) in node.terms:
                yield reader, node

    def _substituted(self, unit: int, value: Sum) -> dict[int, Sum] | None:
        """The terms of a unit's readers with `value` in its place, if all can take it."""
        changed = {}
        for reader, node in self._readers(unit):
            now, before = (node.terms.get(Term(unit, late), 0) for late in (False, True))
            if before and any(term.recurrent or term == ONE for term in value):
                return None
            rest = {term: weight for term, weight in node.terms.items() if term.unit != unit}
            delayed = {Term(term.unit, True): weight for term, weight in value.items()}
            changed[reader] = added((1, rest), (now, value), (before, delayed))
            is_factor = len(value) == 1 and ONE not in value
            if node.product and not (is_factor and len(changed[reader]) == len(node.terms)):
                return None
        return changed

    def _apply(self, changed: dict[int, Sum]) -> None:
        for reader, terms in changed.items():
            self.nodes[reader].terms = terms

    def _merge_twins(self) -> bool:
        """Read one unit in place of a hidden one that computes the same."""
        first: dict[object, int] = {}
        for unit in [*self.outputs, *self._hidden()]:
            node = self.nodes[unit]
            twin = first.setdefault(
                (frozenset(node.terms.items()), node.activation, node.product), unit
            )
            if twin != unit and unit >= self._fixed:
                changed = self._substituted(unit, added((1, Term(twin))))
                if changed:
                    self._apply(changed)
                    return True
        return False

    def _inline(self) -> bool:
        """Write each linear unit out in its readers, where that is shorter."""
        any_done = False
        for unit in reversed(self._hidden()):
            node = self.nodes[unit]
            if node.activation != "linear" or node.product or (unit, True) in node.terms:
                continue
            changed = self._substituted(unit, node.terms)
            if changed is not None:
                growth = sum(_bits(new) - _bits(self.nodes[n].terms) for n, new in changed.items())
                if growth < _UNIT_BITS + _bits(node.terms):
                    self._apply(changed)
                    del self.nodes[unit]
                    any_done = True
        return any_done

    def _share(self) -> bool:
        """Give a unit of its own to the part that several sums have in common."""
        sums = {  # integers hash much faster than fractions
            unit: {(term, w.numerator, w.denominator) for term, w in node.terms.items()}
            for unit, node in self.nodes.items()
            if not node.product and len(node.terms) > 1
        }
        parts = {frozenset(a & b) for a, b in combinations(sums.values(), 2)}
        best: tuple[int, Sum, list[int]] = 0, {}, []
        for part in sorted(sorted(part) for part in parts if len(part) > 1):
            sharers = [unit for unit, terms in sums.items() if terms.issuperset(part)]
            common: Sum = {term: Fraction(above, below) for term, above, below in part}
            links = len(sharers) * _bits({ONE: 1})
            gain = (len(sharers) - 1) * _bits(common) - links - _UNIT_BITS
            if gain > best[0]:
                best = gain, common, sharers
        gain, shared, sharers = best
        if gain:
            term = self.add(shared)
            self._apply(
                {n: added((1, self.nodes[n].terms), (-1, shared), (1, term)) for n in sharers}
            )
        return gain > 0
