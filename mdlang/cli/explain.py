"""`mdlang explain` and `mdlang simplify`."""

from pathlib import Path
from typing import Annotated

import typer

import mdlang
from mdlang.cli.common import AsJson, Force, Keys, NetworkFile, corpus_flags, print_json, tell
from mdlang.files import require_new, write_whole

app = typer.Typer()

_Data = Annotated[
    Path | None,
    typer.Argument(metavar="[TASK]", help="A task file or corpus, to describe the units on."),
]


@app.command()
@corpus_flags
def explain(
    keys: Keys,
    network_file: NetworkFile,
    task: _Data = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="TASK.toml", help="Write the answer as a task file."),
    ] = None,
    draw: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the automaton in a .svg, .png or .dot file."),
    ] = None,
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="P", help="A symbol is allowed over this: 0.005, or 0.5 for labels."),
    ] = None,
    seconds: Annotated[
        float, typer.Option("--time", metavar="SECONDS", help="Give up after this long.")
    ] = 20.0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Say which language or function a network computes."""
    from mdlang.config.reader import resolve
    from mdlang.explanation import explain as explain_network
    from mdlang.explanation.picture import draw_automaton
    from mdlang.explanation.task_file import require_task_name, task_text
    from mdlang.pictures.graphs import checked_format

    require_task_name(out)
    format = checked_format(draw.suffix.removeprefix(".")) if draw else ""
    require_new(out, force)
    require_new(draw, force)
    network = mdlang.load(network_file)
    problem = resolve(task, network, **keys)
    explanation = explain_network(network, problem, tolerance=tolerance, seconds=seconds)
    if as_json:
        print_json(explanation.as_json())
    else:
        print(explanation)
    if out and explanation.task:
        write_whole(out, task_text(explanation, problem, out.parent))
    elif out:
        tell("warning", [f"{out} was not written, since no task file can say this answer"])
    if draw and explanation.machine:
        write_whole(draw, draw_automaton(explanation.machine, network, format))
    elif draw:
        tell("warning", [f"{draw} was not drawn, since the answer is no automaton"])


@app.command()
@corpus_flags
def simplify(
    keys: Keys,
    network_file: NetworkFile,
    task: _Data = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="FILE", help="A file, not stdout.")
    ] = None,
    force: Force = False,
) -> None:
    """Rewrite a network for a reader, with the same chances."""
    from mdlang.config.reader import resolve
    from mdlang.explanation import simplify as simplify_network
    from mdlang.explanation.simplifying import cost_remark
    from mdlang.language import to_text

    require_new(out, force)
    network = mdlang.load(network_file)
    problem = resolve(task, network, **keys)
    plain = simplify_network(network, problem)
    text = to_text(plain, [cost_remark(network, plain, problem)])
    if out:
        write_whole(out, text)
    else:
        print(text, end="")
