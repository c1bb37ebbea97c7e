"""The search for rules: sweeps that add, revise and prune them, and then ruin and recreate."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mdlang.search.rewriting import edits, ruins, tiers
from mdlang.search.rewriting.classes import alternating, telling_apart
from mdlang.search.rewriting.contexts import ESCAPE, HERE, Contexts, Members
from mdlang.search.rewriting.draws import any_of, drawn
from mdlang.search.rewriting.growing import Grower, Menu
from mdlang.search.rewriting.model import Floats, Model, Work
from mdlang.search.rewriting.prices import Rates
from mdlang.search.rewriting.rules import Conditions, Rule, Target

_TABLES, _TABLE_WEIGHTS = 12, (5.0, 8.0, 12.0)  # that are tried in a sweep
_HARMONIES, _RETABULATIONS = 5, 8  # that are tried before rules are rebuilt
_MORE_TABLES = 2  # than were taken away
_SEEDS = 2  # steps from which rules are grown, for each target at a time
_SLACK_BITS = 6.0  # what a new rule may fall short by, until the others have been fitted to it
_LEAST_MISSED = 8.0  # bits, under which an output gets no rule
_MOST_SETTLINGS, _SETTLED_RISE = 3, 0.005
_MOST_ON_A_TIER, _MOST_THINNED = 8, 20  # rules that are learnt again, and symbols that are tried
_UPHILL_BITS = 2.0  # the mean of what a rebuilding may cost and be kept
_TIER_SHARE, _PAIRING_SHARE = 0.08, 0.12  # of the rebuildings
# No one rule may pay for a slot or a class that several would share. So rules are grown at a
# discount, and judged at the full price.
_FULL, _FREE_SLOTS = Rates(), Rates(slot=0)
_DISCOUNTS = (_FULL, _FREE_SLOTS, Rates(1, 0.5, 0), Rates(0.7, 1, 0.3))


class Induction:
    def __init__(self, model: Model, rng: np.random.Generator) -> None:
        self.model, self._rng = model, rng
        words = model.contexts.words
        self._classes = [
            *filter(None, (*alternating(words.read, words.letters), *sorted(model.known)))
        ]
        self._offered = [members for members in self._classes if len(members) > 1]
        self._merges_tried: set[tuple[Rule, Rule]] = set()
        self._bits_before_realigning = math.inf
        if not model.weights:
            self._begin()

    def _begin(self) -> None:
        """Each symbol is answered by itself, or by the piece that most often answers it."""
        model, words = self.model, self.model.contexts.words
        values, targets, _ = model.steps
        if len(copied := tuple(sorted(set(words.letters) & set(words.said)))) > 1:
            model.attempt(added=[Rule(Target(copied, HERE, copied))])
        counts = Counter(zip(values[:, HERE].tolist(), targets.tolist(), strict=True))
        usual = {letter: output for (letter, output), _ in counts.most_common()[::-1]}
        usual = {k: output for k, output in usual.items() if k != output and k in words.letters}
        if len(usual) > 1:
            model.attempt(added=[Rule(Target.paired(HERE, usual))])
        model.fit_all()

    def sketch(self) -> Work:
        """Enough to tell a good alignment from a bad one."""
        for _ in range(2):
            yield from self._sweep(_FREE_SLOTS, is_thorough=False)
        self.model.prices.rates = _FULL

    def finish(self) -> Work:
        yield from self._sweep(Rates(0.7, 0.5, 0))
        yield from self._thin_tier()
        yield from self._sweep(Rates(1, 1, 0.3))
        yield from self._settle()

    def _settle(self) -> Work:
        """The network will be scored on its own alignment, so the rules must catch up with that."""
        for _ in range(_MOST_SETTLINGS):
            yield from self._sweep(_FULL)
            if self.model.bits <= self._bits_before_realigning * (1 + _SETTLED_RISE):
                break

    def borrow(self, rules: Iterable[Rule]) -> Work:
        """Each of another network's rules is tried in place of those that it overlaps."""
        model = self.model
        for given in rules:
            rule = given.within(model.contexts.domains)
            if rule and rule not in model.weights:
                bits, before, near = model.bits, dict(model.weights), model.neighbours(rule)
                rivals = [other for other in near if other.target == rule.target][:1]
                if not (rivals and model.attempt(rivals, [rule], near)):
                    model.attempt(added=[rule], refitted=near, slack=math.inf)
                    yield from edits.prune(model, near)
                    model.kept(bits, dict.fromkeys(model.weights, 0.0) | before)

    def improve(self, rebuildings: int) -> Work:
        yield from self._thin_tier()
        for _ in range(_HARMONIES):
            yield from self._harmonise()
        for _ in range(_RETABULATIONS):
            yield from self._retabulate()
        best, least = self.model.saved(), self.model.bits
        for _ in range(rebuildings):
            if self._rng.random() > _TIER_SHARE:
                yield from self._rebuild()
            elif self._rng.random() < 0.5:
                yield from self._retier(tiers.other_tier(self.model, self._classes, self._rng))
            else:
                yield from self._harmonise()
            if self.model.bits < least:
                best, least = self.model.saved(), self.model.bits
        self.model = Model(*best)
        yield from self._settle()

    def _sweep(self, rates: Rates, is_thorough: bool = True) -> Work:
        model = self.model
        model.prices.rates = rates
        menu = Menu(model, self._offered)
        for _ in range(_TABLES):
            self._tabulate(menu, model.surprisals())
            yield
        for target in self._targets():
            self._add(target, menu)
            yield
        model.fit_all()
        yield from edits.prune(model, list(model.weights))
        if is_thorough:
            yield from self._revise(list(model.weights))
            yield from edits.merge(model, self._merges_tried)
            yield from edits.edit_classes(model)
            yield from edits.edit_targets(model, list(model.weights))
            model.fit_all()
            yield from edits.prune(model, list(model.weights))
        self._bits_before_realigning = model.bits
        self._realign()

    def _targets(self) -> list[Target]:
        """Those that are most often missed come first."""
        model, words = self.model, self.model.contexts.words
        missed = np.bincount(model.steps.targets, model.surprisals(), words.outputs)
        ranked = np.argsort(-missed, kind="stable").tolist()
        targets = [Target((n,)) for n in ranked if missed[n] > _LEAST_MISSED]
        for number, slot in enumerate(model.contexts.slots):
            if slot.kind in ("read", "heard") and -2 <= slot.depth <= 1:
                both = tuple(n for n in words.domain(slot) if n in words.said)
                targets += [Target(both, number, both)] if len(both) > 1 else []
        targets += [rule.target for rule in model.weights if len(rule.target.outputs) > 1]
        return list(dict.fromkeys(targets))

    def _add(self, target: Target, menu: Menu, seeds: int = _SEEDS) -> None:
        model = self.model
        grower = Grower(model, menu, target)
        grown = set(grower.candidates(seeds, self._rng)) - model.weights.keys()
        for saved, rule in sorted(((grower.saved(rule), rule) for rule in grown), reverse=True):
            if saved > -_SLACK_BITS:
                model.attempt(added=[rule], slack=_SLACK_BITS)

    def _tabulate(self, menu: Menu, odds: Floats, slot: int | None = None) -> None:
        """A table of outputs by cell or by letter, at steps like one that is drawn by `odds`."""
        model, slots = self.model, self.model.contexts.slots
        seed = model.steps.values[drawn(odds, 1, self._rng)[0]].tolist()
        near = [n for n, slot in enumerate(slots) if slot.kind == "read" and abs(slot.depth) <= 2]
        cells = [n for n, slot in enumerate(slots) if slot.kind == "cell"]
        cells = [n for n in cells if n not in model.contexts.barred]
        tags = [n for n, slot in enumerate(slots) if slot.kind == "tag"]
        slot = slot or any_of(
            self._rng,
            [
                *cells * 3,
                *([any_of(self._rng, tags)] if tags else ()),
                HERE,
                any_of(self._rng, near),
            ],
        )
        asked = sorted({HERE, *(any_of(self._rng, near) for _ in range(4))} - {slot})
        conditions: Conditions = tuple((n, self._like(seed[n])) for n in asked)
        weight = any_of(self._rng, _TABLE_WEIGHTS)
        for _ in range(2):
            if not (rule := edits.tabulated(model, conditions, slot, weight)):
                return
            rule = Grower(model, menu, rule.target).polished(rule)
            conditions = rule.where(slot, None).conditions
        if rule and rule not in model.weights:
            model.attempt(added=[rule])

    def _like(self, symbol: int) -> Members:
        """One of the classes that hold it, or itself."""
        classes = [members for members in self._offered if symbol in members]
        return any_of(self._rng, classes or [(symbol,)])

    def _retabulate(self) -> Work:
        """Tables that share a slot are drawn up again, as entries may have met by accident."""
        model, bits, before = self.model, self.model.bits, dict(self.model.weights)
        if not (ruined := ruins.tables(model, self._rng)):
            return
        lost = -model.surprisals()
        for rule in ruined:
            model.set(rule, 0.0)
        model.prices.rates = Rates(1, 0.3, 0)
        for _ in range(len(ruined) + _MORE_TABLES):
            odds = np.maximum(lost + model.surprisals(), 0) ** 2 + 1e-9
            self._tabulate(Menu(model, self._offered), odds, ruined[0].target.slot)
            yield
        model.prices.rates = _FULL
        new = [rule for rule in model.weights if rule not in before or rule in ruined]
        yield from self._revise(new)
        yield from edits.edit_targets(model, [r for r in model.weights if r not in before])
        yield from self._relearn((), None, _FULL)
        touched = [other for rule in (*ruined, *new) for other in (rule, *model.neighbours(rule))]
        yield from edits.prune(model, [r for r in dict.fromkeys(touched) if r in model.weights])
        allowed = bits + self._rng.exponential(_UPHILL_BITS)
        model.kept(allowed, dict.fromkeys(model.weights, 0.0) | before)

    def _revise(self, rules: Sequence[Rule]) -> Work:
        """Each rule's conditions are chosen again, as if it were new."""
        model, menu = self.model, Menu(self.model, self._offered)
        for rule in rules:
            if weight := model.weights.get(rule):
                model.set(rule, 0.0)
                other = Grower(model, menu, rule.target).polished(rule)
                model.set(rule, weight)
                if other != rule:
                    model.attempt([rule], [other], model.neighbours(rule))
                yield

    def _rebuild(self) -> Work:
        model = self.model
        bits, before = model.bits, dict(model.weights)
        ruined, paired = (
            ruins.pairable(model, self._rng) if self._rng.random() < _PAIRING_SHARE else ([], None)
        )
        yield from self._relearn(
            ruined or ruins.related(model, self._rng), paired, any_of(self._rng, _DISCOUNTS)
        )
        if model.bits < bits + 3 * _SLACK_BITS:
            yield from edits.edit_targets(model, [r for r in model.weights if r not in before])
        allowed = bits + self._rng.exponential(_UPHILL_BITS)
        model.kept(allowed, dict.fromkeys(model.weights, 0.0) | before)

    def _relearn(self, ruined: Sequence[Rule], first: Target | None, rates: Rates) -> Work:
        """Some rules are taken away, and what they did is learnt again."""
        model = self.model
        touched = [other for rule in ruined for other in model.neighbours(rule)]
        lost = -model.surprisals() if ruined else np.zeros(len(model.totals))
        for rule in ruined:
            model.set(rule, 0.0)
        left = set(model.weights)
        odds = np.bincount(model.steps.targets, np.maximum(lost + model.surprisals(), 0))
        missed = [Target((n,)) for n in drawn(odds.astype(np.float64), 2, self._rng) if odds[n]]
        targets = [*dict.fromkeys([*(rule.target for rule in ruined), *missed])]
        targets = [targets[n] for n in self._rng.permutation(len(targets))]
        model.prices.rates = rates
        menu = Menu(model, self._offered)
        for target in [first, *targets[:2]] if first else targets:
            self._add(target, menu, seeds=1)
            yield
        model.prices.rates = _FULL
        new = [rule for rule in model.weights if rule not in left]
        touched += (other for rule in new for other in model.neighbours(rule))
        for rule in (touched := [*dict.fromkeys([*touched, *new])]):
            if rule in model.weights:
                model.fit(rule)
        yield from edits.prune(model, touched)
        yield from self._revise([rule for rule in new if rule not in ruined])

    def _harmonise(self) -> Work:
        """Two outputs that vie for the same places are learnt again, on a tier that parts them."""
        model, rng = self.model, self._rng
        rivals = {*tiers.rivals(model, rng)}
        if len(rivals) < 2 or len(tiers.writing(model, rivals)) > _MOST_ON_A_TIER:
            return
        sides = telling_apart(model.contexts, *sorted(rivals))
        tier = any_of(
            self._rng, [*sides, *[tuple(sorted(sides[0] + sides[1]))] * 2, model.contexts.tier]
        )
        if tier:
            self.model = tiers.with_tier(model, tier)
            yield from self._relearn(tiers.writing(self.model, rivals), None, Rates(1, 0.3, 0))
            yield from edits.edit_classes(self.model)
            yield from edits.merge(self.model, self._merges_tried)
            if self.model.bits > model.bits + rng.exponential(_UPHILL_BITS):
                self.model = model

    def _thin_tier(self) -> Work:
        """Harmony passes over neutral vowels, which are found by leaving each out in turn."""
        for symbol in (
            self.model.contexts.tier[:_MOST_THINNED] if tiers.on_the_tier(self.model) else ()
        ):
            yield from self._retier(tuple(n for n in self.model.contexts.tier if n != symbol))

    def _retier(self, other: Members) -> Work:
        model = self.model
        if not other or other == model.contexts.tier:
            return
        is_used = bool(tiers.on_the_tier(self.model))
        self.model = tiers.with_tier(model, other)
        users = tiers.on_the_tier(self.model)
        yield from self._revise(users if len(users) <= _MOST_ON_A_TIER else ())
        for rule in users:
            if rule in self.model.weights:
                self.model.fit(rule)
        if is_used and self.model.bits > model.bits:
            self.model = model

    def _realign(self) -> None:
        """As the rules would have it and, if that is shorter, without chunks that none writes."""
        model, words = self.model, self.model.contexts.words
        places = np.arange(len(words.read))
        with np.errstate(divide="ignore"):
            bits = np.log2(model.totals[places, None] / model.masses[: len(places)])
        written = {output for rule in model.weights for output in rule.target.outputs}
        idle = tuple(n for n in words.chunk_bits if n not in written)
        choices = [model.unused, idle] if model.prices.rates == _FULL else [model.unused]
        for unused in dict.fromkeys(choices):
            bits[:, list(unused)] = np.inf
            alignment = words.aligner.align(bits, places, ESCAPE, words.symbol_bits)
            if unused == model.unused and all(
                map(np.array_equal, alignment, model.contexts.alignment)
            ):
                continue
            contexts = Contexts(words, alignment, model.contexts.slots)
            other = Model(contexts, model.weights, model.known, unused)
            other.prices.rates = model.prices.rates
            other.fit_all(8)
            if other.bits < self.model.bits or unused == model.unused:
                self.model = other
