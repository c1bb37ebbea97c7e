"""The sizes past which input is refused."""

from mdlang.errors import InputError, Place

NETWORK_BYTES = 16_000_000
TASK_BYTES = 1_000_000
CORPUS_BYTES = 2_000_000_000
UNITS = 20_000
EDGES = 100_000
COUNTERS = 16
GUARD_TESTS = 16
GUARDED_MOVES = 32  # from one state on one symbol, with one top of the stack
MACHINE_CELLS = 400_000  # states times the distinct lists of symbols that moves read
WEIGHT_DIGITS = 400
NESTING = 20
ACTIVATION_COST = 1_000
PATTERN_BLOCKS = 32
PATTERN_VARIABLES = 8
PATTERN_EXPONENT = 1_000
TASK_STATES = 1_000
DIGITS = 12  # of a count or a value in a corpus
SYMBOLS = 1_000
WORD_SYMBOLS = 1_000  # of a word that is rewritten, and of its result
CLASSES = 128
SEQUENCE_STEPS = 10_000_000
CORPUS_STEPS = 10_000_000
HELD_CHARACTERS = 10_000_000
SEARCH_UNITS = 2_046  # an input and an output for each symbol, and hidden units; 11 bits of a gene
SEARCH_EDGES = 10_000
SEARCH_WEIGHT = 2**19 - 1
SEARCH_BYTES = 1_000_000_000


def require_within(amount: int, limit: int, what: str, place: Place | None = None) -> None:
    if amount > limit:
        raise InputError(f"too many {what}: the limit is {limit:,}", place)
