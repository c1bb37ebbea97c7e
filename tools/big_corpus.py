"""Measure the time and memory of scoring a 100 MB corpus, and of loading it for a search."""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from mdlang.config.reader import load_task
from mdlang.errors import InputError
from mdlang.language import parse
from mdlang.scoring import score

BYTES = 100_000_000
NETWORK = """
input start "#"
input a
input b
output end "#" = 1/10
output next_a "a" = 1 + prev(b)
output next_b "b" = 1
"""
_LETTERS = str.maketrans("01", "ab")


def repeated(chance: random.Random) -> str:
    n = 1 + int(chance.expovariate(0.1))
    return "a" * n + "b" * n


def distinct(chance: random.Random) -> str:
    return f"{chance.getrandbits(49):049b}".translate(_LETTERS)


def scored(path: Path) -> str:
    return f"{score(parse(NETWORK), path).steps:,} steps"


def loaded(path: Path) -> str:
    try:
        return f"{len(load_task(path).corpus.examples):,} distinct lines"
    except InputError as error:
        return f"refused: {error.message}"


def measured(job: Callable[[Path], str], path: Path) -> str:
    outcome = job(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{time.process_time():.1f} CPU-seconds, {megabytes:.0f} MB, {outcome}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, chance = Path(folder, "corpus.txt"), random.Random(1)
        for line in (repeated, distinct):
            with path.open("w") as file:
                written = 0
                while written < BYTES:
                    written += file.write(line(chance) + "\n")
            for job in (scored, loaded):
                with ProcessPoolExecutor(1) as fresh:
                    result = fresh.submit(measured, job, path).result()
                print(f"{line.__name__} lines, {job.__name__}: {result}", flush=True)


if __name__ == "__main__":
    main()
