"""Learn small programs from 1,000 sequences, and test on 1,000 that are ten times as long.

The corpora are drawn here, from the definitions in programs.py and more_programs.py. Every input
and target is given as a number, and all settings are the defaults. A search stops at `--seconds`,
or sooner once the training fit has been exact for `--polish` seconds.
"""

import argparse
from pathlib import Path

from more_programs import FRESH, OTHERS
from programs import MIPS, Program

import mdlang
from mdlang.config.problem import Problem
from mdlang.config.reader import resolve
from mdlang.runs.result import Interrupted, Progress, Result

SUITES = {"mips": MIPS, "others": OTHERS, "fresh": FRESH}
_SEQUENCES = 1_000
_LONGER = 10


def problem_of(name: str, program: Program, seed: int) -> Problem:
    inputs, targets = program.sample(_SEQUENCES, program.steps, f"{name}/train/{seed}")
    tests = program.sample(_SEQUENCES, _LONGER * program.steps, f"{name}/test/{seed}")
    held_out = [{"input": given, "target": wanted} for given, wanted in zip(*tests, strict=True)]
    return resolve(inputs, targets=targets, held_out=held_out)


def searched(problem: Problem, options: argparse.Namespace) -> Result:
    # An exact fit takes one bit for each target.
    least = problem.corpus.steps * len(problem.corpus.alphabet.outputs)
    exact_since: list[float] = []

    def stop_if_polished(progress: Progress) -> None:
        if progress.candidates and progress.best and progress.best.data_bits == least:
            exact_since.append(progress.seconds)
            if progress.seconds >= exact_since[0] + options.polish:
                raise KeyboardInterrupt

    try:
        return mdlang.evolve(
            problem,
            seed=options.seed,
            seconds=options.seconds,
            workers=options.workers,
            progress=stop_if_polished,
        )
    except Interrupted as stopped:
        if not exact_since or stopped.result is None:
            raise
        return stopped.result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the tasks whose names begin so")
    parser.add_argument("--suite", choices=SUITES, default="mips")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--polish", type=float, default=0)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--out", type=Path, help="a folder for the networks")
    options = parser.parse_args()
    suite, solved = SUITES[options.suite], []
    print("| task | seconds | model bits | exact on training | test steps right | solved |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name in (name for name in suite if name.startswith(tuple(options.names) or "")):
        problem = problem_of(name, suite[name], options.seed)
        result = searched(problem, options)
        score = mdlang.score(result.network, problem)
        assert score.held_out
        solved.append(score.held_out.sequence_accuracy == 1)
        fits, holds = ("yes" if is_so else "no" for is_so in (score.exact_fit, solved[-1]))
        figures = f"{result.seconds:.1f} | {result.model_bits} | {fits}"
        print(f"| {name} | {figures} | {score.held_out.accuracy:.3%} | {holds} |", flush=True)
        if options.out:
            options.out.mkdir(parents=True, exist_ok=True)
            (options.out / f"{name.replace(' ', '-')}.mdl").write_text(str(result.network))
    print(f"\n{sum(solved)} of {len(solved)} solved")


if __name__ == "__main__":
    main()
