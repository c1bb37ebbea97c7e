"""One step of a network, as formulas.

Everything is exact but the sigmoid, which lies between tangents and chords. More of them are added
where a model strays from the curve.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import pairwise
from typing import TypeAlias

from flint import fmpq

from mdlang.exact import ACTIVATE, HALF, ONE, ZERO, Real, ball, capped, rational
from mdlang.network import Activation, Network
from mdlang.verifier.proof.query import Query, Sum, Term, every, literal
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
    """`values` has a term for each `wanted` unit, given terms for the state and the inputs."""

    def __init__(
        self,
        query: Query,
        network: Network,
        state: Sequence[Term],
        inputs: Sequence[int],
        knots: Knots,
        wanted: Iterable[int],
    ) -> None:
        self._query = query
        self._knots = knots
        self._constants: dict[str, Real] = {}
        self._named: dict[tuple[Activation, str], Sum] = {}
        self._curves: dict[str, tuple[Sum, Sum]] = {}
        before = dict(zip(network.remembered, state, strict=True))
        self.values: list[Term] = [ZERO] * len(network.units)
        needed = set(wanted)
        for index in reversed(network.order):
            if index in needed:
                needed |= {edge.source for edge in network.incoming[index] if not edge.recurrent}
        for index in filter(needed.__contains__, network.order):
            unit = network.units[index]
            terms: list[Term] = [fmpq(inputs[index])] if unit.role == "input" else []
            for edge in network.incoming[index]:
                source = before[edge.source] if edge.recurrent else self.values[edge.source]
                terms.append(query.product(rational(edge.weight), source))
            if unit.product and terms:
                terms = [reduce(query.product, terms)]
            total = query.sum([*terms, rational(unit.bias) if unit.bias else ZERO])
            self.values[index] = self._value(unit.activation, total)

    def _value(self, activation: Activation, x: Term) -> Term:
        """An irrational constant gets one variable, so that it cancels where it is used twice."""
        if activation == "linear":
            return x if isinstance(x, Sum) else capped(x)
        query = self._query
        x = query.rational(x)
        if not all(name in self._constants for name in x.factors):
            return self._activate(activation, x)
        known = sum((f * self._constants[name] for name, f in x.factors.items()), x.constant)
        value = capped(ACTIVATE[activation](known))
        if isinstance(value, fmpq):
            return value
        if activation in ("relu", "abs"):
            return self._activate(activation, x)
        if (key := (activation, x.text())) not in self._named:
            self._named[key] = query.rational(value)
            self._constants[query.variables[-1]] = value
        return self._named[key]

    def _activate(self, activation: Activation, x: Sum) -> Term:
        query = self._query
        match activation:
            case "linear":
                return x
            case "relu":
                return relu(query, x)
            case "step":
                return query.choice(query.compare(x, ">"), ONE, ZERO)
            case "abs":
                return query.choice(query.compare(x, ">"), x, query.product(-ONE, x))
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
                doubled = self._sigmoid(query.product(fmpq(2), x))
                return query.linear([(fmpq(2), doubled), (-ONE, ONE)])

    def _sigmoid(self, x: Term) -> Term:
        """By symmetry only the convex half, at and below 0, need be bounded."""
        query = self._query
        upper_half = query.compare(x, ">")
        folded = query.rational(query.choice(upper_half, query.product(-ONE, x), x))
        if (key := folded.text()) not in self._curves:
            height = query.variable()
            knots = sorted(self._knots[len(self._curves)])
            query.assume(_under_chords_over_tangents(knots).format(x=key, y=height.text()))
            self._curves[key] = folded, height
        _, height = self._curves[key]
        return query.choice(upper_half, query.linear([(ONE, ONE), (-ONE, height)]), height)

    def sharpen(self, model: Model) -> bool:
        """Add knots round each point of a model that is off the curve. Was there any to add?"""
        added = False
        for number, (folded, height) in enumerate(self._curves.values()):
            x = max(folded.at(model), _LAST_KNOT)
            true = ACTIVATE["sigmoid"](x)
            if not abs(ball(true) - height.at(model)) < true * _CLOSE_ENOUGH:
                scaled = x * _KNOTS_TO_A_UNIT
                near = {fmpq(end, _KNOTS_TO_A_UNIT) for end in (scaled.floor(), scaled.ceil())}
                added |= not near <= self._knots[number]
                self._knots[number] |= near
        return added


def relu(query: Query, x: Term) -> Term:
    if isinstance(x, Sum):
        return query.choice(query.compare(x, ">"), x, ZERO)
    return ACTIVATE["relu"](x)


def ends(value: Real) -> tuple[fmpq, fmpq]:
    low, high = (value, value) if isinstance(value, fmpq) else enclosure(value, _CURVE_BITS)
    assert low is not None and high is not None
    return low, high


@cache
def _tangent(knot: fmpq) -> str:
    """Under the tangent all along x <= 0, though its slope is rounded."""
    height = ACTIVATE["sigmoid"](knot)
    gentle, steep = ends(height * (1 - height))
    at_knot = ends(height)[0] + (steep - gentle) * knot
    return f"(>= {{y}} (+ {literal(at_knot - steep * knot)} (* {literal(steep)} {{x}})))"


@cache
def _chord(left: fmpq, right: fmpq) -> str:
    """Over the curve between two knots, and level with its left end beyond that one."""
    low, high = (ends(ACTIVATE["sigmoid"](knot))[1] for knot in (left, right))
    slope = (high - low) / (right - left)
    line = f"(+ {literal(low - slope * left)} (* {literal(slope)} {{x}}))"
    return (
        f"(ite (<= {{x}} {literal(left)}) (<= {{y}} {literal(low)}) "
        f"(or (> {{x}} {literal(right)}) (<= {{y}} {line})))"
    )


def _under_chords_over_tangents(knots: Sequence[fmpq]) -> str:
    chords = [_chord(left, right) for left, right in pairwise(knots)]
    return every(["(> {y} 0.0)", f"(<= {{y}} {literal(HALF)})", *map(_tangent, knots), *chords])
