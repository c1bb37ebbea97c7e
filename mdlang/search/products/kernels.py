"""Native passes for chains. A chain's states are the bits of a word, which all move at once.

A chain's row has, for each token, the states that it leads on from and, 16 bits higher, those that
it leaves as they are. Its shape is its number of states, its first word, and whether it is a ring.
"""

import math

import numpy as np

from mdlang.compiler.program import Array
from mdlang.search.native.jit import bit_length, entry, native

SIZE, FIRST, IS_RING, LASTING, SHAPE_FIELDS = range(5)  # nothing breaks off a lasting state
# A cube's row has the count of each label, and then these of the best tree within the cube.
BITS, ERRORS, SPLIT, LABEL, CUBE_FIELDS = range(2, 7)
LEAF, MIXED, ANY = -1, -1, 2
_SPLIT_BITS = 4


@entry
def run_chain(
    sets: Array, given: Array, row: Array, shape: Array, text: Array, active: Array, words: Array
) -> None:
    """Fill `row` from the sets that `given` numbers, and leave in `words` who is accepted.

    `text` has every string's first token, then every second, and `active` says how many of each.
    """
    size, is_ring = shape[SIZE], shape[IS_RING]
    for token in range(len(row)):
        onward = staying = 0
        for state in range(size):
            onward |= sets[given[size + state], token] << state
            staying |= (1 - sets[given[state], token]) << state
        row[token] = onward | (staying & ~onward if is_ring else staying) << 16
    for string in range(len(words)):
        words[string] = shape[FIRST]
    first, wrap = 0, np.uint32(size if is_ring else 31)
    for count in active:
        tokens = text[first : first + count]
        for string in range(count):
            masks, word = row[tokens[string]], words[string]
            word = np.uint32((word & masks) << np.uint32(1) | word & masks >> np.uint32(16))
            words[string] = word | word >> wrap & np.uint32(1)
        first += count
    for string in range(len(words)):
        words[string] = words[string] >> size - 1 & 1


@entry
def fit_tree(
    accepted: Array, chosen: Array, labels: Array, costs: Array, cells: Array, cubes: Array
) -> tuple[float, int]:
    """The bits of the best decision tree over some chains, labels included, and its errors.

    A cube has a digit in base 3 for each chain: rejected, accepted or ANY. It is split on a chain,
    or is a LEAF.
    """
    for string in range(len(cells)):
        cells[string] = 0
    count = 1
    for chain in chosen:
        row = accepted[chain]
        for string in range(len(cells)):
            cells[string] += count * row[string]
        count *= 3
    for cube in range(count):
        cubes[cube, 0] = cubes[cube, 1] = 0
    for string in range(len(cells)):
        cubes[cells[string], labels[string]] += 1
    for cube in range(count):
        bits, errors, split, place, digits = math.inf, 0.0, LEAF, 1, np.uint32(cube)
        for chain in range(len(chosen)):
            if digits % np.uint32(3) == ANY:
                no, yes = cube - 2 * place, cube - place
                cubes[cube, 0] = cubes[no, 0] + cubes[yes, 0]
                cubes[cube, 1] = cubes[no, 1] + cubes[yes, 1]
                both = cubes[no, BITS] + cubes[yes, BITS] + _SPLIT_BITS
                if both < bits:
                    bits, errors, split = both, cubes[no, ERRORS] + cubes[yes, ERRORS], chain
            place, digits = 3 * place, np.uint32(digits // np.uint32(3))
        zeros, ones = int(cubes[cube, 0]), int(cubes[cube, 1])
        whole = costs[1, zeros + ones] - costs[0, zeros] - costs[0, ones]
        if whole <= bits:
            bits, errors, split = whole, min(zeros, ones), LEAF
        cubes[cube, BITS], cubes[cube, ERRORS], cubes[cube, SPLIT] = bits, errors, split
    return cubes[count - 1, BITS], int(cubes[count - 1, ERRORS])


@native
def _after(word: int, masks: int, shape: Array) -> int:
    """Without the states before a lasting one, which can no longer matter."""
    word = (word & masks) << 1 | word & masks >> 16
    if shape[IS_RING]:
        return int((word | word >> shape[SIZE]) & (1 << shape[SIZE]) - 1)
    return int(word & -1 << max(bit_length(word & shape[LASTING]) - 1, 0))


@native
def _add_labels(cubes: Array, chains: int) -> None:
    """Give each cube the label that the tree gives all through it, or else MIXED."""
    for known in range(3**chains):
        place = 1
        while place <= known and known // place % 3 != ANY:
            place *= 3
        if place <= known:
            no, yes = cubes[known - 2 * place, LABEL], cubes[known - place, LABEL]
            cubes[known, LABEL] = no if no == yes else MIXED
            continue
        cube = 3**chains - 1
        while cubes[cube, SPLIT] != LEAF:
            place = 3 ** int(cubes[cube, SPLIT])
            cube -= (ANY - known // place % 3) * place
        cubes[known, LABEL] = cubes[cube, 1] > cubes[cube, 0]


@entry
def multiply(
    rows: Array,
    shapes: Array,
    chosen: Array,
    cubes: Array,
    kinds: Array,
    moves: Array,
    words: Array,
    slots: Array,
) -> tuple[int, int]:
    """The product of some chains by the subset construction: its numbers of states and of kinds.

    `kinds` gets each token's kind and each kind's token, `moves` the table by kind, and `words`
    each state's words side by side, and its label. No states means that there was no room.
    """
    count = 0
    for token in range(1, rows.shape[1]):
        kind = 0
        while kind < count:
            differs = 0
            for chain in chosen:
                differs |= rows[chain, token] ^ rows[chain, kinds[1, kind]]
            if not differs:
                break
            kind += 1
        if kind == moves.shape[1]:
            return 0, 0
        kinds[0, token], kinds[1, kind], count = kind, token, max(count, kind + 1)
    for slot in range(len(slots)):
        slots[slot] = 0
    _add_labels(cubes, len(chosen))
    shift, cube, place, words[0, 0] = 0, 0, 1, 0
    for chain in chosen:
        first, size = shapes[chain, FIRST], shapes[chain, SIZE]
        words[0, 0] |= first << shift
        shift, cube, place = shift + size, cube + place * (first >> size - 1), 3 * place
    state, states, words[0, 1] = 0, 1, cubes[cube, LABEL]
    while state < states:
        for kind in range(count):
            joint, shift, cube, settled, place = 0, 0, 0, 0, 1
            for chain in chosen:
                size, masks = shapes[chain, SIZE], int(rows[chain, kinds[1, kind]])
                word = _after(words[state, 0] >> shift & (1 << size) - 1, masks, shapes[chain])
                accepts = word >> size - 1
                is_settled = not word or (accepts and shapes[chain, LASTING] >> size - 1)
                settled += place * (accepts if is_settled else ANY)
                joint, cube = joint | word << shift, cube + place * accepts
                shift, place = shift + size, 3 * place
            if words[state, 0] < 0:
                joint = words[state, 0]
            elif cubes[settled, LABEL] != MIXED:  # one state serves for all with a settled label
                joint = -1 - int(cubes[settled, LABEL])
            slot = joint * 0x2545F4914F6CDD1D >> 40 & len(slots) - 1
            while slots[slot] and words[slots[slot], 0] != joint:
                slot = slot + 1 & len(slots) - 1
            if joint != words[0, 0] and not slots[slot]:
                if states == len(words):
                    return 0, 0
                words[states, 0], words[states, 1] = joint, cubes[cube, LABEL]
                slots[slot], states = states, states + 1
            moves[state, kind] = slots[slot]
        state += 1
    return states, count


@entry
def saving(
    moves: Array, words: Array, kind_of: Array, tails: Array, shares: Array, masses: Array
) -> float:
    """`scoring.size_principle` for a product's table, as if it had the tails' labels right.

    A row of `tails` has the lengths of the string and its tail, its label and its tokens. `shares`
    are the two labels' and then the kinds'.
    """
    for state in range(len(moves)):
        masses[0, state, 0], masses[0, state, 1] = 1 - words[state, 1], words[state, 1]
    for left in range(1, len(masses)):
        for state in range(len(moves)):
            rejected = accepted = 0.0
            for kind in range(len(shares) - 2):
                rejected += shares[2 + kind] * masses[left - 1, moves[state, kind], 0]
                accepted += shares[2 + kind] * masses[left - 1, moves[state, kind], 1]
            masses[left, state, 0], masses[left, state, 1] = rejected, accepted
    bits = 0.0
    for tail in range(len(tails)):
        length, left, label, state = tails[tail, 0], tails[tail, 1], tails[tail, 2], 0
        for place in range(length - left):
            state = moves[state, kind_of[tails[tail, 3 + place]]]
        if masses[left, state, label] > 0 and masses[left, state, 1 - label] > 0:
            own = shares[label] / masses[length, 0, label]
            other = shares[1 - label] / masses[length, 0, 1 - label]
            ahead = own * masses[left, state, label] + other * masses[left, state, 1 - label]
            bits += math.log2(own / ahead)
    return bits
