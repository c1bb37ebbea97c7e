"""N-gram models, interpolated down to the uniform distribution by Witten and Bell's rule."""

from collections.abc import Iterator
from itertools import chain, count

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.compiler.scored import ScoredSteps
from mdlang.corpus.data import Corpus


def ngrams(training: Corpus, test: Corpus, leave_out: bool = False) -> Iterator[Floats]:
    """The unigram's chances of each class at each test step, then the bigram's, and so on.

    With `leave_out` the test is part of the training data, and a step does not count for itself.
    """
    examples, classes = test.examples + training.examples, len(training.alphabet.classes)
    tokens = np.fromiter(chain.from_iterable(example.tokens for example in examples), np.int64)
    lengths = np.array([len(example.tokens) for example in examples], np.int64)
    read = np.arange(1, len(tokens) + 1) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    seen, own = ScoredSteps.of(training.examples), ScoredSteps.of(test.examples)
    steps = int(lengths[: len(test.examples)].sum())
    # Contexts are numbered among those of the test, with one more number for all the others.
    contexts, chances = np.zeros(len(tokens), np.int64), np.full((steps, classes), 1 / classes)
    for length in count():
        if length:
            keys = contexts * (tokens.max() + 1) + np.roll(tokens, length - 1)
            keys[read < length] = -1
            known = np.unique(keys[:steps])
            places = np.searchsorted(known, keys).clip(max=len(known) - 1)
            contexts = np.where(known[places] == keys, places, len(known))
        cells = contexts[steps + seen.rows] * classes + seen.targets
        table = np.bincount(cells, seen.times, (contexts.max() + 1) * classes).reshape(-1, classes)
        counts = table[contexts[:steps]].astype(np.float64)
        if leave_out:
            counts[own.rows, own.targets] -= np.minimum(own.times, 1)
        counts[read[:steps] < length] = 0
        kinds = np.maximum((counts > 1e-9).sum(axis=1, keepdims=True), 1)
        chances = (counts + kinds * chances) / (counts.sum(axis=1, keepdims=True) + kinds)
        yield chances


def ngram_predictions(training: Corpus, test: Corpus, order: int) -> Floats:
    """At each test step, the chance of each class given the last `order` - 1 tokens read."""
    return next(chances for n, chances in enumerate(ngrams(training, test), 1) if n == order)
