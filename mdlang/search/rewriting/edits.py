"""Small changes to rules that a model has. Each is kept only if the total bits fall."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from mdlang.search.rewriting import tables
from mdlang.search.rewriting.model import BITS_A_NAT, Floats, Model, Work
from mdlang.search.rewriting.rules import Rule, Target, mask, members_of
from mdlang.search.rewriting.words import ALWAYS, EMPTY, Members

_WORTH_TRYING = 8.0  # bits, about the price of one more output in a rule


def prune(model: Model, rules: list[Rule]) -> Work:
    for rule in sorted(rules, key=lambda rule: len(model.cover(rule).rows)):
        if rule in model.weights:
            model.attempt(removed=[rule], refitted=model.neighbours(rule))
            yield


def merge(model: Model, rules: list[Rule], tried: set[tuple[Rule, Rule]]) -> Work:
    """Each of some rules with any other."""
    for one, other in product(rules, list(model.weights)):
        has_same_sign = model.weights.get(one, 0) * model.weights.get(other, 0) > 0
        if one == other or not has_same_sign or (one, other) in tried:
            continue
        for merged in _merged(one, other):
            tried |= {(one, other), (other, one)}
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
    pairs, more = tables.entries(one, slot), tables.entries(other, slot)
    if pairs and more and pairs.keys().isdisjoint(more):
        yield common._replace(target=Target.paired(slot, pairs | more))


def edit_classes(model: Model) -> Work:
    """Change a class in all the rules that have it, or let another stand for it."""
    for first, side in model.classes():
        members: Members | None = first
        while members and (users := model.classes().get((members, side))):
            members = _edited(model, members, users)
        yield


def _edited(model: Model, members: Members, users: list[tuple[Rule, int]]) -> Members | None:
    for other in dict.fromkeys(_other_classes(model, members, users)):
        changed = {rule: rule for rule, _ in users}
        for rule, slot in users:
            changed[rule] = changed[rule].where(slot, other)
        if other and other != members and model.replace(changed):
            return other
    return None


def _other_classes(
    model: Model, members: Members, users: list[tuple[Rule, int]]
) -> Iterator[Members]:
    inside, allowed = mask(members, model.values), np.ones(model.values, bool)
    gains = np.zeros(model.values)  # of taking each symbol out, or putting it in
    for rule, slot in users:
        weight = model.weights[rule]
        taken_out = _gains(model, rule, slot, -weight)
        put_in = _gains(model, rule.where(slot, None), slot, weight)
        gains += np.where(inside, taken_out, put_in)
        allowed &= model.contexts.domains[slot]
    size = len(members)
    fewer, now, more = model.prices.new_class_bits(users[0][1])[size - 1 : size + 2]
    saved = np.where(allowed, gains + now - np.where(inside, fewer, more), -1.0)
    for used in model.lists():
        for other in (used, *model.contexts.words.opposites(used)):
            held = mask(other, model.values)
            if allowed[held].all() and gains[inside ^ held].sum() + now > 0:
                yield other
    if saved.max() > 0.5:
        yield members_of(inside ^ (saved > 0.5))
        yield tuple(sorted({*members} ^ {int(saved.argmax())}))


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
        has_entries = tables.entries(rule, slot) and model.contexts.slots[slot].side != "none"
        if is_positive and has_entries and (other := _paired_anew(model, rule, slot)):
            yield other
    if target.slot != ALWAYS:
        return
    toggled = list(target.outputs) if len(target.outputs) > 1 else []
    if is_positive:
        rows = model.cover(rule).rows
        missed = np.bincount(model.steps.targets[rows], model.surprisals(rows), model.values)
        missed[list(target.outputs)] = 0
        if missed.max() > _WORTH_TRYING:
            toggled.append(int(missed.argmax()))
    for output in toggled:
        yield rule._replace(target=Target(tuple(sorted({*target.outputs} ^ {output}))))


def _paired_anew(model: Model, rule: Rule, slot: int) -> Rule | None:
    weight = model.weights[rule]
    if len(tables.entries(rule, slot)) == 1 and len(rule.conditions) == 1:
        return None  # nothing suggests that the other values have anything in common with its own
    model.set(rule, 0.0)
    other = tables.tabulated(model, rule.conditions, slot, weight)
    model.set(rule, weight)
    return other
