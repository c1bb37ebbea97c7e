"""A network's description length on a corpus, and how it fares on held-out data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from mdlang.codes import model_bits
from mdlang.config.reader import TaskLike, resolve
from mdlang.corpus.data import Corpus, Example, merged
from mdlang.corpus.tree import prefix_tree
from mdlang.network import Network
from mdlang.scoring.exact_bits import agree, exact_data_bits
from mdlang.scoring.held_out import MOST_SHOWN, HeldOut, Measurer, ZeroStep, zero_steps
from mdlang.scoring.predictor import Predictor

# Steps times units and edges: about two seconds of exact arithmetic.
_EXACT_EFFORT = 1_000_000


@dataclass(frozen=True)
class ExactCheck:
    """Float64 beside exact arithmetic, on `steps` of the training corpus."""

    outcome: Literal["agrees", "disagrees", "undecided"]
    steps: int
    float_bits: float
    exact_bits: float | None


@dataclass(frozen=True)
class Score:
    """Bits are float64 figures. `steps` and `zero_steps` count scored training steps."""

    model_bits: int
    data_bits: float
    total_bits: float
    code: str
    steps: int
    zero_steps: int
    zero_examples: tuple[ZeroStep, ...]
    exact: ExactCheck
    held_out: HeldOut | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join(_account(self))


def score(network: Network, task: TaskLike | None = None) -> Score:
    """Model bits and data bits on a task file, a corpus file or the network's own task line."""
    problem = resolve(task, network)
    code = problem.network_settings.over(network.header.code)
    model = model_bits(network, code)
    parts = problem.batches()
    first = next(parts)
    predictor = Predictor(network, first.alphabet)
    data, steps, zeros = 0.0, 0, 0
    shown: dict[ZeroStep, None] = {}
    for part in chain([first], parts):
        for examples, scored, bits in predictor.step_bits(part.examples):
            zero = np.isinf(bits)
            data += float(bits @ scored.times)
            steps += int(scored.times.sum())
            zeros += int(scored.times[zero].sum())
            if len(shown) < MOST_SHOWN:
                shown |= dict.fromkeys(zero_steps(examples, scored.rows[zero], first.alphabet))
    held_out = None
    if corpus := problem.held_out:
        read = predictor.read([example.tokens for example in corpus.examples])
        held_out = Measurer(corpus, problem.task).measure(read)
    exact = _check_exactly(predictor, first)
    return Score(
        model_bits=model,
        data_bits=data,
        total_bits=model + data,
        code=code.name,
        steps=steps,
        zero_steps=zeros,
        zero_examples=tuple(shown)[:MOST_SHOWN],
        exact=exact,
        held_out=held_out,
        notes=problem.notes,
        warnings=tuple(_warnings(exact, steps)),
    )


def _check_exactly(predictor: Predictor, corpus: Corpus) -> ExactCheck:
    network = predictor.network
    left = max(1, _EXACT_EFFORT // (len(network.units) + len(network.edges)))
    examples = []
    for tokens, targets, times in merged([corpus]).examples:
        if left > 0:
            examples.append(Example(tokens[:left], targets[:left], times))
            left -= len(tokens)
    steps = sum(e.times * (len(e.targets) - e.targets.count(None)) for e in examples)
    rounded = predictor.bits(examples)
    exact = exact_data_bits(network, prefix_tree(Corpus(corpus.alphabet, tuple(examples))))
    if exact is None:
        return ExactCheck("undecided", steps, rounded, None)
    return ExactCheck("agrees" if agree(rounded, exact) else "disagrees", steps, rounded, exact)


def _warnings(check: ExactCheck, steps: int) -> Iterator[str]:
    where = _coverage(check, steps)
    if check.outcome == "undecided":
        yield f"exact arithmetic is undecided on {where}, so the float64 figure is not confirmed"
    elif check.outcome == "disagrees":
        yield (
            f"exact arithmetic disagrees on {where}: {check.exact_bits:,.6f} data bits, and "
            f"{check.float_bits:,.6f} in float64, which rounding or overflow has changed"
        )


def _coverage(check: ExactCheck, steps: int) -> str:
    return f"all {steps:,} steps" if check.steps == steps else f"{check.steps:,} of {steps:,} steps"


def _account(result: Score) -> Iterator[str]:
    yield _row("model bits", result.model_bits, f"{result.code} code")
    yield _row("data bits", result.data_bits, f"{result.steps:,} steps")
    yield _row("total bits", result.total_bits)
    yield f"exact arithmetic: {result.exact.outcome} on {_coverage(result.exact, result.steps)}"
    yield from _zeros(result.zero_steps, result.zero_examples)
    if held := result.held_out:
        yield f"\nheld out, {held.steps:,} steps"
        yield _row("network", held.bits, f"bits, {held.bits / held.steps:.4f} a step")
        for name, bits in (("optimal", held.optimal_bits), ("uniform", held.uniform_bits)):
            if bits is not None:
                yield _row(name, bits, f"bits, {bits / held.steps:.4f} a step")
        if held.over_optimum is not None:
            yield f"expected cross-entropy over the optimum: {held.over_optimum:.4f}"
        if held.accuracy is not None:
            wrong = round((1 - held.accuracy) * held.deterministic_steps)
            counts = f"{held.deterministic_steps:,} deterministic steps, {wrong:,} wrong"
            yield f"accuracy: {held.accuracy:.2%} ({counts})"
        if held.mean_squared_error is not None:
            yield f"mean squared error: {held.mean_squared_error:.6g}"
        yield from _zeros(held.zero_steps, held.zero_examples)


def _row(name: str, bits: float, remark: str = "") -> str:
    return f"{name:<11}{bits:>14,.3f}  {remark}".rstrip()


def _zeros(count: int, examples: tuple[ZeroStep, ...]) -> Iterator[str]:
    if count:
        yield f"steps given probability 0: {count:,}"
        for example in examples:
            yield f"  {example.target!r} after {example.input!r} (step {example.step:,})"
