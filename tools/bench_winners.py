"""Learn from the published corpora under the open prior, and then put each winner to the verifier.

The search is given the corpus alone. Each result is kept, so a stopped command goes on.
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import published
from metered import metered
from resumable import kept, markdown

import mdlang
from mdlang.config.network import NetworkSettings


@dataclass(frozen=True)
class Winner:
    network: str
    total_bits: float
    cpu_seconds: float
    verdict: str


def winner(options: argparse.Namespace, corpus: str, seed: int) -> Winner:
    problem = replace(
        options.records.problem(corpus), network_settings=NetworkSettings(), open_network=True
    )
    result, meter = metered(
        problem,
        seed=seed,
        workers=options.workers,
        most_cpu=options.cpu,
        seconds=None if options.cpu else options.seconds,
    )
    task = replace(problem, task_settings=options.records.problem(corpus, True).task_settings)
    verdict = mdlang.verify(result.network, task, prove=True).verdict
    return Winner(str(result.network), result.total_bits, meter.cpu_to_best, verdict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    published.add_records(parser)
    parser.add_argument("corpora", nargs="*", help="default: all")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--cpu", type=float, help="the workers' CPU seconds, in place of seconds")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/bench-winners"))
    options = parser.parse_intermixed_args()
    budget, rows, verdicts = (
        f"cpu{options.cpu:g}" if options.cpu else f"{options.seconds:g}",
        [],
        [],
    )
    for corpus in options.corpora or options.records.facts:
        paths = {seed: options.out / f"{corpus}-{budget}-seed{seed}.json" for seed in options.seeds}
        runs = [
            kept(path, Winner, partial(winner, options, corpus, n)) for n, path in paths.items()
        ]
        forms = "{0.total_bits:,.1f}", "{0.cpu_seconds:.2f}", "{0.verdict}"
        rows.append([corpus, *(" / ".join(map(form.format, runs)) for form in forms)])
        verdicts += [run.verdict for run in runs]
    print(markdown(("corpus", "total bits", "CPU-s to that", "verdict"), rows))
    print(f"{verdicts.count('proved')} of {len(verdicts)} are proved.")


if __name__ == "__main__":
    main()
