"""The constants of fitting. They are the same for every corpus."""

from mdlang.network import Activation

ISLANDS, FIRST_ISLANDS = 4, 2
CANDIDATES_A_STEP = 25  # how a step of descent is counted in a run's budget
PATIENT_EPOCHS = 16
LEAST_GAIN = 0.001  # as a share of the total: a run with no budget does not wait for less

# Batches.
BATCH_NODES, MOST_PARTS = 900, 96
BATCHES = 32
FIRST_BATCHES = 20  # that an island's first cycle sees
MOST_NODES_A_SWEEP = 20_000
DRAWS = 8  # batches from which the curvature is estimated

# Cycles double in length, so that the first results come early.
FIRST_STEPS, STEPS = 300, 1200
FIRST_UNITS, FIRST_EDGES = 8, 4000
NEW_UNITS = (1, 1, 2, 2, 3, 6)
ODDS: dict[Activation, int] = {"sigmoid": 8, "relu": 3, "tanh": 2, "linear": 0}
RATES, RATE = (0.1, 0.45), 0.38
FIRST_SHARES = (0.15, 0.7)
SHARES = (0.42, 0.75)
KNEES, LAST_KNEE = (0.6, 4.0), 0.1
DRIFT = 0.001  # an island keeps a network that is worse by about this share of the total
ADOPT = 0.5  # the chance that one which is behind goes on from the run's best

# New units.
FIRST_SIZE: dict[Activation, float] = {"sigmoid": 2.2, "relu": 1.0, "tanh": 1.0, "linear": 1.0}
FIRST_VOICE, FIRST_LOOP, FIRST_LINKS = 0.2, 1.1, 4

# Classes, in each cycle.
GROUPINGS, NEW_CLASSES = 8, 3
ALIKE = 0.5  # weights that differ by much less than this may become one

# Descent. Shares are of a cycle's steps.
STRETCH = 25  # steps with one set of edges
RAMP, COOLING, LAST_RATE = 0.6, 0.5, 0.05
MOMENTUM, MEMORY, DAMPING = 0.16, 0.025, 1.0
SHRINKAGE = 0.05  # keeps the weight against what never occurs from growing without end

# Growth.
GROW_EVERY, GROW_UNTIL, GROW_PARTS = 3, 0.75, 16
TRIED, TRIED_A_SYMBOL = 1000, 30
GROWTH, LEAST_GROWTH, PROMISE = 0.3, 30, 0.11

# Rounding.
REFIT_SHARE, REFIT_RATE = 0.025, 0.035
CAUTION, SMALL = 0.3, 0.7
ROUNDINGS, MADE_UP = 6, 0.7
LEAST_CURVATURE = 1.1  # a saturated unit shows none, and yet a far move would cost much
POLISH_SHARE, POLISHED_AT_ONCE, FARTHEST = 0.12, 8, 2.0


def parts(nodes: int) -> int:
    return max(1, min(MOST_PARTS, nodes // BATCH_NODES))


def steps(nodes: int, age: int) -> int:
    """On a large corpus steps are slow and noisy, so cycles begin shorter and end longer."""
    size = 1 + parts(nodes) // 32
    return min(FIRST_STEPS // size << min(age, 10), STEPS * size)
