"""The mutations that annealing draws from, and how often."""

from enum import IntEnum, auto


class Mutation(IntEnum):
    CHANGE_ACTIVATION = auto()
    ADD_EDGE = auto()
    ADD_BIAS = auto()
    ADD_LOOP = auto()
    ADD_WIRED_UNIT = auto()
    ADD_MEMORY = auto()
    BYPASS_UNIT = auto()
    MERGE_UNITS = auto()
    SWAP_UNITS = auto()
    LIFT_UNIT = auto()
    RESCALE_UNIT = auto()
    SPLIT_EDGE = auto()
    MOVE_SOURCE = auto()
    MOVE_TARGET = auto()
    ECHO_EDGE = auto()
    REMOVE_EDGE = auto()
    NUDGE_WEIGHT = auto()
    NEARBY_WEIGHT = auto()
    ANY_WEIGHT = auto()
    SHORT_WEIGHT = auto()


# These leave the structure as it is, so a frozen search may draw them.
WEIGHT_SHARES = {
    Mutation.RESCALE_UNIT: 4.0,
    Mutation.NUDGE_WEIGHT: 12.0,
    Mutation.NEARBY_WEIGHT: 5.0,
    Mutation.ANY_WEIGHT: 4.0,
    Mutation.SHORT_WEIGHT: 2.5,
}
SHARES = WEIGHT_SHARES | {
    Mutation.CHANGE_ACTIVATION: 7.5,
    Mutation.ADD_EDGE: 13.5,
    Mutation.ADD_BIAS: 2.0,
    Mutation.ADD_LOOP: 1.5,
    Mutation.ADD_WIRED_UNIT: 6.0,
    Mutation.ADD_MEMORY: 4.5,
    Mutation.BYPASS_UNIT: 3.5,
    Mutation.MERGE_UNITS: 3.0,
    Mutation.SWAP_UNITS: 1.0,
    Mutation.LIFT_UNIT: 1.0,
    Mutation.SPLIT_EDGE: 3.0,
    Mutation.MOVE_SOURCE: 12.0,
    Mutation.MOVE_TARGET: 8.0,
    Mutation.ECHO_EDGE: 3.5,
    Mutation.REMOVE_EDGE: 7.0,
}
