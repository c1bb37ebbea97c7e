"""The settings that say how a corpus is read, and the error that asks for one."""

from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct

from mdlang.errors import InputError, Place
from mdlang.network import MOST_LAG

Format = Literal["strings", "labelled", "pairs", "inflections", "bits", "arithmetic", "sequences"]
FileKind = Literal["csv", "json", "dictionary", "abbadingo", "pautomac"]
Split = Literal["characters", "tokens", "ipa", "dots", "jamo"]
COLUMN_KEYS = ("column", "counts", "labels", "targets", "group", "order")
_LINES = "^(none|[1-9][0-9]{0,3}-[1-9][0-9]{0,3})$"


class FileOptions(Struct, frozen=True):
    """What is None is worked out from the task, or from the file.

    Each of `COLUMN_KEYS` is a column, by name or by number from 1, or "first", "last" or "none".
    `heading` is the number of a line, a range such as "1-2", or "none".
    """

    stream: bool | None = None
    format: Literal[Format, FileKind] | None = None
    split: Split | None = None
    counts: str | int | None = None
    blank_lines: Literal["skip", "empty"] = "skip"
    column: str | int | None = None
    labels: str | int | None = None
    targets: str | int | None = None
    sheet: str | None = None
    hash: Literal["boundary", "symbol"] | None = None
    lag: Annotated[int, Meta(ge=0, le=MOST_LAG)] | Literal["auto"] | None = None
    resize: bool | None = None
    group: str | int | None = None
    order: str | int | None = None
    heading: Annotated[int, Meta(ge=1)] | Annotated[str, Meta(pattern=_LINES)] | None = None
    encoding: str | None = None
    stress: Literal["keep", "drop"] | None = None
    precision: Literal["own", "shared"] | None = None
    missing_count: Annotated[float, Meta(ge=0, lt=1e12)] | None = None
    footer: Literal["skip", "keep"] | None = None
    name_case: Literal["ignore", "keep"] | None = None

    @property
    def rewrites(self) -> bool:
        """Whether a lag or a change of length is asked for, which only pairs of words have."""
        return bool(self.resize) or self.lag not in (None, 0, "auto")

    def said(self, key: str) -> str | None:
        """A setting as text in lower case."""
        return None if (value := getattr(self, key)) is None else str(value).lower()


def ambiguous(message: str, place: Place | None, readings: Mapping[str, str]) -> InputError:
    """A refusal to choose. `readings` has the flags for each one, and what they take it for."""
    ways = [f"{flags} for {meaning}" if meaning else flags for flags, meaning in readings.items()]
    gap = ", or " if any(readings.values()) else " or "
    return InputError(message, place, "give " + gap.join(ways))
