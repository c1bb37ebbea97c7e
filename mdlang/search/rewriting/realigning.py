"""The alignment that a model's own chances would choose, as the scorer does."""

import numpy as np

from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.words import ESCAPE, Members

_ITERATIONS = 8


def realigned(model: Model, may_drop_chunks: bool) -> Model:
    """Chunks that no rule writes may be dropped: all of them, or those that answer no place."""
    choices = [model.unused]
    if may_drop_chunks:
        written = {output for rule in model.weights for output in rule.target.outputs}
        unwritten = tuple(n for n in model.contexts.words.chunks if n not in written)
        due = set(model.steps.targets.tolist())
        choices = [tuple(n for n in unwritten if n not in due), unwritten]
    return min((_without(model, each) for each in dict.fromkeys(choices)), key=lambda m: m.bits)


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
