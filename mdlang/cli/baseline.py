"""The command that trains conventional RNNs and ranks networks among them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mdlang.cli.columns import figure, print_columns
from mdlang.cli.common import AsJson, Force, Keys, TaskFile, console, corpus_flags, print_json, tell
from mdlang.tables import printable

if TYPE_CHECKING:
    from mdlang.baselines.comparison import Entry
    from mdlang.baselines.recipes import Recipe

app = typer.Typer()


@app.command()
@corpus_flags
def baseline(
    keys: Keys,
    task: TaskFile,
    network_files: Annotated[
        list[Path] | None, typer.Argument(metavar="[NET.mdl]...", help="Networks to rank.")
    ] = None,
    cell: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="elman, gru, lstm or gru-cho; repeat for several."),
    ] = None,
    cells: Annotated[
        list[int] | None,
        typer.Option(min=1, max=1024, help="A size; repeat for several. [default: 2 4 32 128]"),
    ] = None,
    seed: Annotated[
        list[int] | None, typer.Option(min=0, max=2**32, help="Repeat for several. [default: 1]")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="In place of the protocol's.")] = None,
    guide: Annotated[
        list[str] | None,
        typer.Option(metavar="HYPOTHESIS", help="Also train the cells to predict this."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save RNNs of up to 32 cells as .mdl files.")
    ] = None,
    denominator: Annotated[
        int | None, typer.Option(min=1, help="Round their weights to this largest denominator.")
    ] = None,
    verdicts: Annotated[
        bool, typer.Option("--verify", help="Add the verifier's verdict on each network.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Train Elman, GRU and LSTM rivals, and rank networks among them."""
    from mdlang.baselines.contest import Contest
    from mdlang.baselines.recipes import recipes_for
    from mdlang.config.reader import resolve

    contest = Contest(resolve(task, **keys), network_files or (), verdicts)
    numeric = contest.problem.corpus.alphabet.numeric
    recipes = recipes_for(numeric, cell or (), cells or (), seed or [1], epochs, guide or ())
    contest.plan(recipes, out, force)
    tell("note", contest.problem.notes)
    entries, ranks, judged = contest.run(denominator, _progress)
    if as_json:
        print_json({"entries": entries, "ranks": ranks, "verdicts": judged})
        return
    print_columns(_error_rows(entries) if entries[0].errors else _bit_rows(entries))
    for name, place in ranks.items():
        print(f"\n{printable(name)} ranks {place}/{len(recipes) + 1} against the trained RNNs")
    for name, verdict in judged.items():
        print(f"\n{printable(name)}: {verdict}")


@contextmanager
def _progress(title: str, recipe: "Recipe") -> Iterator[Callable[[], None]]:
    """A line for each RNN and, on a terminal, a bar of its epochs."""
    from rich.progress import Progress

    screen = console(stderr=True)
    screen.print(f"training {title}")
    with Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        epochs = bar.add_task("epochs", total=recipe.epochs)
        yield lambda: bar.advance(epochs)


def _bit_rows(entries: Sequence["Entry"]) -> Iterator[Sequence[str]]:
    yield "", "held-out bits", "a step", "over optimum", "accuracy", "model bits", "data bits"
    for entry in entries:
        held = entry.held_out
        yield (
            entry.name,
            figure(held.bits, ",.1f"),
            figure(held.bits / held.steps, ".4f"),
            figure(held.over_optimum, ".4f"),
            figure(held.accuracy, ".2%"),
            figure(entry.model_bits, ","),
            figure(entry.data_bits, ",.1f"),
        )


def _error_rows(entries: Sequence["Entry"]) -> Iterator[Sequence[str]]:
    yield "mean squared error", *entries[0].errors, "model bits"
    for entry in entries:
        errors = (figure(error, ",.1f") for error in entry.errors.values())
        yield entry.name, *errors, figure(entry.model_bits, ",")
