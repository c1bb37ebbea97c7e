"""The rows of a file that a network could not answer, for a symbol that it does not have."""

from collections.abc import Iterator

from mdlang.errors import InputError, Place

MOST_WARNINGS = 10


class SkippedRows:
    """`outcome` is what such a row gets, as in "not scored"."""

    def __init__(self, file: Place | str, outcome: str) -> None:
        self._file, self._outcome = file, outcome
        self._first: list[str] = []
        self.count = 0

    def add(self, place: Place, error: InputError) -> None:
        self.count += 1
        if len(self._first) < MOST_WARNINGS:
            reason = error.message.replace("the network or task", "the network")
            self._first.append(f"{place}: {self._outcome}, since {reason}")

    def warnings(self) -> Iterator[str]:
        yield from self._first
        if more := self.count - len(self._first):
            yield f"{self._file}: {self._outcome} on {more:,} more rows, for an unknown symbol"
