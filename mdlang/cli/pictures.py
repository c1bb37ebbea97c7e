"""The command that draws a network."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import mdlang
from mdlang.cli.common import Force, NetworkFile
from mdlang.errors import InputError
from mdlang.files import require_new, write_whole

app = typer.Typer()


@app.command()
def draw(
    network_file: NetworkFile,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="A .svg, .png or .dot file, not stdout."),
    ] = None,
    format: Annotated[
        Literal["svg", "png", "dot"] | None,
        typer.Option(case_sensitive=False, help="By default, the file's ending, or else svg."),
    ] = None,
    force: Force = False,
) -> None:
    """Draw a network as SVG, PNG or DOT."""
    require_new(out, force)
    if out is None and format == "png" and sys.stdout.isatty():
        raise InputError("a PNG cannot be shown in a terminal", mend="add --out FILE.png")
    ending = out.suffix.removeprefix(".") if out else ""
    picture = mdlang.draw(mdlang.load(network_file), format or ending or "svg")
    if out is None:
        sys.stdout.buffer.write(picture)
    else:
        write_whole(out, picture)
