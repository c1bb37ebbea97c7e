"""`mdlang explain` and `mdlang simplify`."""

import typer

app = typer.Typer()
