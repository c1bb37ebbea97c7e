"""The memory that the native search works in, allocated once for a run."""

from typing import Annotated

import numpy as np

from mdlang.codes.parts.urns import MEMO_VALUES
from mdlang.compiler.program import Array, Program
from mdlang.limits import SEARCH_EDGES, SEARCH_UNITS
from mdlang.network import ACTIVATIONS

STALE = -1
FRONT_SLOTS = 200
MENU_SLOTS = 256
SLACK_SLOTS = 1024
COMMON_SPAN = 16  # above both parts of any of the compact code's common weights


class Genome:
    """Genes as in `search.genes`, with the edges sorted.

    `column[unit]` is where the scorer left that unit's values, or STALE once an edit touched it.
    """

    units: int
    edges: int
    unit: Annotated[Array, np.int64, SEARCH_UNITS]
    column: Annotated[Array, np.int64, SEARCH_UNITS]
    edge: Annotated[Array, np.int64, SEARCH_EDGES]


class Space:
    """The networks that the task and the code allow."""

    inputs: int
    fixed: int  # inputs and outputs
    most_units: int
    most_edges: int
    products: int
    frozen: int
    activations: int
    activation: Annotated[Array, np.int64, len(ACTIVATIONS)]


class Prices:
    code: int  # its place in CODES
    activation_bits: Annotated[Array, np.int64, len(ACTIVATIONS)]
    weight_bits: Annotated[Array, np.int64, COMMON_SPAN**2]  # by numerator and denominator
    # The first weights of the parts code's urns.
    activation_seeds: Annotated[Array, np.int64, len(ACTIVATIONS)]
    weight_seeds: Annotated[Array, np.int64, COMMON_SPAN**2]


class Scorer:
    address: int
    floor: float  # the fewest bits in which any model codes the corpus
    program: Program
    spare: Annotated[Array, np.int64, 3 * SEARCH_UNITS]  # columns that the parent does not use


class Rng:
    state: Annotated[Array, np.uint64, 1]


class Moves:
    """How a stretch of annealing goes, besides what `search.tuning` fixes."""

    part: float  # the share of the targets that is scored, by which model bits are weighed too
    excess: float  # the island's, when the cycle began
    size_tax: float
    neutral_bits: float
    must_gain: float
    focused: int  # whether the next mutation is to stay near the last
    menu: Annotated[Array, np.int64, MENU_SLOTS]  # mutations, each as often as it is to be drawn
    slack: Annotated[Array, np.float64, SLACK_SLOTS]  # quantiles of -ln(u)


class Scratch:
    """Room for passes over a genome."""

    mark: Annotated[Array, np.int64, SEARCH_UNITS + 1]
    first: Annotated[Array, np.int64, SEARCH_UNITS + 1]
    cursor: Annotated[Array, np.int64, SEARCH_UNITS]
    stack: Annotated[Array, np.int64, SEARCH_UNITS]
    sizes: Annotated[Array, np.int64, MEMO_VALUES]  # of the weights so far, and the urn's for each
    size_weights: Annotated[Array, np.int64, MEMO_VALUES]


class Front:
    """The epoch's networks that no other beats in both model and data bits."""

    count: int
    model: Annotated[Array, np.int64, FRONT_SLOTS]
    bits: Annotated[Array, np.float64, FRONT_SLOTS]


class Workspace:
    space: Space
    prices: Prices
    scorer: Scorer
    rng: Rng
    moves: Moves
    parent: Genome
    child: Genome
    other: Genome
    scratch: Scratch
    front: Front
