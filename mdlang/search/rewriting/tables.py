"""Tables: rules that pair an output with each of some values of a slot."""

import numpy as np

from mdlang.search.rewriting import kernels
from mdlang.search.rewriting.model import BITS_A_NAT, Model
from mdlang.search.rewriting.rules import Conditions, Rule, Target
from mdlang.search.rewriting.words import ALWAYS, EMPTY

_ENTRY_BITS = 7.0  # about the price of one more


def entry_bits(model: Model, slot: int, value: int, output: int) -> float:
    return model.prices.rates.rule * (_ENTRY_BITS + model.prices.toll(slot, value, output))


def entries(rule: Rule, slot: int) -> dict[int, int]:
    """The rule's output for each value of a slot, if it has one and needs nothing more of it."""
    target, members = rule.target, dict(rule.conditions).get(slot, ())
    if target.slot == slot != ALWAYS and not members:
        return {} if target.copies else dict(zip(target.sources, target.outputs, strict=True))
    if target.slot != ALWAYS or len(target.outputs) > 1 or EMPTY in members:
        return {}
    return dict.fromkeys(members, target.outputs[0])


def table(conditions: Conditions, slot: int, outputs: dict[int, int]) -> Rule | None:
    """With only one output it is a plain rule, and with none it is no rule."""
    distinct = set(outputs.values())
    if len(distinct) == 1:
        return Rule(Target(tuple(distinct)), conditions).where(slot, tuple(sorted(outputs)))
    return Rule(Target.paired(slot, outputs), conditions).where(slot, None) if outputs else None


def tabulated(model: Model, conditions: Conditions, slot: int, weight: float) -> Rule | None:
    """With the best output for each value of a slot, where one pays."""
    values, targets, times = model.steps
    rows = model.covers.rows(Rule(Target((EMPTY,)), conditions).where(slot, None))
    least = model.prices.rates.rule * _ENTRY_BITS / BITS_A_NAT
    gains = np.zeros((model.values, model.masses.shape[1]))
    kernels.entry_gains(
        model.masses, model.totals, targets, times, rows, values[rows, slot], weight, least, gains
    )
    gainful = np.flatnonzero((gains.max(axis=1) > least) & model.contexts.domains[slot]).tolist()
    best = ((value, int(gains[value].argmax())) for value in gainful)
    paying = (e for e in best if BITS_A_NAT * gains[e] > entry_bits(model, slot, *e))
    return table(conditions, slot, dict(paying))
