"""What is asked of a step's exact outputs. Each gives None where the balls are too wide to tell."""

import math
from collections.abc import Callable
from functools import reduce

from flint import arb, fmpq

from mdlang import exact
from mdlang.exact import Real
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Reading

TIE = -1
_FLOAT_BITS = 50
_TIE_BITS = 900  # irrational chances that agree this far are taken to be equal
# Numbers in the same order as the chances, and equal where those are.
_RANKED: dict[Reading, Callable[[list[Real]], list[Real]]] = {
    "normalised": lambda outputs: list(map(exact.ACTIVATE["relu"], outputs)),
    "softmax": list,
    "binary": lambda outputs: [exact.HALF, *outputs],
    "numeric": list,
}


def nearest_float(value: Real) -> float | None:
    if isinstance(value, fmpq):
        try:
            return int(value.p) / int(value.q)
        except OverflowError:
            return math.inf if value > 0 else -math.inf
    if not value.is_finite():
        return None
    is_tight = value.rel_accuracy_bits() > _FLOAT_BITS or float(value.abs_upper()) == 0
    return float(value.mid()) + 0.0 if is_tight or float(value.abs_lower()) == math.inf else None


def _read(outputs: list[Real], reading: Reading) -> list[Real]:
    if reading == "softmax":  # a large power of e cannot be enclosed tightly
        largest = max(outputs, key=lambda x: exact.ball(x).mid())
        outputs = [exact.ZERO if x is largest else x - largest for x in outputs]
    return exact.READ[reading](outputs)


class Questions:
    def __init__(self, reading: Reading, alphabet: Alphabet) -> None:
        self.reading, self.alphabet = reading, alphabet

    def read(self, outputs: list[Real], _: int) -> list[float | None] | None:
        floats = list(map(nearest_float, _read(outputs, self.reading)))
        return None if None in floats else floats

    def likeliest(self, outputs: list[Real], _: int) -> int | None:
        ranked = _RANKED[self.reading](outputs)
        leaders = [n for n, x in enumerate(ranked) if not any(other > x for other in ranked)]
        if len(leaders) == 1:
            return leaders[0]
        tied = [ranked[n] for n in leaders]
        if all(isinstance(x, fmpq) for x in tied):
            return TIE
        span = exact.ball(reduce(exact.hull, tied))
        return TIE if span.rel_accuracy_bits() > _TIE_BITS else None

    def surprisal(self, outputs: list[Real], target: int) -> float | None:
        if self.reading == "softmax":
            largest = max(outputs, key=lambda x: exact.ball(x).mid())
            total = sum((exact.ball(x - largest).exp() for x in outputs), arb(0))
            nats = total.log() + (largest - outputs[target])
        elif (chance := _read(outputs, self.reading)[target]) == 0:
            return math.inf
        elif isinstance(chance, fmpq) and chance.height_bits() < 1000:
            return 0.0 - math.log2(int(chance.p) / int(chance.q))
        else:
            nats = -exact.ball(chance).log()
        bits = nats / arb.const_log2()
        if bits.is_finite() and bits.rad() < 2.0**-_FLOAT_BITS:
            return max(0.0, float(bits.mid()))
        return nearest_float(bits)

    def error_bits(self, outputs: list[Real], target: int) -> float | None:
        """E(|error|), and a sign bit unless it is 0, for each output that is scored."""
        alphabet, total = self.alphabet, 0.0
        rows = alphabet.row(target), alphabet.scales(target)
        for output, wanted, scale in zip(outputs, *rows, strict=True):
            if wanted is not None:
                scaled = output * scale + exact.HALF
                if (length := _bit_length(exact.ACTIVATE["floor"](scaled) - wanted)) is None:
                    return None
                total += 2 * length + 2 if length else 1
        return total


def _bit_length(error: Real) -> float | None:
    """Of a whole number."""
    if isinstance(error, fmpq):
        return int(error.p).bit_length()
    if not abs(error) > 1:
        return None
    length = exact.ACTIVATE["floor"](abs(error).log() / arb.const_log2()) + 1
    return nearest_float(length)
