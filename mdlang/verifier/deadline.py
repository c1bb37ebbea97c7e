"""A time limit that every loop of the verifier consults."""

import time
from dataclasses import dataclass


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Deadline:
    end: float

    @staticmethod
    def after(seconds: float) -> "Deadline":
        return Deadline(time.monotonic() + seconds)

    @property
    def left(self) -> float:
        return max(0.0, self.end - time.monotonic())

    def share(self, part: float) -> "Deadline":
        """An earlier deadline, which leaves the rest of the time to what follows."""
        return Deadline.after(self.left * part)

    def at_most(self, seconds: float) -> "Deadline":
        return Deadline.after(min(self.left, seconds))

    def check(self) -> None:
        if time.monotonic() >= self.end:
            raise OutOfTimeError
