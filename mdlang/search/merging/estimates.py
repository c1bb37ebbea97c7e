"""About what the objective will make of a table, quickly enough to steer a search."""

import math

import numpy as np

from mdlang.compiler.program import Array
from mdlang.search.merging.sample import Table

_ODDS_BITS = 2.0  # for a move's odds, besides those that pay for their precision
_RATE_BITS = 10.0


def entropy_bits(counts: Array) -> Array:
    """Of each row's counts at their own frequencies."""
    totals = counts.sum(axis=-1)
    own = (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)
    return totals * np.log2(np.maximum(totals, 1)) - own


def wrong_share(table: Table) -> float:
    """Of the labels, if each state gives its commonest."""
    return float(1 - table.counts.max(axis=1).sum() / table.counts.sum())


def state_bits(table: Table, labelled: bool) -> Array:
    """What each row costs to write."""
    used, states = table.uses > 0, len(table.uses)
    if labelled:
        moves = used[:, 1:].sum(axis=1)
        return moves * (1 + math.log2(states)) - math.log2(states) + 1
    share = np.clip(used.mean(), 0.01, 0.99)
    bits = np.where(used, _ODDS_BITS + 0.5 * np.log2(table.uses + 1), 0)
    bits -= np.log2(np.where(used, share, 1 - share))
    bits[:, 1:] += used[:, 1:] * math.log2(states)
    return bits.sum(axis=1) - math.log2(states) + 2


def total_bits(table: Table, labelled: bool, price: float = 1) -> float:
    model = price * float(state_bits(table, labelled).sum())
    if not labelled:
        return model + float(entropy_bits(table.counts).sum())
    right, all_labels = table.counts.max(axis=1).sum(), table.counts.sum()
    wrong = all_labels - right
    which = wrong * math.log2(max(1, table.counts.shape[1] - 1))
    return (
        model + float(entropy_bits(np.array([right, wrong])) + which) + (_RATE_BITS if wrong else 0)
    )
