"""One epoch: a pure function from plain data to plain data, run by whichever worker is free."""

import random
import threading
import time
from collections.abc import Iterator
from functools import cache
from pkgutil import resolve_name
from typing import Protocol

import msgspec

from mdlang.search.context import Context
from mdlang.search.plan import Plan
from mdlang.search.state import Cut, Epoch, Found, Island, Outcome, pareto
from mdlang.search.strategies import strategy_of

_THREAD = threading.local()


class IslandSearch(Protocol):
    """A strategy at work on one island."""

    def run(self, candidates: int) -> Iterator[int]:
        """Try that many candidates, saying now and then how many so far."""

    def leave(self, refused: set[Found]) -> tuple[Island, bytes]:
        """The island and its emigrants, given the networks that exact arithmetic refused."""


def _context(packed_plan: bytes) -> Context:
    if getattr(_THREAD, "packed_plan", None) != packed_plan:
        _THREAD.context = Context(msgspec.msgpack.decode(packed_plan, type=Plan))
        _THREAD.packed_plan = packed_plan
    context: Context = _THREAD.context
    return context


def _searcher(context: Context, epoch: Epoch, rng: random.Random) -> IslandSearch:
    searcher: IslandSearch = resolve_name(strategy_of(context.plan).searcher)(context, epoch, rng)
    return searcher


def warm_up(packed_plan: bytes) -> None:
    """Compile, or load from the cache, all that an epoch will need."""
    context = _context(packed_plan)
    for _ in _searcher(context, Epoch(0, 0, 1, Island()), random.Random(0)).run(1):
        pass


def run_epoch(packed_plan: bytes, epoch: Epoch, cut: Cut) -> Outcome:
    context = _context(packed_plan)
    began = time.thread_time()
    rng = random.Random(f"{context.plan.seed}/{epoch.number}")
    context.reset(int(rng.random() * 2**53))
    confirms = cache(context.plan.confirms)

    def best_confirmed(under: float | None = None) -> Found | None:
        for found in sorted(context.front(), key=lambda found: found.total_bits):
            if not found.beats(epoch.best) or (under is not None and found.total_bits > under):
                break
            if confirms(found):
                return found
        return None

    searcher, tried = _searcher(context, epoch, rng), 0
    length = epoch.length
    if cut.candidates is not None:
        length = min(length, cut.candidates - epoch.offset)
    for tried in searcher.run(length):  # noqa: B007 (the last count is the outcome's)
        if cut.deadline is not None and time.time() > cut.deadline:
            break
        if (
            cut.target is not None
            and context.least_total() <= cut.target
            and best_confirmed(cut.target)
        ):
            break
    best = best_confirmed()
    bar = best or epoch.best
    refused = {found for found in context.front() if found.beats(bar)}
    front = pareto(found for found in context.front() if found not in refused)
    return Outcome(tried, *searcher.leave(refused), best, front, time.thread_time() - began)
