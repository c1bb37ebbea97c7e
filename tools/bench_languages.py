"""Learn formal languages from their strings alone, with no settings, and have each one judged.

The folder holds NAME.txt for each language, with a string and its count on each line, and a
`judge.py` with `LANGUAGES`, `judge`, `cases` and `first_fault`. Most of the languages are those of
github.com/piantado/Fleet (Yang and Piantadosi, 2022). Each result is kept, so a stopped command
goes on.
"""

import argparse
import json
import random
import re
import runpy
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from metered import metered
from resumable import kept, markdown

import mdlang

_LEAST_SECONDS = 0.001


@dataclass(frozen=True)
class Learned:
    """`cpu_seconds` are those that it took to find the final answer."""

    fault: str | None
    cpu_seconds: float
    network: str = ""


@cache
def _judge(folder: Path) -> dict[str, Any]:
    return runpy.run_path(str(folder / "judge.py"))


def _corpus(options: argparse.Namespace, name: str, seed: int) -> Path:
    """The whole file, or strings drawn from it without replacement."""
    path: Path = options.folder / f"{name}.txt"
    if options.strings:
        rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
        every = [string for string, times in rows for _ in range(int(times))]
        drawn = Counter(random.Random(seed).sample(every, options.strings))
        path = options.out / f"{name}-seed{seed}.txt"
        path.write_text("".join(f"{string}\t{times}\n" for string, times in drawn.items()), "utf-8")
    return path


def evolved(options: argparse.Namespace, name: str, seed: int) -> Learned:
    result, meter = metered(
        _corpus(options, name, seed),
        seed=seed,
        seconds=None if options.cpu else options.seconds,
        most_cpu=options.cpu,
        workers=options.workers,
        counts="last",
    )
    judge, text = _judge(options.folder), str(result.network)

    def judged() -> Learned:
        case = json.loads(mdlang.export(result.network, "json"))
        return Learned(judge["judge"](judge["LANGUAGES"][name], case), 0)

    path = options.out / "judged" / f"{name}-{sha256(text.encode()).hexdigest()[:16]}.json"
    return Learned(kept(path, Learned, judged).fault, meter.cpu_to_best, text)


@cache
def _compiled(source: Path, out: Path) -> Path:
    """With its time printed to more places."""
    code = source.read_text("utf-8").replace("after %.1f", "after %.4f")
    command = ["cc", "-O2", "-x", "c", "-o", str(out / "yardstick"), "-", "-lm"]
    subprocess.run(command, input=code, text=True, check=True)
    return out / "yardstick"


def yardstick(options: argparse.Namespace, name: str, seed: int) -> Learned:
    judge = _judge(options.folder)
    strings = [string for string, _ in judge["cases"](judge["LANGUAGES"][name])]
    program = _compiled(options.yardstick, options.out)
    command = [*map(str, (program, _corpus(options, name, seed), options.yardstick_seconds, seed))]
    said = subprocess.check_output(command, input="\n".join(strings), text=True)
    about, *answers = said.splitlines()
    accepted = {string: answer == "1" for string, answer in zip(strings, answers, strict=True)}
    fault = judge["first_fault"](judge["LANGUAGES"][name], accepted.get)
    return Learned(fault, float(re.findall(r"after ([\d.]+)", about)[0]))


def _cells(runs: Sequence[Learned]) -> str:
    return " / ".join("wrong" if run.fault else f"{run.cpu_seconds:.2f}" for run in runs)


def report(ours: dict[str, list[Learned]], theirs: dict[str, list[Learned]]) -> str:
    rows = ((name, _cells(runs), _cells(theirs.get(name, ()))) for name, runs in ours.items())
    lines = [markdown(("language", "mdlang CPU-s, by seed", "yardstick CPU-s"), rows)]
    for who, results in (("mdlang", ours), ("The yardstick", theirs)):
        if right := [
            sum(not r.fault for r in runs) for runs in zip(*results.values(), strict=True)
        ]:
            lines.append(f"{who} is exact on {' / '.join(map(str, right))} of {len(results)}.")
    pairs = [pair for name in theirs for pair in zip(ours[name], theirs[name], strict=True)]
    if both := [pair for pair in pairs if not any(run.fault for run in pair)]:
        mine, other = (
            geometric_mean(max(run.cpu_seconds, _LEAST_SECONDS) for run in runs)
            for runs in zip(*both, strict=True)
        )
        lines.append(f"Where both are: {mine:.3f} CPU-s against {other:.3f}, {mine / other:.2f}.")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("languages", nargs="*", help="default: all")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--cpu", type=float, help="the workers' CPU seconds, in place of seconds")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--strings", type=int, help="draw so many from each corpus")
    parser.add_argument("--yardstick", type=Path, metavar="SOURCE", help="an annealer in C to race")
    parser.add_argument("--yardstick-seconds", type=float, default=3)
    parser.add_argument("--out", type=Path, default=Path("runs/bench-languages"))
    options = parser.parse_intermixed_args()
    if not (options.folder / "judge.py").is_file():
        parser.error(f"there is no judge.py in {options.folder}")
    options.out.mkdir(parents=True, exist_ok=True)
    names = options.languages or [*_judge(options.folder)["LANGUAGES"]]
    ours, theirs = dict[str, list[Learned]](), dict[str, list[Learned]]()
    sides = [(ours, evolved, f"cpu{options.cpu:g}" if options.cpu else f"{options.seconds:g}s")]
    if options.yardstick:
        sides.append((theirs, yardstick, f"yardstick-{options.yardstick_seconds:g}s"))
    for seed in options.seeds:
        for name in names:
            for results, learn, budget in sides:
                path = options.out / f"{name}-{options.strings or 'all'}-{budget}-seed{seed}.json"
                run = kept(path, Learned, lambda: learn(options, name, seed))  # noqa: B023
                results.setdefault(name, []).append(run)
    print(report(ours, theirs))


if __name__ == "__main__":
    main()
