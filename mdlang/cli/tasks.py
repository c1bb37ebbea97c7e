"""init, examples, sample, score and run."""

import sys
from collections.abc import Iterable, Iterator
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
    TaskFile,
    corpus_flags,
    print_json,
    print_table,
    tell,
)
from mdlang.errors import InputError
from mdlang.files import require_new, write_whole
from mdlang.tables import printable

if TYPE_CHECKING:
    from mdlang.scoring.running import Drawn, Predictions
    from mdlang.scoring.surprisals import Surprisals

app = typer.Typer()
_STRING_WIDTH = 200
Per = Literal["string", "token"]


@app.command()
def init(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A task, such as counting or dyck.")],
    out: Annotated[
        Path | None, typer.Option(help="Where to write it. [default: NAME.toml]")
    ] = None,
    force: Force = False,
) -> None:
    """Write a commented task file for a built-in task."""
    from mdlang.config.starters import commented_task_file

    text, out = commented_task_file(name), out or Path(f"{name}.toml")
    require_new(out, force)
    write_whole(out, text)
    print(f"wrote {out}")


@app.command()
def examples(
    folder: Annotated[Path | None, typer.Argument(help="Copy them into this folder.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List the example tasks and networks, or copy them into a folder."""
    from mdlang.config import starters

    found = starters.examples()
    if folder is not None:
        starters.copy_examples(folder, force)
    if as_json:
        print_json(found)
    elif folder is not None:
        print(f"copied {len(found)} files into {folder}")
    else:
        for name, about in found.items():
            print(f"{name:<{max(map(len, found))}}  {about}".rstrip())


@app.command()
@corpus_flags
def sample(
    keys: Keys,
    task: TaskFile,
    size: Annotated[int | None, typer.Option(min=1, help="In place of the task file's.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="In place of the task file's.")] = None,
    held_out: Annotated[bool, typer.Option("--held-out", help="The held-out corpus.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a task's training corpus, as a corpus file."""
    from mdlang.config.reader import resolve
    from mdlang.corpus.writing import lines_of

    sized = "held_out_size" if held_out else "size"
    problem = resolve(task, **keys).with_corpus(**{sized: size, "seed": seed})
    if held_out and problem.held_out is None:
        raise InputError("there is no held-out corpus", mend="name a [task], or [corpus] held_out")
    tell("note", problem.notes)
    parts = [problem.held_out] if held_out and problem.held_out else problem.batches()
    lines = (line for n, part in enumerate(parts) for line in lines_of(part, heading=not n))
    if as_json:
        print_json({"lines": list(lines)})
    else:
        sys.stdout.writelines(f"{line}\n" for line in lines)


@app.command()
@corpus_flags
def score(
    keys: Keys,
    network: NetworkFile,
    task: OptionalTaskFile = None,
    held_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A held-out corpus.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give a network's description length and held-out figures."""
    from mdlang.config.reader import resolve

    result = mdlang.score(mdlang.load(network), resolve(task, **{"held_out": held_out} | keys))
    tell("note", result.notes)
    tell("warning", result.warnings)
    if as_json:
        print_json(result)
    else:
        print(result)


@app.command()
@corpus_flags
def run(
    keys: Keys,
    network: NetworkFile,
    text: Annotated[
        str | None,
        typer.Argument(metavar="[INPUT]", help="Such as aabb, '101 110' or, after --, '-3 4'."),
    ] = None,
    task: Annotated[Path | None, typer.Option(help="In place of the network's task line.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Draw this many strings.")] = None,
    prefix: Annotated[str | None, typer.Option(help="Begin each drawn string so.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the drawn strings.")] = 1,
    max_steps: Annotated[int, typer.Option(min=1, help="Cut a drawn string short here.")] = 1000,
    surprisal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Print the bits of its lines as CSV.")
    ] = None,
    per: Annotated[Per, typer.Option(help="What a row of --surprisal is.")] = "string",
    emit: Annotated[Literal["llvm"] | None, typer.Option(help="Print the compiler's code.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a network's predictions, samples or surprisals."""
    from mdlang.config.reader import resolve
    from mdlang.scoring.running import Runner

    if sample and prefix is None:
        text, prefix = None, text
    if emit:
        text = None
    if sum(choice is not None for choice in (text, sample, surprisal, emit)) != 1:
        raise InputError("give one of: an input, --sample N, --surprisal FILE, --emit llvm")
    if prefix is not None and not sample:
        raise InputError("--prefix goes with --sample N")
    runner = Runner(mdlang.load(network), resolve(task, **keys))
    if sample:
        _show_drawn(runner.draw(sample, prefix or "", seed, max_steps), as_json)
    elif surprisal:
        from mdlang.scoring.surprisals import Surprisals

        lines = Surprisals(runner, surprisal)
        tell("note", lines.file.notes())
        print_table(_surprisal_rows(lines, per), as_json)
        tell("warning", lines.warnings())
    elif text is not None:
        _show_predictions(runner.predict(text), runner.alphabet.numeric, as_json)
    elif as_json:
        print_json({"llvm": mdlang.export(runner.predictor.network, "llvm")})
    else:
        print(mdlang.export(runner.predictor.network, "llvm"), end="")


def _show_predictions(result: "Predictions", numeric: bool, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    names = result.outputs if numeric else [f"P({symbol})" for symbol in result.outputs]
    digits = 12 if numeric else 6
    rows = [["step", "input", *names]]
    for step, (symbol, said) in enumerate(zip(result.input, result.predictions, strict=True), 1):
        rows.append([str(step), symbol, *(f"{number:.{digits}g}" for number in said)])
    print_columns(rows)
    if result.word is not None:
        print(f"result: {printable(result.word)}")


def _show_drawn(strings: Iterable["Drawn"], as_json: bool) -> None:
    kept, cut = [], 0
    for text, ended in strings:
        cut += not ended
        if as_json:
            kept.append(text)
        else:
            print(printable(text))
    if as_json:
        print_json({"strings": kept, "cut_short": cut})
    if cut:
        tell("warning", [f"strings cut short by --max-steps, and so without a final #: {cut:,}"])


def _surprisal_rows(lines: "Surprisals", per: Per) -> Iterator[tuple[object, ...]]:
    """A line that cannot be scored has one row, with no figures."""
    own = ("line", "string", *(("steps",) if per == "string" else ("step", "token")), "bits")
    yield *own, *lines.other_names(own)
    for number, string, steps, others in lines:
        if steps is None:
            yield number, string, *[None] * (len(own) - 2), *others
        elif per == "string":
            yield number, string, len(steps), sum(bits for _, _, bits in steps), *others
        else:
            short = f"{string[:_STRING_WIDTH]}..." if len(string) > _STRING_WIDTH else string
            yield from ((number, short, *step, *others) for step in steps)
