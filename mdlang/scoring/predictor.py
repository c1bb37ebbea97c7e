"""A network's exact predictions: in float64 where that is close enough, and else run again."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

from mdlang.compiler import CheckedNetwork
from mdlang.compiler.readings import Floats
from mdlang.compiler.scored import ScoredSteps
from mdlang.corpus.data import Example
from mdlang.interface.alphabet import Alphabet, Number
from mdlang.network import Network
from mdlang.scoring.answers import Answers, ExactAnswers
from mdlang.scoring.questions import Questions
from mdlang.scoring.rerun import Rerun, Rerunner

NUMBERS_AT_ONCE = 2_000_000


class Predictor:
    """`units` are read in place of the outputs, and `vectors` fed in place of the alphabet's."""

    def __init__(
        self,
        network: Network,
        alphabet: Alphabet,
        units: Sequence[int] | None = None,
        vectors: Sequence[Sequence[Number]] | None = None,
    ) -> None:
        self.network, self.alphabet = network, alphabet
        reading = network.reading if units is None else "numeric"
        keep = network.output_units if units is None else units
        vectors = alphabet.vectors_for(network) if vectors is None else vectors
        self.native = CheckedNetwork(network, vectors, keep, each=reading != "softmax")
        self.rerunner = Rerunner(self.native)
        self._questions = Questions(reading, alphabet)

    def on(self, alphabet: Alphabet) -> "Predictor":
        """The same network for another corpus, which may hold other numbers."""
        if alphabet is self.alphabet or alphabet == self.alphabet:
            return self
        other = Predictor(self.network, alphabet)
        other.rerunner.undecided = self.rerunner.undecided
        return other

    def answers(self, sequences: Sequence[Sequence[int]]) -> Answers:
        """At each step of each sequence in turn."""
        starts = cache(lambda: [0, *accumulate(map(len, sequences))])
        rerun = cache(lambda index: Rerun(self.rerunner, sequences[index]))

        def find(row: int) -> tuple[Rerun, int]:
            index = bisect_right(starts(), row) - 1
            return rerun(index), row - starts()[index]

        return ExactAnswers(*self.native.run_with_radii(sequences), self._questions, find)

    def answers_at(self, rows: Floats, find: Callable[[int], tuple[Rerun, int]]) -> Answers:
        """From rows of `native.step`, each of which `find` traces to its sequence and step."""
        kept = len(self.native.schedule.keep)
        return ExactAnswers(rows[:, :kept], rows[:, kept:], self._questions, find)

    def read(self, sequences: Sequence[Sequence[int]]) -> Floats:
        """A row for each step: the chance of each class, or the numbers."""
        return self.answers(sequences).read()

    def scored_answers(
        self, examples: Iterable[Example]
    ) -> Iterator[tuple[list[Example], ScoredSteps, Answers]]:
        """At each scored step, for a few examples at a time."""
        for part in in_batches(examples, NUMBERS_AT_ONCE // len(self.alphabet.classes)):
            scored = ScoredSteps.of(part)
            yield part, scored, self.answers([example.tokens for example in part])[scored.rows]

    def step_bits(
        self, examples: Sequence[Example]
    ) -> Iterator[tuple[list[Example], ScoredSteps, Floats]]:
        """The bits of each scored step, for a few examples at a time."""
        for part, scored, answers in self.scored_answers(examples):
            yield part, scored, answers.bits(scored.targets)

    def bits(self, examples: Sequence[Example]) -> float:
        return sum(float(bits @ scored.times) for _, scored, bits in self.step_bits(examples))

    def warnings(self) -> Iterator[str]:
        """Of what was asked so far, of this predictor and of those made `on` other alphabets."""
        if steps := self.rerunner.undecided:
            yield (
                f"exact arithmetic is undecided, first at step {min(steps) + 1:,} of a sequence, "
                "as where an irrational value lies on a jump; float64 answered there"
            )


def in_batches(examples: Iterable[Example], most_steps: int) -> Iterator[list[Example]]:
    part: list[Example] = []
    steps = 0
    for example in examples:
        part.append(example)
        steps += len(example.tokens)
        if steps >= most_steps:
            yield part
            part, steps = [], 0
    if part:
        yield part
