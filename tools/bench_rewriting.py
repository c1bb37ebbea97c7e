"""Learn to rewrite words, and give whole-word accuracy beside a table look-up's.

`DATA` holds NAME.train.tsv and NAME.test.tsv, and `LOOKUP` is a program that takes two such files
and prints its own accuracy. A set is a NAME, or NAME:N for its first N pairs; `generated:N` is N
pairs of tools/suffixed_words.py. The real sets are from github.com/sigmorphon: conll2017, conll2018
and 2021-task1. Each result is kept, so a stopped command goes on.
"""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from metered import metered
from resumable import kept, markdown
from suffixed_words import pairs

_CURVE = [f"english-past:{count}" for count in (50, 200)]
_SCALE = [f"generated:{count}" for count in (1_000, 10_000)]
_GENERATED_TEST = 1_000


@dataclass(frozen=True)
class Run:
    network: str
    percent: float
    model_bits: int
    total_bits: float
    cpu_seconds: float
    megabytes: float


def files(name: str, data: Path, out: Path) -> tuple[Path, Path]:
    stem, _, count = name.partition(":")
    training, test = (data / f"{stem}.{part}.tsv" for part in ("train", "test"))
    if not count:
        return training, test
    if stem == "generated":
        lines = list(map("\t".join, pairs(1, _GENERATED_TEST + int(count))))
        test = out / "generated.test.tsv"
        test.write_text("\n".join(lines[:_GENERATED_TEST]), "utf-8")
        lines = lines[_GENERATED_TEST:]
    else:
        lines = training.read_text("utf-8").splitlines()[: int(count)]
    training = out / f"{stem}-{count}.train.tsv"
    training.write_text("\n".join(lines), "utf-8")
    return training, test


def seconds_for(name: str, seconds: list[int]) -> int:
    suffixes, tagged, sounds, small, large = seconds
    if ":" in name or name.startswith("stress"):
        return large if name == _SCALE[-1] else small
    if name.endswith("-tagged"):
        return tagged
    return sounds if name.endswith("-sounds") else suffixes


def run(training: Path, test: Path, seed: int, options: dict[str, object]) -> Run:
    with training.open(encoding="utf-8") as lines:
        form = "inflections" if next(lines).count("\t") == 2 else "pairs"
    result, meter = metered(training, held_out=test, format=form, seed=seed, **options)
    assert result.accuracy and result.accuracy.held_out is not None
    figures = result.model_bits, result.total_bits, meter.cpu_seconds, meter.megabytes
    return Run(str(result.network), 100 * result.accuracy.held_out, *figures)


def looked_up(program: Path, training: Path, test: Path) -> str:
    command = [sys.executable, str(program), str(training), str(test)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


COLUMNS = {
    "% right": "{0.percent:.1f}",
    "model bits": "{0.model_bits:,}",
    "total bits": "{0.total_bits:,.0f}",
    "CPU-s": "{0.cpu_seconds:.0f}",
    "MB": "{0.megabytes:.0f}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("lookup", type=Path, metavar="LOOKUP")
    parser.add_argument("--sets", nargs="+", help="by default all, a learning curve and two sizes")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--workers", type=int)
    parser.add_argument(
        "--seconds",
        type=int,
        nargs=5,
        default=[60, 120, 120, 60, 300],
        metavar=("SUFFIXES", "TAGGED", "SOUNDS", "SMALL", "LARGE"),
        help="for each kind of set; small are stress, the learning curve and 1,000 generated pairs",
    )
    parser.add_argument("--out", type=Path, default=Path("runs/bench-rewriting"))
    given = parser.parse_args()
    found = sorted(path.name.removesuffix(".train.tsv") for path in given.data.glob("*.train.tsv"))
    if not found:
        parser.error(f"there is no NAME.train.tsv in {given.data}")
    given.out.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in given.sets or [*found, *_CURVE, *_SCALE]:
        training, test = files(name, given.data, given.out)
        seconds = seconds_for(name, given.seconds)
        options: dict[str, object] = {"workers": given.workers, "seconds": seconds}
        stem = given.out / name.replace(":", "-")
        runs = [
            kept(Path(f"{stem}-{n}.json"), Run, partial(run, training, test, n, options))
            for n in given.seeds
        ]
        figures = (" / ".join(map(form.format, runs)) for form in COLUMNS.values())
        rows.append([name, looked_up(given.lookup, training, test), *figures])
    print(markdown(["set", "look-up", *COLUMNS], rows))


if __name__ == "__main__":
    main()
