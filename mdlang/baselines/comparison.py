"""Trained RNNs, given networks and reference predictors, measured on the same held-out data."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from mdlang.analysis.hypotheses import label
from mdlang.baselines.convert import from_trained
from mdlang.baselines.extra import require_torch
from mdlang.baselines.recipes import Recipe
from mdlang.codes import model_bits
from mdlang.compiler.readings import Floats
from mdlang.config.problem import Problem
from mdlang.corpus.data import Corpus
from mdlang.errors import InputError
from mdlang.interface.feeds import alphabet_for
from mdlang.limits import require_within
from mdlang.network import Code, Network
from mdlang.scoring.answers import Answers
from mdlang.scoring.held_out import HeldOut, Measurer
from mdlang.scoring.ngram import ngram_predictions
from mdlang.scoring.predictor import Predictor
from mdlang.specs.arithmetic import Arithmetic

Kind = Literal["rnn", "network", "reference"]
Predict = Callable[[Corpus], Answers | Floats]
MOST_CONVERTED_CELLS = 32
_MOST_CELL_STEPS = 15_000_000  # backpropagation holds a whole sequence: about 60 bytes for each
_MOST_PREDICTIONS = 50_000_000
_NGRAM_ORDERS = (1, 2, 3, 5)


@dataclass(frozen=True)
class Entry:
    """One predictor's figures. `errors` are mean squared errors on the arithmetic test sets."""

    name: str
    kind: Kind
    held_out: HeldOut
    data_bits: float | None
    model_bits: int | None
    errors: dict[str, float]

    @property
    def loss(self) -> float:
        """What entries are ranked by: held-out bits, or for a number the squared error."""
        error = self.held_out.mean_squared_error
        return self.held_out.bits if error is None else np.inf if np.isnan(error) else error


def rank(entry: Entry, among: Iterable[Entry]) -> int:
    """Its place among the trained RNNs, counted from 1."""
    return 1 + sum(other.kind == "rnn" and other.loss < entry.loss for other in among)


class Comparison:
    """A problem's corpora, prepared once."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.corpus = problem.corpus
        if problem.held_out is None:
            raise InputError(
                "there is no held-out data to compare on",
                mend='in a task file, name a [task] or set [corpus] held_out = "FILE"',
            )
        examples = (*self.corpus.examples, *problem.held_out.examples)
        lengths = [len(example.tokens) for example in examples]
        numbers = sum(lengths) * len(self.corpus.alphabet.classes)
        require_within(numbers, _MOST_PREDICTIONS, "predictions (steps times symbols) to compare")
        self._longest = max(lengths)
        self.training = Measurer(self.corpus, None)
        self.held_out = Measurer(problem.held_out, problem.task)
        self.by_length = _arithmetic_tests(problem)

    def references(self) -> list[Entry]:
        """The uniform distribution, n-gram models and, where it is known, the true one."""
        alphabet = self.corpus.alphabet
        if alphabet.numeric:
            return []

        def uniform(corpus: Corpus) -> Floats:
            steps = sum(len(example.tokens) for example in corpus.examples)
            return np.full((steps, len(alphabet.classes)), 1 / len(alphabet.classes))

        entries = [self._measure("uniform", "reference", uniform)]
        for order in _NGRAM_ORDERS:
            predict = partial(ngram_predictions, self.corpus, order=order)
            entries.append(self._measure(f"{order}-gram", "reference", predict))
        if self.held_out.truth is not None:
            truth = uniform(self.held_out.corpus)
            truth[self.held_out.scored.rows] = self.held_out.truth
            figures = self.held_out.measure(truth)
            entries.append(Entry("optimal", "reference", figures, None, None, {}))
        return entries

    def given(self, name: str, network: Network) -> Entry:
        bits = None
        with suppress(InputError):  # one that the task's code cannot express can still be ranked
            bits = model_bits(network, self.problem.network_settings.over(network.code))
        return self._measure(name, "network", predictions_of(network), bits)

    def require_trainable(self, recipes: Iterable[Recipe]) -> None:
        require_torch()
        most = max(recipe.cells for recipe in recipes)
        require_within(most * self._longest, _MOST_CELL_STEPS, "cells times steps of one sequence")

    def trained(
        self,
        recipe: Recipe,
        denominator: int | None = None,
        on_epoch: Callable[[], None] = lambda: None,
    ) -> tuple[Entry, Network | None]:
        """Train an RNN, and convert it if it is small. If that rounds it, measure it rounded."""
        self.require_trainable([recipe])
        from mdlang.baselines import training

        sequences: Sequence[Sequence[int]] = [example.tokens for example in self.corpus.examples]
        guides = [label(g, self.problem, self.corpus.alphabet, sequences) for g in recipe.guides]
        model = training.train(self.corpus, recipe, guides, on_epoch)
        predict: Predict = partial(training.predict, model)
        if recipe.cells > MOST_CONVERTED_CELLS:
            return self._measure(recipe.name, "rnn", predict), None
        network = from_trained(model, self.problem.task_line, denominator)
        bits = model_bits(network, network.code or Code())
        predict = predictions_of(network) if denominator else predict
        return self._measure(recipe.name, "rnn", predict, bits), network

    def _measure(self, name: str, kind: Kind, predict: Predict, bits: int | None = None) -> Entry:
        held_out = self.held_out.measure(predict(self.held_out.corpus))
        data_bits = self.training.measure(predict(self.corpus)).bits
        errors = {test: squared_error(predict, corpus) for test, corpus in self.by_length.items()}
        return Entry(name, kind, held_out, data_bits, bits, errors)


def predictions_of(network: Network) -> Predict:
    """Both ways of feeding numerals share their tokens, so either fits any arithmetic corpus."""

    def predict(corpus: Corpus) -> Answers:
        numeric = network.reading == "numeric" and corpus.alphabet.feed == "expression"
        predictor = Predictor(network, alphabet_for(network) if numeric else corpus.alphabet)
        return predictor.answers([example.tokens for example in corpus.examples])

    return predict


def squared_error(predict: Predict, corpus: Corpus) -> float:
    error = Measurer(corpus, None).measure(predict(corpus)).mean_squared_error
    assert error is not None
    return error


def _arithmetic_tests(problem: Problem) -> dict[str, Corpus]:
    """L1 to L9, and L9 branching left and right; nothing for another task."""
    task = problem.task
    if not isinstance(task, Arithmetic):
        return {}
    tasks = {f"L{k}": Arithmetic([k], task.branching, task.numerals) for k in range(1, 10)}
    tasks["L9 left"] = Arithmetic([9], "left", task.numerals)
    tasks["L9 right"] = Arithmetic([9], "right", task.numerals)
    size, seed = max(1, problem.corpus_settings.held_out_size), problem.corpus_settings.seed
    return {name: test.held_out(size, seed) for name, test in tasks.items()}
