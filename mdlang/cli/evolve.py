"""`mdlang evolve`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mdlang.cli.common import AsJson, Keys, TaskFile, console, corpus_flags, print_json, tell

if TYPE_CHECKING:
    from mdlang.runs import Result

app = typer.Typer()
_NOT_PROVED, _INTERRUPTED = 3, 130
_KEYS = "model_bits data_bits total_bits candidates seed seconds cpu_seconds stopped"
_STOPPED = {
    "target": "reached the target",
    "candidates": "tried all its candidates",
    "time": "ran for its time",
    "generations": "ran all its generations",
    "settled": "stopped improving",
    "interrupted": "was interrupted",
}


@app.command()
@corpus_flags
def evolve(
    keys: Keys,
    task: TaskFile,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. [default: runs/TASK]")
    ] = None,
    held_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Data to judge on, unseen by the search.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="[default: 1]")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="[default: all cores]")] = None,
    seconds: Annotated[
        float | None, typer.Option("--time", metavar="SECONDS", help="Search for this long.")
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(metavar="N", help="Try this many networks.")
    ] = None,
    target: Annotated[
        float | None, typer.Option(metavar="BITS", help="Stop at this total or under it.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in DIR.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    until_proved: Annotated[
        bool,
        typer.Option("--until-proved", help="Let the task steer, to the shortest proved network."),
    ] = False,
    unaided: Annotated[
        bool, typer.Option("--unaided", help="With that, build no start from the task's machine.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Search for the network of least description length.

    With no budget, the search stops once it no longer improves.
    """
    began = time.monotonic()
    from mdlang import runs
    from mdlang.cli.live import live_progress
    from mdlang.config.reader import resolve
    from mdlang.runs.folder import default_folder

    problem = resolve(task, **{"held_out": held_out} | keys)
    problem.check_files()  # a file that is too large is refused before the notes read it all
    tell("note", problem.notes)
    folder = out or default_folder(task, resume)
    try:
        with live_progress() as show:
            result = runs.evolve(
                problem,
                out=folder,
                seed=seed,
                workers=workers,
                seconds=seconds,
                candidates=candidates,
                target=target,
                resume=resume,
                scheduler=scheduler,
                progress=show,
                until_proved=until_proved,
                unaided=unaided,
                began=began,
            )
    except runs.Interrupted as interruption:
        if interruption.result:
            _print(interruption.result, as_json)
        console(stderr=True).print(f"Saved. Go on with: --out {folder} --resume", soft_wrap=True)
        raise typer.Exit(_INTERRUPTED) from None
    # How the corpus was read has been told already.
    _print(replace(result, notes=result.notes[len(problem.notes) :]), as_json)
    if result.steered and not (result.verdict and result.verdict.verdict == "proved"):
        raise typer.Exit(_NOT_PROVED)


def _choice(result: "Result") -> dict[str, object]:
    """The keys of a run whose network was not chosen by total bits alone."""
    if not result.notes:
        return {}
    total = result.unconstrained and result.unconstrained.total_bits
    keys = {key: getattr(result, key) for key in ("steered", "built", "notes")}
    return keys | {"unconstrained_bits": total}


def _accuracy(result: "Result") -> dict[str, object]:
    if not (marks := result.accuracy):
        return {"accuracy": None}
    shares = {"training": marks.training, "held_out": marks.held_out}
    return {"accuracy": shares, "baseline": marks.baseline, "mistakes": marks.mistakes}


def _print(result: "Result", as_json: bool) -> None:
    from mdlang.cli.live import bits_line

    best = Path(result.folder or "", "best.mdl")
    if as_json:
        verdict = result.verdict and result.verdict.verdict
        print_json(
            {key: getattr(result, key) for key in _KEYS.split()}
            | {"best": best, "verdict": verdict}
            | {"bits_a_step": result.bits_a_step, "warnings": result.warnings}
            | _accuracy(result)
            | _choice(result)
        )
        tell("warning", result.warnings)
        return
    print(result.network)
    print(bits_line(result))
    print(
        f"The search {_STOPPED[result.stopped]}: {result.candidates:,} candidates"
        f" in {result.seconds:.1f} s, seed {result.seed}. Wrote {best}"
    )
    for note in result.notes:
        print(note)
    if figures := result.accuracy or result.bits_a_step:
        print(figures)
    tell("warning", result.warnings)
    if result.verdict:
        print(f"\n{result.verdict}")
