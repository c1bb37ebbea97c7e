"""Which rules to take away together, so that what they did can be learnt again."""

import numpy as np

from mdlang.search.rewriting import edits
from mdlang.search.rewriting.draws import any_of
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.rules import Rule, Target

MOST_RUINED = 4
_NONE_SHARE = 0.15  # of the draws, in which rules are only added
_JOINING, _JOINING_A_TABLE = 0.6, 0.7  # the chance of each further rule


def related(model: Model, rng: np.random.Generator) -> list[Rule]:
    """A rule with its neighbours, with others of its target, or of its slot or class."""
    narrow = [rule for rule in model.weights if rule.conditions or not rule.target.copies]
    if not narrow or rng.random() < _NONE_SHARE:
        return []
    rule, way = any_of(rng, narrow), rng.integers(3)
    if way == 0:
        others = [other for other in narrow if other.target == rule.target]
    elif way == 1 and (needs := model.prices.needs(rule)):
        need = any_of(rng, needs)
        others = [other for other in narrow if need in model.prices.needs(other)]
    else:
        others = [
            other for other in model.neighbours(rule) if other in narrow and rng.random() < _JOINING
        ]
    others = [others[n] for n in rng.permutation(len(others))]
    return [*dict.fromkeys([rule, *others])][:MOST_RUINED]


def pairable(model: Model, rng: np.random.Generator) -> tuple[list[Rule], Target | None]:
    """Rules that each write something else for a value of one slot, and a target for all."""
    raising = [rule for rule, weight in model.weights.items() if weight > 0]
    options = [(r, slot) for r in raising for slot in sorted(r.slots) if edits.pairs_in(r, slot)]
    if not options:
        return [], None
    first, slot = any_of(rng, options)
    rules, pairs = [first], edits.pairs_in(first, slot)
    for n in rng.permutation(len(raising)):
        more = edits.pairs_in(raising[n], slot)
        is_alike = len(raising[n].slots ^ first.slots) <= 2 and len(rules) < 2 * MOST_RUINED
        if more and is_alike and pairs.keys().isdisjoint(more) and rng.random() < _JOINING_A_TABLE:
            rules.append(raising[n])
            pairs |= more
    return (rules, Target.paired(slot, pairs)) if len(rules) > 1 else ([], None)


def tables(model: Model, rng: np.random.Generator) -> list[Rule]:
    """Some that pair outputs with the values of one slot."""
    paired = [rule for rule in model.weights if rule.target.sources and not rule.target.copies]
    if not paired:
        return []
    first = any_of(rng, paired)
    alike = (rule for rule in paired if rule.target.slot == first.target.slot)
    joined = [rule for rule in alike if rng.random() < _JOINING_A_TABLE]
    return [*dict.fromkeys([first, *joined])][:MOST_RUINED]
