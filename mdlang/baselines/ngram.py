"""N-gram models, interpolated down to the uniform distribution by Witten and Bell's rule."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mdlang.corpus.data import Corpus

Context = tuple[int, ...]


def ngram_predictions(training: Corpus, test: Corpus, order: int) -> NDArray[np.float64]:
    """At each test step, the chance of each class given the last `order` - 1 tokens read."""
    counts: dict[Context, Counter[int]] = defaultdict(Counter)
    for tokens, targets, times in training.examples:
        for end, target in enumerate(targets, 1):
            if target is not None:
                for start in range(max(0, end - order + 1), end + 1):
                    counts[tokens[start:end]][target] += times
    classes = len(training.alphabet.classes)

    @cache
    def chances(context: Context) -> NDArray[np.float64]:
        shorter = chances(context[1:]) if context else np.full(classes, 1 / classes)
        if not (seen := counts.get(context)):
            return shorter
        masses = len(seen) * shorter
        masses[list(seen)] += list(seen.values())
        return masses / (len(seen) + seen.total())

    return np.array(
        [
            chances(tokens[max(0, end - order + 1) : end])
            for tokens, _, _ in test.examples
            for end in range(1, len(tokens) + 1)
        ]
    )
