"""Strings laid out for native passes, and an automaton as a table of what they do in it."""

from typing import NamedTuple

import numpy as np

from mdlang import limits
from mdlang.compiler.program import Array
from mdlang.compiler.tree import PrefixTree
from mdlang.search.merging.folding import (
    COUNT,
    FIELDS,
    FIRST_CHILD,
    KEY,
    NONE,
    SCORED,
    SIBLING,
    TARGET,
)
from mdlang.search.merging.walking import walk

_MOST_STATES = 2_000
_MOST_COUNT = 2**30


class Table(NamedTuple):
    """By state and token, the next state or NONE, and its uses; by state and target, its count."""

    moves: Array
    uses: Array
    counts: Array


class Sample:
    """Strings after #, with their labels or each with its end. `work` counts the passes' steps.

    `nodes` are the tree's, and then a leaf for each label or end. The key of a node is its token,
    and the key of a target is `first_scored` plus its number. A table's bits count `price` times.
    """

    def __init__(self, tree: PrefixTree, price: float = 1) -> None:
        self.price = price
        self.alphabet, self.inner = tree.alphabet, len(tree)
        self.tokens, self.labelled = len(tree.alphabet.tokens), tree.alphabet.labelled
        self.first_scored = first = self.tokens if self.labelled else 0
        leaves = [
            (node, first + target, times)
            for node, counts in enumerate(tree.counts)
            for target, times in counts.items()
            if self.labelled or not target
        ]
        above, keys, times = map(np.array, zip(*leaves, strict=True))
        self.parents = np.concatenate([tree.parents, above])
        depths = [0] * len(tree)
        for node, parent in enumerate(tree.parents[1:], 1):
            depths[node] = depths[parent] + 1
        self.depths = np.array(depths)
        scale = min(1, _MOST_COUNT / (times @ (self.depths[above] + 1.0)))
        self.nodes = nodes = _linked(self.parents, np.ceil(times * scale).astype(int).tolist())
        nodes[:, KEY] = np.concatenate([tree.tokens, keys])
        scored = nodes[1:, COUNT] * (nodes[1:, KEY] >= first)
        nodes[:, SCORED] = np.bincount(self.parents[1:], scored, len(nodes))
        self.shares = np.bincount(nodes[1:, KEY], scored, first + len(tree.alphabet.classes)) + 0.5
        self.shares /= self.shares[first:].sum()
        self.most_states = min(_MOST_STATES, limits.MACHINE_CELLS // len(self.shares))
        self.work = 0

    def counted(self, moves: Array) -> tuple[Array, Array]:
        """By a complete table's states, the count of each key; and the cell to each node."""
        nodes, keys = self.nodes, len(self.shares)
        state, cell = np.zeros((2, self.inner), np.int32)
        walk(nodes, np.ascontiguousarray(moves, np.int32), state, cell)
        places = state[self.parents[1:]] * keys + nodes[1:, KEY]
        self.work += len(nodes) // 2
        return np.bincount(places, nodes[1:, COUNT], len(moves) * keys).reshape(-1, keys), cell


def _linked(parents: Array, leaf_counts: list[int]) -> Array:
    counts = [0] * (len(parents) - len(leaf_counts)) + leaf_counts
    for node, parent in zip(range(len(parents) - 1, 0, -1), parents[:0:-1].tolist(), strict=True):
        counts[parent] += counts[node]
    nodes = np.full((len(parents), FIELDS), NONE, np.int32)
    nodes[:, COUNT], nodes[:, TARGET] = counts, np.arange(len(nodes))
    children = np.argsort(parents, kind="stable")[1:]
    is_first = np.diff(parents[children], prepend=NONE) != 0
    nodes[parents[children[is_first]], FIRST_CHILD] = children[is_first]
    nodes[children[:-1], SIBLING] = np.where(is_first[1:], NONE, children[1:])
    return nodes
