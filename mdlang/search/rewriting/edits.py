"""Small changes to rules that a model has. Each is kept only if the total bits fall."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from mdlang.search.rewriting.contexts import ALWAYS, EMPTY, Members
from mdlang.search.rewriting.model import BITS_A_NAT, Floats, Model, Work
from mdlang.search.rewriting.prices import Shared
from mdlang.search.rewriting.rules import Conditions, Rule, Target, mask

_WORTH_TRYING = 8.0  # bits, about the price of one more symbol in a rule


def prune(model: Model, rules: list[Rule]) -> Work:
    for rule in sorted(rules, key=lambda rule: len(model.cover(rule).rows)):
        if rule in model.weights:
            model.attempt(removed=[rule], refitted=model.neighbours(rule))
            yield


def merge(model: Model, tried: set[tuple[Rule, Rule]]) -> Work:
    for one, other in combinations(list(model.weights), 2):
        if (
            model.weights.get(one, 0) * model.weights.get(other, 0) > 0
            and (one, other) not in tried
        ):
            for merged in _merged(one, other):
                tried.add((one, other))
                if model.attempt([one, other], [merged]):
                    break
                yield


def _merged(one: Rule, other: Rule) -> Iterator[Rule]:
    """Rules that could stand for two that are nearly alike."""
    first, second = dict(one.conditions), dict(other.conditions)
    differ = [slot for slot in first.keys() | second.keys() if first.get(slot) != second.get(slot)]
    if len(differ) > (2 if one.target == other.target else 1):
        return
    common = Rule(one.target, tuple(each for each in one.conditions if each[0] not in differ))
    if one.target == other.target:
        if len(differ) == 1 and (slot := differ[0]) in first and slot in second:
            union = tuple(sorted({*first[slot], *second[slot]}))
            if EMPTY not in union:
                yield common.where(slot, union)
        if common.conditions and common not in (one, other):
            yield common
        return
    if one.target.slot == other.target.slot == ALWAYS and (common.conditions or not differ):
        outputs = tuple(sorted({*one.target.outputs, *other.target.outputs}))
        yield common._replace(target=Target(outputs))
    slot = differ[0] if differ else one.target.slot
    pairs, more = pairs_in(one, slot), pairs_in(other, slot)
    if pairs and more and pairs.keys().isdisjoint(more):
        yield common._replace(target=Target.paired(slot, pairs | more))


def pairs_in(rule: Rule, slot: int) -> dict[int, int]:
    """The rule's output for each value of a slot, if it has one and needs nothing more of it."""
    target, members = rule.target, dict(rule.conditions).get(slot, ())
    if target.slot == slot != ALWAYS and not members:
        return {} if target.copies else dict(zip(target.sources, target.outputs, strict=True))
    if target.slot != ALWAYS or len(target.outputs) > 1 or EMPTY in members:
        return {}
    return dict.fromkeys(members, target.outputs[0])


def edit_classes(model: Model) -> Work:
    """Change a class in all the rules that have it, or let another stand for it."""
    for need in model.prices.lists():
        members: Members | None = need.members
        while members:
            members = _edited(model, need._replace(members=members))
        yield


def _edited(model: Model, need: Shared) -> Members | None:
    slots = model.contexts.slots
    users = [
        (rule, slot)
        for rule in model.weights
        for slot, members in rule.conditions
        if members == need.members and slots[slot].side == need.side
    ]
    for other in dict.fromkeys(_other_classes(model, need, users) if users else ()):
        changed = {rule: rule for rule, _ in users}
        for rule, slot in users:
            changed[rule] = changed[rule].where(slot, other)
        if other and other != need.members and model.replace(changed):
            return other
    return None


def _other_classes(model: Model, need: Shared, users: list[tuple[Rule, int]]) -> Iterator[Members]:
    inside, allowed = mask(need.members, model.values), np.ones(model.values, bool)
    gains = np.zeros(model.values)  # of taking each symbol out, or putting it in
    for rule, slot in users:
        weight = model.weights[rule]
        out, into = (
            _gains(model, rule, slot, -weight),
            _gains(model, rule.where(slot, None), slot, weight),
        )
        gains += np.where(inside, out, into)
        allowed &= model.contexts.domains[slot]
    size = len(need.members)
    fewer, now, more = model.prices.new_lists_bits(users[0][1])[size - 1 : size + 2]
    saved = np.where(allowed, gains + now - np.where(inside, fewer, more), -1.0)
    for other in model.prices.lists():
        held = mask(other.members, model.values)
        if allowed[held].all() and gains[inside ^ held].sum() + now > -_WORTH_TRYING:
            yield other.members
    if saved.max() > 0.5:
        yield tuple(np.flatnonzero(inside ^ (saved > 0.5)).tolist())
        yield tuple(sorted({*need.members} ^ {int(saved.argmax())}))


def _gains(model: Model, rule: Rule, slot: int, change: float) -> Floats:
    """For each value of a slot, the bits saved by adding to a rule's outputs where it holds."""
    cover = model.covers.of(rule)
    right = (cover.outputs == model.steps.targets[cover.rows, None]).any(axis=1)
    nats = right * change - np.log1p(model.chances(cover) * np.expm1(change))
    values = model.steps.values[cover.rows, slot]
    return BITS_A_NAT * np.bincount(values, nats * cover.times, model.values).astype(np.float64)


def edit_targets(model: Model, rules: list[Rule]) -> Work:
    """Give a rule an output more or fewer, or one for each symbol of a slot."""
    for rule in rules:
        if rule in model.weights and not rule.target.copies:
            for other in list(_other_targets(model, rule)):
                if other != rule and model.replace({rule: other}):
                    break
            yield


def _other_targets(model: Model, rule: Rule) -> Iterator[Rule]:
    target, is_positive = rule.target, model.weights[rule] > 0
    for slot in [target.slot] if target.slot != ALWAYS else dict(rule.conditions):
        if is_positive and pairs_in(rule, slot) and model.contexts.slots[slot].side != "none":
            yield from _paired_anew(model, rule, slot)
    if target.slot != ALWAYS:
        return
    toggled = list(target.outputs) if len(target.outputs) > 1 else []
    if is_positive:
        rows = model.cover(rule).rows
        missed = np.bincount(model.steps.targets[rows], model.surprisals(rows), model.values)
        missed[list(target.outputs)] = 0
        toggled += [int(missed.argmax())] if missed.max() > _WORTH_TRYING else []
    for output in toggled:
        yield rule._replace(target=Target(tuple(sorted({*target.outputs} ^ {output}))))


def _paired_anew(model: Model, rule: Rule, slot: int) -> list[Rule]:
    weight, pairs = model.weights[rule], pairs_in(rule, slot)
    conditions = rule.where(slot, None).conditions
    if len(pairs) == 1 and not conditions:
        return []  # nothing suggests that the other values have anything in common with its own
    model.set(rule, 0.0)
    other = tabulated(model, conditions, slot, weight)
    model.set(rule, weight)
    return [other] if other else []


def tabulated(model: Model, conditions: Conditions, slot: int, weight: float) -> Rule | None:
    """A rule with the best output for each value of a slot, where one pays."""
    steps, bare, pairs = model.steps, Rule(Target((EMPTY,)), conditions), {}
    rows = model.covers.of(bare).rows
    values = steps.values[rows, slot]
    missed = np.bincount(values, model.surprisals(rows), model.values)
    least = model.prices.term_bits((1,))
    for value in np.flatnonzero(missed > least).tolist():
        own = rows[values == value]
        hits = np.bincount(steps.targets[own], steps.times[own])
        outputs = np.argsort(-hits, kind="stable")[:3]
        chances = model.masses[own[:, None], outputs] / model.totals[own, None]
        rises = (np.log1p(chances * np.expm1(weight)) * steps.times[own, None]).sum(axis=0)
        gains = BITS_A_NAT * (hits[outputs] * weight - rises)
        if value != EMPTY and gains.max() > least:
            pairs[value] = int(outputs[gains.argmax()])
    if len(pairs) > 1:
        return bare._replace(target=Target.paired(slot, pairs))
    return (
        Rule(Target(tuple(pairs.values())), bare.where(slot, tuple(pairs)).conditions)
        if pairs
        else None
    )
