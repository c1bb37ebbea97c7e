"""Redo the study of Hupkes, Veldhoen and Zuidema, and probe exact and evolved networks too.

Trains GRUs, simple RNNs and guided GRUs on the arithmetic language, chooses a GRU on validation
data, and probes it as an .mdl network. Writes results.md and the plots. Each result is kept in the
output folder, so a stopped command goes on where it was.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from resumable import kept, markdown, searched

from mdlang.analysis import Probe, probe, trace
from mdlang.analysis.plots import heat_map, probe_figure
from mdlang.baselines.comparison import Comparison, Entry, predictions_of, squared_error
from mdlang.baselines.recipes import Recipe, recipes_for
from mdlang.config import tasks
from mdlang.config.problem import Problem
from mdlang.config.reader import load_task
from mdlang.errors import InputError
from mdlang.files import shipped, write_whole
from mdlang.language import load, to_text
from mdlang.network import Network
from mdlang.pictures.plots import figure_bytes
from mdlang.scoring import score

EXAMPLES = shipped("examples")
GUIDES = ("cumulative", "subtracting")
HYPOTHESES = ("cumulative", "recursive", "subtracting", "operator", "depth")
SENTENCE = "((5 - (2 + (6 - -3))) - ((7 + -9) - (4 + (1 - 8))))"
_VALIDATION_SEED, _PROBE_SEED = 1001, 1002
_PROBE_HEADING = ("network", "units", "hypothesis", "measure", "score", "untrained", "best unit")


@dataclass(frozen=True)
class Trained:
    recipe: Recipe
    entry: Entry
    validation_error: float


class Study:
    def __init__(self, out: Path, size: int | None, epochs: int | None, seeds: list[int]) -> None:
        self.problem = load_task(EXAMPLES / "arithmetic_gru.toml").with_corpus(size=size)
        plain = recipes_for(True, seeds=seeds, epochs=epochs)
        self.recipes = plain + recipes_for(True, ["gru-cho"], (), seeds, epochs, GUIDES)
        self.folder = out / f"size{self.problem.corpus_settings.size}-epochs{plain[0].epochs}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.comparison = cache(lambda: Comparison(self.problem))

    def report(self) -> Iterator[str]:
        runs = [
            kept(self.folder / f"{recipe.name}.json", Trained, partial(self._train, recipe))
            for recipe in self.recipes
        ]
        yield "## Mean squared error\n"
        yield markdown(("", *runs[0].entry.errors, "validation"), _error_rows(runs))

        plain = [run for run in runs if run.recipe.cell == "gru-cho" and not run.recipe.guides]
        name = min(plain, key=lambda run: run.validation_error).recipe.name
        yield f"## Probes of {name}.mdl, the GRU with the lowest validation error, tested on L9\n"
        gru = load(self.folder / f"{name}.mdl")
        test = _expressions([9])
        error = squared_error(predictions_of(gru), self.comparison().by_length["L9"])
        yield f"Read back from its file and compiled, its L9 error is {error:.1f}.\n"
        rows = [
            _probe_row(self.folder, name, gru, hypothesis, units, self.problem, test)
            for units in ("cells", "update", "reset")
            for hypothesis in HYPOTHESES
        ]
        yield markdown(_PROBE_HEADING, rows)
        every_length = _expressions(range(1, 10), size=300)
        for hypothesis in HYPOTHESES[:2]:
            fit = probe(
                gru, hypothesis, self.problem, units="cells", test=every_length, example=SENTENCE
            )
            _save(probe_figure(fit), self.folder / f"{name}-{hypothesis}-by-length.png")
        _save(heat_map(trace(gru, SENTENCE, units="cells")), self.folder / f"{name}-trace.png")

    def _train(self, recipe: Recipe) -> Trained:
        entry, network = self.comparison().trained(recipe)
        assert network
        write_whole(self.folder / f"{recipe.name}.mdl", to_text(network, [recipe.account]))
        validation = _expressions([9], seed=_VALIDATION_SEED).corpus
        return Trained(recipe, entry, squared_error(predictions_of(network), validation))


def _expressions(lengths: Sequence[int], size: int = 1000, seed: int = _PROBE_SEED) -> Problem:
    problem = Problem(tasks.Arithmetic(tuple(lengths), numerals="tokens"))
    return problem.with_corpus(size=size, seed=seed)


def _error_rows(runs: Sequence[Trained]) -> Iterator[Sequence[str]]:
    families: dict[str, list[list[float]]] = {}
    for run in runs:
        errors = [*run.entry.errors.values(), run.validation_error]
        families.setdefault(run.recipe.name.rpartition("-")[0], []).append(errors)
        yield run.recipe.name, *(f"{error:.1f}" for error in errors)
    for family, seeds in families.items():
        yield f"{family}, mean", *(f"{fmean(errors):.1f}" for errors in zip(*seeds, strict=True))


def _save(figure: Figure, path: Path) -> None:
    write_whole(path, figure_bytes(figure, "png"))


def _probe_row(
    folder: Path,
    name: str,
    network: Network,
    hypothesis: str,
    units: str,
    task: Problem | None = None,
    test: Problem | None = None,
) -> Sequence[str]:
    stem = f"{name}-{hypothesis}-{units}"

    def fit() -> Probe:
        result = probe(network, hypothesis, task, units=units, test=test)
        _save(probe_figure(result), folder / f"{stem}.png")
        return result

    result = kept(folder / f"{stem}.json", Probe, fit)
    best = max(result.units, key=lambda unit: abs(unit.alone))
    scores = f"{result.score:.3f}", f"{result.control_score:.3f}"
    return name, units, hypothesis, result.measure, *scores, f"{best.name} ({best.alone:.3f})"


def small_networks(out: Path) -> Iterator[str]:
    exact = load(EXAMPLES / "arithmetic.mdl")

    def errors() -> list[float]:
        corpora = (_expressions([length], size=200).corpus for length in range(1, 31))
        return [squared_error(predictions_of(exact), corpus) for corpus in corpora]

    worst = max(kept(out / "arithmetic-errors.json", list[float], errors))
    yield "## Exact and evolved networks\n"
    yield f"arithmetic.mdl, 200 expressions each of L1 to L30: the largest error is {worst:g}.\n"
    rows = [
        *(
            _probe_row(out, "arithmetic", exact, hypothesis, "all", test=_expressions([9]))
            for hypothesis in HYPOTHESES[:3]
        ),
        _probe_row(out, "an_bn", load(EXAMPLES / "evolved" / "an_bn.mdl"), "counter", "all"),
        _probe_row(out, "addition", load(EXAMPLES / "addition.mdl"), "carry", "all"),
    ]
    yield markdown(_PROBE_HEADING, rows)


def evolved(out: Path, seconds: float, seeds: Sequence[int], workers: int | None) -> Iterator[str]:
    rows = []
    for name in ("arithmetic_left", "arithmetic"):
        task = EXAMPLES / f"{name}.toml"
        exact = score(load(EXAMPLES / "arithmetic.mdl"), task)
        for seed in seeds:
            run = searched(task, out / f"evolve-{name}", seed, seconds, workers)
            bits = run.model_bits, f"{run.total_bits:,.1f}", f"{exact.total_bits:,.1f}"
            error = f"{run.held_out.mean_squared_error:.3g}"
            rows.append((name, seed, f"{run.budget:g}", *bits, error, run.verdict))
    yield "## Evolved for arithmetic\n"
    yield markdown(
        (
            *("task", "seed", "seconds", "model bits", "total bits", "exact network's total"),
            *("held-out error", "verdict"),
        ),
        rows,
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/arithmetic-study"))
    parser.add_argument("--only", choices=["rnns", "networks", "evolve"], help="print one part")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="of the RNNs")
    parser.add_argument("--size", type=int, help="training expressions of each length")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--evolve", type=float, metavar="SECONDS", help="for each task and seed")
    parser.add_argument("--evolve-seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--workers", type=int)
    options = parser.parse_args(arguments)
    if options.only == "evolve" and not options.evolve:
        parser.error("--only evolve needs --evolve SECONDS")
    options.out.mkdir(parents=True, exist_ok=True)
    parts: list[str] = []
    if options.only in (None, "rnns"):
        parts += Study(options.out, options.size, options.epochs, options.seeds).report()
    if options.only in (None, "networks"):
        parts += small_networks(options.out)
    if options.only in (None, "evolve") and options.evolve:
        parts += evolved(options.out, options.evolve, options.evolve_seeds, options.workers)
    if options.only is None:
        write_whole(options.out / "results.md", "\n".join(parts))
    print("\n".join(parts))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(f"error: {error}") from None
