"""Arguments in, text out. Commands import what they need when they run, so start-up is quick."""

import sys

import typer

from mdlang.cli import analysis, baseline, evolve, language, pictures, tasks, verify
from mdlang.errors import InputError

BAD_INPUT = 2

app = typer.Typer(
    help="Evolve, read and prove tiny recurrent networks.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in (evolve, verify, tasks, language, pictures, analysis, baseline):
    app.add_typer(group.app)


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
