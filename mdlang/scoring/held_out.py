"""Held-out figures for any predictor, beside those of the true and the uniform distribution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler.readings import Floats, wanted_numbers
from mdlang.compiler.scored import ScoredSteps
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import spell
from mdlang.scoring.accuracy import AtLength, Confusion, Tally
from mdlang.scoring.answers import Answers
from mdlang.specs.task import Step, Task

MOST_SHOWN = 5
_SHOWN_TOKENS = 60


@dataclass(frozen=True)
class ZeroStep:
    """After reading `input`, whose last token is at `step`, the predictor ruled out `target`."""

    input: str
    step: int
    target: str


@dataclass(frozen=True)
class HeldOut:
    """Totals over the scored steps. A figure that does not apply is None.

    `bits` is the cross-entropy on the targets that were drawn, and `optimal_bits` that of the true
    distribution. `expected_bits` and `entropy_bits` are the same with every possible target
    weighed by its true chance, which keeps sampling noise out of their ratio, `over_optimum`.
    `accuracy` is the share of deterministic steps at which the target alone has the highest chance.
    Without a true distribution, a file's targets all count as deterministic, but not the symbols
    of plain strings. `sequence_accuracy` is the share of sequences with all such steps right.
    """

    steps: int
    bits: float
    zero_steps: int
    zero_examples: tuple[ZeroStep, ...]
    uniform_bits: float | None = None
    optimal_bits: float | None = None
    expected_bits: float | None = None
    entropy_bits: float | None = None
    over_optimum: float | None = None
    deterministic_steps: int = 0
    accuracy: float | None = None
    mean_squared_error: float | None = None
    sequence_accuracy: float | None = None
    by_length: tuple[AtLength, ...] = ()
    confusions: tuple[Confusion, ...] = ()


class Measurer:
    """A held-out corpus, prepared once for measuring any number of predictors.

    `truth` has the true distribution at each scored step. It is None without a task, for a numeric
    output, and where the task cannot produce the corpus.
    """

    def __init__(self, corpus: Corpus, task: Task | None) -> None:
        self.corpus = corpus
        self.scored = ScoredSteps.of(corpus.examples)
        self.truth: Floats | None = None
        if task is not None and not corpus.alphabet.numeric:
            self.truth = self._true_chances(task)

    def _true_chances(self, task: Task) -> Floats | None:
        steps: list[Step] = []
        for example in self.corpus.examples:
            steps += task.follow(example.tokens)
        if len(steps) < sum(len(example.tokens) for example in self.corpus.examples):
            return None
        # A task hands out the same object for a step that recurs, so each is converted once.
        _, firsts, kinds = np.unique(list(map(id, steps)), return_index=True, return_inverse=True)
        table = np.zeros((len(firsts), len(self.corpus.alphabet.classes)))
        for row, first in zip(table, firsts, strict=True):
            for target, chance in steps[first].expected.items():
                row[target] = chance
        truth = table[kinds[self.scored.rows]]
        return truth if truth[np.arange(len(truth)), self.scored.targets].all() else None

    def measure(self, said: Answers | Floats) -> HeldOut:
        """`said` has a row for each step of each example in turn, scored or not, and not repeated
        for `times`: the chance of each of the alphabet's classes, or the numbers."""
        (rows, targets, times), alphabet = self.scored, self.corpus.alphabet
        answers = (said if isinstance(said, Answers) else Answers(said, alphabet))[rows]
        bits = answers.bits(targets)
        steps, zero = max(1, round(float(times.sum()))), np.isinf(bits)
        shown = zero_steps(self.corpus.examples, rows[zero], alphabet)
        tally = self._tally(answers)
        plain = HeldOut(
            steps,
            float(bits @ times),
            math.ceil(times[zero].sum()),
            shown,
            deterministic_steps=tally.steps,
            accuracy=tally.accuracy,
            sequence_accuracy=tally.sequence_accuracy,
            by_length=tally.by_length,
            confusions=tally.confusions,
        )
        if alphabet.numeric:
            wanted = wanted_numbers(targets, alphabet)
            given = ~np.isnan(wanted)
            numbers = float(given.sum(axis=1) @ times)  # an error of 0 takes one bit
            read = answers.read(negligible=1e-9 / 10.0**alphabet.decimals)
            with np.errstate(all="ignore"):
                squares = float(((read - wanted) ** 2).sum(axis=1, where=given) @ times)
            return replace(plain, optimal_bits=numbers, mean_squared_error=squares / numbers)
        plain = replace(plain, uniform_bits=steps * math.log2(len(alphabet.classes)))
        if self.truth is None:
            return plain
        true = Answers(self.truth, alphabet)
        expected, entropy = (float(a.expected_bits(self.truth) @ times) for a in (answers, true))
        return replace(
            plain,
            optimal_bits=float(true.bits(targets) @ times),
            expected_bits=expected,
            entropy_bits=entropy,
            over_optimum=expected / entropy if entropy else None,
        )

    def _tally(self, answers: Answers) -> Tally:
        tally, examples = Tally(self.corpus.alphabet), self.corpus.examples
        if self.truth is not None:
            certain = np.flatnonzero(self.truth.max(axis=1) == 1)
            rows, targets, times = self.scored
            scored = ScoredSteps(rows[certain], targets[certain], times[certain])
            tally.add(examples, scored, answers[certain])
        elif not self.corpus.alphabet.predicts:
            tally.add(examples, self.scored, answers)
        return tally


def zero_steps(
    examples: Sequence[Example], rows: NDArray[np.int64], alphabet: Alphabet
) -> tuple[ZeroStep, ...]:
    """The first few distinct ones of `rows`, which count through the steps of all examples."""
    if not len(rows):
        return ()
    starts = np.cumsum([0, *(len(example.tokens) for example in examples)])
    found: dict[ZeroStep, None] = {}
    for row in rows[: 20 * MOST_SHOWN]:
        index = int(np.searchsorted(starts, row, side="right")) - 1
        tokens, targets, _ = examples[index]
        end = int(row - starts[index]) + 1
        text = spell(tokens[max(0, end - _SHOWN_TOKENS) : end], alphabet)
        target = alphabet.target_name(targets[end - 1] or 0)
        found[ZeroStep(f"...{text}" if end > _SHOWN_TOKENS else text, end, target)] = None
    return tuple(found)[:MOST_SHOWN]
