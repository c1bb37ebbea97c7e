"""The alignment that a model's own chances would choose, as the scorer does."""

import numpy as np

from mdlang.search.rewriting.contexts import ESCAPE, Contexts, Members
from mdlang.search.rewriting.model import Model

_ITERATIONS = 8


def realigned(model: Model, may_drop_chunks: bool) -> Model:
    """Chunks that no rule writes are dropped where that is allowed, and shorter."""
    best = _without(model, model.unused)
    written = {output for rule in model.weights for output in rule.target.outputs}
    idle = tuple(n for n in model.contexts.words.chunks if n not in written)
    if may_drop_chunks and idle != model.unused:
        return min(best, _without(model, idle), key=lambda each: each.bits)
    return best


def _without(model: Model, unused: Members) -> Model:
    words = model.contexts.words
    places = np.arange(len(words.read))
    with np.errstate(divide="ignore"):
        bits = np.log2(model.totals[places, None] / model.masses[: len(places)])
    bits[:, list(unused)] = np.inf
    alignment = words.aligner.align(bits, places, ESCAPE, words.symbol_bits)
    if unused == model.unused and all(map(np.array_equal, alignment, model.contexts.alignment)):
        return model
    other = model.moved(Contexts(words, alignment, model.contexts.slots), unused)
    other.fit_all(_ITERATIONS)
    return other
