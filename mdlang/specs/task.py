"""A task is one object: the sampler, the true distribution and the specification."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from mdlang.corpus.data import Corpus, Example
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet

REMEMBERED_STEPS = 20_000


def as_written(chance: float) -> Fraction:
    """0.3 as 3/10, not as the float nearest to it."""
    return Fraction(repr(chance))


class StateTooLargeError(InputError):
    """A task cannot hold what it must know of some input."""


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
    tolerance = 0.005  # unless another is asked for

    @abstractmethod
    def steps(self, state: Hashable) -> Sequence[Step]:
        """Every valid way to go on from a state, each with a different token."""

    @abstractmethod
    def sample(self, size: int, seed: int) -> Corpus:
        """A training corpus of `size` strings, or steps where the task is one stream."""

    def held_out(self, size: int, seed: int) -> Corpus:
        """A test corpus, drawn apart from the training corpus of every seed from 0 up."""
        return self.sample(size, -1 - seed)

    def size_of(self, state: Hashable) -> int:
        """How many entries a state holds, on a stack or the like."""
        parts = state if isinstance(state, tuple) else ()
        return sum([len(part) for part in parts if isinstance(part, tuple)])

    def outline(self, state: Hashable) -> Hashable:
        """States with one outline have the same legal futures, though perhaps not their chances."""
        return state

    def written(self, outline: Hashable) -> str:
        return f"in {outline}"

    def follow(self, tokens: Sequence[int]) -> Iterator[Step]:
        """The steps that an input takes; it stops short at a token that is not valid."""
        state, taken = self.start, self._taken
        for token in tokens:
            step = taken.get((state, token))
            if step is None:
                step = next((step for step in self.steps(state) if step.token == token), None)
                if step is None:
                    return
                if len(taken) >= REMEMBERED_STEPS:
                    taken.clear()
                taken[state, token] = step
            yield step
            state = step.state

    def can_produce(self, example: Example) -> bool:
        valid = sum(
            target is None or target in step.expected
            for step, target in zip(self.follow(example.tokens), example.targets, strict=False)
        )
        return valid == len(example.tokens)

    @cached_property
    def _taken(self) -> dict[tuple[Hashable, int], Step]:
        return {}
