"""Weighted rules with the chances that they give, changed one rule at a time."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from mdlang.interface.aligner import Numbers
from mdlang.search.rewriting import kernels
from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.prices import Prices
from mdlang.search.rewriting.rules import Cover, Covers, Rule
from mdlang.search.rewriting.words import Members, Side

Floats = NDArray[np.float64]
BITS_A_NAT = 1 / math.log(2)
# A weight w is charged DECAY * w**2 / 2 nats, since large ones are rare and so dear to write.
DECAY = 0.03
_NEIGHBOURS, _LEAST_OVERLAP = 3, 0.05
Work = Iterator[None]  # it pauses often, so that it can be stopped
_LARGEST = 60.0
_MOST_IDLE_ROWS = 1_000_000


class Model:
    """`features` are the code line's classes, and `unused` the chunks that are no outputs."""

    def __init__(
        self,
        contexts: Contexts,
        weights: Mapping[Rule, float],
        features: frozenset[Members],
        unused: Members = (),
    ) -> None:
        self.contexts, self.features, self.unused = contexts, features, unused
        self.steps, words = contexts.steps, contexts.words
        self.values, self._outputs = len(words.names), words.outputs - len(unused)
        self.covers, self.prices = Covers(self.steps, self.values), Prices(contexts, features)
        self.masses = np.ones((len(self.steps.targets), words.outputs))
        self.masses[:, list(unused)] = 0
        self.totals = np.full(len(self.masses), float(self._outputs))
        self._coded_bits = float(self.steps.times.sum()) * math.log2(self._outputs)
        self._coded_bits += words.chunks_bits(unused)
        self.weights: dict[Rule, float] = {}
        self._covered: dict[Rule, Cover] = {}
        self._idle_rows = 0  # about how many are kept for rules that were only tried
        for rule, weight in weights.items():
            self.set(rule, weight)

    @property
    def bits(self) -> float:
        return self._coded_bits + self.prices.bits

    def saved(self) -> tuple[Contexts, dict[Rule, float], frozenset[Members], Members]:
        """What would make the same model again."""
        return self.contexts, dict(self.weights), self.features, self.unused

    def moved(self, contexts: Contexts, unused: Members) -> "Model":
        """The same rules in other contexts, less what those have no symbols for."""
        weights: defaultdict[Rule, float] = defaultdict(float)
        for rule, weight in self.weights.items():
            if kept := rule.within(contexts.domains):
                weights[kept] += weight
        other = Model(contexts, weights, self.features, unused)
        other.prices.rates = self.prices.rates
        return other

    def holds(self, rule: Rule, step: int) -> bool:
        return bool(int(self.cover(rule).packed[step // 64]) >> step % 64 & 1)

    def classes(self) -> dict[tuple[Members, Side], list[tuple[Rule, int]]]:
        """Those that conditions ask for, each with the rules and slots that do."""
        users = defaultdict(list)
        for rule in self.weights:
            for slot, members in rule.conditions:
                if len(members) > 1:
                    users[members, self.contexts.slots[slot].side].append((rule, slot))
        return dict(users)

    def lists(self) -> list[Members]:
        """All that the code has spelt, and could name again."""
        sources = (rule.target.sources for rule in self.weights if rule.target.sources)
        return [*dict.fromkeys([*(members for members, _ in self.classes()), *sources])]

    def neighbours(self, rule: Rule) -> list[Rule]:
        """The rules whose steps are most nearly its own."""
        if not (rules := [other for other in self.weights if other != rule]):
            return []
        own, packed = self.cover(rule).packed, np.array([self.cover(r).packed for r in rules])
        both, either = (np.bitwise_count(bits).sum(axis=1) for bits in (packed & own, packed | own))
        overlap = both / (either + 1)
        nearest = np.argsort(-overlap, kind="stable")[:_NEIGHBOURS]
        return [rules[n] for n in nearest.tolist() if overlap[n] > _LEAST_OVERLAP]

    def cover(self, rule: Rule) -> Cover:
        if rule not in self._covered:
            if self._idle_rows > _MOST_IDLE_ROWS:
                self._idle_rows = 0
                self._covered = {r: c for r, c in self._covered.items() if r in self.weights}
            self._covered[rule] = self.covers.of(rule)
            self._idle_rows += len(self._covered[rule].rows) + len(self.totals) // 64
        return self._covered[rule]

    def set(self, rule: Rule, weight: float) -> None:
        """A weight of 0 takes the rule away."""
        before = self.weights.get(rule, 0.0)
        if weight == before:
            return
        rows, outputs, _, hits, _ = self.cover(rule)
        factor = math.exp(weight - before)
        nats = kernels.scale(self.masses, self.totals, self.steps.times, rows, outputs, factor)
        nats += DECAY * (weight**2 - before**2) / 2 - hits * (weight - before)
        self._coded_bits += BITS_A_NAT * nats
        if not before:
            self.prices.add(rule)
        if weight:
            self.weights[rule] = weight
        else:
            self.prices.remove(rule)
            del self.weights[rule]

    def bits_with(self, rule: Rule, weights: Sequence[float]) -> Floats:
        """What each of some other weights would add to the data bits."""
        cover, changes = self.cover(rule), np.array(weights) - self.weights.get(rule, 0.0)
        rises = np.log1p(np.outer(np.expm1(changes), self.chances(cover)))
        bits: Floats = BITS_A_NAT * (rises @ cover.times - cover.hits * changes)
        return bits

    def chances(self, cover: Cover) -> Floats:
        chances = np.empty(len(cover.rows))
        kernels.shares(self.masses, self.totals, cover.rows, cover.outputs, chances)
        return chances

    def surprisals(self, rows: Numbers | None = None) -> Floats:
        rows = np.arange(len(self.totals)) if rows is None else rows
        right = self.masses[rows, self.steps.targets[rows]]
        bits: Floats = self.steps.times[rows] * np.log2(self.totals[rows] / right)
        return bits

    def fit(self, rule: Rule) -> None:
        """Give one rule its best weight, adding it if it is new."""
        cover, weight = self.cover(rule), self.weights.get(rule, 0.0)
        change = kernels.best_change(self.chances(cover), cover.times, cover.hits, weight, DECAY)
        if abs(change) > 0.02:
            self.set(rule, weight + change)

    def attempt(
        self,
        removed: Iterable[Rule] = (),
        added: Sequence[Rule] = (),
        refitted: Sequence[Rule] = (),
        slack: float = 0.0,
    ) -> bool:
        """Keep a change if it saves bits, or costs less than `slack`."""
        bits, before = self.bits, dict(self.weights)
        for rule in removed:
            self.set(rule, 0.0)
        fitted = [*added, *(rule for rule in refitted if rule in self.weights)]
        for rule in fitted * 2 if len(fitted) > 1 else fitted:
            self.fit(rule)
        return self.keep_or_restore(bits + slack, before)

    def replace(self, others: Mapping[Rule, Rule]) -> bool:
        """`attempt`, with other rules taking over the weights of some."""
        bits, before = self.bits, dict(self.weights)
        self.swap(others)
        for rule in others.values():
            self.fit(rule)
        return self.keep_or_restore(bits, before)

    def swap(self, others: Mapping[Rule, Rule | None]) -> None:
        """Each rule's weight goes to another, or to none."""
        weights = [self.weights[rule] for rule in others]
        for rule in others:
            self.set(rule, 0.0)
        for other, weight in zip(others.values(), weights, strict=True):
            if other:
                self.set(other, self.weights.get(other, 0.0) + weight)

    def keep_or_restore(self, most_bits: float, before: Mapping[Rule, float]) -> bool:
        """Whether the model is short enough to keep. If not, it gets the weights from before."""
        if self.bits < most_bits - 0.01:
            return True
        for rule in [rule for rule, weight in self.weights.items() if before.get(rule) != weight]:
            self.set(rule, before.get(rule, 0.0))
        for rule in [rule for rule in before if rule not in self.weights]:
            self.set(rule, before[rule])
        return False

    def fit_all(self, iterations: int = 25) -> None:
        """By L-BFGS, with each weight scaled by its curvature."""
        rules = list(self.weights)
        if not rules:
            return
        covers, (count, outputs) = [self.cover(rule) for rule in rules], self.masses.shape
        places = np.concatenate([(c.rows[:, None] * outputs + c.outputs).ravel() for c in covers])
        touched = np.zeros(count * outputs, bool)
        touched[places] = True
        kept = np.flatnonzero(touched)
        numbers = np.empty(len(touched), np.int32)
        numbers[kept] = np.arange(len(kept))
        cells, starts = numbers[places], np.searchsorted(kept, np.arange(count + 1) * outputs)
        owners = np.repeat(np.arange(len(rules), dtype=np.int32), [c.outputs.size for c in covers])
        untouched = (self._outputs - np.diff(starts)).astype(np.float64)
        hits = np.array([cover.hits for cover in covers])
        masses, slopes, curves = np.empty(len(kept)), np.empty(len(rules)), np.empty(len(rules))
        start = np.array(list(self.weights.values()))

        def loss(weights: Floats) -> tuple[float, Floats]:
            nats = kernels.loss_and_slopes(
                weights, owners, cells, starts, self.steps.times, untouched, masses, slopes, curves
            )
            nats += float(((DECAY * weights / 2 - hits) * weights).sum())
            return nats, slopes - hits + DECAY * weights

        loss(start)
        scales = 1 / np.sqrt(curves + 0.3)

        def scaled(point: Floats) -> tuple[float, Floats]:
            nats, slope = loss(np.clip(start + point * scales, -_LARGEST, _LARGEST))
            return nats, slope * scales

        options = {"maxiter": iterations, "ftol": 1e-6}
        found = minimize(scaled, np.zeros(len(rules)), jac=True, method="L-BFGS-B", options=options)
        for rule, weight in zip(rules, start + found.x * scales, strict=True):
            self.set(rule, float(np.clip(weight, -_LARGEST, _LARGEST)))
