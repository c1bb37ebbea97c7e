"""Classes of symbols that the words suggest by themselves."""

import numpy as np

from mdlang.search.rewriting.contexts import Members, Values


def alternating(symbols: Values, among: Members) -> tuple[Members, Members]:
    """Two classes that tend to alternate, as vowels and consonants do; the smaller is first.

    They are the signs of the last eigenvector of the graph of neighbours (Goldsmith and Xanthos).
    """
    size = max(int(symbols.max(initial=0)), *among) + 1
    beside = np.zeros((size, size))
    np.add.at(beside, (symbols[:-1], symbols[1:]), 1)
    np.fill_diagonal(beside, 0)
    beside = (beside + beside.T)[np.ix_(among, among)]
    degrees = beside.sum(axis=1)
    scales = 1 / np.sqrt(degrees + 1)
    vector = np.linalg.eigh(beside * scales * scales[:, None])[1][:, 0]
    members, seen = np.array(among), degrees > 0
    halves = (tuple(members[seen & half].tolist()) for half in (vector > 0, vector <= 0))
    smaller, larger = sorted(halves, key=lambda half: (len(half), half))
    return smaller, larger
