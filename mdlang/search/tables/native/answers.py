"""From the counts of a walk over targets to what states and moves answer."""

from mdlang.search.native.jit import native
from mdlang.search.native.logarithm import log2
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.chances import list_moves
from mdlang.search.tables.native.genes import ANY_SIGN, COUNTERS, NO_GUARD, SIGN_BITS
from mdlang.search.tables.native.guards import holding, lowest, with_peek, with_signs
from mdlang.search.tables.native.records import Bench

_RATE_BITS = 7.0  # about what a rate of exceptions costs
_LEAST_GAIN = 1.5  # in labels, for one more test


@native
def _gain_of(bench: Bench, members: int) -> float:
    gain = 0.0
    while members:
        gain, members = gain + bench.scratch.gains[lowest(members)], members & members - 1
    return gain


@native
def _accept(bench: Bench, state: int) -> None:
    """The guard under which a state best accepts, found one test at a time."""
    contexts, moves, shape = bench.contexts, bench.moves, bench.shape
    wanted, ideal, varied = 0.0, 0.0, 0
    for place in range(contexts.sizes[state]):
        context = contexts.of_state[state, place]
        column = context * shape.columns + shape.symbols
        rejected, accepted = contexts.counts[column], contexts.counts[column + 1]
        bench.scratch.gains[place] = accepted - rejected
        wanted, ideal = wanted + accepted, ideal + max(0.0, accepted - rejected)
        varied |= contexts.signs[context] | int(contexts.entry[context] > 0) << genes.PEEK_SHIFT
        moves.targets += accepted + rejected
    guard, gain = NO_GUARD, _gain_of(bench, (1 << contexts.sizes[state]) - 1)
    while 0 < ideal > gain + _LEAST_GAIN and state != genes.DEAD:
        best, best_gain = guard, gain + _LEAST_GAIN
        for k in range(COUNTERS + 1):
            signs = varied >> SIGN_BITS * k & ANY_SIGN
            for choice in range(1, ANY_SIGN if k < COUNTERS else 3):
                if k < COUNTERS and choice & signs == choice != signs:
                    tighter = with_signs(guard, k, choice)
                elif k == COUNTERS and signs and guard <= NO_GUARD:
                    tighter = with_peek(guard, 0, choice == 2)
                else:
                    continue
                own = _gain_of(bench, holding(contexts, state, tighter))
                if own > best_gain:
                    best, best_gain = tighter, own
        if best == guard:
            break
        guard, gain = best, best_gain
    accepts = gain > 0 and state != genes.DEAD
    moves.says[state], moves.says_if[state] = int(accepts), guard if accepts else NO_GUARD
    moves.mistakes += wanted - gain if accepts else wanted


@native
def _commonest(bench: Bench, state: int, members: int, first_column: int) -> int:
    """The class, in some contexts of a state. The others are counted as mistakes."""
    contexts, moves, shape = bench.contexts, bench.moves, bench.shape
    best, most, whole = 0, 0.0, 0.0
    for answer in range(shape.classes):
        times, left = 0.0, members
        while left:
            context = contexts.of_state[state, lowest(left)]
            times += contexts.counts[context * shape.columns + first_column + answer]
            left &= left - 1
        whole += times
        if times > most:
            best, most = answer, times
    moves.targets += whole
    moves.mistakes += whole - most
    return best


@native
def answer_bits(bench: Bench) -> float:
    """The data bits, where each target is the machine's answer or else an exception."""
    contexts, moves, shape = bench.contexts, bench.moves, bench.shape
    moves.mistakes = moves.targets = 0.0
    width = shape.classes + 1 if shape.kind == genes.ANSWERS else 1
    for state in range(genes.STATES):
        if not contexts.sizes[state]:
            continue
        list_moves(bench, state, width)
        moves.says[state], moves.says_if[state] = 0, NO_GUARD
        if shape.kind == genes.ANSWERS:
            for move in range(moves.first[state], moves.stop[state]):
                column = moves.symbol[move] * width
                moves.answer[move] = _commonest(bench, state, moves.open[move], column)
        elif shape.kind == genes.LABELS and shape.classes == 2:
            _accept(bench, state)
        elif shape.kind == genes.LABELS:
            everywhere = (1 << contexts.sizes[state]) - 1
            moves.says[state] = _commonest(bench, state, everywhere, shape.symbols)
    if shape.kind == genes.NUMBERS:
        return float(contexts.error_bits)
    wrong, right = moves.mistakes, moves.targets - moves.mistakes
    if wrong < 1e-9:
        return 0.0
    rate = min(wrong / moves.targets, 1 - 1 / shape.classes)
    return float(_RATE_BITS - wrong * log2(rate / (shape.classes - 1)) - right * log2(1 - rate))
