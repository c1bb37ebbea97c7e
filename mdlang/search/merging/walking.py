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
