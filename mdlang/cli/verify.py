"""`mdlang verify`."""

from typing import Annotated

import typer

import mdlang
from mdlang.cli.common import AsJson, NetworkFile, OptionalTaskFile, print_json

app = typer.Typer()

_EXIT_STATUS = {"checked": 0, "proved": 0, "refuted": 1, "unknown": 3}


@app.command()
def verify(
    network: NetworkFile,
    task: OptionalTaskFile = None,
    bound: Annotated[
        int | None,
        typer.Option(metavar="STEPS", help="Check every input this long, a leading # included."),
    ] = None,
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="P",
            help="The most for all illegal symbols; each legal one must get more. "
            "By default 0.005, or 0.5 in recognition.",
        ),
    ] = None,
    prove: Annotated[bool, typer.Option("--prove", help="Try for inputs of every length.")] = False,
    seconds: Annotated[
        float, typer.Option("--time", metavar="SECONDS", help="Give up after this long.")
    ] = 60.0,
    work: Annotated[
        int | None,
        typer.Option(
            metavar="UNITS", help="A repeatable limit in place of --time: 10,000 a second."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a network up to a bound, or prove it for every input.

    Exit status: 0 checked or proved, 1 refuted, 3 unknown.
    """
    verdict = mdlang.verify(
        mdlang.load(network),
        task,
        bound=bound,
        tolerance=tolerance,
        prove=prove,
        seconds=seconds,
        work=work,
    )
    if as_json:
        print_json(verdict)
    else:
        print(verdict)
    raise typer.Exit(_EXIT_STATUS[verdict.verdict])
