"""Arguments and ways of printing that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from mdlang.errors import InputError
from mdlang.files import to_json
from mdlang.tables import printable, write_csv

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
Keys: TypeAlias = dict[str, Any]

_CORPUS_FLAGS = {
    "column": ("NAME", "The column of strings, by name or number."),
    "split": ("HOW", "Cut strings into characters, tokens, ipa sounds, jamo, or at dots."),
    "stress": ("HOW", "keep or drop the marks of stress under --split ipa."),
    "counts": ("WHERE", "none, first, last, or a column's name."),
    "format": ("NAME", "strings, labelled, pairs, inflections and others."),
    "labels": ("NAME", "The column of labels, or none."),
    "targets": ("NAME", "The column of targets, or none."),
    "group": ("NAME", "A sequence for each value of this column, as in an event log."),
    "order": ("NAME", "The column that orders a group's events, or none."),
    "heading": ("LINE", "The line that names the columns, 1-2 with units, or none."),
    "footer": ("HOW", "skip or keep last rows of one cell that could be a footer."),
    "name_case": ("HOW", "ignore or keep the letter case of events and labels."),
    "precision": ("HOW", "Numeric targets keep their own digits, or shared places."),
    "missing_count": ("COUNT", "What a row counts for if its count is missing."),
    "encoding": ("NAME", "The encoding of a file that is not UTF-8."),
    "sheet": ("NAME", "The sheet of a workbook."),
    "hash": ("AS", "# in a string is a boundary, or a symbol."),
    "blank_lines": ("AS", "skip, or empty for the empty string."),
    "lag": ("STEPS", "How long the targets of pairs wait for more input, or auto."),
    "features": ("FILE", "A table with a row for each symbol."),
}
_SET = typer.Option("--set", metavar="KEY=VALUE", help="Any key of [corpus], [network], [search].")


def corpus_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags that say how a corpus is read, in place of its parameter `keys`.

    It is called with those that were given, ready for `resolve(task, network, **keys)`.
    """
    flags: dict[str, object] = {
        name: Annotated[str | None, typer.Option(f"--{name.replace('_', '-')}", metavar=v, help=h)]
        for name, (v, h) in _CORPUS_FLAGS.items()
    }
    flags["stream"] = Annotated[bool | None, typer.Option(help="Add no final # to a line.")]
    flags["resize"] = Annotated[bool | None, typer.Option(help="Pairs may differ in length.")]
    flags["assignments"] = Annotated[list[str] | None, _SET]

    @functools.wraps(command)
    def with_flags(assignments: list[str] | None, **given: Any) -> None:
        names = (*_CORPUS_FLAGS, "stream", "resize")
        keys = {name: value for name in names if (value := given.pop(name)) is not None}
        numbers = keys.keys() & {"lag", "heading", "missing_count"}
        keys.update([_assignment(f"{name}={keys[name]}") for name in numbers])
        command(**given, keys=dict(map(_assignment, assignments or ())) | keys)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "keys"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in flags.items()
    ]
    with_flags.__dict__["__signature__"] = inspect.Signature([*own, *added])
    with_flags.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return with_flags


def _assignment(text: str) -> tuple[str, object]:
    """The value is TOML, where text needs no quotes."""
    import tomllib

    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set needs KEY=VALUE, not {text!r}", mend="such as --set noise=0.05")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key, value.strip()


def print_json(value: object) -> None:
    """Dataclasses become objects, and a number that is not finite becomes null."""
    print(to_json(value).decode())


def print_table(rows: Iterator[Sequence[object]], as_json: bool) -> None:
    """The first row is the heading."""
    if as_json:
        heading = next(rows)
        print_json({"rows": [dict(zip(heading, row, strict=True)) for row in rows]})
    else:
        write_csv(rows, sys.stdout)


def tell(kind: str, messages: Iterable[str]) -> None:
    for message in messages:
        print(f"{kind}: {printable(message)}", file=sys.stderr)


def console(stderr: bool = False) -> "Console":
    """A console on which users' text stays text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
