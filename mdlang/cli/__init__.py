"""Arguments in, text out. Commands import what they need when they run, so start-up is quick."""

import sys
import traceback
import warnings
from typing import Annotated

import typer

from mdlang.cli import (
    analysis,
    baseline,
    evolve,
    explain,
    language,
    pictures,
    predict,
    tasks,
    verify,
)
from mdlang.cli.common import tell
from mdlang.cli.streams import OutputError, guard_streams
from mdlang.errors import InputError
from mdlang.tables import printable

BAD_INPUT = 2
CLOSED_PIPE = 141  # as if ended by SIGPIPE
OWN_FAULT = 70  # Python would exit with 1, which `verify` uses for refuted

app = typer.Typer(
    help="Evolve, read and prove tiny recurrent networks.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (evolve, predict, verify, explain, tasks, language, pictures, analysis, baseline):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mdlang {version('mdlang')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: tell("warning", [str(message)])
    guard_streams()
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except OutputError as error:
        if not error.is_closed_pipe:
            print(f"error: cannot write the output: {error}", file=sys.stderr)
        sys.exit(CLOSED_PIPE if error.is_closed_pipe else BAD_INPUT)
    except InputError as error:
        lines = f"error: {error}".split("\n")  # which may hold names from a user's file
        print(*map(printable, lines), sep="\n", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except Exception:
        traceback.print_exc()
        sys.exit(OWN_FAULT)
