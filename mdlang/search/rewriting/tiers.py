"""Other tiers for a model, and the outputs that one might tell apart."""

import numpy as np

from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.draws import any_of, drawn
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.rules import Rule
from mdlang.search.rewriting.words import EMPTY, HERE, Members


def other_tier(model: Model, classes: list[Members], rng: np.random.Generator) -> Members:
    """With a symbol more or fewer or, if no rule reads the tier, quite another."""
    contexts = model.contexts
    tier, letters = contexts.tier, contexts.words.letters
    if not on_the_tier(model):
        return any_of(rng, [*classes, *classes[:1] * 2, (any_of(rng, letters),)])
    return tuple(sorted({*tier} ^ {any_of(rng, tier if rng.random() < 0.5 else letters)}))


def on_the_tier(model: Model) -> list[Rule]:
    slots = model.contexts.slots
    kinds = ("tier", "heard")
    return [r for r in model.weights if any(slots[n].kind in kinds for n in r.slots)]


def with_tier(model: Model, tier: Members) -> Model:
    words, alignment, slots = model.contexts.words, model.contexts.alignment, model.contexts.slots
    return model.moved(Contexts(words, alignment, words.with_tier(slots, tier)), model.unused)


def rivals(model: Model, rng: np.random.Generator) -> list[int]:
    """The right output of a step that costs much and the likeliest other there, or else two that
    answer the same symbol.
    """
    if rng.random() < 0.5:
        here, targets = model.steps.values[:, HERE], model.steps.targets
        step = drawn(((targets != here) & (targets != EMPTY)).astype(np.float64), rng)
        is_rival = (here == here[step]) & (targets != targets[step])
        return [int(targets[step]), int(targets[drawn(is_rival.astype(np.float64), rng)])]
    step = drawn(model.surprisals(), rng)
    right, masses = int(model.steps.targets[step]), model.masses[step].copy()
    masses[right] = 0
    return [right, int(masses.argmax())]


def writing(model: Model, outputs: set[int]) -> list[Rule]:
    """The rules that add to any of these outputs, but for copying."""
    rules = (rule for rule in model.weights if not rule.target.copies)
    return [rule for rule in rules if not outputs.isdisjoint(rule.target.outputs)]
