"""trace and probe."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import mdlang
from mdlang.cli.columns import print_columns
from mdlang.cli.common import (
    AsJson,
    Force,
    Keys,
    NetworkFile,
    OptionalTaskFile,
    corpus_flags,
    print_json,
    tell,
)
from mdlang.errors import InputError
from mdlang.files import require_new, write_whole
from mdlang.tables import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mdlang.analysis import Probe

app = typer.Typer()
_UNITS_SHOWN = 8
_MOST_UNIT_COLUMNS = 16

ChosenUnits = Annotated[
    str,
    typer.Option(
        metavar="NAMES",
        help="With commas: units, machines, families, stems such as update, "
        "or all, inputs, outputs, hidden, cells, expansion.",
    ),
]
PlotFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A .svg, .png or .pdf file.")]


@app.command()
def trace(
    network: NetworkFile,
    text: Annotated[
        str, typer.Argument(metavar="INPUT", help="Such as aabb, '101 110' or '(5 - (2 + 6))'.")
    ],
    task: Annotated[Path | None, typer.Option(help="In place of the network's task line.")] = None,
    units: ChosenUnits = "all",
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    plot: PlotFile = None,
    lines: Annotated[bool, typer.Option("--lines", help="Plot lines, not a heat map.")] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Show every unit's value at each step of an input."""
    if csv and as_json:
        raise InputError("give one of --csv and --json")
    if lines and not plot:
        raise InputError("--lines goes with --plot FILE")
    save = _saver(plot, force)
    result = mdlang.trace(mdlang.load(network), text, task, units=units)
    if save:
        from mdlang.analysis import plots

        save(plots.line_plot(result) if lines else plots.heat_map(result))
    values = result.values.tolist()
    texts = [[column[step] for column in result.machines.values()] for step in range(len(values))]
    steps = list(zip(result.tokens, texts, values, strict=True))
    names = [*result.machines, *result.units]
    if as_json:
        machines = {"machines": result.machines} if result.machines else {}
        print_json({"tokens": result.tokens, "units": result.units, "values": values, **machines})
    elif csv:
        numbered = ((step, token, *said, *row) for step, (token, said, row) in enumerate(steps, 1))
        write_csv([("step", "token", *names), *numbered], sys.stdout)
    else:
        rows = [("", *names), *((t, *said, *(f"{v:.4g}" for v in row)) for t, said, row in steps)]
        wide = len(names) > max(_MOST_UNIT_COLUMNS, len(steps))
        print_columns(zip(*rows, strict=True) if wide else rows)


@app.command()
@corpus_flags
def probe(
    keys: Keys,
    network_file: NetworkFile,
    task: OptionalTaskFile = None,
    hypothesis: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeat for several. [default: all of the task's]"),
    ] = None,
    units: ChosenUnits = "all",
    control: Annotated[
        Literal["untrained", "shuffled"],
        typer.Option(case_sensitive=False, help="Random weights, or shuffled targets."),
    ] = "untrained",
    test: Annotated[
        Path | None, typer.Option(metavar="TASK.toml", help="Test on this corpus instead.")
    ] = None,
    example: Annotated[
        str | None, typer.Option(metavar="INPUT", help="The sequence that the plot follows.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the control.")] = 1,
    plot: PlotFile = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Test what a network's units know, with linear probes."""
    from mdlang.analysis.hypotheses import built_in
    from mdlang.config.reader import resolve

    save = _saver(plot, force)
    network = mdlang.load(network_file)
    problem = resolve(task, network, **keys)
    names = hypothesis or list(built_in(problem))
    if save and len(names) > 1:
        raise InputError("a plot shows one hypothesis", mend=f"add --hypothesis {names[0]}")
    results = [
        mdlang.probe(
            network,
            name,
            problem,
            units=units,
            control=control,
            test=test and resolve(test, **keys),
            example=example,
            seed=seed,
        )
        for name in names
    ]
    if save:
        from mdlang.analysis.plots import probe_figure

        save(probe_figure(results[0]))
    if as_json:
        print_json({"probes": results})
    else:
        _show_probes(results)


def _saver(path: Path | None, force: bool) -> Callable[["Figure"], None] | None:
    """What writes the plot; a bad name is refused before the work starts."""
    if path is None:
        return None
    from mdlang.pictures.plots import figure_bytes, plot_format

    format = plot_format(path)
    require_new(path, force)
    return lambda figure: write_whole(path, figure_bytes(figure, format))


def _show_probes(results: list["Probe"]) -> None:
    first = results[0]
    print(
        f"sequences: {first.fit_sequences:,} to fit on, {first.test_sequences:,} others to test\n"
    )
    rows: list[tuple[str, ...]] = [
        ("hypothesis", "measure", "score", first.control, "best unit", "its r alone")
    ]
    for result in results:
        best = max(result.units, key=lambda unit: abs(unit.alone))
        scores = (f"{score:.3f}" for score in (result.score, result.control_score))
        rows.append((result.hypothesis, result.measure, *scores, best.name, f"{best.alone:.3f}"))
    print_columns(rows)
    if len(results) == 1:
        heaviest = sorted(first.units, key=lambda unit: -abs(unit.weight))[:_UNITS_SHOWN]
        weights = ((u.name, f"{u.weight:.3f}", f"{u.alone:.3f}") for u in heaviest)
        print()
        print_columns([("unit", "weight", "r alone"), *weights])
    if first.overflowed:
        tell("warning", ["left out because their values blow up: " + ", ".join(first.overflowed)])
