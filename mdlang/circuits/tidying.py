"""Folding constants, dropping what does nothing, and scaling units."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from fractions import Fraction

from mdlang.circuits.formulas import (
    Formula,
    Formulas,
    Number,
    Source,
    Sum,
    alive,
    fan_out,
    in_order,
    nonzero,
)
from mdlang.circuits.ranges import Range, activated, argument, changes_nothing, ranges

_MOST_PASSES = 12
_ZERO, _ONE = Fraction(0), Fraction(1)


def tidied(formulas: Formulas, fed: Mapping[str, Range], nameless: Collection[str]) -> Formulas:
    """A sum that has one reader is merged into it only if it is among the `nameless`."""
    for _ in range(_MOST_PASSES):
        before = formulas = alive(formulas)
        formulas = alive(_Pass(formulas, fed, nameless).run())
        if formulas == before:
            break
    return formulas


class _Pass:
    """Each rewrite keeps every unit's value, so what is known of the values stays true."""

    def __init__(
        self, formulas: Formulas, fed: Mapping[str, Range], nameless: Collection[str]
    ) -> None:
        self.formulas = dict(formulas)
        self.known = ranges(formulas, fed)
        self.readers = fan_out(formulas)
        self.nameless = nameless

    def run(self) -> Formulas:
        twins: dict[Hashable, str] = {}
        for name in in_order(self.formulas):
            formula = self.formulas[name]
            if formula.role == "input":
                continue
            formula = self._product(formula) if formula.product else self._sum(formula)
            formula = self._absorbing(self._lightened(formula, name))
            if formula.role == "unit" and not self._is_alias(formula):
                terms = frozenset(formula.terms.items())
                key = formula.activation, formula.product, terms, formula.bias
                if twins.setdefault(key, name) != name:
                    formula = formula.as_sum({Source(twins[key]): _ONE}, _ZERO)
            self.formulas[name] = formula
        return self.formulas

    @staticmethod
    def _is_alias(formula: Formula) -> bool:
        return formula.is_sum and len(formula.terms) == 1 and not formula.bias

    def _has_one_reader(self, name: str) -> bool:
        return self.readers[Source(name)] + self.readers[Source(name, True)] == 1

    def _spelt_out(self, source: Source) -> tuple[Mapping[Source, Number], Number]:
        """The terms and bias to write in place of a source: itself, unless those are plainer."""
        itself = {source: _ONE}, _ZERO
        if (constant := self.known[source].constant) is not None:
            return {}, constant
        f = self.formulas[source.name]
        if f.role != "unit" or not f.is_sum or any(s.name == source.name for s in f.terms):
            return itself
        is_spare = source.name in self.nameless and self._has_one_reader(source.name)
        if not (is_spare or self._is_alias(f)):
            return itself
        if not source.recurrent:
            return f.terms, f.bias
        if f.bias or any(s.recurrent for s in f.terms):
            return itself
        earlier = {Source(s.name, True): weight for s, weight in f.terms.items()}
        for s in earlier:  # nothing has read this `prev` yet, so nothing is known of it
            self.known[s] = _with_zero(self.known[Source(s.name)])
        return earlier, _ZERO

    def _sum(self, formula: Formula) -> Formula:
        terms: defaultdict[Source, Number] = defaultdict(int)
        bias = formula.bias
        for source, weight in formula.terms.items():
            parts, constant = self._spelt_out(source)
            bias += weight * constant
            for part, share in parts.items():
                terms[part] += weight * share
        return replace(formula, terms=nonzero(terms), bias=bias)

    def _product(self, formula: Formula) -> Formula:
        """The weights are gathered on the first factor."""
        scale = math.prod(formula.terms.values(), start=_ONE) if formula.terms else _ZERO
        factors: list[Source] = []
        for source in formula.terms:
            parts, constant = self._spelt_out(source)
            if not parts:
                scale *= constant
            elif len(parts) == 1 and not constant and not parts.keys() & {*formula.terms, *factors}:
                factors += parts
                scale *= math.prod(parts.values())
            else:
                factors.append(source)
        if not factors or not scale:
            return replace(formula, product=False, terms={}, bias=formula.bias + scale)
        terms: Sum = dict.fromkeys(factors, 1) | {factors[0]: scale}
        return replace(formula, product=len(factors) > 1, terms=terms)

    def _lightened(self, formula: Formula, name: str) -> Formula:
        """Without an activation that a constant or a line can replace."""
        if (constant := self.known[Source(name)].constant) is not None:
            return formula.as_sum({}, constant)
        if changes_nothing(formula.activation, argument(formula, self.known)):
            return replace(formula, activation="linear")
        if len(formula.terms) == 1:
            ((source, weight),) = formula.terms.items()
            if self.known[source].is_bit:
                off, on = (activated(formula.activation, formula.bias + w) for w in (0, weight))
                if off is not None and on is not None:
                    return formula.as_sum({source: on - off}, off)
        return formula

    def _absorbing(self, formula: Formula) -> Formula:
        """A unit that only copies another, which nothing else reads, computes it instead."""
        if self._is_alias(formula):
            ((source, weight),) = formula.terms.items()
            copied = self.formulas[source.name]
            is_spare = copied.role == "unit" and self._has_one_reader(source.name)
            if is_spare and weight == 1 and not source.recurrent and source.name in self.nameless:
                return replace(copied, role=formula.role, symbol=formula.symbol)
        return formula


def _with_zero(x: Range) -> Range:
    return Range(min(x.low, _ZERO), max(x.high, _ZERO), x.grain)


def can_scale(formula: Formula, factor: Fraction) -> bool:
    """Whether scaling what goes into a hidden unit scales what comes out."""
    commutes = {"linear": True, "relu": factor > 0, "abs": factor > 0, "tanh": factor == -1}
    return formula.role == "unit" and commutes.get(formula.activation, False)


def scaled(formulas: Formulas, factors: Mapping[str, Fraction]) -> Formulas:
    """Each of these units is multiplied by its factor, and its readers make up for that."""
    result = {}
    for name, formula in formulas.items():
        own = factors.get(name, _ONE)
        terms: Sum = {}
        for place, (source, weight) in enumerate(formula.terms.items()):
            takes_it = not formula.product or place == 0
            terms[source] = weight * (own if takes_it else 1) / factors.get(source.name, _ONE)
        result[name] = replace(formula, terms=terms, bias=formula.bias * own)
    return result
