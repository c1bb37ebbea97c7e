"""An island on which each epoch is one cycle of fitting, from fractions to fractions."""

import math
import random
from collections.abc import Iterator

import numpy as np

from mdlang import limits
from mdlang.codes import model_bits
from mdlang.compiler.gradient import GOALS, kernel
from mdlang.search.gradient import tuning
from mdlang.search.gradient.conversion import genes_of, model_of
from mdlang.search.gradient.cycle import Heat, cycle
from mdlang.search.gradient.descent import Descent
from mdlang.search.gradient.grouping import grouped
from mdlang.search.gradient.model import Model
from mdlang.search.gradient.passes import Data, data_bits
from mdlang.search.gradient.prices import rounded
from mdlang.search.gradient.seeding import with_new_units
from mdlang.search.plan import Plan
from mdlang.search.state import Epoch, Found, Island, pareto

_STEPS_BETWEEN_LOOKS = 5  # at the clock
_MOST_EDGES = limits.SEARCH_EDGES * 9 // 10  # the rest is for classes and new units


def _data(plan: Plan, _prior: int) -> Data:
    for goal in GOALS:
        kernel(goal)
    return Data(plan.tree)


class Fitting:
    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        self._plan, self._epoch, self._prior = plan, epoch, epoch.island.prior
        self._code, self._data = plan.priors[self._prior].code, plan.kept(_data, self._prior)
        self._rng = np.random.default_rng(int(rng.random() * 2**53))
        self._current, self._found = epoch.island.current, list[Found]()
        best = epoch.best
        is_behind = best and best.prior == self._prior and best.genes and best.beats(self._current)
        follows = self._current is None or self._rng.random() < tuning.ADOPT
        if best and is_behind and follows and plan.can_fit(plan.network(best.genes)):
            self._current = best

    def front(self) -> list[Found]:
        return [*pareto(self._found)]

    def least_total(self) -> float:
        return min((found.total_bits for found in self._found), default=math.inf)

    def leave(self, refused: set[Found]) -> tuple[Island, bytes]:
        current = None if self._current in refused else self._current
        return Island(current=current, method="fitted", prior=self._prior), b""

    def run(self, candidates: int) -> Iterator[int]:
        """Steps are counted up to the epoch's length, which is reached only with the result."""
        length, model = self._epoch.length, self._origin()
        yield min(1, length - 1)
        data = self._data if self._current else self._data.glimpse()
        descent = Descent(data, self._widened(model), self._code.name, self._rng)
        heat = self._heat(length // tuning.CANDIDATES_A_STEP)
        with np.errstate(all="ignore"):  # a cycle that overflows is dropped
            for step, _ in enumerate(cycle(descent, heat, _MOST_EDGES), 1):
                tried = min(step * tuning.CANDIDATES_A_STEP, length - 1, candidates)
                if tried == candidates or step % _STEPS_BETWEEN_LOOKS == 0:
                    yield tried
                if tried == candidates:
                    return
        found = self._offer(descent.model.trimmed())
        if found and (self._current is None or found.total_bits < self._bar(self._current)):
            self._current = found
        yield length

    def _bar(self, current: Found) -> float:
        return current.total_bits * (1 + tuning.DRIFT * self._rng.random())

    def _origin(self) -> Model:
        plan, alphabet = self._plan, self._plan.tree.alphabet
        if self._current:
            return model_of(plan.network(self._current.genes), alphabet, plan.classes)
        if plan.starts:
            start = plan.starts[self._rng.integers(len(plan.starts))]
            model = model_of(plan.network(start), alphabet, plan.classes)
        else:
            model = Model.empty(len(alphabet.inputs), len(alphabet.outputs))
            times = self._data.tiling.output_times + 0.5
            biases, cost = rounded(self._code.name, logs := np.log(times / np.median(times)), times)
            model.weights[:, model.bias] = np.where(cost < times * logs**2 / 2, biases, 0)
        if self._epoch.best is None or plan.starts:
            self._offer(model)
        return model

    def _widened(self, model: Model) -> Model:
        plan, rng = self._plan, self._rng
        count = rng.choice(tuning.NEW_UNITS)
        if self._current is None and not plan.starts:
            count = tuning.FIRST_UNITS
        room = (plan.settings.hidden_units or 0) - len(model.of_kind("free"))
        count = max(0, min(count, room, tuning.FIRST_EDGES // plan.fixed_units))
        odds = {name: odds for name, odds in tuning.ODDS.items() if name in self._code.activations}
        names = [name for name, times in odds.items() for _ in range(times)] or [*odds]
        chosen = [names[n] for n in rng.integers(len(names), size=count)]
        if not model.hidden:
            chosen = names[:1] * count
        return with_new_units(grouped(model, plan.tree.alphabet, plan.classes, rng), chosen, rng)

    def _heat(self, steps: int) -> Heat:
        def among(ends: tuple[float, float]) -> float:
            return ends[0] + (ends[1] - ends[0]) * self._rng.random()

        rate = among(tuning.RATES) if self._current else tuning.RATE
        return Heat(steps, rate, *map(among, (tuning.FIRST_SHARES, tuning.SHARES, tuning.KNEES)))

    def _offer(self, model: Model) -> Found | None:
        bits, plan = data_bits(self._data, model), self._plan
        units, edges = plan.fixed_units + model.hidden, np.count_nonzero(model.weights)
        if bits == math.inf or units > limits.SEARCH_UNITS or edges > limits.SEARCH_EDGES:
            return None
        genes = genes_of(model)
        found = Found(model_bits(plan.network(genes), self._code), bits, genes, self._prior)
        self._found.append(found)
        return found
