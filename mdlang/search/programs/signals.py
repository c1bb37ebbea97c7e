"""Signals: expressions that have a value at each step of a sequence."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from mdlang.network import Activation

# `target` is an output as the corpus gives it, `state` what the enclosing `loop` was a step ago,
# and `hole` an argument of a template.
Leaf = Literal["one", "input", "target", "state", "hole"]
Operation = Leaf | Literal["sum", "product", "prev", "loop"] | Activation
Operand: TypeAlias = "Signal | Fraction | int"
_UNIT_BITS = 10
_EDGE_BITS = 9


class Signal:
    """Signals that are spelt alike are equal. Only a sum has `weights`, and it holds no sum."""

    def __init__(
        self,
        operation: Operation,
        arguments: tuple["Signal", ...] = (),
        weights: tuple[Fraction, ...] = (),
        number: int = 0,
    ) -> None:
        self.operation, self.arguments = operation, arguments
        self.weights, self.number = weights, number
        inside = [argument.spelling for argument in arguments] or [str(number)]
        if weights:
            inside = [f"{weight}*{text}" for weight, text in zip(weights, inside, strict=True)]
        self.spelling: str = f"{operation}({','.join(inside)})"
        self.is_open: bool = operation == "state" or (
            operation != "loop" and any(argument.is_open for argument in arguments)
        )

    def __hash__(self) -> int:
        return hash(self.spelling)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signal) and self.spelling == other.spelling

    def __repr__(self) -> str:
        return self.spelling

    @property
    def terms(self) -> list[tuple["Signal", Fraction]]:
        if self.operation == "sum":
            return list(zip(self.arguments, self.weights, strict=True))
        return [(self, Fraction(1))]

    def __add__(self, other: Operand) -> "Signal":
        return total([(self, 1), (other, 1)])

    def __sub__(self, other: Operand) -> "Signal":
        return total([(self, 1), (other, -1)])

    def __rsub__(self, other: Operand) -> "Signal":
        return total([(other, 1), (self, -1)])

    def __neg__(self) -> "Signal":
        return self * -1

    def __mul__(self, other: Operand) -> "Signal":
        if not isinstance(other, Signal):
            return total([(self, other)])
        if ONE in (self, other):
            return other if self == ONE else self
        if self == other:
            return apply("square", self)
        return Signal("product", tuple(sorted((self, other), key=repr)))

    @cached_property
    def parts(self) -> dict["Signal", int]:
        """This signal and all within it, each with about the bits that it adds to a network."""
        if self.operation == "sum":
            own = sum(_EDGE_BITS + weight_bits(weight) for weight in self.weights)
        elif self.operation == "prev":
            own = (_UNIT_BITS + _EDGE_BITS) * (self.arguments[0].operation in ("prev", "one")) + 1
        else:
            own = _UNIT_BITS * bool(self.arguments)
            own += _EDGE_BITS * sum(argument.operation != "sum" for argument in self.arguments)
        parts: dict[Signal, int] = {}
        for argument in self.arguments:
            parts |= argument.parts
        return parts | {self: own}


ONE, STATE = Signal("one"), Signal("state")


def weight_bits(weight: Fraction) -> int:
    return 2 * (weight.numerator.bit_length() + weight.denominator.bit_length() - 2)


def bits_of(signals: Iterable[Signal]) -> int:
    """About the model bits of signals together: what they share is paid for once."""
    parts: dict[Signal, int] = {}
    for signal in signals:
        parts |= signal.parts
    return sum(parts.values())


def total(terms: Iterable[tuple[Operand, Fraction | int]]) -> Signal:
    weights: dict[Signal, Fraction] = {}
    for operand, factor in terms:
        inner = operand.terms if isinstance(operand, Signal) else [(ONE, Fraction(operand))]
        for signal, weight in inner:
            weights[signal] = weights.get(signal, 0) + weight * factor
    kept = sorted(filter(weights.get, weights), key=repr)
    if len(kept) == 1 and weights[kept[0]] == 1:
        return kept[0]
    return Signal("sum", tuple(kept), tuple(weights[signal] for signal in kept))


def added(signals: Iterable[Signal]) -> Signal:
    return total((signal, 1) for signal in signals)


def apply(activation: Activation, signal: Signal) -> Signal:
    return Signal(activation, (signal,))


def prev(signal: Signal, steps: int = 1) -> Signal:
    for _ in range(steps):
        signal = total((Signal("prev", (term,)), weight) for term, weight in signal.terms)
    return signal


def loop(update: Callable[[Signal], Signal]) -> Signal:
    """The signal that is `update` of its own value a step ago, which is at first 0."""
    return Signal("loop", (update(STATE),))


def unrolled(looped: Signal) -> Signal:
    """A loop's update, with `prev` of the loop for its state."""

    def closed(signal: Signal) -> Signal:
        if signal.operation == "state":
            return prev(looped)
        if not signal.is_open:
            return signal
        arguments = tuple(map(closed, signal.arguments))
        if signal.operation == "sum":
            return total(zip(arguments, signal.weights, strict=True))
        return Signal(signal.operation, arguments)

    return closed(looped.arguments[0])


def step(signal: Signal) -> Signal:
    return apply("step", signal)


def relu(signal: Signal) -> Signal:
    return apply("relu", signal)


def size(signal: Signal) -> Signal:
    return apply("abs", signal)


def nonzero(signal: Signal) -> Signal:
    return step(size(signal))


def larger(first: Signal, second: Signal) -> Signal:
    return first + relu(second - first)


def smaller(first: Signal, second: Signal) -> Signal:
    return first - relu(first - second)


def quotient(signal: Signal, divisor: int) -> Signal:
    """Of a whole number. The added half keeps float64 from falling just short of a multiple."""
    is_exact = divisor.bit_count() == 1
    return apply("floor", (signal if is_exact else signal + Fraction(1, 2)) * Fraction(1, divisor))


def remainder(signal: Signal, divisor: int) -> Signal:
    if divisor <= 3:
        return apply("mod2" if divisor == 2 else "mod3", signal)
    return signal - quotient(signal, divisor) * divisor


def running_sum(signal: Signal) -> Signal:
    return loop(lambda state: state + signal)


def _summand(signal: Signal) -> Signal | None:
    """What a running sum adds at each step."""
    summand = signal.arguments[0] - STATE if signal.operation == "loop" else STATE
    return None if summand.is_open else summand


def with_sums_joined(signal: Signal) -> Signal:
    """The same values, with each sum of running sums as one running sum."""
    arguments = tuple(map(with_sums_joined, signal.arguments))
    if signal.operation != "sum":
        return Signal(signal.operation, arguments, number=signal.number)
    terms = [*zip(arguments, signal.weights, strict=True)]
    summands = [(summand, weight) for term, weight in terms if (summand := _summand(term))]
    if len(summands) < 2:
        return total(terms)
    return total(term for term in terms if not _summand(term[0])) + running_sum(total(summands))


def running_maximum(signal: Signal) -> Signal:
    return loop(lambda state: larger(state, signal))
