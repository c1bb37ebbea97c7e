"""A limit that every loop of the verifier consults: on the clock, or on the work done.

A unit of work is about one exact step of a small network. A limit on work gives the same verdict
on any machine, under any load.
"""

import time
from dataclasses import dataclass, field, replace

WORK_A_SECOND = 10_000
ENTRIES_TO_A_UNIT_OF_WORK = 200  # of a task's state


class OutOfTimeError(Exception):
    pass


@dataclass
class _Meter:
    timed: bool
    work: int = 0

    def now(self) -> float:
        return time.monotonic() if self.timed else self.work / WORK_A_SECOND


@dataclass(frozen=True)
class Deadline:
    """Under a limit on work, a second is `WORK_A_SECOND` units of it."""

    end: float
    meter: _Meter = field(default_factory=lambda: _Meter(timed=True))

    @staticmethod
    def after(seconds: float) -> "Deadline":
        return Deadline(time.monotonic() + seconds)

    @staticmethod
    def after_work(work: int) -> "Deadline":
        return Deadline(work / WORK_A_SECOND, _Meter(timed=False))

    @property
    def left(self) -> float:
        return max(0.0, self.end - self.meter.now())

    def share(self, part: float) -> "Deadline":
        """An earlier deadline, which leaves the rest of the time to what follows."""
        return self.at_most(self.left * part)

    def at_most(self, seconds: float) -> "Deadline":
        return replace(self, end=min(self.end, self.meter.now() + seconds))

    def spend(self, work: int = 1) -> None:
        self.meter.work += work

    def check(self, work: int = 1) -> None:
        if self.meter.now() >= self.end:
            raise OutOfTimeError
        self.spend(work)
