"""A network's bits a step, beside those of the unigram, bigram and trigram."""

from dataclasses import dataclass

from mdlang.corpus.data import Corpus
from mdlang.corpus.scored import ScoredSteps
from mdlang.network import Network
from mdlang.scoring.answers import Answers
from mdlang.scoring.ngram import ngrams
from mdlang.scoring.predictor import Predictor

NGRAMS = ("unigram", "bigram", "trigram")
_MOST_HELD_OUT, _MOST_TRAINING = 4_000_000, 600_000  # steps times classes


@dataclass(frozen=True)
class BitsAStep:
    """On `steps` of held-out data or else of the training data, where the n-grams leave each step
    out in turn. Of a large corpus, `sampled` says, evenly spaced sequences are taken.
    """

    network: float
    unigram: float
    bigram: float
    trigram: float
    steps: float
    held_out: bool
    sampled: bool

    @property
    def baselines(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in NGRAMS}

    def __str__(self) -> str:
        where = "held-out" if self.held_out else "training"
        figures = ", ".join(f"{name} {bits:.3f}" for name, bits in self.baselines.items())
        sample = "a sample of " * self.sampled
        return (
            f"Bits a step on {sample}the {where} data: this network {self.network:.3f}; {figures}"
        )


class Ranking:
    """The n-grams' part is done when this is made, so it need not wait for a network."""

    def __init__(self, training: Corpus, held_out: Corpus | None) -> None:
        self._alphabet = alphabet = training.alphabet
        self._baselines: list[float] = []
        if alphabet.numeric or alphabet.feed in ("numbers", "rewriting"):
            return
        examples = (held_out or training).examples
        size = sum(len(example.tokens) for example in examples) * len(alphabet.classes)
        numbers = _MOST_HELD_OUT if held_out else _MOST_TRAINING
        most = numbers // len(alphabet.classes)
        self._is_held_out, self._is_sample = bool(held_out), size >= numbers
        self._test = tuple(
            example._replace(tokens=example.tokens[:most], targets=example.targets[:most])
            for example in examples[:: 1 + size // numbers]
        )
        self._scored = ScoredSteps.of(self._test)
        self._steps = float(self._scored.times.sum())
        if self._steps:
            tables = ngrams(training, Corpus(alphabet, self._test), leave_out=held_out is None)
            self._baselines = [self._mean(Answers(next(tables), alphabet)) for _ in NGRAMS]

    def _mean(self, answers: Answers) -> float:
        rows, targets, times = self._scored
        return float(answers[rows].bits(targets) @ times) / self._steps

    def of(self, network: Network) -> BitsAStep | None:
        """None unless symbols are read and symbols or bits predicted."""
        if not self._baselines or network.header.inputs == "rewriting":
            return None
        predictor = Predictor(network, self._alphabet)
        own = self._mean(predictor.answers([example.tokens for example in self._test]))
        unigram, bigram, trigram = self._baselines
        return BitsAStep(
            own, unigram, bigram, trigram, self._steps, self._is_held_out, self._is_sample
        )
