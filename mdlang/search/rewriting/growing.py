"""Finding a rule's conditions, by changing one at a time for the most bits saved.

With its target and weight fixed, what a rule saves is a sum over the steps that it covers. So one
pass over the steps rates every condition on every slot, for a few weights at once.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mdlang.search.rewriting import kernels
from mdlang.search.rewriting.contexts import ALWAYS, EMPTY, Members, Values
from mdlang.search.rewriting.draws import drawn
from mdlang.search.rewriting.model import BITS_A_NAT, DECAY, Model
from mdlang.search.rewriting.prices import Shared
from mdlang.search.rewriting.rules import Rule, Target

_WEIGHTS = np.array([-12, -8, -5, -3, -2, -1, 1, 2, 3, 4, 5, 7, 9, 12, 15, 19], np.float64)
_WEIGHT_BITS = (BITS_A_NAT * DECAY * _WEIGHTS**2 / 2).astype(np.float32)
_FINENESS, _REACH = 4, 32  # log odds are rounded to quarters, and kept within the reach
_LEVELS = 2 * _REACH * _FINENESS + 1
_MOST_CONDITIONS, _MOST_CHANGES = 6, 8
_BARRED = 1e10
_LEAST_ERROR = 0.05


@cache
def _gains() -> NDArray[np.float32]:
    """The bits that each weight saves at each level of log odds, where wrong and where right."""
    odds = np.exp(np.linspace(-_REACH, _REACH, _LEVELS))[:, None]
    lost = np.log((1 + odds * np.exp(_WEIGHTS)) / (1 + odds))
    return np.array(BITS_A_NAT * np.vstack([-lost, _WEIGHTS - lost]), np.float32)


class Menu:
    """The conditions on offer, at today's prices. `offered` are classes that no rule has yet."""

    def __init__(self, model: Model, offered: Sequence[Members]) -> None:
        contexts, prices, values = model.contexts, model.prices, model.values
        slots = range(len(contexts.slots))
        used = [need.members for need in prices.lists()]
        lists = [*dict.fromkeys([*offered, *used])]
        entry = np.array([prices.slot_bits(slot) for slot in slots])[:, None]
        entry[contexts.barred] = _BARRED
        self.single_bits = np.where(contexts.held, entry + prices.term_bits((1,)), _BARRED)
        self.single_bits[1:, EMPTY] = [prices.condition_bits(slot, (EMPTY,)) for slot in slots[1:]]
        self.single_bits[contexts.barred] = _BARRED
        self.classes = np.zeros((len(lists), values), bool)
        for n, members in enumerate(lists):
            self.classes[n, list(members)] = True
        entry += prices.term_bits((1, 2))
        sides = [slot.side for slot in contexts.slots]
        known = {
            side: [prices.unmet_bits(Shared(each, side)) for each in lists] for side in set(sides)
        }
        fits = ~(self.classes & ~contexts.domains[:, None]).any(axis=2)
        self.class_bits = np.where(fits, entry + [known[side] for side in sides], _BARRED)
        self.new_bits = entry + [prices.new_lists_bits(slot) for slot in slots]


class Grower:
    """For one target, and the chances as they are when it is made."""

    def __init__(self, model: Model, menu: Menu, target: Target) -> None:
        self._model, self._menu, self._target = model, menu, target
        steps, cover = model.steps, model.covers.whole(target)
        self._kinds = np.full(len(steps.targets), -1, np.int16)
        self._errors = np.zeros(len(steps.targets))
        kernels.levels(
            model.masses,
            model.totals,
            steps.targets,
            cover.rows,
            cover.outputs,
            _FINENESS,
            _REACH,
            self._kinds,
            self._errors,
        )
        self._base = cover.packed
        self._tallied: dict[Rule, NDArray[np.float32]] = {}
        self._no_seed = np.full(steps.values.shape[1], -1, np.int16)

    def _sums(self, rule: Rule) -> NDArray[np.float32]:
        if rule not in self._tallied:
            model, values = self._model, self._model.steps.values
            slots = np.array([slot for slot, _ in rule.conditions], np.int64)
            met = np.empty((len(slots), len(self._base)), np.uint64)
            for n, condition in enumerate(rule.conditions):
                met[n] = model.covers.where(*condition)
            sums = np.empty((values.shape[1], model.values, kernels.TRIED), np.float32)
            times = model.steps.times
            kernels.tally(values, self._kinds, times, _gains(), self._base, slots, met, sums)
            self._tallied[rule] = sums
        return self._tallied[rule]

    def _options(self, rule: Rule, seed: Values) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        menu, sums = self._menu, self._sums(rule)
        scores, chosen = np.empty(len(sums)), np.empty(sums.shape[:2], bool)
        kernels.best_conditions(
            sums,
            _WEIGHT_BITS,
            seed,
            menu.single_bits,
            menu.classes,
            menu.class_bits,
            menu.new_bits,
            scores,
            chosen,
        )
        return scores, chosen

    def _gain(self, rule: Rule) -> float:
        return float((self._sums(rule)[ALWAYS, 0] - _WEIGHT_BITS).max())

    def _price(self, rule: Rule) -> float:
        return sum(self._model.prices.condition_bits(*each) for each in rule.conditions)

    def saved(self, rule: Rule) -> float:
        bare = self._model.prices.rule_bits(Rule(rule.target))
        return self._gain(rule) - self._price(rule) - bare

    def candidates(self, seeds: int, rng: np.random.Generator) -> Iterator[Rule]:
        """From no conditions, and from steps at which the target's chance is wrong."""
        yield self.polished(Rule(self._target))
        values, errors = self._model.steps.values, self._errors
        for step in drawn(errors, seeds, rng):
            yield self._grown(step)
        missed = np.flatnonzero((self._kinds >= _LEVELS) & (errors > _LEAST_ERROR))
        for n in drawn(errors[missed], seeds, rng) if len(missed) > 1 else ():
            odds = errors[missed] * 2.0 ** (values[missed] == values[missed[n]]).sum(axis=1)
            odds[n] = 0
            yield self._generalised(missed[n], missed[drawn(odds, 1, rng)[0]])

    def _grown(self, step: int) -> Rule:
        """Conditions that hold at a step are added, paying or not, and the best rule is kept."""
        rule = best = Rule(self._target)
        seed = self._model.steps.values[step]
        for _ in range(_MOST_CONDITIONS):
            scores, chosen = self._options(rule, seed)
            scores[[slot for slot, _ in rule.conditions]] = -_BARRED
            slot = int(scores.argmax())
            longer = rule.where(slot, tuple(np.flatnonzero(chosen[slot]).tolist()))
            if self._gain(longer) < self._gain(rule) + 0.5 and rule.conditions:
                break
            rule = longer
            if not best.conditions or self.saved(rule) > self.saved(best):
                best = rule
        return self.polished(best)

    def _generalised(self, step: int, other: int) -> Rule:
        """From all that two steps have in common, as in minimal generalisation."""
        menu, values = self._menu, self._model.steps.values
        conditions: list[tuple[int, Members]] = []
        for slot, (one, two) in enumerate(
            zip(values[step].tolist(), values[other].tolist(), strict=True)
        ):
            if one == two and slot not in self._model.contexts.barred:
                conditions.append((slot, (one,)))
            elif len(menu.classes):
                bits = np.where(
                    menu.classes[:, one] & menu.classes[:, two], menu.class_bits[slot], _BARRED
                )
                if bits.min() < _BARRED:
                    best = np.argmin(bits + 2 * menu.classes.sum(axis=1))
                    conditions.append((slot, tuple(np.flatnonzero(menu.classes[best]).tolist())))
        rule = Rule(self._target, tuple(conditions))
        prices = {
            slot: self._model.prices.condition_bits(slot, members) for slot, members in conditions
        }
        while len(rule.conditions) > 1:
            slots = [slot for slot, _ in rule.conditions]
            without = (self._sums(rule)[slots].sum(axis=1) - _WEIGHT_BITS).max(axis=1)
            without += [prices[slot] for slot in slots]
            if without.max() < self._gain(rule) and len(slots) <= _MOST_CONDITIONS:
                break
            rule = rule.where(slots[int(without.argmax())], None)
        return self.polished(rule)

    def polished(self, rule: Rule) -> Rule:
        """Add, change or drop one condition at a time, while that saves bits."""
        for _ in range(_MOST_CHANGES):
            scores, chosen = self._options(rule, self._no_seed)
            dropped = set()
            for slot, members in rule.conditions:
                without = float((self._sums(rule)[slot].sum(axis=0) - _WEIGHT_BITS).max())
                if without >= scores[slot]:
                    scores[slot] = without
                    dropped.add(slot)
                scores[slot] += self._model.prices.condition_bits(slot, members)
            slot = int(scores.argmax())
            if scores[slot] < self._gain(rule) + 0.1:
                break
            members = tuple(np.flatnonzero(chosen[slot]).tolist())
            rule = rule.where(slot, None if slot in dropped else members)
        return rule
