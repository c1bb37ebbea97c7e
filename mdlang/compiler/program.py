"""A network as data: what the general scorer is handed, laid out in memory."""

from typing import Annotated, Any, TypeAlias, get_args, get_type_hints

import numpy as np

from mdlang import limits

Array: TypeAlias = Any

# An instruction works on an accumulator and one column of unit values.
# After these come the activations, in code order: add the bias, apply, store, and clear.
ADD, ADD_PREVIOUS, MULTIPLY, MULTIPLY_PREVIOUS, STOP, ACTIVATE = range(6)
MOST_INSTRUCTIONS = limits.SEARCH_EDGES + 2 * limits.SEARCH_UNITS + 2


def layout(record: type) -> np.dtype[np.void]:
    """The dtype of a class that only declares fields; an array is `Annotated[Array, kind, n]`."""
    fields: list[tuple[Any, ...]] = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        if details := get_args(hint)[1:]:
            fields.append((name, *details))
        else:
            fields.append((name, {int: np.int64, float: np.float64}.get(hint) or layout(hint)))
    return np.dtype(fields, align=True)


class Program:
    """Two runs of instructions, each ending in STOP: the core from 0, and the tail from `tail`.

    The core computes the units that `prev` reads, and what they need. Units that no instruction
    stores keep the values that an earlier program left in their columns.
    """

    tail: int
    budget: float  # the scorer gives up once either estimate of `FORECAST` passes this
    least_chance: float  # a chance under this counts as this much
    stale_block: int  # it also gives up after this block if the bits so far are `stale_bits`
    stale_bits: float
    bits: float
    blocks_passed: int
    floored: float  # how many targets `least_chance` was used for, and how many faults there were
    # For a scorer that judges: the address of a `demand_table`, and what a fault adds to the bits.
    demands: int
    tolerance: float
    fault_bits: float
    # Addresses of the arrays of `Blocks`.
    values: int
    heads: int
    rounds: int
    forecasts: int
    blocks: int
    block_bytes: int
    outputs: Annotated[Array, np.int64, limits.SEARCH_UNITS]  # each output's column
    operation: Annotated[Array, np.int64, MOST_INSTRUCTIONS]
    column: Annotated[Array, np.int64, MOST_INSTRUCTIONS]
    weight: Annotated[Array, np.float64, MOST_INSTRUCTIONS]
