"""The search for rules: sweeps that add, revise and prune them, and then ruin and recreate."""

import math
from collections.abc import Generator, Iterable, Sequence

import numpy as np

from mdlang.search.rewriting import edits, tiers
from mdlang.search.rewriting.classes import alternating, telling_apart
from mdlang.search.rewriting.draws import any_of, drawn, shuffled
from mdlang.search.rewriting.growing import Grower
from mdlang.search.rewriting.mending import SLACK_BITS, Mender
from mdlang.search.rewriting.menu import Menu
from mdlang.search.rewriting.model import Floats, Model, Work
from mdlang.search.rewriting.prices import Rates
from mdlang.search.rewriting.realigning import realigned
from mdlang.search.rewriting.ruins import Ruin, any_ruin
from mdlang.search.rewriting.rules import Rule, Target
from mdlang.search.rewriting.words import HERE, Members

_LEAST_MISSED = 8.0  # bits, under which some steps get no rule
_MOST_MENDS = 6  # for one kind of step in a sweep, or after one ruin
_MOST_FIRST_MENDS = 3  # before what was ruined may come back
_HOPELESS_BITS = 25.0  # more than tidying a rebuilt model is likely to save
_HOT_BITS, _COLD_BITS = 6.0, 2.0  # the temperature, at the start and the end of a round
_MOST_STALE = 4
_MOST_SETTLINGS, _SETTLED_RISE = 3, 0.005
_HARMONIES, _TIER_SHARE = 8, 0.06  # that are tried first, and of the rebuildings
_MOST_ON_A_TIER, _MOST_THINNED = 8, 12  # rules that are learnt again, and symbols that are tried
# No one rule may pay for a slot or a class that several would share. So rules are grown at a
# discount, and judged at the full price.
_FULL, _FREE_SLOTS, _CHEAP_CLASSES = Rates(), Rates(slot=0), Rates(list=0.4, slot=0)
_CHEAP_RULES = Rates(rule=0.7, list=0.7, slot=0)
_DISCOUNTS = (_FULL, _FREE_SLOTS, _CHEAP_CLASSES, _CHEAP_RULES)


class Induction:
    def __init__(self, model: Model, rng: np.random.Generator) -> None:
        self.model, self._rng = model, rng
        words = model.contexts.words
        natural = [*sorted(model.features)]
        for vowels in dict.fromkeys([words.vowels, alternating(words.read, words.letters)[0]]):
            natural += [vowels, *words.opposites(vowels)]
        self._offered = [members for members in natural if len(members) > 1]
        self._tiers = [members for members in natural if members and {*members} < {*words.letters}]
        self._merges_tried: set[tuple[Rule, Rule]] = set()
        if not model.weights:
            self._begin()

    def _begin(self) -> None:
        """Each symbol is answered by itself, or by the piece that most often answers it."""
        model, words = self.model, self.model.contexts.words
        if len(copied := tuple(sorted(set(words.letters) & set(words.said)))) > 1:
            model.attempt(added=[Rule(Target(copied, HERE, copied))])
        usual = model.contexts.usual
        usual = {n: usual[n] for n in words.letters if usual.get(n, n) != n}
        if len(usual) > 1:
            model.attempt(added=[Rule(Target.paired(HERE, usual))])
        model.fit_all()

    def sketch(self) -> Work:
        """A quick pass. One or two tell a good alignment from a bad one."""
        yield from self._extend(_CHEAP_CLASSES)
        self.model = realigned(self.model, may_drop_chunks=False)
        self.model.prices.rates = _FULL

    def finish(self) -> Work:
        yield from self._sweep(_CHEAP_RULES)
        self.model = realigned(self.model, may_drop_chunks=False)
        yield from self._thin_tier()
        yield from self._settle()

    def borrow(self, rules: Iterable[Rule]) -> Work:
        """Each of another network's rules is tried in place of those that it overlaps."""
        model = self.model
        for given in rules:
            rule = given.within(model.contexts.domains)
            if not rule or rule in model.weights or {*rule.target.outputs} & {*model.unused}:
                continue
            bits, before, near = model.bits, dict(model.weights), model.neighbours(rule)
            rivals = [other for other in near if other.target == rule.target][:1]
            if not (rivals and model.attempt(rivals, [rule], near)):
                model.attempt(added=[rule], refitted=near, slack=math.inf)
                yield from edits.prune(model, near)
                model.keep_or_restore(bits, before)

    def improve(self, rebuildings: int, stale: int = 0) -> Work:
        """By annealing, which begins hotter after `stale` rounds without a gain."""
        hottest = _HOT_BITS * (1 + min(stale, _MOST_STALE))
        for _ in range(_HARMONIES):
            yield from self._harmonise()
            if tiers.on_the_tier(self.model):
                break
        yield from self._thin_tier()
        best, least = self.model.saved(), self.model.bits
        for heat in np.geomspace(hottest, _COLD_BITS, rebuildings).tolist():
            if self._rng.random() > _TIER_SHARE:
                yield from self._rebuild(self._rng.exponential(heat))
            elif self._rng.random() < 0.5:
                yield from self._retier(tiers.other_tier(self.model, self._tiers, self._rng))
            else:
                yield from self._harmonise()
            if self.model.bits < least:
                best, least = self.model.saved(), self.model.bits
        self.model = Model(*best)
        yield from self._settle()

    def _settle(self) -> Work:
        """The network will be scored on its own alignment, so the rules must catch up with that."""
        for _ in range(_MOST_SETTLINGS):
            yield from self._sweep(_FULL)
            bits, self.model = self.model.bits, realigned(self.model, may_drop_chunks=True)
            if self.model.bits <= bits * (1 + _SETTLED_RISE):
                break

    def _sweep(self, rates: Rates) -> Work:
        model = self.model
        yield from self._extend(rates)
        mender = Mender(model, self._offered, self._rng)
        for target in self._targets():
            mender.complete(Rule(target))
            yield
        yield from self._revise(list(model.weights))
        yield from edits.merge(model, list(model.weights), self._merges_tried)
        yield from edits.edit_classes(model)
        yield from edits.edit_targets(model, list(model.weights))
        model.fit_all()
        yield from edits.prune(model, list(model.weights))

    def _extend(self, rates: Rates) -> Work:
        """Each symbol with each of its answers is mended in turn, the costliest first."""
        model, (values, targets, _) = self.model, self.model.steps
        model.prices.rates = rates
        kinds = values[:, HERE].astype(np.int64) * model.values + targets
        missed = np.bincount(kinds, model.surprisals())
        mender = Mender(model, self._offered, self._rng)
        for kind in np.argsort(-missed, kind="stable")[: (missed > _LEAST_MISSED).sum()]:
            rows = np.flatnonzero(kinds == kind)
            for _ in range(_MOST_MENDS):
                own = model.surprisals(rows)
                if own.sum() < _LEAST_MISSED:
                    break
                yield
                if not mender.mend(int(rows[drawn(own, self._rng)]), model.surprisals()):
                    break
        model.fit_all()
        yield from edits.prune(model, list(model.weights))

    def _targets(self) -> list[Target]:
        """Outputs that are often missed, copies of a near symbol, and the rules' own tables."""
        model, words = self.model, self.model.contexts.words
        missed = np.bincount(model.steps.targets, model.surprisals(), words.outputs)
        ranked = np.argsort(-missed, kind="stable").tolist()
        targets = [Target((n,)) for n in ranked if missed[n] > 2 * _LEAST_MISSED]
        targets += (Target(both, n, both) for n, both in model.contexts.copyable.items())
        targets += [rule.target for rule in model.weights if len(rule.target.outputs) > 1]
        return list(dict.fromkeys(targets))

    def _revise(self, rules: Sequence[Rule]) -> Work:
        """Each rule's conditions are chosen again, as if it were new."""
        if not rules:
            return
        model, menu = self.model, Menu(self.model, self._offered)
        for rule in rules:
            if weight := model.weights.get(rule):
                model.set(rule, 0.0)
                other = Grower(model, menu, rule.target).polished(rule)
                model.set(rule, weight)
                if other != rule:
                    model.attempt([rule], [other], model.neighbours(rule))
                yield

    def _rebuild(self, uphill: float) -> Work:
        """It is kept unless it costs more bits than `uphill`."""
        model, rng = self.model, self._rng
        bits, before = model.bits, dict(model.weights)
        touched = yield from self._relearn(any_ruin(model, rng), any_of(rng, _DISCOUNTS))
        new = [rule for rule in model.weights if rule not in before]
        if model.bits < bits + uphill + _HOPELESS_BITS and model.weights.keys() != before.keys():
            yield from self._tidy(new, touched)
            if model.bits < bits + uphill + 2 * SLACK_BITS:
                yield from edits.merge(model, new, self._merges_tried)
                yield from edits.edit_targets(model, [r for r in model.weights if r not in before])
        model.keep_or_restore(bits + uphill, before)

    def _relearn(self, ruin: Ruin, rates: Rates) -> Generator[None, None, list[Rule]]:
        """What some rules did is learnt again without them. Gives the rules that were refitted."""
        model = self.model
        touched = [other for rule in ruin.left for other in model.neighbours(rule)]
        before = model.surprisals() if ruin.left else np.zeros(len(model.totals))
        weights = dict(model.weights)
        model.swap(ruin.left)
        kept = set(model.weights)
        model.prices.rates = rates
        mender = Mender(model, self._offered, self._rng)
        for draft in ruin.drafts:
            mender.complete(draft)
            yield
        yield from self._mend(mender, before, int(self._rng.integers(1, _MOST_FIRST_MENDS + 1)))
        if model.weights.keys() != kept:
            for rule in shuffled(self._rng, [r for r, left in ruin.left.items() if not left]):
                mender.restore(rule, weights[rule])
        yield from self._mend(mender, before, _MOST_MENDS)
        model.prices.rates = _FULL
        new = [rule for rule in model.weights if rule not in kept]
        touched += (other for rule in new for other in model.neighbours(rule))
        touched = [rule for rule in dict.fromkeys([*touched, *new]) if rule in model.weights]
        for rule in touched:
            model.fit(rule)
        return touched

    def _mend(self, mender: Mender, before: Floats, most: int) -> Work:
        """Steps are drawn by how much more they cost than before."""
        for _ in range(most):
            lost = np.maximum(self.model.surprisals() - before, 0)
            if lost.sum() < _LEAST_MISSED or not mender.mend(drawn(lost, self._rng), lost):
                return
            yield

    def _tidy(self, new: Sequence[Rule], touched: list[Rule]) -> Work:
        yield from edits.prune(self.model, touched)
        yield from self._revise(new)

    def _harmonise(self) -> Work:
        """Two outputs that vie for the same places are learnt again, on a tier that parts them."""
        model, rng = self.model, self._rng
        rivals = {*tiers.rivals(model, rng)}
        if len(rivals) < 2 or len(tiers.writing(model, rivals)) > _MOST_ON_A_TIER:
            return
        one, other = telling_apart(model.contexts, *sorted(rivals))
        both = tuple(sorted(one + other))
        vowels = tuple(n for n in both if n in model.contexts.words.vowel_like)
        if not (tier := any_of(rng, [one, other, both, vowels, vowels, model.contexts.tier])):
            return
        self.model = tiers.with_tier(model, tier)
        rules = tiers.writing(self.model, rivals)
        ruin = Ruin(dict.fromkeys(rules), [Rule(Target((n,))) for n in sorted(rivals)])
        touched = yield from self._relearn(ruin, _CHEAP_CLASSES)
        if tiers.on_the_tier(self.model):
            yield from self._tidy([rule for rule in touched if rule not in model.weights], touched)
            yield from edits.edit_classes(self.model)
            yield from edits.merge(self.model, touched, self._merges_tried)
        if self.model.bits > model.bits + rng.exponential(_COLD_BITS):
            self.model = model

    def _thin_tier(self) -> Work:
        """Harmony passes over neutral vowels, which are found by leaving each out in turn."""
        if not tiers.on_the_tier(self.model):
            return
        for symbol in shuffled(self._rng, self.model.contexts.tier)[:_MOST_THINNED]:
            yield from self._retier(tuple(n for n in self.model.contexts.tier if n != symbol))

    def _retier(self, other: Members) -> Work:
        """Where no rule reads the tier, another is taken for nothing."""
        model = self.model
        if not other or other == model.contexts.tier:
            return
        self.model = tiers.with_tier(model, other)
        users = tiers.on_the_tier(self.model)
        if len(users) <= _MOST_ON_A_TIER:
            yield from self._revise(users)
        for rule in users:
            if rule in self.model.weights:
                self.model.fit(rule)
        if tiers.on_the_tier(model) and self.model.bits > model.bits:
            self.model = model
