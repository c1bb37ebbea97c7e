"""Finding a rule's conditions, by changing one at a time for the most bits saved.

With its target and weight fixed, what a rule saves is a sum over the steps that it covers. So one
pass over the steps rates every condition on every slot, for a few weights at once.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.search.rewriting import kernels
from mdlang.search.rewriting.draws import drawn, similar
from mdlang.search.rewriting.menu import BARRED, NODE_BITS, Menu
from mdlang.search.rewriting.model import BITS_A_NAT, DECAY, Floats, Model
from mdlang.search.rewriting.rules import Conditions, Rule, Target, members_of
from mdlang.search.rewriting.words import ALWAYS, EMPTY, HERE, Values

_WEIGHTS = np.array([-12, -8, -5, -3, -2, -1, 1, 2, 3, 4, 5, 7, 9, 12, 15, 19], np.float64)
_WEIGHT_BITS = (BITS_A_NAT * DECAY * _WEIGHTS**2 / 2).astype(np.float32)
_FINENESS, _REACH = 4, 32  # log odds are rounded to quarters, and kept within the reach
_LEVELS = 2 * _REACH * _FINENESS + 1
_MOST_CONDITIONS, _MOST_CHANGES = 7, 8
_LEAST_ERROR = 0.05
_GAP_BITS = 3.5  # about what a condition costs more for not being next to the others
_PRICED = 3  # of the best new conditions
_MOST_SHARED_BITS = 10.0  # that a condition may save by leading to a node that the tree has
_ANCHORED_SHARE = 0.8  # of the rules that are grown, which begin with the symbol that is answered


@cache
def _gains() -> NDArray[np.float32]:
    """The bits that each weight saves at each level of log odds, where wrong and where right."""
    odds = np.exp(np.linspace(-_REACH, _REACH, _LEVELS))[:, None]
    lost = np.log((1 + odds * np.exp(_WEIGHTS)) / (1 + odds))
    return np.array(BITS_A_NAT * np.vstack([-lost, _WEIGHTS - lost]), np.float32)


class _Tally(NamedTuple):
    """What a rule saves by slot, value and weight, and at best with no condition on each slot."""

    sums: NDArray[np.float32]
    without: list[float]

    @property
    def gain(self) -> float:
        return self.without[ALWAYS]


class _Options(NamedTuple):
    """For each slot, the best values to ask for, their gain, and that less their usual price."""

    chosen: NDArray[np.bool_]
    gains: Floats
    scores: Floats


class Grower:
    """For one target, and the chances and prices as they are when it is made."""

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
        self._target_bits = model.prices.target_bits(target)
        self._tallies: dict[Conditions, _Tally] = {}
        self._prices: dict[Conditions, float] = {}
        self._polished: dict[Conditions, Rule] = {}
        self._no_seed = np.full(steps.values.shape[1], -1, np.int16)

    def _tally(self, rule: Rule) -> _Tally:
        if rule.conditions not in self._tallies:
            model, (values, _, times) = self._model, self._model.steps
            slots = np.array([slot for slot, _ in rule.conditions], np.int64)
            met = np.empty((len(slots), len(self._base)), np.uint64)
            for n, condition in enumerate(rule.conditions):
                met[n] = model.covers.where(*condition)
            sums = np.empty((values.shape[1], model.values, kernels.TRIED), np.float32)
            without = np.empty(len(sums))
            kernels.tally(values, self._kinds, times, _gains(), self._base, slots, met, sums)
            kernels.best_totals(sums, _WEIGHT_BITS, slots, without)
            self._tallies[rule.conditions] = _Tally(sums, without.tolist())
        return self._tallies[rule.conditions]

    def _options(self, rule: Rule, seed: Values) -> _Options:
        menu, contexts, sums = self._menu, self._model.contexts, self._tally(rule).sums
        options = _Options(np.empty(sums.shape[:2], bool), *np.empty((2, len(sums))))
        kernels.best_conditions(
            sums,
            _WEIGHT_BITS,
            seed,
            contexts.domains,
            menu.single_bits,
            menu.classes,
            menu.class_bits,
            menu.new_bits,
            *options,
        )
        is_asked = np.zeros(len(sums), bool)
        is_asked[[ALWAYS, *(slot for slot, _ in rule.conditions)]] = True
        options.scores[~is_asked[contexts.nearer]] -= _GAP_BITS
        return options

    def _price(self, rule: Rule) -> float:
        if rule.conditions not in self._prices:
            self._prices[rule.conditions] = self._model.prices.conditions_bits(rule)
        return self._prices[rule.conditions]

    def saved(self, rule: Rule) -> float:
        return self._tally(rule).gain - self._price(rule) - self._target_bits

    def weight(self, rule: Rule) -> float:
        """Roughly its best."""
        return float(_WEIGHTS[(self._tally(rule).sums[ALWAYS, 0] - _WEIGHT_BITS).argmax()])

    def candidates(self, rng: np.random.Generator) -> Iterator[Rule]:
        """From no conditions, from a step at which the target's chance is wrong, and from two."""
        yield self.polished(Rule(self._target))
        values, errors = self._model.steps.values, self._errors
        yield self.grown(values[drawn(errors, rng)], rng)
        missed = np.flatnonzero((self._kinds >= _LEVELS) & (errors > _LEAST_ERROR))
        if len(missed) > 1:
            step = missed[drawn(errors[missed], rng)]
            others = missed[missed != step]
            other = similar(values[step], values[others], errors[others], rng)
            yield self._thinned(Rule(self._target, self._menu.common(values[step], other)))

    def grown(self, seed: Values, rng: np.random.Generator) -> Rule:
        """Conditions that hold at a step are added, paying or not, and the best rule is kept."""
        rule = Rule(self._target)
        if seed[HERE] != EMPTY and self._target.slot != HERE and rng.random() < _ANCHORED_SHARE:
            rule = rule.where(HERE, (int(seed[HERE]),))
        passed = [rule] if rule.conditions else []
        while len(rule.conditions) < _MOST_CONDITIONS:
            chosen, gains, scores = self._options(rule, seed)
            scores[[slot for slot, _ in rule.conditions]] = -np.inf
            slot = int(scores.argmax())
            if passed and gains[slot] < self._tally(rule).gain + 0.5:
                break
            rule = rule.where(slot, members_of(chosen[slot]))
            passed.append(rule)
        return self.polished(max(passed, key=self.saved))

    def _thinned(self, rule: Rule) -> Rule:
        """Conditions that do not pay are dropped, the least useful first."""
        bits = {slot: self._model.prices.symbols_bits(slot, own) for slot, own in rule.conditions}
        while len(rule.conditions) > 1:
            tally = self._tally(rule)
            best, slot = max((tally.without[n] + bits[n], n) for n, _ in rule.conditions)
            if best + NODE_BITS < tally.gain and len(rule.conditions) <= _MOST_CONDITIONS:
                break
            rule = rule.where(slot, None)
        return self.polished(rule)

    def polished(self, rule: Rule) -> Rule:
        """Add, change or drop one condition at a time, while that saves bits."""
        passed = []
        while rule.conditions not in self._polished:
            passed.append(rule.conditions)
            gain, other = max(
                self._changes(rule),
                key=lambda change: change[0] - self._price(change[1]),
                default=(-np.inf, rule),
            )
            is_better = gain - self._price(other) > self._tally(rule).gain - self._price(rule) + 0.1
            if not is_better or len(passed) > _MOST_CHANGES:
                self._polished[rule.conditions] = rule
            else:
                rule = other
        self._polished |= dict.fromkeys(passed, self._polished[rule.conditions])
        return self._polished[rule.conditions]

    def _changes(self, rule: Rule) -> Iterator[tuple[float, Rule]]:
        """Those that may pay, with their gains. Filling a gap may lower the price by itself."""
        tally, own = self._tally(rule), [slot for slot, _ in rule.conditions]
        for slot in own:
            if tally.without[slot] > tally.gain - self._price(rule):
                yield tally.without[slot], rule.where(slot, None)
        chosen, gains, scores = self._options(rule, self._no_seed)
        gaps = self._model.contexts.nearer[own].tolist()
        best = [n for n in (-scores).argsort()[:_PRICED].tolist() if gains[n] > tally.gain + 1]
        for slot in dict.fromkeys([*own, *gaps, HERE, *best]):
            may_pay = gains[slot] > tally.gain - _MOST_SHARED_BITS and scores[slot] > -BARRED / 2
            if may_pay and (slot in own or len(own) < _MOST_CONDITIONS):
                yield float(gains[slot]), rule.where(slot, members_of(chosen[slot]))
