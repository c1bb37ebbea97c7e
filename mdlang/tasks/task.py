"""A task is one object: the sampler, the true distribution and the specification."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from mdlang.tasks.corpus import Alphabet, Corpus


class Step(NamedTuple):
    """A token that may be read next, the state after it, and what the network must then say.

    `expected` gives the true chance of each legal target, and is empty at an unscored step.
    """

    token: int
    state: Hashable
    expected: Mapping[int, Fraction]


class Task(ABC):
    alphabet: Alphabet
    start: Hashable

    @abstractmethod
    def steps(self, state: Hashable) -> Sequence[Step]:
        """Every valid way to go on from a state, each with a different token."""

    @abstractmethod
    def sample(self, size: int, seed: int) -> Corpus:
        """A training corpus of `size` strings, or steps where the task is one stream."""

    def held_out(self, size: int, seed: int) -> Corpus:
        """A test corpus, drawn apart from the training corpus of every seed from 0 up."""
        return self.sample(size, -1 - seed)

    def follow(self, tokens: Sequence[int]) -> Iterator[Step]:
        """The steps that an input takes; it stops short at a token that is not valid."""
        state = self.start
        for token in tokens:
            step = next((step for step in self.steps(state) if step.token == token), None)
            if step is None:
                return
            yield step
            state = step.state
