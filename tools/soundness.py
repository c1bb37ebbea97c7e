"""Verify seeded mutants of right networks, and hold each verdict to plain exact simulation.

    python tools/soundness.py [--mutants 2000] [--first 0] [--work 50000] [--planted]

Every other mutant is of a network that is written with machines; --only picks one kind.
With --planted, each has a fault that first shows at a large count. It exits with 1 if a proof is
contradicted or a counterexample does not replay.
"""

import argparse
import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path

from flint import fmpq
from machine_mutants import mutated

from mdlang.config.problem import Problem
from mdlang.config.reader import resolve
from mdlang.errors import InputError
from mdlang.exact import ZERO, Evaluator, precision
from mdlang.language import load, parse, to_text
from mdlang.network import ACTIVATIONS, BOUNDARY, Edge, ForwardCycleError, Network, Weight
from mdlang.specs.task import Step, Task, as_written
from mdlang.verifier import Verdict
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.machines.fixpoint import prove_machines
from mdlang.verifier.referee import Referee

LONGEST_REPLAYED = 120_000
PROVER_WORK = 5_000
COUNTS = (300, 1_234, 5_000, 20_011, 100_000, 10**6, 10**9)
# Ways for `fault` to rise when the count of some input, `seen`, reaches N.
FAULTS = {
    "from N on": "unit fault = step(seen - {N})",
    "at N alone": "unit away = abs(seen - {N})\nunit fault = relu(1 - away)",
    "at N, shown later": "unit away = abs(seen - {N})\nunit hit = relu(1 - away)\n"
    "unit fault = prod(prev(hit), other)",
    "at N, unseen until later": "unit gated = prod(seen, other)\nunit away = abs(gated - {N})\n"
    "unit fault = relu(1 - away)",
    "smoothly": "unit fault = sigmoid(seen - {N})",
    "by drift": "unit fault = 1/{N}000000*seen",
    "by a square": "unit squared = square(1/{N}*seen)\nunit fault = floor(squared)",
}
# (mean length of a run of one token, steps)
SIMULATIONS = ((1, 150), (3, 150), (10, 150), (40, 300), (600, 1500))


@cache
def right_networks() -> dict[str, Network]:
    tools = Path(__file__).parent
    files = sorted((tools / "right_networks").glob("*.mdl"))
    examples = {"addition_sigmoid": "addition.mdl", "arithmetic": "arithmetic.mdl"}
    shipped = {name: load(tools.parent / "examples" / file) for name, file in examples.items()}
    return {file.stem: load(file) for file in files} | shipped


@cache
def right_machines() -> dict[str, Network]:
    tools = Path(__file__).parent
    folders = (tools / "right_machines", tools.parent / "examples" / "machines")
    files = (file for folder in folders for file in sorted(folder.glob("*.mdl")))
    return {file.stem: load(file) for file in files if "\ntask " in file.read_text("utf-8")}


def problem_of(network: Network) -> Problem:
    """One object for each task, so that all its mutants share what is remembered of it."""
    parents = (*right_networks().values(), *right_machines().values())
    return _problem(next(parent for parent in parents if parent.header == network.header))


@cache
def _problem(parent: Network) -> Problem:
    return resolve(None, parent)


def mutant(seed: int) -> Network:
    """A right network, changed once or twice."""
    rng = random.Random(seed)
    parents = list(right_networks().values())
    network = parent = parents[seed % len(parents)]
    while network == parent:
        for _ in range(rng.choice((1, 1, 2))):
            with suppress(ForwardCycleError):
                network = _mutated(network, rng)
    return network


def machine_mutant(seed: int) -> Network:
    """A right network, one of whose machines is changed up to three times."""
    rng = random.Random(seed)
    parents = list(right_machines().values())
    network = parent = parents[seed % len(parents)]
    while network == parent:
        for _ in range(rng.choice((1, 1, 2, 3))):
            with suppress(InputError):
                network = mutated(network, rng)
    return network


def planted(seed: int) -> Network:
    """A right network whose first output is thrown off once it has seen enough of one input."""
    rng = random.Random(seed)
    parents = list(right_networks().values())
    parent = parents[seed % len(parents)]
    symbols = [symbol for symbol in parent.inputs if symbol not in (BOUNDARY, "digit")]
    counted = parent.units[parent.inputs.index(rng.choice(symbols[:2]))].name
    units = rng.choice(list(FAULTS.values())).format(N=rng.choice(COUNTS))
    units += f"\nunit seen = prev(seen) + {counted}\nunit other = 1 - {counted}"
    network = parse(to_text(parent) + units)
    fault = [unit.name for unit in network.units].index("fault")
    edge = Edge(fault, network.output_units[0], False, Weight(1, 1000, 1))
    return Network.build(network.units, [*network.edges, edge], network.header)


def _mutated(network: Network, rng: random.Random) -> Network:
    units, edges = list(network.units), {edge.key: edge for edge in network.edges}
    unit, source = rng.randrange(len(units)), rng.randrange(len(units))
    old = rng.choice(network.edges)
    # Small changes make the mutants that are wrong only on long inputs.
    denominator = rng.choice((1, 1, 2, 3, 7, 30, 400))
    weight = Weight(rng.choice((1, -1)), rng.randint(1, 3), denominator)
    match rng.randrange(6):
        case 0:
            units[unit] = replace(units[unit], activation=rng.choice(ACTIVATIONS))
        case 1:
            units[unit] = replace(units[unit], bias=weight)
        case 2:
            del edges[old.key]
        case 3 if total := old.weight.value + weight.value:
            edges[old.key] = replace(old, weight=Weight.of(total))
        case _:
            new = Edge(source, unit, rng.random() < 0.5, weight)
            edges[new.key] = new
    return Network.build(units, edges.values(), network.header)


def wrong_steps(network: Network, task: Task, steps: Iterable[Step]) -> Iterator[int]:
    """The steps, from 1, that are certainly wrong. This shares no code with the verifier."""
    evaluator, vectors = Evaluator(network), task.alphabet.vectors_for(network)
    state, limit = evaluator.start, fmpq(*Fraction(str(task.tolerance)).as_integer_ratio())
    for number, step in enumerate(steps, 1):
        values = evaluator.step(state, vectors[step.token])
        state, said = evaluator.state(values), evaluator.read(values)
        if task.alphabet.numeric:
            yield from (number for due in step.expected if said[0] != due)
            continue
        illegal = sum((p for symbol, p in enumerate(said) if symbol not in step.expected), ZERO)
        if illegal > limit or any(said[symbol] <= limit for symbol in step.expected):
            yield number


@lru_cache(maxsize=20_000)
def _steps(task: Task, state: Hashable) -> Sequence[Step]:
    return task.steps(state)


def random_input(task: Task, mean_run: int, most: int, rng: random.Random) -> list[Step]:
    steps: list[Step] = []
    while len(steps) < most and (options := _steps(task, steps[-1].state if steps else task.start)):
        again = [step for step in options if steps and step.token == steps[-1].token]
        steps.append(rng.choice(again if again and rng.random() > 1 / mean_run else options))
    return steps


def contradiction(network: Network, verdict: Verdict, seed: int) -> str | None:
    task = problem_of(network).task
    assert task is not None
    if verdict.counterexample:
        # The verifier looks for faults first, which would hide a prover that misses them.
        claim = Claim(network, task, as_written(task.tolerance))
        if prove_machines(claim, Deadline.after_work(PROVER_WORK)):
            return "refuted, but its machines are proved"
        if verdict.counterexample.length > LONGEST_REPLAYED:
            return None
        tokens = [task.alphabet.tokens.index(token) for token in verdict.counterexample.input]
        for bits in (128, 8192):
            with precision(bits):
                if len(tokens) in wrong_steps(network, task, task.follow(tokens)):
                    return None
        return "the counterexample does not replay"
    rng = random.Random(seed)
    if verdict.verdict != "proved":
        return None
    inputs = [random_input(task, mean_run, most, rng) for mean_run, most in SIMULATIONS]
    inputs += [list(task.follow(example.tokens)) for example in task.sample(20, seed).examples]
    for steps in inputs:
        with precision(256):
            if wrong := next(wrong_steps(network, task, steps), None):
                return f"proved, but wrong at step {wrong} of {[step.token for step in steps]}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first mutant")
    parser.add_argument("--work", type=int, default=50_000, help="for each; 10,000 a second")
    parser.add_argument("--planted", action="store_true")
    parser.add_argument("--only", choices=["units", "machines"])
    options = parser.parse_args()
    verdicts: Counter[str] = Counter()
    unknown, faults = [], 0
    for seed in range(options.first, options.first + options.mutants):
        kind = options.only or ("units", "machines")[seed % 2]
        maker = mutant if kind == "units" else machine_mutant
        network = planted(seed) if options.planted else maker(seed if options.only else seed // 2)
        task = problem_of(network).task
        assert task is not None
        verdict = Referee(task).prove(network, options.work)
        verdicts[verdict.verdict if options.planted else f"{kind} {verdict.verdict}"] += 1
        if verdict.counterexample and verdict.counterexample.length > LONGEST_REPLAYED:
            verdicts["of which too long to replay"] += 1
        if verdict.verdict == "unknown":
            unknown.append(seed)
        if fault := contradiction(network, verdict, seed):
            faults += 1
            print(f"seed {seed}: {fault}\n{to_text(network)}", flush=True)
    print(f"{dict(sorted(verdicts.items()))}; contradicted: {faults}")
    print(f"unknown: {len(unknown) / options.mutants:.1%}, seeds {unknown}")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
