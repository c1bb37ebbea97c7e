"""A network's description length on a corpus, and how it fares on held-out data."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from mdlang.codes import model_bits
from mdlang.config.reader import TaskLike, resolve
from mdlang.network import Network
from mdlang.parts import Composed
from mdlang.scoring.accuracy import AtLength, Confusion, Tally, breakdown
from mdlang.scoring.held_out import MOST_SHOWN, HeldOut, Measurer, ZeroStep, zero_steps
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rewriter import realigned
from mdlang.scoring.size_principle import string_saving
from mdlang.scoring.tails import tails_of


@dataclass(frozen=True)
class ExactCheck:
    """Whether exact arithmetic settled all `steps`. `float_bits` are the data bits either way."""

    outcome: Literal["agrees", "undecided"]
    steps: int
    float_bits: float
    exact_bits: float | None


@dataclass(frozen=True)
class Score:
    """`steps` and `zero_steps` count scored training steps.

    `accuracy` and what follows it are of the training corpus, unless that is of plain strings.
    `exact_fit` says of numeric targets whether each is the network's output, rounded.
    `saved_on_strings` is what a recogniser saves by the size principle, and is off `data_bits`.
    """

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
    accuracy: float | None = None
    sequence_accuracy: float | None = None
    by_length: tuple[AtLength, ...] = ()
    confusions: tuple[Confusion, ...] = ()
    exact_fit: bool | None = None
    saved_on_strings: float = 0.0

    def __str__(self) -> str:
        return "\n".join(_account(self))


def score(network: Network, task: TaskLike | None = None, **settings: object) -> Score:
    """Model bits and data bits on a task file, a corpus file or the network's own task line.

    Any key of `[corpus]` or `[network]` may be given as a keyword.
    """
    problem = resolve(task, network, **settings)
    code = problem.network_settings.over(network.code)
    model = model_bits(network, code)
    parts = problem.batches()
    first = next(parts)
    predictor = Predictor(network, first.alphabet)
    data = steps = zeros = 0.0
    shown: dict[ZeroStep, None] = {}
    alphabet = first.alphabet
    tally, labels = Tally(alphabet), dict[tuple[int, ...], int]()
    for part in chain([first], parts):
        for examples, scored, answers in predictor.scored_answers(
            realigned(predictor, part).examples
        ):
            bits = answers.bits(scored.targets)
            if not alphabet.predicts:
                tally.add(examples, scored, answers)
            if alphabet.labelled and isinstance(network, Composed) and not data:
                labels |= {each.tokens[1:]: each.targets[-1] or 0 for each in examples}
            zero = np.isinf(bits)
            data += float(bits @ scored.times)
            steps += float(scored.times.sum())
            zeros += float(scored.times[zero].sum())
            if len(shown) < MOST_SHOWN:
                shown |= dict.fromkeys(zero_steps(examples, scored.rows[zero], alphabet))
    exact = ExactCheck("agrees", round(steps), data, data)
    if predictor.rerunner.undecided:
        exact = ExactCheck("undecided", round(steps), data, None)
    saved = 0.0
    if labels and not data:
        saved = string_saving(network, tails_of(labels, len(alphabet.tokens)), alphabet)
    held_out = None
    if problem.held_out:
        corpus = realigned(predictor, problem.held_out)
        said = predictor.on(corpus.alphabet).answers([each.tokens for each in corpus.examples])
        held_out = Measurer(corpus, problem.task).measure(said)
    return Score(
        model_bits=model,
        data_bits=data - saved,
        total_bits=model + data - saved,
        saved_on_strings=saved,
        code=code.name,
        steps=round(steps),
        zero_steps=math.ceil(zeros),
        zero_examples=tuple(shown)[:MOST_SHOWN],
        exact=exact,
        held_out=held_out,
        notes=problem.notes,
        warnings=tuple(predictor.warnings()),
        accuracy=tally.accuracy,
        sequence_accuracy=tally.sequence_accuracy,
        by_length=tally.by_length,
        confusions=tally.confusions,
        exact_fit=tally.accuracy == 1 if alphabet.numeric else None,
    )


def _account(result: Score) -> Iterator[str]:
    yield _row("model bits", result.model_bits, f"{result.code} code")
    saved = ", all right, less what it saves on the strings" if result.saved_on_strings else ""
    yield _row("data bits", result.data_bits, f"{result.steps:,} steps{saved}")
    yield _row("total bits", result.total_bits)
    where = "all" if result.exact.outcome == "agrees" else "some of the"
    yield f"exact arithmetic: {result.exact.outcome} on {where} {result.steps:,} steps"
    yield from _zeros(result.zero_steps, result.zero_examples)
    if result.exact_fit:
        yield "the fit is exact: every target is the network's output, rounded"
    elif result.accuracy is not None and not result.held_out:
        yield _accuracy(result.accuracy, result.steps, "steps")
        yield from breakdown(result.by_length, result.confusions)
    if held := result.held_out:
        yield f"\nheld out, {held.steps:,} steps"
        yield _row("network", held.bits, f"bits, {held.bits / held.steps:.4f} a step")
        for name, bits in (("optimal", held.optimal_bits), ("uniform", held.uniform_bits)):
            if bits is not None:
                yield _row(name, bits, f"bits, {bits / held.steps:.4f} a step")
        if held.over_optimum is not None:
            yield f"expected cross-entropy over the optimum: {held.over_optimum:.4f}"
        if held.accuracy is not None:
            which = "steps" if held.optimal_bits is None else "deterministic steps"
            yield _accuracy(held.accuracy, held.deterministic_steps, which)
            if held.accuracy < 1 or held.optimal_bits is None:
                yield from breakdown(held.by_length, held.confusions)
        if held.mean_squared_error is not None:
            yield f"mean squared error: {held.mean_squared_error:.6g}"
        yield from _zeros(held.zero_steps, held.zero_examples)


def _accuracy(share: float, steps: int, which: str) -> str:
    return f"accuracy: {share:.2%} ({steps:,} {which}, {round((1 - share) * steps):,} wrong)"


def _row(name: str, bits: float, remark: str = "") -> str:
    return f"{name:<11}{bits:>14,.3f}  {remark}".rstrip()


def _zeros(count: int, examples: tuple[ZeroStep, ...]) -> Iterator[str]:
    if count:
        yield f"steps given probability 0: {count:,}"
        for example in examples:
            yield f"  {example.target!r} after {example.input!r} (step {example.step:,})"
