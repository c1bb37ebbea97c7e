"""The one error that bad input raises."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_EXCERPT_WIDTH = 100


@dataclass(frozen=True)
class Place:
    """Where in a user's file something stands. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None
    text: str = ""

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def excerpt(self) -> list[str]:
        """The line, cut to a window around the column, and a caret under it."""
        if not self.text:
            return []
        offset = (self.column or 1) - 1
        first = max(0, offset - _EXCERPT_WIDTH // 2) if len(self.text) > _EXCERPT_WIDTH else 0
        window = self.text[first : first + _EXCERPT_WIDTH]
        if not self.column:
            window = window.replace("\t", "→")
        shown = "".join(letter if letter.isprintable() else " " for letter in window)
        return [shown, " " * (offset - first) + "^"] if self.column else [shown]


class InputError(Exception):
    """Something that the user gave is wrong: what, where, and the likely mend."""

    def __init__(self, message: str, place: Place | None = None, mend: str | None = None) -> None:
        super().__init__(message, place, mend)
        self.message = message
        self.place = place
        self.mend = mend

    def at(self, place: Place) -> "InputError":
        """The same error, placed, unless it has a place already."""
        return InputError(self.message, self.place or place, self.mend)

    def __str__(self) -> str:
        head = f"{self.place}: {self.message}" if self.place else self.message
        details = self.place.excerpt() if self.place else []
        return "\n  ".join([head, *details, *([self.mend] if self.mend else [])])


@contextmanager
def placed(place: Place) -> Iterator[None]:
    """Give a place to any error within that has none."""
    try:
        yield
    except InputError as error:
        raise error.at(place) from None


class PartError(InputError):
    """A fault in one part of a network, which the reader of its text can trace to a line."""

    def __init__(self, part: object, message: str, mend: str | None = None) -> None:
        super().__init__(message, None, mend)
        self.part = part
        self.args = (part, message, mend)

    @staticmethod
    @contextmanager
    def about(part: object) -> Iterator[None]:
        try:
            yield
        except PartError:
            raise
        except InputError as error:
            raise PartError(part, error.message, error.mend) from None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A mend for a word that is none of the choices: the nearest, or else a list."""
    known = list(choices)
    by_case = {choice.lower(): choice for choice in known}
    if nearest := difflib.get_close_matches(word.lower()[:100], by_case, n=1):
        return f"did you mean {by_case[nearest[0]]}?"
    return "choose from: " + ", ".join(known[:15]) + (", ..." if len(known) > 15 else "")
