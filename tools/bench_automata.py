"""Automata from labelled strings and from plain ones. The search is given no specification.

mlregtest FOLDER  has NAME_Train.txt, NAME_TestLA.txt and perhaps NAME.att, of MLRegTest (van der
                  Poel et al., github.com/heinz-jeffrey/subregular-learning).
random FOLDER     has NAME.train and NAME.test in the formats of Abbadingo and PAutomaC. Strings
                  without labels also have NAME.bits, with each test string's true bits on a line.
made              makes its own: a rare class, a corpus and one ten times as large, 1,000 symbols.

Each result is kept, so a stopped command goes on. bench_flare.py has the other recognisers.
"""

import argparse
import math
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from metered import metered
from resumable import kept, markdown

import mdlang
from mdlang.config.automata import read_automaton
from mdlang.interface.alphabet import Alphabet
from mdlang.parts import parts_of
from mdlang.search.merging import writing
from mdlang.specs.recognition import Recogniser


class Strings(NamedTuple):
    strings: list[list[str]]
    labels: list[int] | None = None

    @property
    def keys(self) -> dict[str, Any]:
        return {} if self.labels is None else {"labels": self.labels}


class Problem(NamedTuple):
    training: Strings
    test: Strings
    seconds: float
    true_bits: float | None = None  # of the test strings
    automaton: Path | None = None
    races: bool = False


@dataclass(frozen=True)
class Run:
    """`figure` is the test accuracy, or the test bits over the true bits."""

    network: str
    figure: float
    states: int
    total_bits: float
    cpu_to_best: float
    megabytes: float
    more: dict[str, str] = field(default_factory=dict)


def _mlregtest(folder: Path, name: str, _seed: int) -> Problem:
    def read(part: str) -> Strings:
        lines = (folder / f"{name}_{part}.txt").read_text("utf-8").splitlines()
        rows = [line.split("\t") for line in lines]
        return Strings([list(text) for text, _ in rows], [int(y == "TRUE") for _, y in rows])

    automaton = folder / f"{name}.att"
    return Problem(
        read("Train"), read("TestLA"), 15, None, automaton if automaton.exists() else None
    )


def _random(folder: Path, name: str, _seed: int) -> Problem:
    bits = folder / f"{name}.bits"

    def read(part: str) -> Strings:
        rows = [line.split() for line in (folder / f"{name}.{part}").read_text().splitlines()[1:]]
        if bits.exists():
            return Strings([row[1:] for row in rows])
        return Strings([row[2:] for row in rows], [int(row[0]) for row in rows])

    if bits.exists():
        return Problem(read("train"), read("test"), 60, sum(map(float, bits.read_text().split())))
    return Problem(read("train"), read("test"), 120 if "sparse" in name else 15, races=True)


def _rare(seed: int) -> Problem:
    """Ten of 500 strings contain abc. Half of the test strings do."""
    rng = random.Random(seed)

    def drawn(rejected: int, accepted: int) -> Strings:
        left, strings, labels = [rejected, accepted], [], []
        while any(left):
            string = rng.choices("abcdefgh", k=rng.randint(5, 15))
            if left[label := int("abc" in "".join(string))]:
                left[label] -= 1
                strings.append(string)
                labels.append(label)
        return Strings(strings, labels)

    return Problem(drawn(490, 10), drawn(500, 500), 15)


def _walks(count: int, symbols: int, ways: int, seed: int) -> Problem:
    """Strings of an automaton of 100 states, each with some equally likely moves or the end."""
    rng, states = random.Random(seed), 100
    names = [f"e{number % symbols}" for number in range(states * ways)]
    rng.shuffle(names)
    rows = [dict.fromkeys(names[state::states]) for state in range(states)]
    moves = [[(symbol, rng.randrange(states)) for symbol in row] for row in rows]

    def drawn(count: int) -> tuple[list[list[str]], float]:
        strings, bits = list[list[str]](), 0.0
        for _ in range(count):
            string, state = [], 0
            while (way := rng.randrange(len(moves[state]) + 1)) < len(moves[state]):
                bits += math.log2(len(moves[state]) + 1)
                symbol, state = moves[state][way]
                string.append(symbol)
            bits += math.log2(len(moves[state]) + 1)
            strings.append(string)
        return strings, bits

    (training, _), (test, bits) = drawn(count), drawn(1_000)
    return Problem(Strings(training), Strings(test), 60, bits)


_MADE: dict[str, Callable[[int], Problem]] = {
    "contains-abc": _rare,
    "5000-strings": partial(_walks, 5_000, 16, 6),
    "50000-strings": partial(_walks, 50_000, 16, 6),
    "1000-symbols": partial(_walks, 10_000, 1_000, 10),
}


def _true_total(automaton: Path, training: Strings) -> float:
    """Of the true automaton, in the shortest writing that the search itself could give it."""
    task = read_automaton(automaton).build()
    assert isinstance(task, Recogniser)
    alphabet = Alphabet.of_labels({*task.alphabet.tokens}.union(*training.strings))
    moves, labels = writing.table_of(task.machine, alphabet), writing.labels_of(task.machine)
    network = writing.network(alphabet, [writing.classifier(alphabet, moves, labels)])
    return mdlang.score(network, training.strings, **training.keys).total_bits


def _rpni(problem: Problem) -> str:
    from aalpy.learning_algs import run_RPNI

    assert problem.training.labels
    pairs = zip(problem.training.strings, problem.training.labels, strict=True)
    began = time.process_time()
    run_RPNI([(tuple(string), bool(label)) for string, label in pairs], "dfa", print_info=False)
    return f"{time.process_time() - began:.1f}"


def run(problem: Problem, seed: int, options: argparse.Namespace) -> Run:
    training, test, more = problem.training, problem.test, dict[str, str]()
    budget = {"most_cpu": options.cpu} if options.cpu else {"seconds": problem.seconds}
    result, meter = metered(
        training.strings, seed=seed, workers=options.workers, **budget, **training.keys
    )
    scored = mdlang.score(result.network, test.strings, **test.keys)
    if problem.automaton:
        more["true automaton's total"] = f"{_true_total(problem.automaton, training):.0f}"
        more["verdict"] = mdlang.verify(result.network, problem.automaton, prove=True).verdict
    if problem.races and not options.no_race:
        more["RPNI's CPU-s"] = _rpni(problem)
    figure = scored.data_bits / problem.true_bits if problem.true_bits else scored.accuracy or 0
    states = sum(len(machine.states) for machine in parts_of(result.network).machines)
    figures = figure, states, result.total_bits, meter.cpu_to_best, meter.megabytes
    return Run(str(result.network), *figures, more)


def _table(results: dict[str, list[Run]]) -> str:
    more = [*dict.fromkeys(key for runs in results.values() for key in runs[0].more)]
    forms = "{0.figure:.4f}", "{0.states}", "{0.total_bits:.0f}", "{0.cpu_to_best:.1f}"
    rows = [
        [
            name,
            *(" / ".join(map(form.format, runs)) for form in (*forms, "{0.megabytes:.0f}")),
            *(" / ".join(each.more.get(key, "-") for each in runs) for key in more),
        ]
        for name, runs in results.items()
    ]
    heading = "task", "accuracy, or bits over the true", "states", "total bits", "CPU-s to it", "MB"
    return markdown([*heading, *more], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suite", choices=["mlregtest", "random", "made"])
    parser.add_argument("folder", type=Path, nargs="?", metavar="FOLDER")
    parser.add_argument("--tasks", nargs="+", help="default: all")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--cpu", type=float, help="the workers' CPU seconds, in place of the clock")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--no-race", action="store_true", help="leave out AALpy's RPNI")
    parser.add_argument("--out", type=Path, default=Path("runs/bench-automata"))
    options = parser.parse_args()
    problems = dict(_MADE)
    if options.suite != "made":
        ending, read = (
            ("_Train.txt", _mlregtest) if options.suite == "mlregtest" else (".train", _random)
        )
        files = sorted(options.folder.glob(f"*{ending}")) if options.folder else []
        names = [path.name.removesuffix(ending) for path in files]
        problems = {name: partial(read, options.folder, name) for name in names}
    if not problems or set(options.tasks or ()) - set(problems):
        missing = min(set(options.tasks or ()) - set(problems), default="any task")
        parser.error(f"{options.folder or 'the suite'} does not hold {missing}")
    out = options.out / f"{options.suite}-{options.cpu or 'clock'}"

    def result(name: str, seed: int) -> Run:
        path = out / f"{name}-seed{seed}.json"
        return kept(path, Run, lambda: run(problems[name](seed), seed, options))

    results = {n: [result(n, seed) for seed in options.seeds] for n in options.tasks or problems}
    print(_table(results))
    if options.suite == "mlregtest":
        means = (
            fmean(each.figure for each in runs) for runs in zip(*results.values(), strict=True)
        )
        print("mean accuracy:", " / ".join(f"{mean:.2%}" for mean in means))


if __name__ == "__main__":
    main()
