"""Whether a recogniser accepts, from its machines' configurations alone."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from mdlang.machines.machine import Configuration
from mdlang.parts.parts import INPUT, Parts

Joint: TypeAlias = tuple[Configuration | None, ...]  # each machine's, or None where it is stuck
Acceptor: TypeAlias = Callable[[Joint], bool]


def acceptor(parts: Parts) -> Acceptor | None:
    """None unless the one output is made of the machines' values, by sums and products."""
    machines, names = parts.machines, [machine.name for machine in parts.machines]
    equations = {unit.name: (unit, terms) for unit, terms in parts.equations if unit.role != INPUT}
    known = {*names, *equations}
    for unit, terms in equations.values():
        if unit.activation != "linear" or any(t.recurrent or t.source not in known for t in terms):
            return None
    if not names or parts.families or len(parts.outputs) != 1 or any(m.amounts for m in machines):
        return None
    (output,) = parts.outputs.values()

    @cache
    def accepts(values: tuple[Fraction, ...]) -> bool:
        @cache
        def value(name: str) -> Fraction:
            if name in names:
                return values[names.index(name)]
            unit, terms = equations[name]
            each = [term.weight.value * value(str(term.source)) for term in terms]
            total = math.prod(each) if unit.product and each else sum(each)
            return Fraction(total) + (unit.bias.value if unit.bias else 0)

        return 2 * value(output) > 1

    def accepts_at(joint: Joint) -> bool:
        said = (m.answers(at) if at else {} for m, at in zip(machines, joint, strict=True))
        return accepts(tuple(answers.get(None, Fraction(0)) for answers in said))

    return accepts_at
