"""What to take away from a model, so that what it did can be learnt again."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdlang.search.rewriting import tables
from mdlang.search.rewriting.draws import any_of, drawn, shuffled
from mdlang.search.rewriting.model import Model
from mdlang.search.rewriting.rules import Rule, Target
from mdlang.search.rewriting.words import HERE

_MOST_RULES, _MOST_JOINED = 4, 8
_JOINING = 0.65  # the chance of each further rule
_REGROWN = 0.5  # the chance that conditions are sought anew for a ruined rule's own outputs


class Ruin(NamedTuple):
    """`left` has what remains of each rule, if anything. `drafts` are to be polished and tried."""

    left: dict[Rule, Rule | None]
    drafts: Sequence[Rule] = ()


def any_ruin(model: Model, rng: np.random.Generator) -> Ruin:
    ways, odds = zip(*_ODDS.items(), strict=True)
    ruin: Ruin = ways[drawn(np.array(odds), rng)](model, rng)
    return ruin


def _nothing(model: Model, rng: np.random.Generator) -> Ruin:
    return Ruin({})


def _narrow(model: Model) -> list[Rule]:
    """All but those that answer most letters, which would only come back."""
    return [
        rule
        for rule in model.weights
        if rule.conditions or 2 * len(rule.target.sources) < len(model.contexts.words.letters)
    ]


def _related(model: Model, rng: np.random.Generator) -> Ruin:
    """A rule with its neighbours, or with others of its target."""
    if not (narrow := _narrow(model)):
        return _nothing(model, rng)
    rule = any_of(rng, narrow)
    if rng.random() < 0.5:
        others = [other for other in narrow if other.target == rule.target]
    else:
        others = [r for r in model.neighbours(rule) if r in narrow and rng.random() < _JOINING]
    rules = [*dict.fromkeys([rule, *shuffled(rng, others)])][:_MOST_RULES]
    targets = dict.fromkeys(rule.target for rule in rules if rng.random() < _REGROWN)
    return Ruin(dict.fromkeys(rules), [*map(Rule, targets)])


def _sharing(model: Model, rng: np.random.Generator) -> Ruin:
    """All that need one class or slot, which no one of them can save by going without."""
    needs, users = model.prices.needs, defaultdict(list)
    for rule in model.weights:
        for need in dict.fromkeys(need for each in rule.conditions for need in needs(*each)):
            users[need].append(rule)
    if not (options := [need for need, rules in users.items() if len(rules) <= _MOST_JOINED]):
        return _related(model, rng)
    need = any_of(rng, options)
    drafts = [
        Rule(rule.target, tuple(each for each in rule.conditions if need not in needs(*each)))
        for rule in shuffled(rng, users[need])
    ]
    return Ruin(dict.fromkeys(users[need]), drafts)


def _at_a_step(model: Model, rng: np.random.Generator) -> Ruin:
    """What bears on a step that costs much. A table loses only its entry for that step."""
    step = drawn(model.surprisals(), rng)
    held, left = model.steps.values[step].tolist(), dict[Rule, Rule | None]()
    for rule in shuffled(rng, [*model.weights]):
        slot = rule.target.slot or HERE
        entries = tables.entries(rule, slot)
        if len(entries) > 1 and entries.pop(held[slot], None) is not None:
            left[rule] = tables.table(rule.conditions, slot, entries)
        elif rule.conditions and (model.holds(rule, step) or held[slot] in entries):
            left[rule] = None
    return Ruin(dict([*left.items()][: _MOST_RULES + 1]))


def _tables(model: Model) -> list[Rule]:
    return [rule for rule in _narrow(model) if rule.target.sources and not rule.target.copies]


def _split(model: Model, rng: np.random.Generator) -> Ruin:
    """A table, but for a few busy entries. Those may keep the rest from better conditions."""
    if not (paired := _tables(model)):
        return _related(model, rng)
    rule = any_of(rng, paired)
    slot, rows = rule.target.slot, model.cover(rule).rows
    if not (entries := tables.entries(rule, slot)) or not len(rows):
        return _related(model, rng)
    busy = model.steps.values[rng.choice(rows, rng.integers(1, _MOST_RULES)), slot].tolist()
    staying = {value: entries.pop(value) for value in dict.fromkeys(busy)}
    left, draft = (tables.table(rule.conditions, slot, each) for each in (staying, entries))
    return Ruin({rule: left if rng.random() < 0.5 else None}, [draft] if draft else [])


def _a_table(model: Model, rng: np.random.Generator) -> Ruin:
    """With others of the same slot, since entries may have met by accident."""
    if not (paired := _tables(model)):
        return _related(model, rng)
    first = any_of(rng, paired)
    sources = set(first.target.sources)
    alike = [
        rule
        for rule in shuffled(rng, _narrow(model))
        if sources & tables.entries(rule, first.target.slot).keys() and rng.random() < _JOINING
    ]
    return Ruin(dict.fromkeys([*dict.fromkeys([first, *alike])][: _MOST_RULES - 1]))


def _pairable(model: Model, rng: np.random.Generator) -> Ruin:
    """Rules that each write something else for a value of one slot, and a target for all."""
    raising = [rule for rule in _narrow(model) if model.weights[rule] > 0]
    options = [(r, slot) for r in raising for slot in sorted(r.slots) if tables.entries(r, slot)]
    if not options:
        return _nothing(model, rng)
    first, slot = any_of(rng, options)
    rules, entries = [first], tables.entries(first, slot)
    for rule in shuffled(rng, raising):
        more = tables.entries(rule, slot)
        is_alike = len(rule.slots ^ first.slots) <= 2 and len(rules) < _MOST_JOINED
        if more and is_alike and entries.keys().isdisjoint(more) and rng.random() < _JOINING:
            rules.append(rule)
            entries |= more
    if len(set(entries.values())) < 2:
        return Ruin(dict.fromkeys(rules), [Rule(first.target)])
    return Ruin(dict.fromkeys(rules), [Rule(Target.paired(slot, entries))])


_ODDS = {_nothing: 2, _related: 7, _sharing: 3, _at_a_step: 7, _split: 4, _a_table: 3, _pairable: 2}
