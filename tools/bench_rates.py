"""Candidates a second, how they scale, and how soon commands answer. Run it on an idle machine."""

import argparse
import random
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import published
from metered import metered

from mdlang.compiler.tree import prefix_tree
from mdlang.config.reader import TaskLike, resolve
from mdlang.config.search import SearchSettings
from mdlang.search import schedule
from mdlang.search.epoch import run_epoch
from mdlang.search.plan import Prior, make_plan
from mdlang.search.state import Cut

EXAMPLES = Path(__file__).parents[1] / "examples"
MDLANG = [sys.executable, "-m", "mdlang"]


class Bench(NamedTuple):
    records: published.Records
    yardstick: Path | None
    scratch: Path


def _rate(task: TaskLike, seconds: float, seed: int = 1) -> tuple[float, float]:
    """Candidates a CPU-second, and the worker's megabytes."""
    result, meter = metered(task, seed=seed, workers=1, seconds=seconds)
    return result.candidates / meter.cpu_seconds, max(meter.worker_megabytes.values())


def against_yardstick(bench: Bench, seconds: float) -> Iterator[str]:
    if bench.yardstick is None:
        yield "no --yardstick was given to compare with"
        return
    for name in ("an_bn_100", "an_bn_cn_500", "addition_0_20"):
        theirs = [
            published.yardstick(bench.yardstick, name, seed, seconds / 3) for seed in (1, 2, 3)
        ]
        mark = sum(t.candidates for t in theirs) / sum(t.cpu_seconds for t in theirs)
        ours = _rate(bench.records.problem(name), seconds)[0]
        yield f"{name}: {ours:,.0f} a CPU-second, yardstick {mark:,.0f}: {ours / mark:.2f}x"


def stream(bench: Bench, seconds: float) -> Iterator[str]:
    base = _rate(bench.records.problem("an_bn_100"), seconds)[0]
    for name in ("exactly_1", "between_3_6"):
        rate = _rate(EXAMPLES / f"{name}.toml", seconds)[0]
        yield f"{name}, 1,000 steps: {rate:,.0f}; {8e5 * rate / base:,.0f} for each 800,000"


def _word_list(folder: Path, symbols: int, words: int) -> Path:
    """Syllables of a consonant and a vowel, from an alphabet of which a quarter is vowels."""
    chance, letters = random.Random(1), [chr(0x430 + n) for n in range(symbols)]
    vowels, consonants = letters[: symbols // 4], letters[symbols // 4 :]
    lines = (
        "".join(
            chance.choice(consonants) + chance.choice(vowels) for _ in range(chance.randint(1, 3))
        )
        for _ in range(words)
    )
    path = folder / f"words-{symbols}-{words}.txt"
    path.write_text("\n".join(lines), "utf-8")
    return path


def sizes(bench: Bench, seconds: float) -> Iterator[str]:
    for symbols, words in ((20, 500), (40, 500), (80, 500), (40, 5_000)):
        path = _word_list(bench.scratch, symbols, words)
        rate, megabytes = _rate(path, seconds)
        nodes = len(prefix_tree(resolve(path).corpus))
        yield (
            f"{words:,} words over {symbols} symbols ({2 * symbols + 2} units, "
            f"{nodes:,} prefixes): {rate:,.0f} a CPU-second, {megabytes:.0f} MB"
        )


def two_workers(bench: Bench, seconds: float) -> Iterator[str]:
    """Both try the very same candidates, since some cost more than others."""
    task, candidates = bench.records.problem("an_bn_100"), int(2_000_000 * seconds)
    for seed in (1, 2, 3):
        one, two = (metered(task, seed=seed, workers=n, candidates=candidates)[0] for n in (1, 2))
        busy = two.cpu_seconds / two.seconds / 2
        yield f"two workers over one: {one.seconds / two.seconds:.2f}x, busy {busy:.0%} of the time"


def _timed(*arguments: str) -> float:
    began = time.monotonic()
    subprocess.run([*MDLANG, *arguments], check=True, capture_output=True)
    return time.monotonic() - began


def _start_and_interrupt(out: Path) -> tuple[float, float]:
    command = [*MDLANG, "evolve", str(EXAMPLES / "an_bn.toml"), "--out", str(out)]
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        next(line for line in process.stderr if line.startswith(b"Searching"))
        searching = time.monotonic() - began
        time.sleep(2)
        began = time.monotonic()
        process.send_signal(signal.SIGINT)
        process.communicate()
    return searching, time.monotonic() - began


def answers(bench: Bench, _: float) -> Iterator[str]:
    for arguments in (["--help"], ["fmt", "--check", str(EXAMPLES / "addition.mdl")]):
        yield f"{arguments[0]}: {median(_timed(*arguments) for _ in range(5)):.2f} s"
    starts, stops = zip(
        *(_start_and_interrupt(bench.scratch / f"run{n}") for n in range(3)), strict=True
    )
    yield f"evolve is searching after {median(starts):.2f} s; Ctrl-C takes {median(stops):.2f} s"


def messages(bench: Bench, _seconds: float) -> Iterator[str]:
    """What a cluster's scheduler and client must carry for one epoch."""
    problem = bench.records.problem("an_bn_cn_500")
    for settings in (SearchSettings(), SearchSettings("paper", islands=1)):
        prior = Prior(problem.network_settings.over(None), "normalised")
        plan = make_plan(problem.corpus, [prior], settings, 1)
        packed, state = msgspec.msgpack.encode(plan), schedule.begin(plan)
        for _round in range(len(state.queue) + 1):
            epoch = state.queue[0]
            outcome = run_epoch(packed, epoch, Cut())
            began = time.process_time()
            state = schedule.advance(plan, state, outcome, 0)
            merging = time.process_time() - began
        out, back = (len(msgspec.msgpack.encode(message)) for message in (epoch, outcome))
        yield (
            f"{settings.strategy}: plan {len(packed):,} B once; an epoch {out:,} B out, "
            f"{back:,} B back, {outcome.cpu_seconds:.2f} s, and {1000 * merging:.2f} ms to merge"
        )


PARTS: dict[str, Callable[[Bench, float], Iterator[str]]] = {
    part.__name__: part
    for part in (against_yardstick, stream, sizes, two_workers, answers, messages)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    published.add_records(parser)
    published.add_yardstick(parser)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    parser.add_argument("--seconds", type=float, default=6, help="for each measurement")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(options.records, options.yardstick, Path(scratch))
        for name in options.only:
            for line in PARTS[name](bench, options.seconds):
                print(line, flush=True)
