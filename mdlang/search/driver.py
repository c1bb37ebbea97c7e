"""Keeping the workers busy, taking outcomes in order, and knowing when to stop."""

import math
import time
from collections import deque
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mdlang.errors import InputError
from mdlang.search import schedule, tuning
from mdlang.search.gradient import tuning as fit
from mdlang.search.plan import Plan
from mdlang.search.state import Cut, Outcome, SearchState
from mdlang.search.strategies import strategy_of
from mdlang.search.workers import Pending, Wait, WorkerLostError, Workers

Reason = Literal["target", "candidates", "time", "generations", "settled"]
_TICK_SECONDS = 0.25
_GRACE_SECONDS = 0.5  # for a worker to confirm and hand in what it has at the deadline
_MOST_LOSSES = 3
_LEAST_SECONDS = 0.5  # of search, where setting up took all the time


class Budget(Struct, frozen=True):
    """Totals for the run as a whole, resumed or not."""

    seconds: float | None = None
    candidates: int | None = None
    target: float | None = None


class Search:
    """Iterate over it to run it. `state` is whole at every moment, and can be saved."""

    def __init__(
        self,
        plan: Plan,
        state: SearchState,
        budget: Budget,
        workers: Workers,
        began: float | None = None,
    ) -> None:
        self._began = began  # when setting up began, if that is to count
        self.plan, self.state, self.budget, self._workers = plan, state, budget, workers
        self.reason: Reason | None = None
        self._origin: float | None = None
        self._last_second = budget.seconds or math.inf
        self._pending: deque[Pending] = deque()

    @property
    def started(self) -> bool:
        return self._origin is not None

    @property
    def waiting_for(self) -> Wait | None:
        return None if self.started else self._workers.waiting_for

    @property
    def seconds(self) -> float:
        """Time spent searching, and setting up but for compiling and waiting for a cluster."""
        return (
            self.state.latest.seconds if self._origin is None else time.monotonic() - self._origin
        )

    def __iter__(self) -> Iterator[None]:
        """Pauses a few times a second, and after each outcome."""
        losses = 0
        self.reason = self._reason_to_stop()
        while self.reason is None:
            try:
                self._step()
                losses = 0
            except TimeoutError:
                if self.seconds > self._last_second + _GRACE_SECONDS and self._has_network():
                    latest = replace(self.state.latest, seconds=self.seconds)
                    self.state, self.reason = replace(self.state, latest=latest), "time"
            except WorkerLostError:
                self._pending.clear()
                if (losses := losses + 1) == _MOST_LOSSES:
                    mend = "if memory is short, use fewer --workers; then --resume"
                    raise InputError("workers keep dying", mend=mend) from None
            yield

    def _has_network(self) -> bool:
        return bool(self.state.latest.best or self.state.latest.findings.chosen)

    def _step(self) -> None:
        if not self.started:
            if not self._pending:
                self._pending.append(self._workers.warm_up())
            if self.waiting_for != "start":
                self._began = None
            self._workers.wait(self._pending[0], _TICK_SECONDS)
            self._pending.clear()
            self._origin = (self._began or time.monotonic()) - self.seconds
            self._last_second = max(self._last_second, self.seconds + _LEAST_SECONDS)
            return
        self._submit_queue()
        outcome: Outcome = self._workers.wait(self._pending[0], _TICK_SECONDS)
        self._pending.popleft()
        cut_short = outcome.candidates < self.state.queue[0].length
        self.state = schedule.advance(self.plan, self.state, outcome, self.seconds)
        self.reason = self._reason_to_stop() or ("time" if cut_short else None)

    def _submit_queue(self) -> None:
        budget = self.budget
        clock = self._workers.clock
        deadline = budget.seconds and getattr(time, clock)() + self._last_second - self.seconds
        cut = Cut(budget.candidates, deadline, None if self.plan.steering else budget.target, clock)
        for epoch in self.state.queue[len(self._pending) :]:
            if budget.candidates is None or epoch.offset < budget.candidates:
                self._pending.append(self._workers.submit("run_epoch", epoch, cut))

    def _reason_to_stop(self) -> Reason | None:
        budget, latest = self.budget, self.state.latest
        best = latest.proved if self.plan.steering else latest.best
        if budget.target is not None and best and best.total_bits <= budget.target:
            return "target"
        if budget.candidates is not None and latest.candidates >= budget.candidates:
            return "candidates"
        if not self.state.queue:
            return "generations"
        if budget.seconds is not None and not self.started and self.seconds >= budget.seconds:
            return "time"
        if budget.seconds is None and budget.candidates is None and self._has_settled():
            return "settled"
        return None

    def _has_settled(self) -> bool:
        """Next to nothing was gained in as many candidates as it took to gain the last."""
        standing = self.state.settled
        if not strategy_of(self.plan).open_ended:
            return False
        islands = [epoch.island for epoch in self.state.queue]
        if any(island.method == "proposed" and not island.stale for island in islands):
            return False
        log = standing.findings_log if self.plan.steering else standing.log
        final = log[-1].total_bits if log else 0
        gain, epochs = 1.0, tuning.PATIENT_EPOCHS
        if self.plan.annealed is None:
            gain, epochs = max(gain, final * fit.LEAST_GAIN), fit.PATIENT_EPOCHS
        gained = next((e.candidates for e in log if abs(e.total_bits - final) < gain), 0)
        patience = epochs * max(epoch.length for epoch in self.state.queue)
        steering = self.plan.steering
        if steering.written if steering else self.state.leader in ("machines", "proposed"):
            patience = tuning.PATIENT_CANDIDATES
        if all(island.method == "proposed" for island in islands):
            patience = tuning.PATIENT_ROUNDS * tuning.ROUND
        if self.budget.target is not None or (steering and not standing.proved):
            patience *= 10
        return standing.candidates - gained >= max(gained, patience)
