"""Long searches on published corpora: the open problems, and one strategy against the other.

Prints each run's best network, its verdict, and its worker's memory minute by minute.
"""

import argparse
from pathlib import Path

import published
from metered import metered

from mdlang.config.search import SearchSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    published.add_records(parser)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--seconds", type=float, default=1800)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--workers", type=int)
    parser.add_argument("--strategy", choices=("annealed", "paper"), default="annealed")
    parser.add_argument("--islands", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/bench-long"))
    options = parser.parse_args()
    search = SearchSettings(options.strategy, options.islands)
    for corpus in options.corpora:
        for seed in options.seeds:
            out = options.out / f"{corpus}-{options.strategy}-seed{seed}"
            result, meter = metered(
                options.records.problem(corpus, True, search),
                out=out,
                resume=out.exists(),
                seed=seed,
                workers=options.workers,
                seconds=options.seconds,
            )
            print(
                f"{corpus}, {options.strategy}, seed {seed}: {result.total_bits:,.2f} bits "
                f"(record {options.records.facts[corpus]['total_bits']:,}), "
                f"{result.candidates:,} candidates, {meter.cpu_seconds:.0f} CPU-s",
                "MB: " + " ".join(f"{size:.0f}" for size in meter.worker_megabytes.values()),
                result.network,
                result.verdict,
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
