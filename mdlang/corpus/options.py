"""The settings that say how a corpus is read."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from mdlang.network import MOST_LAG

Format = Literal["strings", "labelled", "pairs", "bits", "arithmetic", "sequences"]
FileKind = Literal["csv", "json", "dictionary", "abbadingo", "pautomac"]
Split = Literal["characters", "tokens", "ipa", "dots"]
Side = Literal["first", "last"]


class FileOptions(Struct, frozen=True):
    """What is None is worked out from the task, or from the file.

    `column`, `counts`, `labels` and `targets` are columns, by name or by number from 1. The last
    three may be "none", and `counts` may be a `Side` of the line.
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
