"""`mdlang predict`."""

from pathlib import Path
from typing import Annotated

import typer

import mdlang
from mdlang.cli.common import AsJson, Keys, NetworkFile, corpus_flags, print_table, tell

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
    print_table(predicted.table(), as_json)
    tell("warning", predicted.warnings())
