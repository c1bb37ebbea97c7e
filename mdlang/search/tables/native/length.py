"""A table's model bits in the parts code, but for its odds. A counter may be negated."""

from mdlang.codes.parts import tables
from mdlang.codes.parts.actions import ANOTHER_TEST
from mdlang.codes.parts.tables import ANY, AS_BEFORE, NEW, STAYS, TARGET_KINDS
from mdlang.codes.parts.urns import NOVELTY, STEP, UNUSUAL, USUAL
from mdlang.search.native.jit import bit_length, native
from mdlang.search.native.logarithm import log2
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import (
    ANY_SIGN,
    COUNTERS,
    NO_GUARD,
    OPERATION_BITS,
    PEEK_SHIFT,
    SIGN_BITS,
)
from mdlang.search.tables.native.records import Bench, Scratch

_GUARDS, _TESTS, _UPDATES, _CHANGES, _ANSWERS, _SAID, _MEMOS = range(7)
_COUNTER, _FURTHER_COUNTER, _STACK, _QUEUE, _ANOTHER_TEST = (
    weights[0] / sum(weights)
    for weights in (
        tables.COUNTER,
        tables.FURTHER_COUNTER,
        tables.STACK,
        tables.QUEUE,
        ANOTHER_TEST,
    )
)
_TINY = 2.0**-400
_STATE_BITS, _USE_BITS = 5.0, 10.0  # about the least for a state's moves, and for using a memory
_SPREAD = 9.0  # three standard deviations, squared
_SETS_BITS, _TWIN_BITS = 4.0, 2.0  # about what it takes to name the sets of twins


@native
def _recalled(scratch: Scratch, memo: int, value: int) -> float:
    """A value's chance, negated where it is new and must be spelt. 0 is the memo's default."""
    size, seed = scratch.memo_sizes[memo], 0 if memo == _TESTS else USUAL
    whole = seed + UNUSUAL + STEP * scratch.memo_uses[memo]
    scratch.memo_uses[memo] += 1
    for place in range(size):
        if scratch.memo_values[memo, place] == value:
            scratch.memo_weights[memo, place] += STEP
            return float((scratch.memo_weights[memo, place] - STEP) / whole)
    if size < scratch.memo_values.shape[1]:
        scratch.memo_values[memo, size], scratch.memo_weights[memo, size] = value, STEP - NOVELTY
        scratch.memo_sizes[memo] += 1
    return float(-(UNUSUAL + NOVELTY * (size - 1)) / whole)


@native
def _general(guard: int, symbol: int) -> int:
    """With a test for the move's own symbol as the same test for every symbol."""
    is_own = guard >> PEEK_SHIFT & genes.PEEK == symbol + 2
    return guard | genes.OWN_SYMBOL << PEEK_SHIFT if is_own else guard


@native
def _guard_chance(bench: Bench, guard: int, symbol: int, counters: int, stores: int) -> float:
    peek = _general(guard, symbol) >> PEEK_SHIFT
    chance = _recalled(bench.scratch, _GUARDS, (guard & NO_GUARD ^ NO_GUARD) | peek << PEEK_SHIFT)
    if chance > 0:
        return chance
    chance *= -(1 - _ANOTHER_TEST) / _ANOTHER_TEST
    for k in range(COUNTERS):
        signs = guard >> SIGN_BITS * k & ANY_SIGN
        if signs != ANY_SIGN:
            own = _recalled(bench.scratch, _TESTS, signs << SIGN_BITS * k)
            if own < 0:
                spelt = bench.prices.signs[signs]
                own *= -spelt / (counters + stores)
                bench.scratch.if_negated[k] *= bench.prices.signs[genes.MIRRORED[signs]] / spelt
            chance *= _ANOTHER_TEST * own
    if peek:
        own = _recalled(bench.scratch, _TESTS, peek << PEEK_SHIFT)
        entry = peek & genes.PEEK
        spelt = bench.prices.peek[0 if entry == 1 else 1 if entry == genes.OWN_SYMBOL else 2]
        spelt /= (counters + stores) * (3 if peek & genes.NEGATED else 1)
        chance *= _ANOTHER_TEST * (own if own > 0 else -own * spelt)
    return chance


@native
def _update_chance(bench: Bench, update: int, used: int, width: int) -> float:
    chance, prices = _recalled(bench.scratch, _UPDATES, update), bench.prices
    if chance > 0:
        return chance
    for k in range(COUNTERS):
        if used >> k & 1:
            operation = update >> OPERATION_BITS * k & genes.OPERATION
            digits = bit_length(abs(operation << 56 >> 56))
            number = 1 / (1 << 2 * digits)  # of its sign and its size, if it is not 0
            if operation <= genes.CONSTANT:
                chance *= prices.add * number if operation else prices.keep
            elif operation >> genes.SOURCE_SHIFT & genes.SOURCE:
                zeros = 1 / (1 << width + 2) / (4 if operation & genes.RESET else 1)
                chance *= prices.general * zeros * number / 2
            else:
                chance *= prices.reset * number / 2
    return -chance


@native
def memories(bench: Bench) -> int:
    """A bit for each counter that some move changes, and one for the store."""
    moves, every = bench.moves, 0
    for move in range(moves.count):
        if moves.symbol[move] < bench.shape.symbols:
            action = bench.table[moves.word[move]]
            every |= 0 if action & genes.TARGET == genes.DEAD else action
    used = int(every & genes.STORE != 0) << COUNTERS | int(bench.shape.kind == genes.NUMBERS)
    for k in range(COUNTERS):
        used |= int(every >> OPERATION_BITS * (k + 1) & genes.OPERATION != 0) << k
    return used


@native
def _is_opposite(first: int, second: int) -> bool:
    """Whether each is one test, and that the same but for its sense."""
    if first > NO_GUARD:
        return first & NO_GUARD == NO_GUARD and first ^ second == genes.NEGATED << PEEK_SHIFT
    for k in range(COUNTERS):
        if first ^ second == ANY_SIGN << SIGN_BITS * k:
            return first | second == NO_GUARD
    return False


@native
def _mixed(mark: int, value: int) -> int:
    mark ^= mark << 13
    mark ^= mark >> 7
    return mark ^ mark << 17 ^ value


@native
def _mark_twins(bench: Bench) -> int:
    """Count the symbols that can share an earlier one's column: same moves, about as often."""
    moves, prints, uses = bench.moves, bench.scratch.prints, bench.scratch.uses
    symbols, twins = bench.shape.symbols, 0
    for symbol in range(symbols):
        prints[symbol], uses[symbol] = 1, 0.0
    for move in range(moves.count):
        symbol = moves.symbol[move]
        if symbol < symbols:
            place = moves.word[move] // genes.CELL - symbol
            mark = _mixed(_mixed(prints[symbol], place), bench.table[moves.word[move]])
            rest = moves.answer[move] << 32 | _general(moves.guard[move], symbol)
            prints[symbol] = _mixed(mark, rest)
            uses[symbol] += moves.times[move] if bench.shape.kind == genes.STRINGS else 0.0
    for symbol in range(symbols):
        first = 0
        while prints[first] != prints[symbol]:
            first += 1
        bench.scratch.column[symbol] = first
    for symbol in range(1, symbols):
        for other in range(symbol):
            is_near = (uses[other] - uses[symbol]) ** 2 <= _SPREAD * (uses[other] + uses[symbol])
            if is_near and prints[other] == prints[symbol] != 0:
                prints[symbol], twins = 0, twins + 1
    return twins


@native
def _memory_chance(bench: Bench, used: int) -> float:
    chance = 1.0
    for k in range(COUNTERS):
        if used >> k & 1:
            chance *= _FURTHER_COUNTER if used & (1 << k) - 1 else _COUNTER
    if used >> COUNTERS:
        chance *= _QUEUE if bench.table[bench.words - 1] else _STACK
    return chance


@native
def outline_bits(bench: Bench) -> float:
    """The least that its states and memories are taken to cost, from the walk alone."""
    states, used, count = 0, bench.contexts.visible, 0
    for state in range(genes.STATES):
        states += int(bench.contexts.sizes[state] > 0)
    for k in range(COUNTERS + 1):
        count += used >> k & 1
    each = _STATE_BITS + count * log2(tables.MEMORY_A_STATE)
    return states * each + count * _USE_BITS - log2(_memory_chance(bench, used))


@native
def table_bits(bench: Bench) -> float:
    moves, scratch, shape = bench.moves, bench.scratch, bench.shape
    used = memories(bench)
    counters, stores = (used & 1) + (used >> 1 & 1) + (used >> 2 & 1), used >> COUNTERS
    twins = _mark_twins(bench)
    chance, bits = _memory_chance(bench, used), _SETS_BITS + _TWIN_BITS * twins if twins else 0.0
    for memo in range(_MEMOS):
        scratch.memo_sizes[memo], scratch.memo_uses[memo] = 1, 0
        scratch.memo_values[memo, 0], scratch.memo_weights[memo, 0] = 0, USUAL
    for state in range(genes.STATES):
        scratch.number[state] = -1
    for symbol in range(shape.symbols):
        scratch.last[symbol] = 0
    for kind in range(len(TARGET_KINDS)):
        scratch.kinds[kind] = TARGET_KINDS[kind]
    for k in range(COUNTERS):
        scratch.if_negated[k] = 1.0
    scratch.order[0] = scratch.number[0] = row = 0
    states, targets, filled, guarded, second = 1, 0, 0, 0, 0
    seconds = alike = 0  # of the moves that are open just where the one before is not
    while row < states:
        state, before = scratch.order[row], -1
        for move in range(moves.first[state], moves.stop[state]):
            symbol, guard = moves.symbol[move], moves.guard[move]
            action = bench.table[moves.word[move]] if symbol < shape.symbols else 0
            target = action & genes.TARGET
            if target == genes.DEAD or (symbol < shape.symbols and not scratch.prints[symbol]):
                continue
            filled, second = filled + (symbol != before), second + (symbol == before)
            is_otherwise = symbol == before and _is_opposite(moves.guard[move - 1], guard)
            guarded, before = guarded + (guard != NO_GUARD and not is_otherwise), symbol
            if is_otherwise:
                seconds, is_alike = seconds + 1, action == bench.table[moves.word[move - 1]]
                is_alike &= moves.answer[move] == moves.answer[move - 1]
                alike += is_alike
                if is_alike:
                    continue
            elif used:
                chance *= _guard_chance(bench, guard, symbol, counters, stores)
            if counters:
                update = action >> OPERATION_BITS
                chance *= _update_chance(bench, update, used, counters + shape.amounts)
            if stores:
                own = _recalled(scratch, _CHANGES, action & genes.STORE)
                chance *= own if own > 0 else -own * bench.prices.change[action >> 8 & 3]
            if shape.kind == genes.ANSWERS:
                own = _recalled(scratch, _ANSWERS, moves.answer[move] + (shape.classes > 2))
                chance *= own if own > 0 else -own / (2 * shape.classes)
            if symbol < shape.symbols:
                number = scratch.number[target]
                kind = (
                    STAYS if number == row else AS_BEFORE if number == scratch.last[symbol] else ANY
                )
                if number < 0:
                    kind, number, states = NEW, states, states + 1
                    scratch.number[target], scratch.order[number] = number, target
                chance *= scratch.kinds[kind] / (4 * TARGET_KINDS[0] + STEP * targets)
                chance /= states if kind == ANY else 1
                scratch.kinds[kind] += STEP
                scratch.last[symbol], targets = number, targets + 1
            if chance < _TINY:
                bits, chance = bits - log2(chance), 1.0
        if shape.kind == genes.LABELS:
            guard, answer = moves.says_if[state], moves.says[state] + (shape.classes > 2)
            own = _recalled(scratch, _SAID, answer and answer << 32 | guard)
            if own < 0:
                own /= -8 * shape.classes
                own *= _guard_chance(bench, guard, -9, counters, stores) if used else 1.0
            chance *= own
        for _ in range(counters + stores if row else 0):
            chance /= tables.MEMORY_A_STATE
        row += 1
    for k in range(int(shape.kind == genes.NUMBERS), COUNTERS):  # a total keeps its sign
        chance *= max(1.0, scratch.if_negated[k])
    cells = states * (shape.symbols - twins + (shape.kind == genes.STRINGS))
    bits += _flag_bits(second, guarded) + _flag_bits(seconds, second) + _flag_bits(alike, seconds)
    return bits - log2(chance) + _flag_bits(filled, cells)


@native
def _flag_bits(count: int, flags: int) -> float:
    """Of an even urn's flags, of which some are set, by Stirling's formula."""
    if count == 0 or count == flags:
        return log2(1 + 3.14 * flags) / 2
    share = count / flags
    entropy = -count * log2(share) - (flags - count) * log2(1 - share)
    return entropy + log2(flags * 1.57 + 0.8) / 2
