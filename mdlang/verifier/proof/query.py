"""Formulas in SMT-LIB text, with constants folded as they are built."""

from collections.abc import Iterable
from typing import TypeAlias

from flint import arb, fmpq

from mdlang.exact import ONE, ZERO, Real
from mdlang.verifier.rounding import enclosure

# A known number, or the text of a real-valued term.
Term: TypeAlias = Real | str


def literal(value: fmpq | int) -> str:
    size = abs(fmpq(value))
    text = f"{size.p}.0" if size.q == 1 else f"(/ {size.p}.0 {size.q}.0)"
    return f"(- {text})" if value < 0 else text


def every(formulas: Iterable[str]) -> str:
    return f"(and true {' '.join(formulas)})"


def some(formulas: Iterable[str]) -> str:
    return f"(or false {' '.join(formulas)})"


class Query:
    """Variables and what is assumed of them. The solver reports the values of `watched`."""

    def __init__(self) -> None:
        self.integers: list[str] = []
        self.watched: list[str] = []
        self.nonlinear = False
        self._lines: list[str] = []
        self._names: dict[str, str] = {}

    def script(self, goal: str, relaxed: bool = False) -> str:
        """The whole query. To take integers as reals, as `relaxed` does, can only add models."""
        declare = (
            "(declare-const {0} Real)"
            if relaxed
            else "(declare-const {0}i Int)(define-fun {0} () Real (to_real {0}i))"
        )
        return "\n".join([*map(declare.format, self.integers), *self._lines, f"(assert {goal})"])

    def variable(self, integer: bool = False) -> str:
        if integer:
            self.integers.append(f"n{len(self.integers)}")
            return self.integers[-1]
        name = f"x{len(self._lines)}"
        self._lines.append(f"(declare-const {name} Real)")
        return name

    def assume(self, formula: str) -> None:
        self._lines.append(f"(assert {formula})")

    def text(self, term: Term) -> str:
        """A ball becomes a variable that may be anywhere in it."""
        if not isinstance(term, arb):
            return term if isinstance(term, str) else literal(term)
        name = self.variable()
        low, high = enclosure(term)
        if low is not None:
            self.assume(f"({'>' if term > low else '>='} {name} {literal(low)})")
        if high is not None:
            self.assume(f"({'<' if term < high else '<='} {name} {literal(high)})")
        return name

    def named(self, term: Term) -> str:
        """A short name for a term, the same one for the same text."""
        text = self.text(term)
        if text.isalnum():
            return text
        if text not in self._names:
            self._names[text] = f"x{len(self._lines)}"
            self._lines.append(f"(define-fun {self._names[text]} () Real {text})")
        return self._names[text]

    def watch(self, term: Term) -> str:
        self.watched.append(self.named(term))
        return self.watched[-1]

    def compare(self, left: Term, relation: str, right: Term) -> str:
        return f"({relation} {self.text(left)} {self.text(right)})"

    def sum(self, terms: Iterable[Term]) -> Term:
        unknown = []
        constant: Real = ZERO
        for term in terms:
            if isinstance(term, str):
                unknown.append(term)
            else:
                constant += term
        if not unknown:
            return constant
        if not constant == 0:  # noqa: SIM201 (a ball may be neither equal nor unequal)
            unknown.append(self.text(constant))
        return unknown[0] if len(unknown) == 1 else f"(+ {' '.join(unknown)})"

    def product(self, *terms: Term) -> Term:
        constant: Real = ONE
        unknown = []
        for term in terms:
            if isinstance(term, str):
                unknown.append(term)
            else:
                constant *= term
        if not unknown or constant == 0:
            return ZERO if unknown else constant
        self.nonlinear |= len(unknown) + isinstance(constant, arb) > 1
        if not constant == 1:  # noqa: SIM201
            unknown.append(self.text(constant))
        return unknown[0] if len(unknown) == 1 else f"(* {' '.join(unknown)})"

    def linear(self, parts: Iterable[tuple[fmpq, Term]]) -> Term:
        return self.sum([self.product(factor, term) for factor, term in parts])

    def floor(self, term: Term) -> str:
        x = self.named(term)
        if (key := f"floor {x}") not in self._names:
            whole = self._names[key] = self.variable(integer=True)
            self.assume(f"(and (<= {whole} {x}) (< {x} (+ {whole} 1.0)))")
        return self._names[key]

    def modulo(self, term: Term, base: int) -> Term:
        turns = self.floor(self.product(fmpq(1, base), term))
        return self.linear([(ONE, term), (fmpq(-base), turns)])
