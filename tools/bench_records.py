"""Time mdlang, with default settings and one worker, to each published record.

With a yardstick, the two take turns on the same cores.
Each result is kept, so a stopped command goes on.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import loky
import published
from metered import metered
from published import Records, Timing
from resumable import kept, markdown

MISS_SECONDS = 120


@dataclass(frozen=True)
class Race:
    corpus: str
    seed: int
    yardstick: Timing | None
    ours: Timing
    start_up_seconds: float
    budget_bits: float
    budget_verdict: str


def race(records: Records, script: Path | None, corpus: str, seed: int, budget: int) -> Race:
    theirs = published.yardstick(script, corpus, seed, MISS_SECONDS) if script else None
    target = records.target(corpus)
    result, meter = metered(
        records.problem(corpus), seed=seed, workers=1, target=target, seconds=MISS_SECONDS
    )
    ours = Timing(
        result.total_bits, result.stopped == "target", meter.cpu_seconds, result.candidates
    )
    fixed, _ = metered(records.problem(corpus, True), seed=seed, workers=1, candidates=budget)
    assert fixed.verdict
    return Race(
        corpus, seed, theirs, ours, meter.start_up_seconds, fixed.total_bits, fixed.verdict.verdict
    )


def kept_race(options: argparse.Namespace, corpus: str, seed: int) -> Race:
    budget, script = options.budget, options.yardstick
    path = options.out / f"{corpus}-seed{seed}-budget{budget}{'' if script else '-alone'}.json"
    return kept(path, Race, lambda: race(options.records, script, corpus, seed, budget))


def _seconds(timing: Timing) -> float:
    return max(timing.cpu_seconds, 0.01) if timing.reached else MISS_SECONDS


def _mean(timings: Sequence[Timing]) -> float:
    return geometric_mean(map(_seconds, timings))


def _cells(timings: Sequence[Timing]) -> tuple[str, str]:
    each = " ".join(f"{timing.cpu_seconds:.1f}" if timing.reached else "miss" for timing in timings)
    rate = sum(t.candidates for t in timings) / sum(t.cpu_seconds for t in timings)
    return each, f"{rate / 1000:,.0f}"


def report(records: Records, races: Sequence[Race], budget: int) -> str:
    speed, quality = [], []
    for corpus in dict.fromkeys(each.corpus for each in races):
        runs = [each for each in races if each.corpus == corpus]
        ours, theirs = [each.ours for each in runs], [r.yardstick for r in runs if r.yardstick]
        rival = (*_cells(theirs), f"{_mean(ours) / _mean(theirs):.2f}") if theirs else ("",) * 3
        speed.append((corpus, *_cells(ours), *rival))
        finals = ", ".join(
            f"{each.budget_bits:.1f} {each.budget_verdict[0].upper()}" for each in runs
        )
        quality.append((corpus, records.facts[corpus]["total_bits"], finals))
    mine, against = _mean([each.ours for each in races]), ""
    if theirs := [each.yardstick for each in races if each.yardstick]:
        against = f" against {_mean(theirs):.2f}, a ratio of {mine / _mean(theirs):.3f}"
    rate = "thousand candidates a CPU-second"
    return "\n".join(
        [
            markdown(("corpus", "mdlang CPU-s", rate, "yardstick CPU-s", rate, "ratio"), speed),
            f"Geometric mean: {mine:.2f} CPU-s{against}.",
            f"Slowest: {max(_seconds(each.ours) for each in races):.1f} CPU-s.",
            f"Median start-up: {median(each.start_up_seconds for each in races):.1f} s.\n",
            f"After {budget:,} candidates (Proved, Refuted, Unknown):\n",
            markdown(("corpus", "record", "total bits and verdict, by seed"), quality),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    published.add_records(parser)
    published.add_yardstick(parser)
    parser.add_argument("corpora", nargs="*", help="default: the 14 that the yardstick can do")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--budget", type=int, default=1_000_000, help="candidates")
    parser.add_argument("--jobs", type=int, default=loky.cpu_count())
    parser.add_argument("--out", type=Path, default=Path("runs/bench-records"))
    options = parser.parse_intermixed_args()
    records = options.records
    corpora = options.corpora or [n for n, r in records.facts.items() if "yardstick" in r]
    metered(records.problem(corpora[0]), workers=1, candidates=1)  # warms the cache
    with loky.ProcessPoolExecutor(options.jobs) as pool:
        jobs = [
            pool.submit(kept_race, options, corpus, seed)
            for seed in options.seeds
            for corpus in corpora
        ]
        print(report(records, [job.result() for job in jobs], options.budget))


if __name__ == "__main__":
    import bench_records  # the jobs must find `Race` by a name that can be imported

    bench_records.main()
