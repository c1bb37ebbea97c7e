"""The size principle: of two recognisers that fit the labels, the data favour the narrower.

If strings like the accepted ones were often in the language and never in the corpus, that would
be a coincidence. Labels alone do not show it, since few rejected strings come that near.
"""

import random

import numpy as np

from mdlang.corpus.data import pick
from mdlang.corpus.tree import PrefixTree
from mdlang.network import Network
from mdlang.scoring.predictor import Predictor
from mdlang.search.automata.trees import path

_VARIANTS, _LONGEST_PIECE, _LONGEST_STRING = 2_000, 4, 200
_WIDER, _LEAST_ACCEPTED = 1.2, 30


def is_much_wider(network: Network, rule: Network, tree: PrefixTree) -> bool:
    """Judged on accepted strings into which a short piece of another was put."""
    accepted = [node for node, labels in enumerate(tree.counts) if labels.get(1)]
    if not (accepted and tree.alphabet.labelled and tree.alphabet.targets == "bit"):
        return False
    rng, variants = random.Random(0), []
    for _ in range(_VARIANTS):
        host, donor = (path(tree, pick(accepted, rng))[:_LONGEST_STRING] for _ in range(2))
        at, first = (1 + pick(range(len(string)), rng) for string in (host, donor))
        piece = donor[first : first + 1 + pick(range(_LONGEST_PIECE), rng)]
        variants.append([*host[:at], *piece, *host[at:]])
    ends = np.cumsum([len(variant) for variant in variants], dtype=int) - 1
    wide, narrow = (
        int((Predictor(each, tree.alphabet).read(variants)[ends, 1] > 0.5).sum())
        for each in (network, rule)
    )
    return wide > _WIDER * narrow + _LEAST_ACCEPTED
