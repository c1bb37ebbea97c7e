"""Search on task files with the default stop, and give the cross-entropy over the optimum.

Each result is kept, so a stopped command goes on.
"""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from resumable import kept, markdown

import mdlang


@dataclass(frozen=True)
class Run:
    network: str
    total_bits: float
    over_optimum: float
    verdict: str
    cpu_seconds: float


def run(task: Path, seed: int, workers: int | None) -> Run:
    result = mdlang.evolve(task, seed=seed, workers=workers)
    held_out = mdlang.score(result.network, task).held_out
    assert result.verdict and held_out and held_out.over_optimum
    figures = result.total_bits, held_out.over_optimum
    return Run(str(result.network), *figures, result.verdict.verdict, result.cpu_seconds)


COLUMNS = {
    "over the optimum": "{0.over_optimum:.4f}",
    "total bits": "{0.total_bits:,.0f}",
    "verdict": "{0.verdict}",
    "CPU-s": "{0.cpu_seconds:.0f}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/bench-grammars"))
    given = parser.parse_args()
    rows = []
    for task in given.tasks:
        runs = [
            kept(given.out / f"{task.stem}-{n}.json", Run, partial(run, task, n, given.workers))
            for n in given.seeds
        ]
        rows.append([task.stem, *(" / ".join(map(f.format, runs)) for f in COLUMNS.values())])
    print(markdown(["task", *COLUMNS], rows))


if __name__ == "__main__":
    main()
