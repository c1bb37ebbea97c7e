"""How often a predictor is right: by step, by sequence and by length, and what it confuses."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.compiler.scored import ScoredSteps
from mdlang.corpus.data import Example
from mdlang.interface.alphabet import Alphabet
from mdlang.scoring.answers import Answers, Flags
from mdlang.scoring.questions import TIE

_MOST_BANDS = 8
_MOST_CONFUSIONS_SHOWN = 8


@dataclass(frozen=True)
class AtLength:
    length: int
    sequences: int
    steps: int
    accuracy: float
    sequence_accuracy: float


@dataclass(frozen=True)
class Confusion:
    """`said` is None where several classes shared the highest chance."""

    target: str
    said: str | None
    times: int


class Tally:
    """Counts of right steps, added a few examples at a time."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        # For each length: steps, right steps, sequences, right sequences.
        self._counts: defaultdict[int, Floats] = defaultdict(lambda: np.zeros(4))
        self._confused: Counter[tuple[int, int]] = Counter()

    def add(self, examples: Sequence[Example], scored: ScoredSteps, answers: Answers) -> None:
        """`answers` are those of the scored steps."""
        if self.alphabet.numeric:
            self._add_right(examples, scored, answers.right(scored.targets))
            return
        said = answers.likeliest()
        right = said == scored.targets
        wrong = (column[~right].tolist() for column in (scored.targets, said, scored.times))
        for target, other, times in zip(*wrong, strict=True):
            self._confused[target, other] += math.ceil(times)
        self._add_right(examples, scored, right)

    def _add_right(self, examples: Sequence[Example], scored: ScoredSteps, right: Flags) -> None:
        lengths = np.array([len(example.tokens) for example in examples])
        owners = np.searchsorted(lengths.cumsum(), scored.rows, side="right")
        steps, rights = (np.bincount(owners, weights, len(examples)) for weights in (None, right))
        counts = np.column_stack([steps, rights, steps > 0, (steps > 0) & (steps == rights)])
        counts = counts * np.array([[example.times] for example in examples], np.float64)
        distinct, places = np.unique(lengths - self.alphabet.added_steps, return_inverse=True)
        sums = np.zeros((len(distinct), 4))
        np.add.at(sums, places, counts)
        for length, row in zip(distinct.tolist(), sums, strict=True):
            if row[0]:
                self._counts[length] += row

    @property
    def steps(self) -> int:
        return round(sum(row[0] for row in self._counts.values()))

    @property
    def accuracy(self) -> float | None:
        return self._share(0)

    @property
    def sequence_accuracy(self) -> float | None:
        return self._share(2)

    def _share(self, column: int) -> float | None:
        if not self._counts:
            return None
        total = np.sum(list(self._counts.values()), axis=0)
        return float(total[column + 1] / total[column])

    @property
    def by_length(self) -> tuple[AtLength, ...]:
        rows = sorted((length, *row.tolist()) for length, row in self._counts.items())
        return tuple(
            AtLength(
                length, math.ceil(sequences), math.ceil(steps), rights / steps, wholly / sequences
            )
            for length, steps, rights, sequences, wholly in rows
        )

    @property
    def confusions(self) -> tuple[Confusion, ...]:
        """The commonest first."""
        names = self.alphabet.classes
        return tuple(
            Confusion(names[target], None if said == TIE else names[said], times)
            for (target, said), times in self._confused.most_common()
        )


def breakdown(by_length: Sequence[AtLength], confusions: Sequence[Confusion]) -> Iterator[str]:
    """Lines that show where the errors are, with lengths gathered into a few bands."""
    sequences = sum(row.sequences for row in by_length)
    wrong = sum(round(row.sequences * (1 - row.sequence_accuracy)) for row in by_length)
    if sequences < sum(row.steps for row in by_length):
        share = f"{1 - wrong / sequences:.2%}"
        yield f"sequence accuracy: {share} ({sequences:,} sequences, {wrong:,} with a wrong step)"
    if len(by_length) > 1:
        yield f"  {'length':>13}  {'sequences':>9}  {'accuracy':>8}"
        size = -(-len(by_length) // _MOST_BANDS)
        for band in (by_length[at : at + size] for at in range(0, len(by_length), size)):
            span = " to ".join(dict.fromkeys(str(row.length) for row in (band[0], band[-1])))
            right = sum(row.accuracy * row.steps for row in band) / sum(row.steps for row in band)
            yield f"  {span:>13}  {sum(row.sequences for row in band):>9,}  {right:>8.2%}"
    for confusion in confusions[:_MOST_CONFUSIONS_SHOWN]:
        said = "a tie" if confusion.said is None else repr(confusion.said)
        yield f"  said {said} for {confusion.target!r}: {confusion.times:,}"
    if (more := len(confusions) - _MOST_CONFUSIONS_SHOWN) > 0:
        yield f"  and {more:,} rarer confusions, which --json lists"
