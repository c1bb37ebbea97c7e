"""A stack as the digits of one unit."""

from collections.abc import Mapping
from fractions import Fraction

from mdlang.circuits.circuit import ONE, Circuit, Source, Sum, added
from mdlang.network import Code


def above_zero(circuit: Circuit, code: Code, terms: Sum) -> Sum:
    """1 where a sum is at least 1, and 0 where it is at most 0."""
    if "step" in code.activations:
        return added((1, circuit.add("h", terms, "step")))
    rest = added((1, ONE), (-1, circuit.add("h", terms, "relu")))
    return added((1, ONE), (-1, circuit.add("h", rest, "relu")))


def stack_tops(
    circuit: Circuit, code: Code, pushes: Mapping[str, Sum], pop: Sum, replaces: bool
) -> dict[str, Sum]:
    """For each entry, 1 while it is on top. `replaces` says that a step may both pop and push."""
    is_whole = code.products and "floor" in code.activations
    build = _whole if is_whole else _fractional
    if is_whole and len(pushes) == 2 and "mod2" in code.activations and not replaces:
        build = _binary
    ranks = build(circuit, code, [*pushes.values()], pop, replaces)
    ranks.append({})
    return {entry: added((1, ranks[n]), (-1, ranks[n + 1])) for n, entry in enumerate(pushes)}


def _whole(circuit: Circuit, code: Code, pushes: list[Sum], pop: Sum, replaces: bool) -> list[Sum]:
    """The top is the last digit of an integer. Gives whether it is at least each digit."""
    by_mod3 = len(pushes) == 2 and "mod3" in code.activations
    base = 3 if by_mod3 else 1 << len(pushes).bit_length()  # which float64 divides by exactly
    stack = circuit.add("h", {})
    shrink, grow = added((Fraction(1, base) - 1, pop)), added(*((base - 1, p) for p in pushes))
    scales = [shrink, grow] if replaces else [added((1, shrink), (1, grow))]
    kept = Source(stack.name, True)
    for scale in scales:
        factor = circuit.add("h", added((1, ONE), (1, scale)))
        kept = circuit.add("h", {factor: 1, kept: 1}, "linear" if scale is grow else "floor", True)
    circuit.feed(stack.name, added((1, kept), *enumerate(pushes, start=1)))
    if by_mod3:
        top = circuit.add("h", {stack: 1}, "mod3")
    else:
        top = circuit.add(
            "h", {stack: 1, circuit.add("h", {stack: Fraction(1, base)}, "floor"): -base}
        )
    return [above_zero(circuit, code, added((1, top), (-n, ONE))) for n in range(len(pushes))]


def _binary(circuit: Circuit, code: Code, pushes: list[Sum], pop: Sum, replaces: bool) -> list[Sum]:
    """Base 2 with the digits 1 and 2, in which float64 holds 52 entries."""
    assert not replaces
    stack = circuit.add("h", {})
    factor = circuit.add(
        "h", added((1, ONE), (Fraction(-1, 2), pop), *((1, push) for push in pushes))
    )
    lowered = circuit.add("h", added((1, Source(stack.name, True)), (-1, pop)))
    kept = circuit.add("h", {factor: 1, lowered: 1}, "floor", True)
    circuit.feed(stack.name, added((1, kept), *enumerate(pushes, start=1)))
    filled = above_zero(circuit, code, {stack: 1})
    return [filled, added((1, filled), (-1, circuit.add("h", {stack: 1}, "mod2")))]


def _fractional(
    circuit: Circuit, code: Code, pushes: list[Sum], pop: Sum, replaces: bool
) -> list[Sum]:
    """The top is the first digit of a fraction, which is bounded, so that relu can switch it off.

    Digits are odd, which leaves a gap between them (Siegelmann and Sontag, 1995).
    """
    base, stack = 2 << (len(pushes) - 1).bit_length(), circuit.add("h", {})
    digits = range(1, 2 * len(pushes), 2)
    ranks = [above_zero(circuit, code, added((base, stack), (1 - d, ONE))) for d in digits]
    under = circuit.add("h", added((base, stack), (1, ranks[0]), *((-2, rank) for rank in ranks)))

    def chosen(switch: Sum, off: Sum, on: Sum) -> Sum:
        sides = added((1, off), (-1, switch)), added((1, on), (1, switch), (-1, ONE))
        return {circuit.add("h", side, "relu"): 1 for side in sides}

    kept = chosen(pop, {Source(stack.name, True): 1}, {Source(under.name, True): 1})
    pushed = added((Fraction(1, base), added((1, kept), *zip(digits, pushes, strict=True))))
    circuit.feed(stack.name, chosen(added(*((1, p) for p in pushes)), kept, pushed))
    return ranks
