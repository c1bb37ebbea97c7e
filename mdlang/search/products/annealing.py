"""Simulated annealing over sets of chains."""

import math
import random
from collections.abc import Iterator

from mdlang.search.products.chains import Chains, Mutations, fits
from mdlang.search.products.weighing import Scales

_CYCLE, _A_TURN = 2_000, 250  # candidates
_HOT, _COLD = 8.0, 1.0  # in bits


def annealed(scales: Scales, tokens: int, rng: random.Random, work: int) -> Iterator[Chains | None]:
    """After each cycle, the chains of fewest bits that it met, if they are near the best so far."""
    mutations, most_work = Mutations(rng, tokens, scales.strings), scales.work + work
    guide: Chains = ()
    least, stale, way, given = math.inf, 0, 1, set[Chains]()
    while scales.work < most_work:
        if stale >= 4:
            guide, stale, way = (), 0, int(rng.random() < 0.7)
        current = best = guide
        if len(guide) > 1 and stale:
            lost = int(rng.random() * len(guide))
            current = (*guide[:lost], *guide[lost + 1 :])
        record, stale = scales.weigh(guide).guides[way], stale + 1
        bits, hot = scales.weigh(current).guides[way], _HOT * 2 ** (2 * rng.random() - 1)
        for step in range(_CYCLE):
            if step % _A_TURN == 0:
                wrong = scales.mislabelled(current)
                mutations.strings = wrong if wrong and step // _A_TURN % 2 else scales.strings
                heat = hot * (_COLD / hot) ** (step / _CYCLE)
                yield None
            trial = mutations.changed(current)
            while rng.random() < 0.25:
                trial = mutations.changed(trial)
            if not fits(trial):
                continue
            weight = scales.weigh(trial)
            if weight.bits < scales.weigh(best).bits:
                best = trial
            if weight.guides[way] < bits - heat * math.log(1 - rng.random()):
                current, bits = trial, weight.guides[way]
                if bits < record - 0.5:
                    guide, record, stale = current, bits, 0
        least = min(least, scales.weigh(best).bits)
        if best and best not in given and scales.weigh(best).bits < least + 12:
            given.add(best)
            yield best
