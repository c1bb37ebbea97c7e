"""Formulas in SMT-LIB text, over terms kept as linear sums of variables.

A comparison of whole-numbered variables is written in whole numbers. z3 decides those at once,
where the same comparison in reals, as k < n and n < k + 1, can keep it branching for ever.
"""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import lcm
from typing import TypeAlias

from flint import arb, fmpq

from mdlang.exact import ONE, ZERO, Real
from mdlang.verifier.rounding import enclosure

_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


@dataclass(frozen=True)
class Sum:
    """A constant plus variables times their factors. Whole-numbered variables are named n..."""

    factors: Mapping[str, fmpq]
    constant: fmpq = ZERO

    @property
    def whole(self) -> bool:
        """Whether all its variables are whole numbers."""
        return all(name[0] == "n" for name in self.factors)

    @property
    def denominator(self) -> int:
        return lcm(int(self.constant.q), *(int(factor.q) for factor in self.factors.values()))

    def text(self, scale: int | None = None) -> str:
        """In reals, or, times a multiple of its denominator, in whole numbers."""
        write = literal if scale is None else lambda value: _whole_literal(value * scale)
        parts = [f"(* {write(factor)} {name})" for name, factor in sorted(self.factors.items())]
        return f"(+ {' '.join(parts)} {write(self.constant)})"

    def at(self, model: Mapping[str, fmpq]) -> fmpq:
        return sum((factor * model[name] for name, factor in self.factors.items()), self.constant)


Term: TypeAlias = Real | Sum


def literal(value: fmpq) -> str:
    size = abs(value)
    text = f"{size.p}.0" if size.q == 1 else f"(/ {size.p}.0 {size.q}.0)"
    return f"(- {text})" if value < 0 else text


def _whole_literal(value: fmpq) -> str:
    assert value.q == 1
    return f"(- {-value})" if value < 0 else str(value)


def every(formulas: Iterable[str]) -> str:
    return _joined("and", formulas, "true", "false")


def some(formulas: Iterable[str]) -> str:
    return _joined("or", formulas, "false", "true")


def _joined(word: str, formulas: Iterable[str], neutral: str, decisive: str) -> str:
    parts = [formula for formula in formulas if formula != neutral]
    if decisive in parts:
        return decisive
    return f"({word} {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else neutral


def negated(formula: str) -> str:
    return {"true": "false", "false": "true"}.get(formula, f"(not {formula})")


class Query:
    """Variables, and what is assumed of them."""

    def __init__(self) -> None:
        self.variables: list[str] = []
        self.nonlinear = False
        self.assumptions: list[str] = []
        self._defined: dict[str, Sum] = {}

    @property
    def integers(self) -> list[str]:
        return [name for name in self.variables if name[0] == "n"]

    def script(self, goal: str, relaxed: bool = False) -> str:
        """The whole query. To take integers as reals, as `relaxed` does, can only add models."""
        integers = () if relaxed else self.integers
        lines = [
            f"(declare-const {v} {'Int' if v in integers else 'Real'})" for v in self.variables
        ]
        return "\n".join([*lines, f"(assert {every([*self.assumptions, goal])})"])

    def variable(self, whole: bool = False) -> Sum:
        self.variables.append(f"{'n' if whole else 'x'}{len(self.variables)}")
        return Sum({self.variables[-1]: ONE})

    def assume(self, formula: str) -> None:
        self.assumptions.append(formula)

    def rational(self, term: Term) -> Sum:
        """A ball becomes a variable that may be anywhere in it."""
        if not isinstance(term, arb):
            return term if isinstance(term, Sum) else Sum({}, term)
        inside = self.variable()
        low, high = enclosure(term)
        if low is not None:
            self.assume(self.compare(inside, ">" if term > low else ">=", low))
        if high is not None:
            self.assume(self.compare(inside, "<" if term < high else "<=", high))
        return inside

    def compare(self, left: Term, relation: str, right: Term = ZERO) -> str:
        gap = self.rational(self.linear([(ONE, left), (-ONE, right)]))
        if not gap.factors:
            return "true" if _RELATIONS[relation](gap.constant, 0) else "false"
        if gap.whole:
            return f"({relation} {gap.text(gap.denominator)} 0)"
        return f"({relation} {gap.text()} 0.0)"

    def linear(self, parts: Iterable[tuple[fmpq, Term]]) -> Term:
        constant: Real = ZERO
        factors: dict[str, fmpq] = {}
        for scale, term in parts:
            if isinstance(term, Sum):
                for name, factor in term.factors.items():
                    factors[name] = factors.get(name, ZERO) + scale * factor
                term = term.constant
            constant += scale * term
        factors = {name: factor for name, factor in factors.items() if factor}
        if not factors:
            return constant
        rest = self.rational(constant)
        return Sum({**factors, **rest.factors}, rest.constant)

    def sum(self, terms: Iterable[Term]) -> Term:
        return self.linear([(ONE, term) for term in terms])

    def product(self, first: Term, second: Term) -> Term:
        if isinstance(first, fmpq):
            return self.linear([(first, second)]) if first else ZERO
        if isinstance(second, fmpq):
            return self.product(second, first)
        if isinstance(first, arb) and isinstance(second, arb):
            return first * second
        self.nonlinear = True
        left, right = self.rational(first), self.rational(second)
        if left.whole and right.whole:
            sides = f"{left.text(left.denominator)} {right.text(right.denominator)}"
            return self._define(f"(* {sides})", left.denominator * right.denominator)
        return self._define(f"(* {left.text()} {right.text()})")

    def choice(self, condition: str, chosen: Term, otherwise: Term) -> Term:
        if condition in ("true", "false"):
            return chosen if condition == "true" else otherwise
        yes, no = self.rational(chosen), self.rational(otherwise)
        scale = lcm(yes.denominator, no.denominator) if yes.whole and no.whole else None
        return self._define(f"(ite {condition} {yes.text(scale)} {no.text(scale)})", scale)

    def _define(self, text: str, scale: int | None = None) -> Term:
        """A variable for a real term, or for a whole one that is `scale` times the value."""
        if text not in self._defined:
            self._defined[text] = self.variable(whole=scale is not None)
            self.assume(f"(= {self.variables[-1]} {text})")
        return self.linear([(fmpq(1, scale or 1), self._defined[text])])

    def floor(self, term: Term) -> Term:
        x = self.rational(term)
        if not x.factors:
            return fmpq(x.constant.floor())
        if (key := f"floor {x.text()}") not in self._defined:
            whole = self._defined[key] = self.variable(whole=True)
            self.assume(self.compare(whole, "<=", x))
            self.assume(self.compare(x, "<", self.sum([whole, ONE])))
        return self._defined[key]

    def modulo(self, term: Term, base: int) -> Term:
        turns = self.floor(self.product(fmpq(1, base), term))
        return self.linear([(ONE, term), (fmpq(-base), turns)])
