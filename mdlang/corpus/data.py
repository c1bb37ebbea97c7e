"""A corpus in memory."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mdlang import limits
from mdlang.interface.alphabet import Alphabet


class Example(NamedTuple):
    """One sequence, read from a zero state, that occurs `times` times, which may be a decimal.

    After `tokens[t]` the network is scored on `targets[t]`: an index into the alphabet's classes,
    what `Alphabet.row` turns into numbers, or None for a step that is not scored.
    """

    tokens: tuple[int, ...]
    targets: tuple[int | None, ...]
    times: int | float = 1


def labelled(string: Sequence[int], label: int, times: float = 1) -> Example:
    """A string of tokens with its class. The # before it gives the empty string a step too."""
    return Example((0, *string), (*[None] * len(string), label), times)


@dataclass(frozen=True)
class Corpus:
    alphabet: Alphabet
    examples: tuple[Example, ...]

    @property
    def steps(self) -> int:
        return round(sum(len(example.tokens) * example.times for example in self.examples))


def merged(parts: Iterable[Corpus]) -> Corpus:
    """One or more corpora as one, with each distinct example once, in order of first appearance."""
    times: defaultdict[tuple[tuple[int, ...], tuple[int | None, ...]], float] = defaultdict(int)
    steps = 0
    for part in parts:
        for tokens, targets, count in part.examples:
            before = len(times)
            times[tokens, targets] += count
            steps += len(tokens) * (len(times) - before)
        limits.require_within(steps, limits.CORPUS_STEPS, "steps in the distinct lines of a corpus")
    return Corpus(part.alphabet, tuple(Example(*key, count) for key, count in times.items()))


def pick(options: Sequence[int], rng: random.Random) -> int:
    """Like `choice`, which unlike `random()` is not promised to repeat across Python versions."""
    return options[int(rng.random() * len(options))]
