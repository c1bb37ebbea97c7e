"""FLaRe's 18 languages: test accuracy from the first training strings, and proofs afterwards.

FOLDER holds NAME/train and NAME/test, each with main.tok and labels.txt, perhaps gzipped. They are
from github.com/rycolab/flare (Butoi et al., Training Neural Networks as Recognizers of Formal
Languages). The search is given no specification. Each result is kept, so a stopped command goes on.
"""

import argparse
import gzip
import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from metered import metered
from resumable import kept, markdown

import mdlang

_AUTOMATA = Path(__file__).parents[1] / "examples" / "flare"


@dataclass(frozen=True)
class Run:
    network: str
    model_bits: int
    accuracy: float
    verdict: str
    cpu_to_best: float
    megabytes: float


def _lines(path: Path) -> list[str]:
    zipped = path.with_name(path.name + ".gz")
    data = gzip.decompress(zipped.read_bytes()) if zipped.exists() else path.read_bytes()
    return data.decode().splitlines()


def _accuracy(network: mdlang.Network, test: Path) -> float:
    accuracy = mdlang.score(network, test).accuracy
    assert accuracy is not None
    return accuracy


def run(folder: Path, seed: int, options: argparse.Namespace) -> Run:
    rng, first = random.Random(seed), slice(options.skip, options.skip + options.strings)
    strings = [line.split() for line in _lines(folder / "train" / "main.tok")[first]]
    labels = [int(line) for line in _lines(folder / "train" / "labels.txt")[first]]
    for flipped in rng.sample(range(len(labels)), round(options.flip * len(labels))):
        labels[flipped] ^= 1
    result, meter = metered(
        strings,
        labels=labels,
        seed=seed,
        workers=options.workers,
        most_cpu=options.cpu,
        seconds=None if options.candidates or options.cpu else options.seconds,
        candidates=options.candidates,
    )
    automaton = _AUTOMATA / f"{folder.name}.toml"
    return Run(
        str(result.network),
        result.model_bits,
        _accuracy(result.network, folder / "test"),
        mdlang.verify(result.network, automaton, prove=True).verdict if automaton.exists() else "",
        meter.cpu_to_best,
        meter.megabytes,
    )


def _row(name: str, runs: list[Run]) -> list[str]:
    cells = [
        (
            f"{each.accuracy:.2%}",
            str(each.model_bits),
            each.verdict or "-",
            f"{each.cpu_to_best:.1f}",
            f"{each.megabytes:.0f}",
        )
        for each in runs
    ]
    return [name, *map(", ".join, zip(*cells, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("languages", nargs="*", help="default: all")
    parser.add_argument("--strings", type=int, default=1_000)
    parser.add_argument("--skip", type=int, default=0, help="training strings, to tune on others")
    parser.add_argument("--flip", type=float, default=0, help="the share of labels to flip")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--candidates", type=int, help="in place of seconds")
    parser.add_argument("--cpu", type=float, help="the workers' CPU seconds, in place of seconds")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/bench-flare"))
    options = parser.parse_intermixed_args()
    found = sorted(path.parent.name for path in options.folder.glob("*/train"))
    if not found or set(options.languages) - set(found):
        what = min(set(options.languages) - set(found), default="any language")
        parser.error(f"{options.folder} does not hold {what} of github.com/rycolab/flare")
    budget = options.cpu or options.candidates or options.seconds
    out = options.out / f"{options.skip}+{options.strings}-flip{options.flip}-{budget:.0f}"
    rows = []
    for name in options.languages or found:
        evolved = partial(run, options.folder / name, options=options)
        runs = [kept(out / f"{name}-seed{n}.json", Run, partial(evolved, n)) for n in options.seeds]
        rows.append(_row(name, runs))
    heading = "language", "test accuracy", "model bits", "verdict", "CPU-s to it"
    print(markdown([*heading, "MB"], rows))


if __name__ == "__main__":
    main()
