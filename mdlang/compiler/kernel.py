"""What the two kernels that run one network have in common: their arguments and their rows.

Each lane is a sequence, and one whose `goes_on` is 0 first clears its state. A state is the
remembered values; then, with checks, their radii if they have any, and the doubt. A step's result
is the kept values; then, with checks, how far they may be off.
"""

import ctypes
from typing import NamedTuple

from mdlang.compiler.arithmetic import Checks
from mdlang.compiler.llvm import LANES

VECTOR_BYTES = 8 * LANES
ARGUMENTS = ("steps", "inputs", "goes_on", "state", "values", "stride")
SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(ARGUMENTS))


class Style(NamedTuple):
    """Unless there is a radius for `each` kept value, a step has only the sum of them all."""

    checks: Checks = "none"
    each: bool = False
