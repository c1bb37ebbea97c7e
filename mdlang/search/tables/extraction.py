"""A table that starts where a network of free units has got to."""

import numpy as np

from mdlang.compiler.tree import ROOT, PrefixTree
from mdlang.network import BOUNDARY, Network
from mdlang.scoring.predictor import Predictor
from mdlang.search.tables.conversion import Table
from mdlang.search.tables.native import genes
from mdlang.search.tables.workshop import Workshop, cells

_NODES, _DEEPEST, _STEPS_OF_CHANCE = 300, 40, 4


def extracted(network: Network, tree: PrefixTree, shop: Workshop) -> Table:
    """Its states are the network's distinct answers, roughly, on the busiest beginnings."""
    paths: dict[int, tuple[int, ...]] = {ROOT: ()}
    for node, parent in enumerate(tree.parents[:_NODES]):
        if parent in paths and len(paths[parent]) < _DEEPEST:
            paths[node] = (*paths[parent], tree.tokens[node])
    del paths[ROOT]
    rows = Predictor(network, tree.alphabet).read([*paths.values()])
    last_rows = rows[np.cumsum([*map(len, paths.values())]) - 1]
    answers = np.ceil(np.round(np.nan_to_num(last_rows) * _STEPS_OF_CHANCE, 1))
    table, state_of, states, written = shop.blank(), {ROOT: 0}, dict[bytes, int](), set()
    for node, answer in zip(paths, map(np.ndarray.tobytes, answers), strict=True):
        parent, token = tree.parents[node], tree.tokens[node]
        if parent == ROOT and tree.alphabet.tokens[token] == BOUNDARY:
            state_of[node] = states.setdefault(answer, 0)
            continue
        new = min(max(states.values(), default=0) + 1, genes.DEAD - 1)
        state_of[node] = states.setdefault(answer, new)
        cell = state_of[parent], shop.interface.of_token[token]
        if cell not in written:
            written.add(cell)
            cells(table)[cell][: genes.SPLIT] = state_of[node]
    return table
