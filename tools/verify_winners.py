"""Verify the winners of real searches across the tasks, and report the verdicts.

    python tools/verify_winners.py FOLDER [--seeds 1] [--candidates 3000000] [--time 5]

Winners are kept in FOLDER, and a search whose winner is there already is not run again. Any other
network in FOLDER that has a task line is verified too; `--seeds 0` searches for nothing.
"""

import argparse
import time
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from mdlang.language import load, to_text
from mdlang.runs import evolve
from mdlang.verifier import verify

# The keys of [task], and the size of the corpus.
TASKS = {
    "identity": ('name = "identity"', 100),
    "previous": ('name = "previous"', 100),
    "exactly_1": ('name = "exactly"\nn = 1', 1000),
    "exactly_3": ('name = "exactly"\nn = 3', 1000),
    "at_least_1": ('name = "at_least"\nn = 1', 1000),
    "at_least_3": ('name = "at_least"\nn = 3', 1000),
    "between_3_6": ('name = "between"\nm = 3\nn = 6', 1000),
    "an_bn": ('name = "counting"\npattern = "a^n b^n"', 500),
    "an_bn_from_0": ('name = "counting"\npattern = "a^n b^n"\nleast = 0', 500),
    "an_b2n": ('name = "counting"\npattern = "a^n b^2n"', 500),
    "an_bn_cn": ('name = "counting"\npattern = "a^n b^n c^n"', 500),
    "an_bm_cn_plus_m": ('name = "counting"\npattern = "a^n b^m c^(n+m)"', 500),
    "dyck_1": ('name = "dyck"\npairs = ["()"]', 500),
    "dyck_2": ('name = "dyck"', 500),
    "addition": ('name = "addition"', 100),
}
CODES = {
    "paper": 'code = "paper"',
    "tacl": 'code = "tacl"\nactivations = ["linear", "relu", "sigmoid", "square", "floor", "step"]',
}


def search(folder: Path, seeds: int, candidates: int, until_proved: bool) -> None:
    for seed, task, code in product(range(1, seeds + 1), TASKS, CODES):
        winner = folder / f"{task}-{code}-{seed}.mdl"
        if winner.exists():
            continue
        keys, size = TASKS[task]
        with TemporaryDirectory() as scratch:
            file = Path(scratch, "task.toml")
            file.write_text(f"[task]\n{keys}\n[corpus]\nsize = {size}\n[network]\n{CODES[code]}\n")
            result = evolve(
                file, seed=seed, workers=1, candidates=candidates, until_proved=until_proved
            )
        winner.write_text(to_text(result.network), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=1, help="searches for each task and code")
    parser.add_argument("--candidates", type=int, default=3_000_000, help="for each search")
    parser.add_argument("--time", type=float, default=5, help="seconds for each verification")
    parser.add_argument("--until-proved", action="store_true", help="use a FOLDER of its own")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    search(options.folder, options.seeds, options.candidates, options.until_proved)
    verdicts: Counter[str] = Counter()
    for file in sorted(options.folder.glob("*.mdl")):
        started = time.monotonic()
        verdict = verify(load(file), prove=True, seconds=options.time)
        verdicts[verdict.verdict] += 1
        wrong = verdict.counterexample
        where = f"at step {len(wrong.input)}" if wrong else ""
        print(f"{file.stem:40} {time.monotonic() - started:5.1f} s  {verdict.verdict} {where}")
    settled, total = verdicts["proved"] + verdicts["refuted"], verdicts.total()
    print(f"{dict(verdicts)}: {settled} of {total} proved or refuted")


if __name__ == "__main__":
    main()
