"""One cycle of fitting: descend under a rising price on each edge, then prune and round."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mdlang.search.gradient import rounding, tuning
from mdlang.search.gradient.descent import Descent, Penalty


class Heat(NamedTuple):
    steps: int
    rate: float
    first_share: float  # of the last one
    share: float  # of each edge's price, as in `Penalty`
    knee: float  # at the start


def cycle(descent: Descent, heat: Heat, most_edges: int) -> Iterator[None]:
    """Pauses after each step. It leaves every weight a fraction."""
    stretches = max(2, heat.steps // tuning.STRETCH)
    for stretch in range(stretches):
        done = stretch / stretches
        share = heat.first_share + (1 - heat.first_share) * min(1, done / tuning.RAMP)
        edges = descent.edges()
        if stretch % tuning.GROW_EVERY == 1 and done < tuning.GROW_UNTIL:
            edges |= descent.promising(share, most_edges - int(edges.sum()))
        rate = heat.rate * min(1, (1 - done) / tuning.COOLING + tuning.LAST_RATE)
        knee = tuning.LAST_KNEE + (heat.knee - tuning.LAST_KNEE) * (1 - done) * (1 - done)
        penalty = Penalty(share * heat.share, knee)
        yield from descent.descend(edges, np.full(tuning.STRETCH, rate), penalty)
    refit = np.linspace(1, 1 / 8, max(4, int(heat.steps * tuning.REFIT_SHARE))) * tuning.REFIT_RATE
    rounding.prune(descent, tuning.CAUTION)
    for turns_left in range(tuning.ROUNDINGS, 0, -1):
        yield from descent.descend(descent.edges(), refit)
        rounding.round_some(descent, turns_left)
    yield from rounding.polish(descent, int(heat.steps * tuning.POLISH_SHARE / descent.data.parts))
