"""Passes of a table over a prefix tree, whose nodes are laid out as for folding."""

from mdlang.compiler.program import Array
from mdlang.search.merging.folding import COUNT, FIRST_CHILD, KEY, NONE, SIBLING
from mdlang.search.native.jit import entry


@entry
def walk(nodes: Array, moves: Array, state: Array, cell: Array) -> None:
    """Fill in each node's state, and the cell of the table that leads there. All cells are set."""
    tokens = moves.shape[1]
    state[0], cell[0] = 0, moves.size
    for node in range(len(nodes)):
        child = nodes[node, FIRST_CHILD]
        while child != NONE:
            if nodes[child, FIRST_CHILD] != NONE:
                state[child] = moves[state[node], nodes[child, KEY]]
                cell[child] = state[node] * tokens + nodes[child, KEY]
            child = nodes[child, SIBLING]


@entry
def add_futures(
    nodes: Array, moves: Array, bits: Array, row: Array, path: Array, sums: Array, futures: Array
) -> None:
    """Add to `futures[row[node], state]` the bits of all beyond that node, were it in that state.

    `moves` and `bits` are by key and then by state. `path` and `sums` have room for each depth.
    """
    states, depth, node = moves.shape[1], 0, nodes[0, FIRST_CHILD]
    path[0] = 0
    while depth or node != NONE:
        if node == NONE:
            node, below = path[depth], sums[depth]
            depth -= 1
            above, onward, future = sums[depth], moves[nodes[node, KEY]], futures[row[node]]
            for state in range(states):
                above[state] += below[onward[state]]
            for state in range(states):
                future[state] += below[state]
                below[state] = 0
            node = nodes[node, SIBLING]
            continue
        above, each, times = (
            sums[depth],
            bits[nodes[node, KEY]],
            bits.dtype.type(nodes[node, COUNT]),
        )
        for state in range(states):
            above[state] += times * each[state]
        if nodes[node, FIRST_CHILD] == NONE:
            node = nodes[node, SIBLING]
        else:
            depth += 1
            path[depth], node = node, nodes[node, FIRST_CHILD]


@entry
def add_expectations(
    weights: Array,
    turned: Array,
    steps: Array,
    starts: Array,
    forward: Array,
    backward: Array,
    counts: Array,
) -> None:
    """Baum and Welch's two passes. `counts` times `weights` is then how often each move is taken.

    `weights` are by the kind of step, the state before and the state after. `turned` has the same
    with the last two swapped.
    """
    states, later, earlier = weights.shape[1], backward[0], backward[1]
    for string in range(len(starts) - 1):
        own = steps[starts[string] : starts[string + 1]]
        for state in range(states):
            forward[0, state], later[state] = state == 0, 1
        for place in range(len(own)):
            after, total = forward[place + 1], weights.dtype.type(0)
            for target in range(states):
                after[target] = 0
            for state in range(states):
                mass, row = forward[place, state], weights[own[place], state]
                for target in range(states):
                    after[target] += mass * row[target]
            for target in range(states):
                total += after[target]
            for target in range(states):
                after[target] /= total
        for place in range(len(own) - 1, -1, -1):
            before, total = forward[place], weights.dtype.type(0)
            for state in range(states):
                earlier[state] = 0
            for target in range(states):
                mass, column = later[target], turned[own[place], target]
                for state in range(states):
                    earlier[state] += mass * column[state]
            for state in range(states):
                total += earlier[state] * before[state]
            for state in range(states):
                mass, row = before[state] / total, counts[own[place], state]
                for target in range(states):
                    row[target] += mass * later[target]
            for state in range(states):
                later[state] = earlier[state] / total
