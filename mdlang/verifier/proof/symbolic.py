"""One step of a network, and the definition of correct, as formulas.

Everything is exact but the sigmoid, which lies between tangents and chords. More of them are added
where a model strays from the curve.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TypeAlias

from flint import fmpq

from mdlang.exact import ACTIVATE, HALF, ONE, ZERO, Real, ball, capped, rational
from mdlang.network import Activation, Network, Reading
from mdlang.verifier.proof.query import Query, Term, every, literal, some
from mdlang.verifier.proof.solver import Model
from mdlang.verifier.rounding import enclosure

# For each sigmoid of a step, in order, the points at or below 0 where its curve is pinned.
Knots: TypeAlias = defaultdict[int, set[fmpq]]

_KNOTS_TO_A_UNIT = 32
_LAST_KNOT = fmpq(-60)
_CURVE_BITS = 22
_CLOSE_ENOUGH = fmpq(1, 2**11)


def fresh_knots() -> Knots:
    return defaultdict(lambda: {ZERO, fmpq(-2), fmpq(-6), fmpq(-16)})


class SymbolicStep:
    """`values` has a term for each unit, given terms for the state and numbers for the inputs."""

    def __init__(
        self,
        query: Query,
        network: Network,
        state: Sequence[Term],
        inputs: Sequence[int],
        knots: Knots,
    ) -> None:
        self._query = query
        self._knots = knots
        self._curves: dict[str, str] = {}
        before = dict(zip(network.remembered, state, strict=True))
        self.values: list[Term] = [ZERO] * len(network.units)
        for index in network.order:
            unit = network.units[index]
            terms: list[Term] = [fmpq(inputs[index])] if unit.role == "input" else []
            for edge in network.incoming[index]:
                source = before[edge.source] if edge.recurrent else self.values[edge.source]
                terms.append(query.product(rational(edge.weight), source))
            if unit.product and terms:
                terms = [query.product(*terms)]
            total = query.sum([*terms, rational(unit.bias) if unit.bias else ZERO])
            if isinstance(total, str):
                self.values[index] = query.named(
                    self._activate(unit.activation, query.named(total))
                )
            else:
                self.values[index] = capped(ACTIVATE[unit.activation](total))

    def _activate(self, activation: Activation, x: str) -> Term:
        query = self._query
        match activation:
            case "linear":
                return x
            case "relu":
                return _relu(x)
            case "step":
                return f"(ite (> {x} 0.0) 1.0 0.0)"
            case "abs":
                return f"(ite (> {x} 0.0) {x} (- {x}))"
            case "square":
                return query.product(x, x)
            case "floor":
                return query.floor(x)
            case "mod2":
                return query.modulo(x, 2)
            case "mod3":
                return query.modulo(x, 3)
            case "sigmoid":
                return self._sigmoid(x)
            case "tanh":
                return f"(- (* 2.0 {self._sigmoid(query.named(f'(* 2.0 {x})'))}) 1.0)"

    def _sigmoid(self, x: str) -> str:
        """By symmetry only the convex half, at and below 0, need be bounded."""
        query = self._query
        folded = query.watch(f"(ite (> {x} 0.0) (- {x}) {x})")
        if folded not in self._curves:
            height = query.watch(query.variable())
            knots = tuple(sorted(self._knots[len(self._curves)]))
            query.assume(_under_chords_over_tangents(knots).format(x=folded, y=height))
            self._curves[folded] = height
        height = self._curves[folded]
        return f"(ite (> {x} 0.0) (- 1.0 {height}) {height})"

    def sharpen(self, model: Model) -> bool:
        """Add knots round each point of a model that is off the curve. Was there any to add?"""
        added = False
        for number, (folded, height) in enumerate(self._curves.items()):
            x = max(model[folded], _LAST_KNOT)
            true = ACTIVATE["sigmoid"](x)
            if not abs(true - model[height]) < true * _CLOSE_ENOUGH:
                scaled = x * _KNOTS_TO_A_UNIT
                near = {fmpq(end, _KNOTS_TO_A_UNIT) for end in (scaled.floor(), scaled.ceil())}
                added |= not near <= self._knots[number]
                self._knots[number] |= near
        return added


def _relu(x: str) -> str:
    return f"(ite (> {x} 0.0) {x} 0.0)"


def _ends(value: Real) -> tuple[fmpq, fmpq]:
    low, high = (value, value) if isinstance(value, fmpq) else enclosure(value, _CURVE_BITS)
    assert low is not None and high is not None
    return low, high


@cache
def _tangent(knot: fmpq) -> str:
    """Under the tangent all along x <= 0, though its slope is rounded."""
    height = ACTIVATE["sigmoid"](knot)
    gentle, steep = _ends(height * (1 - height))
    at_knot = _ends(height)[0] + (steep - gentle) * knot
    return f"(>= {{y}} (+ {literal(at_knot - steep * knot)} (* {literal(steep)} {{x}})))"


@cache
def _chord(left: fmpq, right: fmpq) -> str:
    """Over the curve between two knots, and level with its left end beyond that one."""
    low, high = (_ends(ACTIVATE["sigmoid"](knot))[1] for knot in (left, right))
    slope = (high - low) / (right - left)
    line = f"(+ {literal(low - slope * left)} (* {literal(slope)} {{x}}))"
    return (
        f"(ite (<= {{x}} {literal(left)}) (<= {{y}} {literal(low)}) "
        f"(or (> {{x}} {literal(right)}) (<= {{y}} {line})))"
    )


def _under_chords_over_tangents(knots: Sequence[fmpq]) -> str:
    chords = [_chord(left, right) for left, right in pairwise(knots)]
    return every(["(> {y} 0.0)", f"(<= {{y}} {literal(HALF)})", *map(_tangent, knots), *chords])


class SymbolicOutputs:
    """The chances that outputs stand for, against formulas that say which symbols are legal."""

    def __init__(
        self, query: Query, outputs: Sequence[Term], reading: Reading, legal: Sequence[str]
    ) -> None:
        self._legal = legal
        self._softmax = reading == "softmax"
        named = [query.named(output) for output in outputs]
        if self._softmax:
            self._masses = named
            return
        if reading == "binary":
            one = query.named(f"(ite (> {named[0]} 1.0) 1.0 {_relu(named[0])})")
            self._masses = [f"(- 1.0 {one})", one]
        else:
            silent = every(f"(<= {output} 0.0)" for output in named)
            self._masses = [query.named(f"(ite {silent} 1.0 {_relu(x)})") for x in named]
        self._total = query.named(f"(+ {' '.join(self._masses)})")

    def illegal_over(self, limit: fmpq) -> str:
        """Holds at least wherever the illegal symbols together get more than the limit."""
        pairs = list(zip(self._legal, self._masses, strict=True))
        if not self._softmax:
            parts = " ".join(f"(ite {legal} 0.0 {mass})" for legal, mass in pairs)
            return f"(> (+ {parts}) (* {literal(limit)} {self._total}))"
        # Enough: each illegal symbol has at most its share of the limit, against some legal one.
        gap = _log_below(limit / (1 - limit) / (len(pairs) - 1))
        return some(
            every([f"(not {legal})", *(f"(=> {ok} (> (- {x} {y}) {gap}))" for ok, y in pairs)])
            for legal, x in pairs
        )

    def legal_under(self, limit: fmpq, or_at: bool) -> str:
        """Holds at least wherever a legal symbol gets less than the limit, or just that."""
        pairs = list(zip(self._legal, self._masses, strict=True))
        if not self._softmax:
            share = f"(* {literal(limit)} {self._total})"
            under = "<=" if or_at else "<"
            return some(f"(and {legal} ({under} {mass} {share}))" for legal, mass in pairs)
        gap = _log_below((ONE / limit - 1) / (len(pairs) - 1))
        return some(
            f"(and {legal} (>= (- {y} {x}) {gap}))"
            for own, (legal, x) in enumerate(pairs)
            for other, (_, y) in enumerate(pairs)
            if other != own
        )


def _log_below(value: fmpq) -> str:
    return literal(_ends(ball(value).log())[0])
