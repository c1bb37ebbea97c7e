"""The constants of annealing. They are the same for every corpus.

An island's *excess* is its total bits over the fewest in which any model could code the corpus.
A value with a spread is drawn anew for each cycle, within that factor either way.
"""

ISLANDS = 16
FIRST_ISLANDS = 4
LOSING_FITS = 4  # the epochs after which fitting stops where annealing is ahead
PATIENT_EPOCHS = 32  # a run with no budget goes on at least this long after its last gain

# Under --until-proved, most islands are steered. Short epochs hear the verifier often.
STEERED_ISLANDS, FREE_SHARE, STEERED_CYCLES = 8, 4, 4

# Machines have the first epochs to themselves. An island's epochs double in length with its age.
FIRST_MACHINES, MACHINE_ISLANDS, HEAD_START = 2, 8, 12
WORDY_NODES = 1_000  # in the tree of a corpus with many symbols
FIRST_TABLES, MOST_TABLES = 1_500, 96_000  # candidates in an epoch
FEW_SYMBOLS = 8
LOSING_MACHINES = 10  # the epochs after which they stop where fitting or a proposer is ahead
CLOSE = 0.15  # but they go on while within this share of a proposer's bits
PATIENT_CANDIDATES = 1_500_000  # with no budget, after a machine's or a proposer's last gain
PATIENT_ROUNDS = 8  # the same, where there are only proposers
ROUND = 5_000  # the candidates that a proposer's round counts as, and the most that it may yield

# A cycle is a hot phase and then a cold one.
CYCLE = 30_000  # candidates
CYCLES = 12  # in an epoch, on a small corpus
COLD_SHARE = 0.15
DRIFT = 0.065  # the temperature at which a cycle's result is kept, as a share of the excess

# An island that gains nothing for some cycles starts again. One that is near the best waits longer.
PATIENT_CYCLES = 7
FAVOUR, FAVOUR_EXPONENT = 2.0, 4
ADOPT = 0.1  # the chance that it starts from the run's best, and not from nothing

# After a cycle without gain, some are gentle: cooler, on the whole corpus, and open to neutral
# growth, by which a network can be rearranged without being melted.
GENTLE_SHARE, GENTLE_HEAT = 0.25, 0.4
GENTLE_HOTTEST = 14.0  # above this, neutral growth swells a network to its limit

# Temperatures, in bits.
HEAT, HEAT_SPREAD = 42.0, 2.5  # at the start of a cycle, for an excess of HEAT_EXCESS
HEAT_EXCESS, HEAT_EXPONENT = 500.0, 0.6
WARM = 0.28  # the share of that at which the hot phase ends
COLD = 2.3
DAMPING = 0.5  # the temperature also falls with the excess, to this power

# The hot phase scores only the busiest blocks, and forgives a chance of 0.
HOT_BLOCKS, HOT_BLOCKS_SPREAD = 16, 2.2
LEAST_CHANCE, LEAST_CHANCE_SPREAD = 0.0012, 4.0
COLD_LEAST_CHANCE = 2.0**-80
SIZE_TAX = 0.012  # what a model bit costs besides, for each bit of temperature

# Children.
REPEAT = 0.38  # the chance of one more mutation
FOCUS = 0.66  # the chance that it stays near those before
NEUTRAL_BITS = 0.36  # a larger child must change the data bits by this much
MUST_GAIN = 0.7  # the chance that it must lower them
SKIP_TWIN = 0.5  # the chance that a child of the same size is dropped for scoring like its parent

# A child is given up on when it falls behind its parent by a margin.
MARGIN_NOISE = 1.55  # bits, times the square root of the targets to come
MARGIN_SHARE = 0.13  # and at most this share of the parent's excess to come
SLOPE = 0.1  # a loss so far is expected to grow with the targets, to this power


def cycles_an_epoch(nodes: int) -> int:
    return max(1, min(CYCLES, CYCLES * 2_000 // nodes))
