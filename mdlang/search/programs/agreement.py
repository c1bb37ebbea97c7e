"""Whether a shorter network still computes a program, or only fits sequences as short as these."""

from itertools import chain, cycle, islice

import numpy as np

from mdlang.corpus.data import Corpus
from mdlang.network import Network
from mdlang.scoring.predictor import Predictor

_JOINED = 20
_MOST_STEPS = 100_000
_LARGEST_COMPARED = 2.0**40


@np.errstate(all="ignore")
def agree_when_longer(first: Network, second: Network, corpus: Corpus) -> bool:
    """Of two numeric networks, on the corpus's inputs joined end to end."""
    alphabet, inputs = corpus.alphabet, cycle(example.tokens for example in corpus.examples)
    longer: list[list[int]] = []
    while len(longer) * _JOINED < len(corpus.examples) and sum(map(len, longer)) < _MOST_STEPS:
        longer.append(list(islice(chain.from_iterable(islice(inputs, _JOINED)), _MOST_STEPS)))
    ours, theirs = (
        np.floor(Predictor(network, alphabet).read(longer) * 10.0**alphabet.decimals + 0.5)
        for network in (first, second)
    )
    return bool((ours == theirs)[np.abs(ours) < _LARGEST_COMPARED].all())
