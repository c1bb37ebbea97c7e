"""Simulated annealing over sets of chains."""

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

from mdlang.search.products.chains import Chains, Mutations, fits
from mdlang.search.products.weighing import Scales, Weight

_CYCLE, _A_TURN = 2_000, 250  # candidates
_HOT, _COLD, _NEAR = 8.0, 1.0, 12.0  # in bits
_PATIENCE = 4  # cycles without a gain
_PRICES = (0.3, 0.5, 1.0)


class _Aim(NamedTuple):
    """Which guide it follows. At a lower `price`, chains that only pay together can gather."""

    guide: int
    price: float

    def of(self, weight: Weight) -> float:
        return weight.guides[self.guide] + self.price * weight.model_bits


def annealed(scales: Scales, tokens: int, rng: random.Random, work: int) -> Iterator[Chains | None]:
    """After each cycle, the chains of fewest bits that it met, if they are near the best so far."""
    mutations, most_work = Mutations(rng, tokens, scales.strings), scales.work + work
    leader: Chains = ()
    least, stale, way, given = math.inf, 0, 1, set[Chains]()
    while scales.work < most_work:
        if stale >= _PATIENCE:
            leader, stale, way = (), 0, int(rng.random() < 0.7)
        current = best = leader
        if len(leader) > 1 and stale:
            lost = int(rng.random() * len(leader))
            current = (*leader[:lost], *leader[lost + 1 :])
        full, aim = _Aim(way, 1), _Aim(way, rng.choice(_PRICES) if stale else 1)
        record, stale = full.of(scales.weigh(leader)), stale + 1
        hot = aim.price * _HOT * 2 ** (2 * rng.random() - 1)
        for step in range(_CYCLE):
            if step % _A_TURN == 0:
                wrong = scales.mislabelled(current)
                mutations.strings = wrong if wrong and step // _A_TURN % 2 else scales.strings
                heat = hot * (_COLD / hot) ** (step / _CYCLE)
                aim = full if step >= _CYCLE - 2 * _A_TURN else aim
                bits = aim.of(scales.weigh(current))
                yield None
            trial = mutations.changed(current)
            while rng.random() < 0.25:
                trial = mutations.changed(trial)
            if not fits(trial):
                continue
            weight = scales.weigh(trial)
            if weight.bits < scales.weigh(best).bits:
                best = trial
            if aim.of(weight) < bits - heat * math.log(1 - rng.random()):
                current, bits = trial, aim.of(weight)
                if full.of(weight) < record - 0.5:
                    leader, record, stale = current, full.of(weight), 0
        least = min(least, scales.weigh(best).bits)
        if best and best not in given and scales.weigh(best).bits < least + _NEAR:
            given.add(best)
            yield best
