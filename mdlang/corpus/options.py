"""The settings that say how a corpus file is read."""

from typing import Literal

from msgspec import Struct

Format = Literal["strings", "pairs", "bits", "arithmetic"]
Split = Literal["characters", "tokens"]
Counts = Literal["none", "first", "last"]


class FileOptions(Struct, frozen=True):
    """What is None is worked out from the task, or from the file.

    A column is given by its name or its number, from 1. `counts` is one of `Counts`, or a column.
    """

    stream: bool | None = None
    format: Format | None = None
    split: Split | None = None
    counts: Counts | None = None
    blank_lines: Literal["skip", "empty"] = "skip"
    column: str | int | None = None
