"""The verifier's test of one step, in float64, for a scorer that holds networks to a task."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from mdlang.compiler.llvm import LANES, Value
from mdlang.compiler.lowering import LOWER, softmax_masses
from mdlang.compiler.program import Array
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Reading

_SAME_NUMBER = 1e-9


def rows(outputs: int) -> int:
    return max(2, outputs)


def demand_table(alphabet: Alphabet, legal: Sequence[Collection[int]]) -> Array:
    """`[block, target, lane]` is 1 where the target is legal; a node with none is not judged.

    For a numeric output, row 0 says whether it is judged, and row 1 what it must be.
    """
    table = np.zeros((-(-len(legal) // LANES), rows(len(alphabet.outputs)), LANES))
    for node, targets in enumerate(legal):
        block, lane = divmod(node, LANES)
        for target in targets:
            if alphabet.numeric:
                table[block, :, lane] = 1, target
            else:
                table[block, target, lane] = 1
    return table


def _of_masses(masses: list[Value], legal: list[Value], tolerance: Value) -> Value:
    is_uniform = sum(masses[1:], masses[0]).equals(0.0)
    masses = [is_uniform.select(1.0, mass) for mass in masses]
    limit = sum(masses[1:], masses[0]) * tolerance
    illegal = starved = judged = tolerance * 0.0
    for mass, flag in zip(masses, legal, strict=True):
        illegal += (flag > 0.0).select(0.0, mass)
        starved += (mass > limit).select(0.0, flag)
        judged += flag
    return (illegal <= limit).select(starved, judged)


def _of_chance(outputs: list[Value], legal: list[Value], tolerance: Value) -> Value:
    one = (outputs[0] > 1.0).select(1.0, LOWER["relu"](outputs[0]))
    return _of_masses([one * -1.0 + 1.0, one], legal, tolerance)


def _of_number(outputs: list[Value], table: list[Value], _: Value) -> Value:
    return (abs(outputs[0] - table[1]) < _SAME_NUMBER).select(0.0, table[0])


# From the outputs, a block's rows and the tolerance: above 0 in each lane that is at fault.
FAULTS: dict[Reading, Callable[[list[Value], list[Value], Value], Value]] = {
    "normalised": lambda outputs, *rest: _of_masses([*map(LOWER["relu"], outputs)], *rest),
    "softmax": lambda outputs, *rest: _of_masses(softmax_masses(outputs), *rest),
    "binary": _of_chance,
    "numeric": _of_number,
}
