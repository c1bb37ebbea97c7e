"""Explain networks without their task lines, and hold each explanation to what is known.

    python tools/bench_explain.py [FOLDER ...] [--mutants 500] [--first 0] [--time 10]

Each network in the folders (by default examples/) that is proved on its own finite, counting or
bracket task must be explained as that language, and proved. Then come seeded mutants of
tools/right_networks. It exits with 1 if a direct run contradicts a proved explanation.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import soundness
from flint import fmpq

from mdlang.config.keys import read_task
from mdlang.config.reader import resolve
from mdlang.exact import ZERO, Evaluator, precision
from mdlang.explanation import Explanation, explain
from mdlang.explanation.machines import without_exceptions
from mdlang.language import load, to_text
from mdlang.network import Network
from mdlang.specs.task import Step, Task, as_written
from mdlang.verifier import verify

JOINT_STATES = 3_000
MATCHED_STRINGS = 500


def bare(network: Network) -> Network:
    return replace(network, header=replace(network.header, task=None))


def task_of(explanation: Explanation) -> Task:
    assert explanation.task
    return read_task(explanation.task, lambda key: None).build()


def same_language(first: Task, second: Task) -> bool:
    """On the nearest joint states. Of a stream of strings, the first string is compared."""
    if first.alphabet.tokens != second.alphabet.tokens:
        return False
    pairs, seen = [(first.start, second.start)], set()
    for place, (one, other) in enumerate(islice(pairs, JOINT_STATES)):
        ends = place and first.alphabet.predicts
        mine, theirs = (
            {step.token: step for step in steps if step.token or not ends}
            for steps in (first.steps(one), second.steps(other))
        )
        if mine.keys() != theirs.keys():
            return False
        for token, step in mine.items():
            if step.expected.keys() != theirs[token].expected.keys():
                return False
            if (pair := (step.state, theirs[token].state)) not in seen:
                seen.add(pair)
                pairs.append(pair)
    return True


def is_wrong(network: Network, task: Task, steps: Sequence[Step], tolerance: float) -> bool:
    """Whether some step is certainly wrong. This shares no code with the verifier."""
    limit = fmpq(*as_written(tolerance).as_integer_ratio())
    evaluator, vectors = Evaluator(network), task.alphabet.vectors_for(network)
    state = evaluator.start
    for step in steps:
        values = evaluator.step(state, vectors[step.token])
        state, said = evaluator.state(values), evaluator.read(values)
        illegal = sum((p for symbol, p in enumerate(said) if symbol not in step.expected), ZERO)
        if task.alphabet.numeric:
            if any(said[0] != value for value in step.expected):
                return True
        elif illegal > limit or any(said[symbol] <= limit for symbol in step.expected):
            return True
    return False


def contradiction(network: Network, explanation: Explanation, seed: int) -> str | None:
    """Of the answers that a task file can say. A verdict leaves the exceptions aside."""
    if explanation.verdict != "proved" or not explanation.task:
        return None
    network = without_exceptions(network)
    task, rng = task_of(explanation), random.Random(seed)
    for mean_run, most in soundness.SIMULATIONS:
        steps = soundness.random_input(task, mean_run, most, rng)
        with precision(256):
            if is_wrong(network, task, steps, explanation.tolerance):
                return f"wrong on {[step.token for step in steps]}"
    symbols = task.alphabet.tokens
    if explanation.regex and all(len(symbol) == 1 for symbol in symbols):
        for string in islice(_strings(len(symbols)), MATCHED_STRINGS):
            steps = list(task.follow((0, *string)))
            accepts = len(steps) > len(string) and int(task.alphabet.labelled) in steps[-1].expected
            text = "".join(symbols[token] for token in string)
            if accepts != bool(re.fullmatch(explanation.regex, text)):
                return f"{explanation.regex} and the automaton differ on {text!r}"
    return None


def _strings(tokens: int) -> Iterator[tuple[int, ...]]:
    return (string for length in range(12) for string in product(range(1, tokens), repeat=length))


def explain_folder(folder: Path, seconds: float) -> int:
    """Gives the number of contradictions."""
    right = total = faults = 0
    slowest = 0.0
    for file in sorted(folder.rglob("*.mdl")):
        network = load(file)
        task = resolve(None, network).task if network.header.task else None
        if task is None or task.alphabet.numeric:
            continue
        if verify(network, prove=True, seconds=2 * seconds).verdict != "proved":
            continue
        started = time.monotonic()
        found = explain(bare(network), seconds=seconds)
        spent = time.monotonic() - started
        is_proved = found.verdict == "proved" and found.task is not None
        is_right = is_proved and same_language(task, task_of(found))
        right, total, slowest = right + is_right, total + 1, max(slowest, spent)
        fault = contradiction(network, found, 0)
        faults += bool(fault)
        mark = fault or ("ok" if is_right else "MISSED")
        print(f"{file.stem:32} {spent:5.1f} s {mark:7} {found.verdict}: {found.answer}", flush=True)
    print(f"{folder}: {right} of {total} explained and proved; slowest {slowest:.1f} s")
    return faults


def explain_mutants(seeds: range, seconds: float) -> int:
    outcomes: Counter[str] = Counter()
    faults, slowest = 0, (0.0, 0)
    for seed in seeds:
        network = bare(soundness.mutant(seed))
        started = time.monotonic()
        found = explain(network, seconds=seconds)
        slowest = max(slowest, (time.monotonic() - started, seed))
        unrun = ", with no task to run" if found.verdict == "proved" and not found.task else ""
        outcomes[f"{found.kind} {found.verdict}{unrun}"] += 1
        if fault := contradiction(network, found, seed):
            faults += 1
            print(f"seed {seed}: {found.answer} {fault}\n{to_text(network)}", flush=True)
    print(f"{len(seeds)} mutants: {dict(sorted(outcomes.items()))}")
    print(f"contradicted: {faults}; slowest {slowest[0]:.1f} s, seed {slowest[1]}")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    examples = Path(__file__).parents[1] / "examples"
    parser.add_argument("folders", type=Path, nargs="*", default=[examples])
    parser.add_argument("--mutants", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first mutant")
    parser.add_argument("--time", type=float, default=10, help="seconds for each explanation")
    options = parser.parse_args()
    for folder in options.folders:
        if not any(folder.rglob("*.mdl")):
            parser.error(f"there is no network in {folder}")
    faults = sum(explain_folder(folder, options.time) for folder in options.folders)
    faults += explain_mutants(range(options.first, options.first + options.mutants), options.time)
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
