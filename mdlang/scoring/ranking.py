"""A network's bits a step, beside those of the unigram, bigram and trigram."""

from dataclasses import dataclass

from mdlang.compiler import step_bits
from mdlang.compiler.readings import Floats
from mdlang.corpus.data import Corpus
from mdlang.network import Network
from mdlang.scoring.ngram import ngrams
from mdlang.scoring.predictor import Predictor, ScoredSteps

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


def bits_a_step(network: Network, training: Corpus, held_out: Corpus | None) -> BitsAStep | None:
    """None unless symbols are read and symbols or bits predicted."""
    alphabet, examples = training.alphabet, (held_out or training).examples
    if alphabet.numeric or alphabet.feed == "numbers":
        return None
    size = sum(len(example.tokens) for example in examples) * len(alphabet.classes)
    numbers = _MOST_HELD_OUT if held_out else _MOST_TRAINING
    most = numbers // len(alphabet.classes)
    taken = examples[:: 1 + size // numbers]
    test = Corpus(
        alphabet, tuple(e._replace(tokens=e.tokens[:most], targets=e.targets[:most]) for e in taken)
    )
    scored = ScoredSteps.of(test.examples)
    if not (steps := float(scored.times.sum())):
        return None

    def mean(chances: Floats) -> float:
        return (
            float(step_bits(chances[scored.rows], scored.targets, alphabet) @ scored.times) / steps
        )

    ours = Predictor(network, alphabet, brief=True).read([e.tokens for e in test.examples])
    theirs = ngrams(training, test, leave_out=held_out is None)
    unigram, bigram, trigram = (mean(next(theirs)) for _ in NGRAMS)
    return BitsAStep(mean(ours), unigram, bigram, trigram, steps, bool(held_out), size >= numbers)
