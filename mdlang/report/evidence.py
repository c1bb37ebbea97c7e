"""How a network does on data: beside baselines, in samples, and where it is most surprised."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.config.problem import Problem
from mdlang.corpus.data import Corpus, Example
from mdlang.errors import InputError
from mdlang.interface.symbols import all_characters, strip_boundaries
from mdlang.network import Network
from mdlang.scoring.answers import NEGLIGIBLE_CHANCE
from mdlang.scoring.held_out import HeldOut, Measurer
from mdlang.scoring.ngram import ngrams
from mdlang.scoring.ranking import BitsAStep
from mdlang.scoring.rewriter import realigned
from mdlang.scoring.running import Runner
from mdlang.tables import printable

_MOST_STEPS = 12_000
_SAMPLED_SIZE = 200
_SHOWN = 8
_DRAWN = 18
_SHOWN_STEPS = 40
_NGRAMS = ("unigram: how common each is", "bigram: one symbol back", "trigram: two back")


class Rival(NamedTuple):
    name: str
    bits_a_step: float
    accuracy: float | None = None


class Case(NamedTuple):
    """An input in three parts, of which the second is the step that cost most."""

    before: str
    worst: str
    after: str
    said: str
    due: str
    bits: float


class Evidence:
    """On a bounded sample of the held-out data or, where there are none, of the training data."""

    def __init__(self, network: Network, problem: Problem) -> None:
        self._problem = problem
        held_out = _held_out(problem)
        self.is_held_out = held_out is not None
        whole = held_out or problem.corpus
        sample = _bounded(whole)
        self.is_sample = sample != whole
        self._runner = Runner(network, problem)
        self.corpus = realigned(self._runner.predictor, sample)
        predictor = self._runner.predictor.on(self.corpus.alphabet)
        self._answers = predictor.answers([each.tokens for each in self.corpus.examples])
        self._read = self._answers.read(
            negligible=0 if whole.alphabet.numeric else NEGLIGIBLE_CHANCE
        )
        self._measurer = Measurer(self.corpus, problem.task)
        self.own = self._measurer.measure(self._answers)

    def rivals(self, ranked: BitsAStep | None) -> Iterator[Rival]:
        """Of a language, and the network first. `ranked` are figures that the run has already."""
        own, training = self.own, self._problem.corpus
        if ranked:
            yield Rival("this network", ranked.network)
            names = (*_NGRAMS, f"{ranked.best_order}-gram: the best on the training data")
            yield from reversed(list(map(Rival, names, ranked.baselines.values())))
            yield Rival("even chances", math.log2(len(training.alphabet.classes)))
            return
        yield _rival("this network", own)
        if own.optimal_bits is not None:
            yield Rival("the task's true chances", own.optimal_bits / own.steps)
        tables = ngrams(training, self.corpus, leave_out=not self.is_held_out)
        for name, said in reversed(list(zip(_NGRAMS, tables, strict=False))):
            yield _rival(name, self._measurer.measure(said))
        yield Rival("even chances", math.log2(len(training.alphabet.classes)))

    def made_up(self) -> list[str]:
        """Strings drawn from a network that predicts."""
        with suppress(InputError):  # it predicts nothing, or overflows
            drawn = self._runner.draw(_DRAWN, "", 1, _SHOWN_STEPS)
            return [
                printable(strip_boundaries(text)) + ("" if has_ended else "\u2026")
                for text, has_ended in drawn
            ]
        return []

    def cases(self) -> tuple[list[Case], list[Case]]:
        """The first few examples, and those that cost most bits a scored step."""
        examples, (rows, targets, _) = self.corpus.examples, self._measurer.scored
        bits = np.zeros(len(self._read))
        bits[rows] = self._answers[rows].bits(targets)
        starts = np.cumsum([0, *(len(each.tokens) for each in examples)])
        scored = np.maximum(np.diff(np.searchsorted(rows, starts)), 1)
        means = np.add.reduceat(bits, starts[:-1]) / scored
        distinct = list({each.tokens: place for place, each in enumerate(examples)}.values())
        ranked = sorted(distinct, key=lambda place: -means[place])

        def case(place: int) -> Case:
            span = slice(starts[place], starts[place + 1])
            worst = len(examples[place].tokens) - 1 - int(bits[span][::-1].argmax())
            return self._case(examples[place], worst, self._read[span][worst], float(means[place]))

        stands_out = [place for place in ranked if means[place] > means[ranked[-1]] + 0.005]
        worst = stands_out if len(ranked) > 1 else ranked
        return list(map(case, distinct[:_SHOWN])), list(map(case, worst[:_SHOWN]))

    def _case(self, example: Example, worst: int, read: Floats, bits: float) -> Case:
        alphabet, target = self.corpus.alphabet, example.targets[worst]
        if alphabet.predicts:
            steps = [alphabet.classes[each or 0] for each in example.targets]
        else:
            steps = [alphabet.tokens[token] for token in example.tokens]
        if alphabet.numeric:
            said = ",".join(f"{value:.6g}" for value in read)
        elif alphabet.predicts:
            said = f"{100 * read[target or 0]:.2g}%".replace("1e+02", "100")
        else:
            said = f"{alphabet.classes[int(read.argmax())]} ({read.max():.0%})"
        gap = "" if all_characters(alphabet.tokens) and not alphabet.has_channels else " "
        parts = [
            _clipped(steps[alphabet.labelled : worst], gap, from_end=True),
            steps[worst] if worst or not alphabet.labelled else "",
            _clipped(steps[worst + 1 :], gap, from_end=False),
        ]
        before, step, after = map(printable, parts)
        due = "" if target is None else alphabet.target_name(target)
        return Case(before + gap, step, gap + after, said, due, bits)


def _rival(name: str, measured: HeldOut) -> Rival:
    return Rival(name, measured.bits / measured.steps, measured.accuracy)


def _clipped(steps: Sequence[str], gap: str, from_end: bool) -> str:
    dots = ["\u2026"] if len(steps) > _SHOWN_STEPS else []
    return gap.join([*dots, *steps[-_SHOWN_STEPS:]] if from_end else [*steps[:_SHOWN_STEPS], *dots])


def _held_out(problem: Problem) -> Corpus | None:
    settings = problem.corpus_settings
    if not problem.task or settings.held_out or problem.held_out_data:
        return problem.held_out
    with suppress(InputError):  # a task of huge strings refuses to sample them
        if size := min(settings.held_out_size, _SAMPLED_SIZE):
            is_stream = len(problem.corpus.examples) == 1
            return problem.task.held_out(
                settings.held_out_size if is_stream else size, settings.seed
            )
    return None


def _bounded(corpus: Corpus) -> Corpus:
    if sum(len(example.tokens) for example in corpus.examples) <= _MOST_STEPS:
        return corpus
    left, kept = _MOST_STEPS, []
    for tokens, targets, times in random.Random(0).sample(
        corpus.examples, min(len(corpus.examples), _MOST_STEPS)
    ):
        if left > 0:
            # Only what is scored all along can be cut short.
            cut = len(tokens) if None in targets else left
            kept.append(Example(tokens[:cut], targets[:cut], times))
            left -= len(tokens)
    return Corpus(corpus.alphabet, tuple(kept))
