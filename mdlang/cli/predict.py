"""`mdlang predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import mdlang
from mdlang.cli.common import AsJson, Keys, NetworkFile, corpus_flags, print_json, tell
from mdlang.tables import write_csv

app = typer.Typer()


@app.command()
@corpus_flags
def predict(
    keys: Keys,
    network: NetworkFile,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Strings, or a table of them.")],
    task: Annotated[Path | None, typer.Option(help="In place of the network's task line.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a file's rows as CSV, each with the network's prediction and its chance."""
    from mdlang.config.reader import resolve
    from mdlang.scoring.predicting import FilePredictions
    from mdlang.scoring.running import Runner

    predicted = FilePredictions(Runner(mdlang.load(network), resolve(task, **keys)), file)
    tell("note", predicted.notes())
    rows = predicted.table()
    if as_json:
        heading = next(rows)
        print_json({"rows": [dict(zip(heading, row, strict=True)) for row in rows]})
    else:
        write_csv(rows, sys.stdout)
    tell("warning", predicted.warnings())
