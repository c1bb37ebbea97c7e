"""Changes to a table. Each is drawn among the states and moves that the parent's walk used."""

from enum import IntEnum

from mdlang.search.native.jit import native
from mdlang.search.native.records import MENU_SLOTS
from mdlang.search.native.rng import below
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import (
    CELL,
    CONSTANT,
    COUNTERS,
    OPERATION,
    OPERATION_BITS,
    SPLIT,
    TARGET,
)
from mdlang.search.tables.native.guards import lowest
from mdlang.search.tables.native.records import Bench


class Mutation(IntEnum):
    REDIRECT = 0
    SPLIT_STATE = 1
    MERGE_STATES = 2
    OPERATE = 3
    NEW_MEMORY = 4
    FORGET = 5
    SPLIT_CELL = 6
    SHIFT = 7
    TRANSFER = 8
    COPY_ACTION = 9
    REFUSE = 10
    BY_SYMBOL = 11
    BY_STATE = 12


_STORE = COUNTERS  # as a memory
_ONE, _SYMBOL, _ARRIVING, _LEAVING, _STAYING = range(5)  # the moves that a change spreads to
_CONSTANTS = (0, 0, 0, 1, 1, 1, -1, -1, -1, 2, -2, 3, -3)
_FEW_EDITS = 4  # for each symbol
_SIGN_SPLITS = (genes.IS_ZERO, genes.IS_ZERO, genes.IS_POSITIVE, genes.IS_NEGATIVE)
_SIZES = (1, 1, 1, 1, 1, 1, 2, 3)


@native
def _put(bench: Bench, word: int, value: int) -> None:
    edits = bench.edits
    if bench.table[word] != value and edits.count < len(edits.word):
        edits.word[edits.count], edits.was[edits.count] = word, bench.table[word]
        edits.count += 1
        bench.table[word] = value


@native
def undo(bench: Bench) -> None:
    edits = bench.edits
    for edit in range(edits.count - 1, -1, -1):
        bench.table[edits.word[edit]] = edits.was[edit]


@native
def repeat_for_alike(bench: Bench, first: int) -> None:
    """Make the edits from `first` on for every symbol that had the same moves, if they are few."""
    edits, column, symbols = bench.edits, bench.living.column, bench.shape.symbols
    for edit in range(first, edits.count if edits.count - first < _FEW_EDITS * symbols else first):
        word = edits.word[edit]
        symbol, value = word // CELL % symbols, bench.table[word]
        is_own = word % CELL == SPLIT and value == genes.ON_TOP + 1 + symbol
        for other in range(symbols if word < bench.words - 1 else 0):
            if column[other] == column[symbol]:
                shift = other - symbol
                _put(bench, word + shift * CELL, value + shift if is_own else value)


@native
def _a_move(bench: Bench) -> int:
    return int(bench.living.word[below(bench.rng, bench.living.moves)])


@native
def _a_state(bench: Bench) -> int:
    return int(bench.living.state[below(bench.rng, bench.living.states)])


@native
def _a_memory(bench: Bench, in_use: bool) -> int:
    """Mostly one that is in use or, if so asked, mostly one that is not."""
    memory = 0
    for _ in range(4):
        memory = below(bench.rng, COUNTERS + 1)
        if (bench.living.memories >> memory & 1 == 1) == in_use:
            break
    return memory


@native
def _field(memory: int) -> tuple[int, int]:
    """Its shift and its mask."""
    shift = 8 if memory == _STORE else OPERATION_BITS * (memory + 1)
    return shift, (3 if memory == _STORE else OPERATION) << shift


@native
def _spread(bench: Bench, word: int, reach: int, mask: int, value: int) -> None:
    """Set some bits of a move's action, and of the moves that are like it in one way."""
    table, row = bench.table, bench.shape.symbols * CELL
    state, target = word // row, table[word] & TARGET
    takes_all = reach != _ARRIVING and reach != _STAYING
    _put(bench, word, table[word] & ~mask | value)
    for place in range(bench.living.states if reach != _ONE else 0):
        other = bench.living.state[place]
        if reach == _SYMBOL:
            first = other * row + word % row // CELL * CELL
            stop = first + CELL
        elif reach == _ARRIVING or other == state:
            first, stop = other * row, (other + 1) * row
        else:
            continue
        for cell in range(first, stop, CELL):
            for each in range(cell, cell + 2):
                if takes_all or table[each] & TARGET == target:
                    _put(bench, each, table[each] & ~mask | value)


@native
def _operate(bench: Bench, memory: int, operation: int) -> None:
    shift, mask = _field(memory)
    reach = (_ONE, _ONE, _SYMBOL, _SYMBOL, _ARRIVING, _ARRIVING, _LEAVING, _STAYING)
    _spread(bench, _a_move(bench), reach[below(bench.rng, len(reach))], mask, operation << shift)


@native
def _forget(bench: Bench, memory: int) -> None:
    row, mask = bench.shape.symbols * CELL, _field(memory)[1]
    for place in range(bench.living.states):
        first = bench.living.state[place] * row
        for cell in range(first, first + row, CELL):
            _put(bench, cell, bench.table[cell] & ~mask)
            _put(bench, cell + 1, bench.table[cell + 1] & ~mask)


@native
def _a_source(bench: Bench) -> int:
    """An operation that adds another counter, or an amount."""
    rng, amounts = bench.rng, bench.shape.amounts
    source = 1 + below(rng, COUNTERS - 1)
    if amounts and below(rng, 4):
        source = genes.FIRST_AMOUNT + below(rng, amounts)
    subtracts = below(rng, 2 if amounts else 5) == 0
    return source << genes.SOURCE_SHIFT | (genes.SUBTRACT if subtracts else 0)


@native
def _an_operation(bench: Bench, memory: int) -> int:
    rng = bench.rng
    if memory == _STORE:
        return below(rng, 4)
    constant = _CONSTANTS[below(rng, len(_CONSTANTS))] & CONSTANT
    if bench.shape.amounts and below(rng, 2):
        return _a_source(bench)
    kind = below(rng, 12)
    if kind > 1:
        return constant
    constant = constant if below(rng, 2) else 0
    return (
        constant
        | (_a_source(bench) if kind else 0)
        | (0 if kind and below(rng, 2) else genes.RESET)
    )


@native
def _new_memory(bench: Bench, memory: int) -> None:
    """What fills it, and what empties it."""
    rng = bench.rng
    _forget(bench, memory)
    if memory == _STORE:
        _put(bench, bench.words - 1, int(below(rng, 3) == 0))
    for sign in (1, -1):
        for turn in range(4):
            if turn and below(rng, 2 if memory == _STORE else 3):
                break
            amount = sign * _SIZES[below(rng, len(_SIZES))] & CONSTANT
            _operate(bench, memory, (2 if sign > 0 else 1) if memory == _STORE else amount)


@native
def _origin(bench: Bench, state: int, symbol: int) -> int:
    """A state from which a symbol leads to this one, or else this one."""
    for place in range(bench.living.states):
        other = bench.living.state[place]
        if bench.table[(other * bench.shape.symbols + symbol) * CELL] & TARGET == state:
            return int(other)
    return state


@native
def _by_symbol(bench: Bench, memory: int) -> None:
    """A memory that each symbol fills, empties or leaves alone, whatever the state.

    Often the moves that empty it look at it first. One of their two ways then stays put, and the
    other may go back to where the entry on top was read.
    """
    rng, table, symbols = bench.rng, bench.table, bench.shape.symbols
    (shift, mask), is_store = _field(memory), memory == _STORE
    split, idle = genes.IS_ZERO + memory, 1 + below(rng, 1 + symbols // 3)
    if is_store:
        _put(bench, bench.words - 1, int(below(rng, 4) == 0))
        split = genes.ON_TOP + 1 + below(rng, symbols)
    looks, way = below(rng, 2), below(rng, 2)
    returns = is_store and way == 0 and below(rng, 2) == 0
    for symbol in range(symbols):
        does = below(rng, 2 + idle)
        operation = (2 if is_store else 1) if does == 0 else (1 if is_store else CONSTANT)
        for place in range(bench.living.states):
            state = bench.living.state[place]
            cell = (state * symbols + symbol) * CELL
            for word in range(cell, cell + 2):
                _put(bench, word, table[word] & ~mask | (operation << shift if does < 2 else 0))
            if looks and does == 1 and not table[cell + SPLIT]:
                _put(bench, cell + 1, table[cell])
                _put(bench, cell + way, table[cell] & ~TARGET | state)
                _put(bench, cell + SPLIT, split)
                if returns:
                    origin = _origin(bench, state, split - genes.ON_TOP - 1)
                    _put(bench, cell + 1, table[cell] & ~TARGET | origin)


@native
def _by_state(bench: Bench, memory: int) -> None:
    """A memory that each state fills, empties or leaves alone, on its loops or on arriving too."""
    rng, table, row = bench.rng, bench.table, bench.shape.symbols * CELL
    (shift, mask), is_store = _field(memory), memory == _STORE
    if is_store:
        _put(bench, bench.words - 1, below(rng, 2))
    fills, empties, on_arriving = 0, 0, below(rng, 2)
    for place in range(bench.living.states):
        does = below(rng, 2 + bench.living.states // 3)
        fills |= int(does == 0) << bench.living.state[place]
        empties |= int(does == 1) << bench.living.state[place]
    for place in range(bench.living.states):
        state = bench.living.state[place]
        for cell in range(state * row, (state + 1) * row, CELL):
            for word in range(cell, cell + 2):
                target, operation = table[word] & TARGET, 0
                if target == state or on_arriving:
                    operation = (2 if is_store else 1) * (fills >> target & 1)
                    operation += (1 if is_store else CONSTANT) * (empties >> target & 1)
                _put(bench, word, table[word] & ~mask | operation << shift)


@native
def _transfer(bench: Bench) -> None:
    """One counter tallies, and on some move it is poured into another, which counts down."""
    rng = bench.rng
    tally, step = below(rng, COUNTERS), 1 + below(rng, COUNTERS - 1)
    down = (tally - step) % COUNTERS
    for counter, amount in ((tally, _SIZES[below(rng, len(_SIZES))]), (down, -1 & CONSTANT)):
        if below(rng, 2) or not bench.living.memories >> counter & 1:
            _forget(bench, counter)
            _operate(bench, counter, amount)
    word, (shift, mask) = _a_move(bench), _field(down)
    cell = word // CELL * CELL
    if below(rng, 3) == 0 and not bench.table[cell + SPLIT]:
        _put(bench, cell + 1, bench.table[cell])
        _put(bench, cell + SPLIT, genes.IS_ZERO + down)
        word = cell + 1
    operation = step << genes.SOURCE_SHIFT | (0, 0, 1, CONSTANT)[below(rng, 4)]
    operation |= genes.RESET if below(rng, 3) == 0 else 0
    reach = _ONE if bench.table[cell + SPLIT] else below(rng, 3)
    _spread(bench, word, reach, mask, operation << shift)
    if below(rng, 3) == 0:
        shift, mask = _field(tally)
        _spread(bench, word, reach, mask, genes.RESET << shift)


@native
def _shift(bench: Bench, counter: int) -> None:
    """Offset a counter within one state, which changes what its sign says there."""
    state, amount = _a_state(bench), 1 if below(bench.rng, 2) else -1
    row, shift = bench.shape.symbols * CELL, OPERATION_BITS * (counter + 1)
    for place in range(bench.living.states):
        source = bench.living.state[place]
        for cell in range(source * row, (source + 1) * row, CELL):
            for word in range(cell, cell + 2):
                action = bench.table[word]
                gain = amount * (int(action & TARGET == state) - int(source == state))
                constant = (action >> shift) + gain & CONSTANT
                _put(bench, word, action & ~(CONSTANT << shift) | constant << shift)


@native
def _split_state(bench: Bench) -> None:
    """A copy of a move's target takes that move or its like, with the old loops or without."""
    living, table, row, rng = bench.living, bench.table, bench.shape.symbols * CELL, bench.rng
    word = _a_move(bench)
    old = table[word] & TARGET
    if not living.free or old == genes.DEAD:
        return
    new, loops, symbol = lowest(living.free), below(rng, 3), word % row // CELL
    for place in range(row):
        value = table[old * row + place]
        is_loop = place % CELL < SPLIT and value & TARGET == old
        if is_loop and (loops == 1 or (loops == 2 and place // CELL == symbol)):
            value += new - old
        _put(bench, new * row + place, value)
    for place in range(living.states if below(rng, 4) == 0 else 0):
        other = living.state[place] * row + word % row
        if table[other] & TARGET == old:
            _put(bench, other, table[other] + new - old)
    _put(bench, word, table[word] & ~TARGET | new)
    living.free &= living.free - 1
    living.state[living.states] = new
    living.states += 1


@native
def _merge_states(bench: Bench) -> None:
    """The state that stays takes the moves that only the other had."""
    living, table, row = bench.living, bench.table, bench.shape.symbols * CELL
    goes, stays, own = _a_state(bench), _a_state(bench), 0
    if goes == 0:
        goes, stays = stays, 0
    for move in range(living.moves):
        if living.word[move] // row == stays:
            own |= 1 << living.word[move] % row // CELL
    for symbol in range(bench.shape.symbols):
        for place in range(symbol * CELL, symbol * CELL + (0 if own >> symbol & 1 else SPLIT + 1)):
            _put(bench, stays * row + place, table[goes * row + place])
    for place in range(living.states):
        first = living.state[place] * row
        for cell in range(first, first + row, CELL):
            for word in range(cell, cell + 2):
                if table[word] & TARGET == goes:
                    _put(bench, word, table[word] + stays - goes)


@native
def _split_cell(bench: Bench) -> None:
    """Give a move a twin for where some test holds, or take its twin away."""
    table, rng, word = bench.table, bench.rng, _a_move(bench)
    cell, memory = word // CELL * CELL, _a_memory(bench, True)
    action = table[word]
    _put(bench, cell, action)
    _put(bench, cell + 1, action)
    if table[cell + SPLIT] and below(rng, 3):
        _put(bench, cell + SPLIT, 0)
        return
    split = _SIGN_SPLITS[below(rng, len(_SIGN_SPLITS))] + memory
    if memory == _STORE:
        symbol = (cell if below(rng, 2) else _a_move(bench)) // CELL % bench.shape.symbols
        split = genes.ON_TOP + (symbol + 1 if below(rng, 3) else 0)
    _put(bench, cell + SPLIT, split)
    change = below(rng, 4)
    if change < 2:
        _put(bench, cell + below(rng, 2), action & ~TARGET | _a_state(bench))
    elif change == 2:
        shift, mask = _field(memory)
        _put(bench, cell + below(rng, 2), action & ~mask | _an_operation(bench, memory) << shift)


@native
def mutate(bench: Bench) -> None:
    rng, mutation = bench.rng, bench.menu[below(bench.rng, MENU_SLOTS)]
    if mutation == Mutation.REDIRECT:
        reach = _ONE if below(rng, 5) else _SYMBOL
        _spread(bench, _a_move(bench), reach, TARGET, _a_state(bench))
    elif mutation == Mutation.SPLIT_STATE:
        _split_state(bench)
    elif mutation == Mutation.MERGE_STATES:
        _merge_states(bench)
    elif mutation == Mutation.OPERATE:
        memory = _a_memory(bench, True)
        _operate(bench, memory, _an_operation(bench, memory))
    elif mutation == Mutation.NEW_MEMORY:
        _new_memory(bench, _a_memory(bench, False))
    elif mutation == Mutation.BY_SYMBOL:
        _by_symbol(bench, _STORE if below(rng, 2) else _a_memory(bench, False))
    elif mutation == Mutation.BY_STATE:
        _by_state(bench, _STORE if below(rng, 2) else _a_memory(bench, False))
    elif mutation == Mutation.FORGET:
        _forget(bench, _a_memory(bench, True))
    elif mutation == Mutation.SPLIT_CELL:
        _split_cell(bench)
    elif mutation == Mutation.SHIFT:
        _shift(bench, _a_memory(bench, True) % COUNTERS)
    elif mutation == Mutation.TRANSFER:
        _transfer(bench)
    elif mutation == Mutation.COPY_ACTION:
        mask = -1 if below(rng, 2) else ~TARGET
        _spread(bench, _a_move(bench), _ONE, mask, bench.table[_a_move(bench)] & mask)
    else:
        _spread(bench, _a_move(bench), below(rng, 2), -1, genes.DEAD)
