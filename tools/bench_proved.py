"""How soon `evolve --until-proved` has a proof, and what the proof costs in bits.

The tasks are those of the published records, under their code; Tomita's seven languages; full
arithmetic; and any task files that are named. Each result is kept, so a stopped command goes on.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import published
from resumable import kept, markdown

import mdlang
from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.problem import Problem
from mdlang.config.reader import resolve

_ANY_TOTAL = 1e12
_BALANCE = [(f"{n}", s, f"{(n + d) % 3}") for n in range(3) for s, d in (("0", 1), ("1", 2))]
_NO_ODD_ZEROS_AFTER_ODD_ONES = "a0a a1b b1a b0c c0d d0c d1b"
TOMITA: dict[str, tasks.AnyTask] = {
    "tomita_1": tasks.Regex("1*", "01"),
    "tomita_2": tasks.Regex("(10)*"),
    "tomita_3": tasks.Automaton(
        tuple(map(tuple, _NO_ODD_ZEROS_AFTER_ODD_ONES.split())), ("a", "b", "d")
    ),
    "tomita_4": tasks.Regex("(1|01|001)*0{0,2}"),
    "tomita_5": tasks.Regex("(00|11|(01|10)(00|11)*(01|10))*"),
    "tomita_6": tasks.Automaton(tuple(_BALANCE), ("0",)),
    "tomita_7": tasks.Regex("0*1*0*1*"),
}


@dataclass(frozen=True)
class Run:
    network: str
    verdict: str
    built: bool
    total_bits: float
    unconstrained_bits: float | None
    cpu_seconds: float
    first_proof_seconds: float | None


def run(problem: Problem, seed: int, options: argparse.Namespace) -> Run:
    first_proof: list[float] = []

    def watch(progress: mdlang.Progress) -> None:
        if progress.proved:
            first_proof.append(progress.seconds)

    result = mdlang.evolve(
        problem,
        seed=seed,
        workers=options.workers,
        seconds=None if options.candidates else options.seconds,
        candidates=options.candidates,
        target=_ANY_TOTAL if options.first else None,
        until_proved=True,
        unaided=options.unaided,
        progress=watch,
    )
    assert result.verdict
    return Run(
        str(result.network),
        result.verdict.verdict,
        result.built,
        result.total_bits,
        result.unconstrained.total_bits if result.unconstrained else None,
        result.cpu_seconds,
        min(first_proof, default=None),
    )


def problems(records: published.Records, files: Sequence[Path]) -> dict[str, Problem]:
    found = {name: records.problem(name, with_task=True) for name in records.facts}
    found |= {name: Problem(task, CorpusSettings(size=200)) for name, task in TOMITA.items()}
    found["arithmetic"] = Problem(tasks.Arithmetic(), CorpusSettings(size=50))
    return found | {file.stem: resolve(file) for file in files}


def _row(name: str, runs: Sequence[Run]) -> list[str]:
    def cell(figures: Sequence[float | None], digits: int = 1) -> str:
        return ", ".join("-" if figure is None else f"{figure:.{digits}f}" for figure in figures)

    return [
        name,
        ", ".join(each.verdict + "*" * each.built for each in runs),
        cell([each.first_proof_seconds for each in runs]),
        cell([each.total_bits for each in runs], 2),
        cell([each.unconstrained_bits for each in runs], 2),
        cell([each.cpu_seconds for each in runs]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    published.add_records(parser)
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--files", type=Path, nargs="+", default=[], help="more task files")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--candidates", type=int, help="in place of seconds")
    parser.add_argument("--first", action="store_true", help="stop at the first proof")
    parser.add_argument("--unaided", action="store_true", help="build no start from the task")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/bench-proved"))
    options = parser.parse_intermixed_args()
    every = problems(options.records, options.files)
    if unknown := set(options.names) - set(every):
        parser.error(f"{min(unknown)} is not one of {', '.join(every)}")
    way = f"{options.candidates or options.seconds:.0f}"
    way += "-first" * options.first + "-unaided" * options.unaided
    rows = []
    for name in options.names or every:
        runs = [
            kept(
                options.out / way / f"{name}-seed{seed}.json",
                Run,
                partial(run, every[name], seed, options),
            )
            for seed in options.seeds
        ]
        rows.append(_row(name, runs))
    heading = "task", "verdict", "seconds to a proof", "total bits", "unconstrained", "CPU-s"
    print(markdown(heading, rows))
    print("* descends from the network that was built from the task's machine")


if __name__ == "__main__":
    main()
