"""The memory that the native search works in, allocated once for a run."""

from typing import Annotated

import numpy as np

from mdlang.compiler.program import Array, Program
from mdlang.limits import SEARCH_EDGES, SEARCH_UNITS
from mdlang.network import ACTIVATIONS

STALE = -1
FRONT_SLOTS = 200
MENU_SLOTS = 256
SLACK_SLOTS = 1024


class Genome:
    """Genes as in `search.genes`, with the edges sorted.

    `column[unit]` is where the scorer left that unit's values, or STALE once an edit touched it.
    """

    units: int
    edges: int
    unit: Annotated[Array, np.int64, SEARCH_UNITS]
    column: Annotated[Array, np.int64, SEARCH_UNITS]
    edge: Annotated[Array, np.int64, SEARCH_EDGES]


class Manner:
    """How a stretch of annealing goes. What has no comment is as in `search.tuning`."""

    part: float  # the share of the targets that is scored, by which model bits are weighed too
    excess: float  # the island's, when the cycle began
    size_tax: float
    damping: float
    repeat: float
    focus: float
    neutral_bits: float
    must_gain: float
    skip_twin: float
    margin_share: float


class Workshop:
    # What the task and the code allow.
    inputs: int
    fixed: int  # inputs and outputs
    most_units: int
    most_edges: int
    products: int
    tacl: int
    activations: int
    activation: Annotated[Array, np.int64, len(ACTIVATIONS)]
    activation_bits: Annotated[Array, np.int64, len(ACTIVATIONS)]
    floor: float
    frozen: int
    # Scoring.
    scorer: int
    program: Program
    spare: Annotated[Array, np.int64, 3 * SEARCH_UNITS]  # columns that the parent does not use
    # Chance.
    stream: Annotated[Array, np.uint64, 1]
    menu: Annotated[Array, np.int64, MENU_SLOTS]  # mutations, each as often as it is to be drawn
    slack: Annotated[Array, np.float64, SLACK_SLOTS]  # quantiles of -ln(u)
    manner: Manner
    focused: int  # whether the next mutation is to stay near the last
    # The networks in hand, and room for passes over them.
    parent: Genome
    child: Genome
    other: Genome
    mark: Annotated[Array, np.int64, SEARCH_UNITS + 1]
    first: Annotated[Array, np.int64, SEARCH_UNITS + 1]
    cursor: Annotated[Array, np.int64, SEARCH_UNITS]
    stack: Annotated[Array, np.int64, SEARCH_UNITS]
    # The epoch's networks that no other beats in both model and data bits.
    front_size: int
    front_model: Annotated[Array, np.int64, FRONT_SLOTS]
    front_data: Annotated[Array, np.float64, FRONT_SLOTS]
