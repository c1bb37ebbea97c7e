"""Arguments and ways of printing that several commands share."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mdlang.tables import printable

if TYPE_CHECKING:
    from rich.console import Console

NetworkFile = Annotated[Path, typer.Argument(metavar="NET.mdl", help="A network.")]
TaskFile = Annotated[Path, typer.Argument(metavar="TASK.toml", help="A task file or a corpus.")]
OptionalTaskFile = Annotated[
    Path | None,
    typer.Argument(metavar="[TASK.toml]", help="A task file, in place of the network's task line."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an output file that exists.")]


def print_json(value: object) -> None:
    """Dataclasses become objects, and a number that is not finite becomes null."""
    import msgspec

    print(msgspec.json.encode(value, enc_hook=str).decode())


def tell(kind: str, messages: Iterable[str]) -> None:
    for message in messages:
        print(f"{kind}: {printable(message)}", file=sys.stderr)


def console(stderr: bool = False) -> "Console":
    """A console on which users' text stays text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
