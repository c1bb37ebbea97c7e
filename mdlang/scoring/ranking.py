"""A network's bits a step, beside those of the unigram, bigram, trigram and best n-gram."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from mdlang.compiler.scored import ScoredSteps
from mdlang.corpus.data import Corpus
from mdlang.network import Network
from mdlang.scoring.answers import Answers
from mdlang.scoring.ngram import ngrams
from mdlang.scoring.predictor import Predictor

NGRAMS = ("unigram", "bigram", "trigram")
_HIGHEST_ORDER = 6
_MOST_HELD_OUT, _MOST_TRAINING = 4_000_000, 600_000  # steps times classes


@dataclass(frozen=True)
class BitsAStep:
    """On `steps` of held-out data or else of the training data, where the n-grams leave each step
    out in turn. Of a large corpus, `sampled` says, evenly spaced sequences are taken.
    `best_ngram` is of the `best_order` up to 6, which is chosen on the training data.
    """

    network: float
    unigram: float
    bigram: float
    trigram: float
    steps: float
    held_out: bool
    sampled: bool
    best_order: int
    best_ngram: float

    @property
    def baselines(self) -> dict[str, float]:
        higher = {f"{self.best_order}-gram": self.best_ngram} if self.best_order > 3 else {}
        return {name: getattr(self, name) for name in NGRAMS} | higher

    def __str__(self) -> str:
        where = "held-out" if self.held_out else "training"
        figures = ", ".join(f"{name} {bits:.3f}" for name, bits in self.baselines.items())
        sample = "a sample of " if self.sampled else ""
        return (
            f"Bits a step on {sample}the {where} data: this network {self.network:.3f}; {figures}"
        )


class _Sample:
    """Evenly spaced sequences, with so many steps times classes at most."""

    def __init__(self, corpus: Corpus, numbers: int) -> None:
        examples, classes = corpus.examples, len(corpus.alphabet.classes)
        size, most = sum(len(example.tokens) for example in examples) * classes, numbers // classes
        self.is_part = size >= numbers
        cut = (
            example._replace(tokens=example.tokens[:most], targets=example.targets[:most])
            for example in examples[:: 1 + size // numbers]
        )
        self.corpus = Corpus(corpus.alphabet, tuple(cut))
        self._scored = ScoredSteps.of(self.corpus.examples)
        self.steps = float(self._scored.times.sum())

    def mean(self, answers: Answers) -> float:
        rows, targets, times = self._scored
        return float(answers[rows].bits(targets) @ times) / self.steps

    def of_ngrams(self, training: Corpus, leave_out: bool) -> Iterator[float]:
        for chances in ngrams(training, self.corpus, leave_out):
            yield self.mean(Answers(chances, training.alphabet))


class Ranking:
    """The n-grams' part is done when this is made, so it need not wait for a network."""

    def __init__(self, training: Corpus, held_out: Corpus | None) -> None:
        self._alphabet = alphabet = training.alphabet
        self._baselines: list[float] = []
        if alphabet.numeric or alphabet.feed in ("numbers", "rewriting"):
            return
        own = _Sample(training, _MOST_TRAINING)
        self._test = _Sample(held_out, _MOST_HELD_OUT) if held_out else own
        self._is_held_out = bool(held_out)
        if own.steps and self._test.steps:
            self._baselines = [*islice(own.of_ngrams(training, leave_out=True), _HIGHEST_ORDER)]
            self._order = 1 + self._baselines.index(min(self._baselines))
            if held_out:
                figures = self._test.of_ngrams(training, leave_out=False)
                self._baselines = [*islice(figures, max(self._order, len(NGRAMS)))]

    def of(self, network: Network) -> BitsAStep | None:
        """None unless symbols are read and symbols or bits predicted."""
        if not self._baselines or network.header.inputs == "rewriting":
            return None
        test, predictor = self._test, Predictor(network, self._alphabet)
        own = test.mean(predictor.answers([example.tokens for example in test.corpus.examples]))
        unigram, bigram, trigram, *_ = self._baselines
        where = test.steps, self._is_held_out, test.is_part
        best = self._order, self._baselines[self._order - 1]
        return BitsAStep(own, unigram, bigram, trigram, *where, *best)
