"""Word lists: total bits against a PyTorch yardstick, held-out bits, harmony and people's ratings.

FOLDER holds NAME.train.txt and NAME.test.txt, with spaces between sounds. The lists are from
MaxAndrewNelson/Phonotactic_LM (Finnish), connormayer/uci_phonotactic_calculator (Turkish, Samoan,
English onsets) and gouskova/inductive_projection_learner (the others); the ratings are those of
Daland et al. (2011). Each result is kept, so a stopped command goes on.
"""

import argparse
import csv
import gzip
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from metered import metered
from resumable import kept, markdown

import mdlang
from mdlang.config.reader import resolve

LANGUAGES = ("finnish", "turkish", "samoan", "quechua")
MORE_LANGUAGES = ("shona", "hungarian", "navajo")
ONSETS = "english-onsets"
YARDSTICK_PRIOR: dict[str, Any] = {
    "code": "paper",
    "outputs": "softmax",
    "activations": ["linear", "relu", "sigmoid", "tanh"],
}
GAPS = ("", "k i", "k i l e", "k i l e m i")


@dataclass(frozen=True)
class Run:
    network: str
    total_bits: float
    cpu_seconds: float
    reached: bool = False
    held_out: float = 0
    trigram: float = 0
    megabytes: float = 0

    @property
    def edges(self) -> int:
        network = mdlang.parse(self.network)
        return len(network.edges) + sum(bool(unit.bias) for unit in network.units)


def evolved(words: Path, **options: Any) -> Run:
    result, meter = metered(words, **options)
    assert result.bits_a_step
    return Run(
        str(result.network),
        result.total_bits,
        meter.cpu_seconds,
        result.stopped == "target",
        result.bits_a_step.network,
        result.bits_a_step.trigram,
        meter.megabytes,
    )


def yardstick(script: Path, words: Path, seed: int) -> Run:
    """The script prints a network, and its CPU-seconds on standard error."""
    command = [sys.executable, str(script), str(words), str(seed)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds = float(re.findall(r"([\d.]+) CPU-seconds", done.stderr)[-1])
    return Run(done.stdout, mdlang.score(mdlang.parse(done.stdout), words).total_bits, seconds)


def kendall(first: np.ndarray, second: np.ndarray) -> float:
    """Tau-b."""
    ones, others = (np.sign(np.subtract.outer(side, side)) for side in (first, second))
    return float((ones * others).sum() / np.sqrt(np.abs(ones).sum() * np.abs(others).sum()))


@dataclass(frozen=True)
class Bench:
    folder: Path
    out: Path
    seeds: list[int]
    seconds: float
    script: Path | None
    workers: int | None

    def words(self, name: str) -> Path:
        return self.folder / f"{name}.train.txt"

    def evolved(self, words: Path, **options: Any) -> Run:
        return evolved(words, seconds=self.seconds, workers=self.workers, **options)

    def each_seed(self, name: str, make: Callable[..., Run]) -> list[Run]:
        return [kept(self.out / f"{name}-{n}.json", Run, partial(make, seed=n)) for n in self.seeds]

    def totals(self) -> Iterator[list[str]]:
        yield ["list", "total bits, by seed", "edges"]
        for name in (*LANGUAGES, ONSETS):
            make = partial(self.evolved, self.words(name), **YARDSTICK_PRIOR)
            runs = self.each_seed(f"totals-{name}", make)
            yield [name, _each(runs, "{0.total_bits:,.0f}"), _each(runs, "{0.edges}")]

    def race(self) -> Iterator[list[str]]:
        """One worker, to the yardstick's best total. A miss counts as the time that it took."""
        if self.script is None:
            raise SystemExit("the race needs --yardstick")
        yield ["list", "yardstick's best", "its CPU-s", "mdlang's CPU-s to that total", "ratio"]
        ratios = []
        for name in (*LANGUAGES, ONSETS):
            theirs = self.each_seed(
                f"yardstick-{name}", partial(yardstick, self.script, self.words(name))
            )
            best = min(run.total_bits for run in theirs)
            options = YARDSTICK_PRIOR | {"workers": 1, "target": best, "seconds": self.seconds}
            ours = self.each_seed(f"race-{name}", partial(evolved, self.words(name), **options))
            ratios.append(
                geometric_mean(
                    a.cpu_seconds / b.cpu_seconds for a, b in zip(ours, theirs, strict=True)
                )
            )
            times = " / ".join(
                f"{run.cpu_seconds:.1f}" + " (miss)" * (not run.reached) for run in ours
            )
            yield [
                name,
                f"{best:,.0f}",
                _each(theirs, "{0.cpu_seconds:.1f}"),
                times,
                f"{ratios[-1]:.2f}",
            ]
        yield ["geometric mean", "", "", "", f"{geometric_mean(ratios):.2f}"]

    def open_runs(self, name: str) -> list[Run]:
        test = self.folder / f"{name}.test.txt"
        make = partial(self.evolved, self.words(name), held_out=test)
        return self.each_seed(f"open-{name}", make)

    def held_out(self) -> Iterator[list[str]]:
        yield ["language", "held-out bits a step", "trigram", "edges", "total bits"]
        for name in (*LANGUAGES, *MORE_LANGUAGES):
            runs = self.open_runs(name)
            bits, total = _each(runs, "{0.held_out:.3f}"), _each(runs, "{0.total_bits:,.0f}")
            yield [name, bits, f"{runs[0].trigram:.3f}", _each(runs, "{0.edges}"), total]

    def harmony(self) -> Iterator[list[str]]:
        yield ["between the vowels", "bits that disharmony costs, by seed"]
        networks = [mdlang.parse(run.network) for run in self.open_runs("finnish")]
        for gap in GAPS:
            words = [
                " ".join(f"t {a} {gap} t {b}".split()) for a in ("a", "ae") for b in ("a", "ae")
            ]
            bits = [mdlang.surprisal(network, words) for network in networks]
            costs = (fmean([b[1] - b[0], b[2] - b[3]]) for b in bits)
            yield [f"`{gap} t`".replace("` ", "`"), " / ".join(f"{cost:.1f}" for cost in costs)]

    def ratings(self) -> Iterator[list[str]]:
        """A nonce word's score is the log chance of its onset, end included."""
        yield ["features", "words", "Pearson's r", "Kendall's tau"]
        with (self.folder / f"{ONSETS}.ratings.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        for table in (None, self.folder / f"{ONSETS}.features.tsv"):
            used = "with" if table else "without"
            runs = self.each_seed(
                f"ratings-{used}", partial(evolved, self.words(ONSETS), features=table)
            )
            for kind in ("all", "unattested"):
                chosen = [row for row in rows if kind in ("all", row["attestedness"])]
                rated, onsets = (
                    np.array([float(r["rating"]) for r in chosen]),
                    [r["word"] for r in chosen],
                )
                scores = [
                    -np.array(mdlang.surprisal(mdlang.parse(run.network), onsets)) for run in runs
                ]
                pearson = " / ".join(f"{np.corrcoef(score, rated)[0, 1]:.3f}" for score in scores)
                yield [used, kind, pearson, " / ".join(f"{kendall(s, rated):.3f}" for s in scores)]

    def large(self) -> Iterator[list[str]]:
        yield ["held-out bits a step", "trigram", "edges", "MB in all"]
        words, test = self.folder / "finnish-all.train.txt.gz", self.folder / "finnish.test.txt"
        runs = self.each_seed("large", partial(self.evolved, words, held_out=test))
        forms = "{0.held_out:.3f}", "{0.trigram:.3f}", "{0.edges}", "{0.megabytes:.0f}"
        yield [_each(runs, form) for form in forms]

    def deadline(self) -> Iterator[list[str]]:
        """What `--time 5` takes on 50,000 words, from when they are read to the report."""
        yield ["seed", "seconds", "bits a step", "bigram"]
        with gzip.open(self.folder / "finnish-all.train.txt.gz", "rt", encoding="utf-8") as file:
            words = random.Random(0).sample([line.split() for line in file], 50_000)
        problem = resolve(words)
        assert problem.corpus
        for seed in self.seeds:
            with TemporaryDirectory() as out:
                began = time.monotonic()
                result = mdlang.evolve(problem, seconds=5, seed=seed, out=out, workers=self.workers)
                seconds, figures = time.monotonic() - began, result.bits_a_step
            assert figures
            yield [str(seed), f"{seconds:.1f}", f"{figures.network:.3f}", f"{figures.bigram:.3f}"]


def _each(runs: list[Run], form: str) -> str:
    return " / ".join(map(form.format, runs))


def main() -> None:
    parts = ["totals", "race", "held_out", "harmony", "ratings", "large", "deadline"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--yardstick", type=Path, help="a script that takes WORDS and SEED")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/bench-words"))
    given = parser.parse_args()
    bench = Bench(
        given.folder, given.out, given.seeds, given.seconds, given.yardstick, given.workers
    )
    if not bench.words(LANGUAGES[0]).is_file():
        parser.error(f"there are no word lists in {given.folder}")
    for part in given.parts:
        heading, *rows = getattr(bench, part)()
        print(markdown(heading, rows), flush=True)


if __name__ == "__main__":
    main()
