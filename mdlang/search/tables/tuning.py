"""The constants of annealing tables. They are the same for every corpus."""

from mdlang.search.tables.native.mutations import Mutation as Mutation

# The parts of a corpus, in nodes of its tree.
SMALLEST_LEVEL, GROWTH = 72, 4
# Past some size, a child is first tried on this share of a part. DOUBT is the share of its data
# bits that it might still gain on the rest.
PREVIEWED, PREVIEW, DOUBT = 40, 0.2, 0.005
# The chance that a cycle is hot on the next level, and on the next: for strings, and for targets.
HIGHER_START, HIGHER_WITH_TARGETS = 0.25, 0.6

REPEAT = 0.27  # the chance of one more mutation
ALIKE = 0.5  # the chance that one is made for all symbols that have the same moves
_STATES: dict[Mutation, float] = {
    Mutation.REDIRECT: 3,
    Mutation.SPLIT_STATE: 2,
    Mutation.MERGE_STATES: 3,
    Mutation.REFUSE: 1,
}
_MEMORY: dict[Mutation, float] = {
    Mutation.OPERATE: 4,
    Mutation.NEW_MEMORY: 3,
    Mutation.BY_SYMBOL: 1.5,
    Mutation.BY_STATE: 1.5,
    Mutation.FORGET: 1,
    Mutation.SPLIT_CELL: 1.5,
    Mutation.SHIFT: 0.5,
    Mutation.TRANSFER: 1,
    Mutation.COPY_ACTION: 0.5,
}
MENUS = (_STATES | _MEMORY, _STATES)
PLAIN = 0.1  # the chance that a cycle from nothing keeps to states

# A cycle. Its length doubles up to so many times, as its island ages.
CYCLE, DOUBLINGS = 400, 6
FROM_BEST, FROM_LAST_SYMBOL = 0.4, 0.4
HEAT, HEAT_SPREAD = 1 / 220, 3.0  # as a share of the fewest bits so far
LEAST_HEAT = 1.5  # besides, since a small corpus makes no move cheaper to write
COLD = 0.7
# On each further level a cycle that is within this share of the best is polished.
NEAR, POLISH, POLISH_HEAT = 0.01, 0.25, 0.3

# The code weighs a few tables an epoch: those within some bits of the island's best, by the
# annealer's reckoning, unless that is many times the run's best.
MOST_FINISHED, FINISHED_WITHIN, HOPELESS = 3, 4.0, 1.5
EXTRACTING = 3  # one epoch in so many also starts from the run's best free network
