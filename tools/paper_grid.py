"""Redo the experiments of "Minimum Description Length Recurrent Neural Networks".

For each task and training size: train the twelve RNNs, evolve a network from each search seed,
and choose among the seeds by training description length alone. Writes results.md and
figure6.png. Each result is kept in the output folder, so a stopped command goes on where it was.
"""

import argparse
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from resumable import Search, kept, markdown, recall, search_file, searched

from mdlang.baselines.comparison import Comparison, Entry, rank
from mdlang.baselines.recipes import recipes_for
from mdlang.config.reader import load_task
from mdlang.errors import InputError, did_you_mean
from mdlang.files import write_whole
from mdlang.pictures.plots import figure_bytes, new_figure
from mdlang.scoring.held_out import HeldOut

_PLOT_TOP = 2.0


class Published(NamedTuple):
    """A row of the paper's Table 1: held-out bits on its own samples."""

    optimal: float
    evolved: float
    best_rnn: str
    best_rnn_bits: float
    rank: int


TABLE_1 = {
    "exactly_1-1000": Published(997, 997.2, "elman-2", 1009, 1),
    "at_least_1-1000": Published(1345, 1346, "elman-2", 1366, 1),
    "between_3_6-1000": Published(1159, 1176, "gru-2", 1178, 1),
    "an_bn-100": Published(4680, 4755, "lstm-4", 4805, 1),
    "an_bn_cn-100": Published(4680, 4987, "lstm-128", 4830, 3),
    "addition-20": Published(0, 173, "elman-4", 9050, 1),
}


def grid() -> dict[str, str]:
    """Each cell's task file, by its name: the task, a hyphen and the training size."""
    streams, counted = (100, 200, 500, 1000), 'name = "counting"\nstop = 0.1\npattern = '
    tasks: list[tuple[str, str, Sequence[int]]] = [
        *((name, f'name = "{name}"', (10, 20, 50, 100)) for name in ("identity", "previous")),
        *((f"exactly_{n}", f'name = "exactly"\nn = {n}', streams) for n in (1, 3, 5)),
        *((f"at_least_{n}", f'name = "at_least"\nn = {n}', streams[1:]) for n in (1, 3, 5)),
        ("between_3_6", 'name = "between"\nm = 3\nn = 6', streams),
        ("an_bn", f'{counted}"a^n b^n"', (10, 100)),
        ("an_bn_cn", f'{counted}"a^n b^n c^n"', (10, 100)),
    ]
    files = {
        f"{name}-{size}": f"[task]\n{keys}\n\n[corpus]\nsize = {size}\nseed = 1\n"
        for name, keys, sizes in tasks
        for size in sizes
    }
    sums = {f"addition-{n}": f'[task]\nname = "addition"\nbelow = {n}\n' for n in (10, 15, 20)}
    return files | sums


@dataclass(frozen=True)
class Cell:
    """What is known so far of one task at one training size."""

    name: str
    baselines: Sequence[Entry]
    searches: Sequence[Search]

    @property
    def chosen(self) -> Search | None:
        return min(self.searches, key=lambda search: search.total_bits, default=None)

    @property
    def rnns(self) -> list[Entry]:
        return [entry for entry in self.baselines if entry.kind == "rnn"]

    @property
    def yardstick(self) -> HeldOut:
        """Any figures at all, for the optimal and uniform bits that they carry."""
        return (self.chosen or self.baselines[0]).held_out


def baselines(task: Path) -> list[Entry]:
    comparison = Comparison(load_task(task))
    return comparison.references() + [
        comparison.trained(recipe)[0] for recipe in recipes_for(False)
    ]


def _ratio(figures: HeldOut) -> str:
    return "-" if figures.over_optimum is None else f"{figures.over_optimum:.4f}"


def _summary(cell: Cell) -> Iterator[str]:
    yield from (cell.name, f"{cell.yardstick.optimal_bits:,.1f}")
    if chosen := cell.chosen:
        yield from (f"{chosen.held_out.bits:,.1f}", _ratio(chosen.held_out), chosen.verdict)
    else:
        yield from "---"
    if best := min(cell.rnns, key=lambda entry: entry.loss, default=None):
        yield from (best.name.rpartition("-")[0], f"{best.loss:,.1f}", _ratio(best.held_out))
    else:
        yield from "---"
    if chosen and best:
        entry = Entry("evolved", "network", chosen.held_out, None, None, {})
        yield f"{rank(entry, cell.rnns)}/{len(cell.rnns) + 1}"
    else:
        yield "-"
    paper = TABLE_1.get(cell.name)
    yield (
        f"{paper.optimal:,g}; {paper.evolved:,g}; {paper.best_rnn} {paper.best_rnn_bits:,g}; "
        f"{paper.rank}/13"
        if paper
        else "-"
    )


def report(cells: Sequence[Cell]) -> str:
    summary = markdown(
        (
            *("task-size", "optimal", "evolved", "over optimum", "verdict", "best RNN", "its bits"),
            *("over optimum", "rank", "paper: optimal; evolved; best RNN; rank"),
        ),
        map(_summary, cells),
    )
    seeds = markdown(
        (
            *("task-size", "seed", "seconds", "model bits", "training total", "held-out bits"),
            *("over optimum", "verdict"),
        ),
        (
            (
                cell.name,
                f"{run.seed} (chosen)" if run is cell.chosen else run.seed,
                f"{run.budget:g}",
                run.model_bits,
                f"{run.total_bits:,.2f}",
                f"{run.held_out.bits:,.1f}",
                _ratio(run.held_out),
                run.verdict,
            )
            for cell in cells
            for run in cell.searches
        ),
    )
    trained = [cell for cell in cells if cell.baselines]
    columns = ([f"{entry.loss:,.1f}" for entry in cell.baselines] for cell in trained)
    names = [entry.name for cell in trained[:1] for entry in cell.baselines]
    rivals = markdown(("", *(cell.name for cell in trained)), zip(names, *columns, strict=True))
    return (
        "## Held-out bits\n\nOver optimum is the expected cross-entropy divided by the entropy.\n\n"
        f"{summary}\n## Every search seed\n\n{seeds}\n## Every baseline\n\n{rivals}"
    )


def figure_6(cells: Sequence[Cell]) -> Figure:
    figure = new_figure(max(7, 2.5 + 0.28 * len(cells)), 5.5)
    axes = figure.subplots()
    for task in dict.fromkeys(cell.name.rpartition("-")[0] for cell in cells):
        places = [n for n, cell in enumerate(cells) if cell.name.rpartition("-")[0] == task]
        series: dict[tuple[str, str], dict[int, float]] = {}
        for place in places:
            cell = cells[place]
            bits = {("RNNs", entry.name): entry.loss for entry in cell.rnns}
            bits["optimal", ""] = cell.yardstick.optimal_bits or 0
            if cell.chosen:
                bits["evolved", ""] = cell.chosen.held_out.bits
            for key, value in bits.items():
                share = value / (cell.yardstick.uniform_bits or math.nan)
                series.setdefault(key, {})[place] = min(share, _PLOT_TOP)
        for (kind, _), points in series.items():
            colour, marker, size = {
                "RNNs": ("darkgrey", ".", 6),
                "optimal": ("tab:green", "_", 16),
                "evolved": ("tab:blue", "o", 5),
            }[kind]
            axes.plot(
                *zip(*points.items(), strict=True), c=colour, marker=marker, ms=size, label=kind
            )
    axes.axhline(1, color="black", linestyle="dotted", linewidth=1, label="uniform")
    axes.set_xticks(range(len(cells)), [cell.name for cell in cells], rotation=90)
    axes.set_ylabel(f"held-out bits over uniform (cut at {_PLOT_TOP:g})")
    legend = {str(line.get_label()): line for line in axes.get_lines()}
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=4)
    return figure


def _rows(words: Sequence[str], known: Sequence[str]) -> list[str]:
    """`all`, `table1`, a cell, or a task at all its sizes."""
    groups = {"all": list(known), "table1": list(TABLE_1)}
    for name in known:
        groups[name] = [name]
        groups.setdefault(name.rpartition("-")[0], []).append(name)
    if unknown := [word for word in words if word not in groups]:
        raise InputError(f"no rows called {unknown[0]!r}", mend=did_you_mean(unknown[0], groups))
    return list(dict.fromkeys(name for word in words for name in groups[word]))


_STEERED = (
    "These searches were steered by each task's specification, with --until-proved, and may descend"
    " from a network built from it. They are not learning from the corpus alone.\n\n"
)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    rows = "all, table1, a task such as an_bn, or a cell such as an_bn-100"
    parser.add_argument("--rows", nargs="+", default=["all"], help=rows)
    parser.add_argument("--only", choices=["baselines", "search", "report"])
    parser.add_argument("--out", type=Path, help="default: runs/paper-grid, marked by the flags")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="of the search")
    parser.add_argument("--seconds", type=float, default=600, help="of search for each seed")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--until-proved", action="store_true", help="let the tasks steer")
    parser.add_argument("--paper", action="store_true", help="the paper's code, not the open prior")
    options = parser.parse_args(arguments)
    marks = [mark for mark in ("paper", "until_proved") if getattr(options, mark)]
    options.out = options.out or Path("-".join(["runs/paper-grid", *marks]))
    prior = '\n[network]\ncode = "paper"\n' if options.paper else ""
    files, cells = grid(), []
    for name in _rows(options.rows, list(files)):
        folder = options.out / name
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(task := folder / f"{name.rpartition('-')[0]}.toml", files[name] + prior)
        if options.only in (None, "baselines"):
            kept(folder / "baselines.json", list[Entry], partial(baselines, task))
        for seed in options.seeds if options.only in (None, "search") else ():
            searched(task, folder, seed, options.seconds, options.workers, options.until_proved)
        runs = filter(None, (recall(search_file(folder, seed), Search) for seed in options.seeds))
        cell = Cell(name, recall(folder / "baselines.json", list[Entry]) or [], list(runs))
        if cell.baselines or cell.searches:
            cells.append(cell)
    text = _STEERED * options.until_proved + report(cells)
    write_whole(options.out / "results.md", text)
    write_whole(options.out / "figure6.png", figure_bytes(figure_6(cells), "png"))
    print(text)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(f"error: {error}") from None
