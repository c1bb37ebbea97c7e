"""One step of a network, as formulas. Everything is exact but the sigmoid."""

from collections.abc import Iterable, Sequence
from functools import reduce

from flint import fmpq

from mdlang.exact import ACTIVATE, ONE, ZERO, Real, capped, rational
from mdlang.network import Activation, Network
from mdlang.verifier.proof.curves import SIGMOID, Curves, Knots
from mdlang.verifier.proof.query import Query, Sum, Term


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
        self.curves = Curves(query, knots)
        self._constants: dict[str, Real] = {}
        self._named: dict[tuple[Activation, str], Sum] = {}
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
        folded = query.choice(upper_half, query.product(-ONE, x), x)
        height = self.curves.height(SIGMOID, folded)
        return query.choice(upper_half, query.linear([(ONE, ONE), (-ONE, height)]), height)


def relu(query: Query, x: Term) -> Term:
    if isinstance(x, Sum):
        return query.choice(query.compare(x, ">"), x, ZERO)
    return ACTIVATE["relu"](x)
