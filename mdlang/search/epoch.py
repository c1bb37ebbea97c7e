"""One epoch: a pure function from plain data to plain data, run by whichever worker is free."""

import gc
import random
import threading
import time
from collections.abc import Iterator
from functools import cache, partial
from pkgutil import resolve_name
from typing import Protocol

import msgspec
from msgspec.structs import replace

from mdlang.compiler.tree import prefix_tree
from mdlang.search.confirmation import confirms, sample
from mdlang.search.plan import Plan
from mdlang.search.proposals import PROPOSERS
from mdlang.search.schedule import founders, joiners
from mdlang.search.state import Cut, Epoch, Findings, Found, Island, Outcome, pareto
from mdlang.search.strategies import strategy_of

_THREAD = threading.local()
_LAID_OUT_NODES, _SAMPLED_STEPS = 15_000, 200


class IslandSearch(Protocol):
    """A strategy at work on one island."""

    def run(self, candidates: int) -> Iterator[int]:
        """Try that many candidates, saying now and then how many so far."""

    def front(self) -> list[Found]:
        """The networks so far that no other beats in both model and data bits."""

    def least_total(self) -> float: ...

    def leave(self, refused: set[Found]) -> tuple[Island | None, bytes]:
        """The island and its emigrants, given the networks that exact arithmetic refused."""


def _plan(packed_plan: bytes) -> Plan:
    if getattr(_THREAD, "packed_plan", None) != packed_plan:
        if vars(_THREAD).pop("plan", None) is not None:  # a cluster's worker outlives a run
            gc.unfreeze()
            gc.collect()
        _THREAD.plan = msgspec.msgpack.decode(packed_plan, type=Plan)
        _THREAD.packed_plan = packed_plan
    plan: Plan = _THREAD.plan
    return plan


def _searcher(plan: Plan, epoch: Epoch) -> IslandSearch:
    kind = resolve_name(strategy_of(plan, epoch.island.method).searcher)
    searcher: IslandSearch = kind(plan, epoch, random.Random(f"{plan.seed}/{epoch.number}"))
    return searcher


def warm_up(packed_plan: bytes, worker: int = 0) -> None:
    """Compile, or load from the cache, all that the first epochs will need.

    Every other worker begins at the other end, so that two can share the compiling. A large
    corpus is laid out only by the epochs that need it, which some runs never reach.
    """
    plan = _plan(packed_plan)
    islands = [*dict.fromkeys([*founders(plan), *joiners(plan)])]
    if len(plan.tree) > _LAID_OUT_NODES:
        plan = replace(plan, tree=prefix_tree(sample(plan.tree, _SAMPLED_STEPS)))
    for island in reversed(islands) if worker % 2 else islands:
        if island.method == "proposed":
            if function := PROPOSERS[island.proposer].warm_up:
                resolve_name(function)(plan)
        else:
            searcher = _searcher(plan, Epoch(0, 0, 1, island))
            for _ in searcher.run(1) if island.method != "fitted" else ():
                pass
    gc.freeze()  # or a collection would now and then go through all of Numba's objects


def run_epoch(packed_plan: bytes, epoch: Epoch, cut: Cut) -> Outcome:
    plan = _plan(packed_plan)
    searcher, tried = _searcher(plan, epoch), 0
    began = time.thread_time()
    is_confirmed = cache(partial(confirms, plan))

    def best_confirmed(under: float | None = None) -> Found | None:
        for found in sorted(searcher.front(), key=lambda found: found.total_bits):
            if not found.beats(epoch.best) or (under is not None and found.total_bits > under):
                break
            if is_confirmed(found):
                return found
        return None

    length = epoch.length
    if cut.candidates is not None:
        length = min(length, cut.candidates - epoch.offset)
    for tried in searcher.run(length):  # noqa: B007 (the last count is the outcome's)
        if cut.deadline is not None and getattr(time, cut.clock)() > cut.deadline:
            break
        if (
            cut.target is not None
            and searcher.least_total() <= cut.target
            and best_confirmed(cut.target)
        ):
            break
    best = best_confirmed()
    bar = best or epoch.best
    refused = {found for found in searcher.front() if found.beats(bar)}
    front = pareto(found for found in searcher.front() if found not in refused)
    island, emigrants = searcher.leave(refused)
    findings = getattr(searcher, "findings", Findings())  # which few strategies have
    return Outcome(tried, island, emigrants, best, front, time.thread_time() - began, findings)
