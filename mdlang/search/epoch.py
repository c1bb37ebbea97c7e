"""One epoch: a pure function from plain data to plain data, run by whichever worker is free."""

import random
import threading
import time
from collections.abc import Iterator
from functools import cache
from typing import Protocol

import msgspec

from mdlang.search.bench import Bench
from mdlang.search.plan import Plan
from mdlang.search.state import Cut, Epoch, Found, Island, Outcome, pareto

_THREAD = threading.local()


class Walk(Protocol):
    """A strategy at work on one island."""

    def run(self, candidates: int) -> Iterator[int]:
        """Try that many candidates, saying now and then how many so far."""

    def leave(self, refused: set[Found]) -> tuple[Island, bytes]:
        """The island and its emigrants, given the networks that exact arithmetic refused."""


def _bench(packed_plan: bytes) -> Bench:
    if getattr(_THREAD, "packed_plan", None) != packed_plan:
        _THREAD.bench = Bench(msgspec.msgpack.decode(packed_plan, type=Plan))
        _THREAD.packed_plan = packed_plan
    bench: Bench = _THREAD.bench
    return bench


def _walk(bench: Bench, epoch: Epoch, chance: random.Random) -> Walk:
    # Imported here, so that only the strategy in use is compiled.
    if bench.plan.settings.strategy == "paper":
        from mdlang.search.genetic import GeneticWalk

        return GeneticWalk(bench, epoch)
    from mdlang.search.annealing import AnnealedWalk

    return AnnealedWalk(bench, epoch, chance)


def warm_up(packed_plan: bytes) -> None:
    """Compile, or load from the cache, all that an epoch will need."""
    bench = _bench(packed_plan)
    for _ in _walk(bench, Epoch(0, 0, 1, Island()), random.Random(0)).run(1):
        pass


def run_epoch(packed_plan: bytes, epoch: Epoch, cut: Cut) -> Outcome:
    bench = _bench(packed_plan)
    began = time.thread_time()
    chance = random.Random(f"{bench.plan.seed}/{epoch.number}")
    bench.reset(int(chance.random() * 2**53))
    confirms = cache(bench.plan.confirms)

    def best_confirmed(under: float | None = None) -> Found | None:
        for found in sorted(bench.front(), key=lambda found: found.total_bits):
            if not found.beats(epoch.best) or (under is not None and found.total_bits > under):
                break
            if confirms(found):
                return found
        return None

    walk, tried = _walk(bench, epoch, chance), 0
    length = epoch.length
    if cut.candidates is not None:
        length = min(length, cut.candidates - epoch.offset)
    for tried in walk.run(length):  # noqa: B007 (the last count is the outcome's)
        if cut.deadline is not None and time.time() > cut.deadline:
            break
        if (
            cut.target is not None
            and bench.least_total() <= cut.target
            and best_confirmed(cut.target)
        ):
            break
    best = best_confirmed()
    bar = best or epoch.best
    refused = {found for found in bench.front() if found.beats(bar)}
    front = pareto(found for found in bench.front() if found not in refused)
    return Outcome(tried, *walk.leave(refused), best, front, time.thread_time() - began)
