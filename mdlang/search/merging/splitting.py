"""Splits every state at once, by expectation maximisation over moves that have chances.

What a machine must remember may show only many steps later, as a running sum does. Then no two
prefixes look different, and no one change of a table gains. Soft moves can all gain together.
"""

from collections.abc import Generator, Sequence

import numpy as np
from numpy.random import Generator as Rng

from mdlang.compiler.program import Array
from mdlang.search.merging.refining import completed
from mdlang.search.merging.sample import Table
from mdlang.search.merging.walking import add_expectations

COPIES, MOST_STATES = 32, 8
_MOST_STEPS, _LONGEST = 20_000, 100
_GROWING, _FITTING, _THINNING = 200, 250, 800  # rounds: the first two kinds begin together
_FIRST_SHARE = 0.1  # of the strings
_PSEUDOCOUNT, _FLOOR, _LAST_FLOOR = 0.5, 0.01, 0.13
_FAVOUR = 0.12  # the power of a copy's share by which moves into it are favoured


def split(
    table: Table, strings: Sequence[Sequence[int]], state: int, rng: Rng
) -> Generator[None, None, Array]:
    """A complete table with copies of each state. Only those of `state` differ in what follows.

    Short strings come first, since their ends are nearest to what they hang on. In the last rounds
    busy copies draw moves from idle ones, so that each kind is left with one.
    """
    states, tokens = table.moves.shape
    cells, starts, moves = list[int](), [0], completed(table)
    for string in sorted((string for string in strings if len(string) < _LONGEST), key=len):
        if len(cells) < _MOST_STEPS:
            at = 0
            for token in (*string, 0):
                cells.append(at * tokens + token)
                at = moves[at, token]
            starts.append(len(cells))
    used, steps = np.unique(cells, return_inverse=True)
    usual = (table.counts / table.counts.sum(axis=1, keepdims=True)).flat[used][:, None]
    is_free, ends = used // tokens == state, np.array(starts)
    onward = rng.dirichlet(np.full(COPIES, 0.5), (len(used), COPIES))
    chances = usual * np.where(is_free[:, None], rng.uniform(0.8, 1.2, (len(used), COPIES)), 1)
    forward, backward = (
        np.zeros((_LONGEST + 1, COPIES), np.float32),
        np.zeros((2, COPIES), np.float32),
    )
    for turn in range(_FITTING + _THINNING):
        share = min(1, _FIRST_SHARE + turn / _GROWING)
        weights = (onward * chances[:, :, None] + 1e-8).astype(np.float32)
        counts, taken = np.zeros_like(weights), ends[: 1 + round(share * len(ends))]
        turned = np.ascontiguousarray(weights.transpose(0, 2, 1))
        add_expectations(weights, turned, steps, taken, forward, backward, counts)
        counts *= weights
        seen = counts[is_free].sum(axis=2) + _PSEUDOCOUNT * usual[is_free]
        chances[is_free] = seen / seen.sum(axis=0)
        onward = _onward(counts, moves.flat[used], max(0, turn - _FITTING) / _THINNING)
        yield None
    copy = np.zeros((states * tokens, COPIES), int)
    copy[used] = onward.argmax(axis=2)
    whole = moves.reshape(-1, 1) * COPIES + copy
    return whole.reshape(states, tokens, COPIES).transpose(0, 2, 1).reshape(-1, tokens)


def _onward(counts: Array, targets: Array, thinning: float) -> Array:
    """By kind of step and copy, the chance of each copy of its target. `thinning` is 0 to 1."""
    arrivals = np.zeros((targets.max() + 1, COPIES))
    np.add.at(arrivals, targets, counts.sum(axis=1))
    shares = (arrivals + _FLOOR) ** thinning
    shares = (shares / shares.sum(axis=1, keepdims=True))[targets, None]
    onward = (counts + (_FLOOR + thinning * _LAST_FLOOR) * shares) * shares**_FAVOUR
    return onward / onward.sum(axis=2, keepdims=True)
