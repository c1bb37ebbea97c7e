"""Classes of symbols that the words suggest by themselves."""

import numpy as np
from numpy.typing import NDArray

from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.words import Members, Values

_LEAST_GAIN = 1e-9
_STANDARD_ERRORS = 2.5


def alternating(symbols: Values, among: Members) -> tuple[Members, Members]:
    """Two classes that tend to alternate, as vowels and consonants do; the smaller is first.

    They begin as the signs of the last eigenvector of the graph of neighbours (Goldsmith and
    Xanthos). Then symbols change sides while that makes a symbol's class say more of the next's.
    """
    size = max((int(symbols.max(initial=0)), *among)) + 1
    follows = np.zeros((size, size))
    np.add.at(follows, (symbols[:-1], symbols[1:]), 1)
    np.fill_diagonal(follows, 0)  # a double letter says nothing of its class
    follows = follows[np.ix_(among, among)]
    beside = follows + follows.T
    degrees = beside.sum(axis=1)
    scales = 1 / np.sqrt(degrees + 1)
    side = np.linalg.eigh(beside * scales * scales[:, None])[1][:, 0] > 0
    information = _information(follows, side)
    for n in [*np.argsort(-degrees, kind="stable").tolist()] * 2:
        side[n] ^= True
        if (other := _information(follows, side)) > information + _LEAST_GAIN:
            information = other
        else:
            side[n] ^= True
    members = np.array(among)
    halves = (tuple(members[half & (degrees > 0)].tolist()) for half in (side, ~side))
    smaller, larger = sorted(halves, key=lambda half: (len(half), half))
    return smaller, larger


def _information(follows: NDArray[np.float64], side: NDArray[np.bool_]) -> float:
    sides = np.array([side, ~side], np.float64)
    counts = sides @ follows @ sides.T + 0.5
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float((counts * np.log(counts / expected)).sum())


def telling_apart(contexts: Contexts, one: int, other: int) -> tuple[Members, Members]:
    """The letters that are clearly commoner in the words where one output is due, and the other."""
    words, targets = contexts.words, contexts.steps.targets
    has = np.zeros((len(words.pairs), len(words.names)))
    has[words.word_at, words.read] = 1
    first, second = (has[contexts.word_at[targets == output]] for output in (one, other))
    if not len(first) or not len(second):
        return (), ()
    share = np.vstack([first, second]).mean(axis=0)
    error = np.sqrt(share * (1 - share) * (1 / len(first) + 1 / len(second)))
    lead = first.mean(axis=0) - second.mean(axis=0)
    ahead, behind = (np.flatnonzero(sign * lead > _STANDARD_ERRORS * error) for sign in (1, -1))
    return tuple(ahead.tolist()), tuple(behind.tolist())
