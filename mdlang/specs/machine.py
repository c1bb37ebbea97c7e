"""A probabilistic machine with finite control, counters and a stack, written down as data.

Because the moves are data, the prover reasons about the very object that sampled the corpus.
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, cast

from mdlang import limits
from mdlang.corpus.data import Corpus, Example
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.specs.task import REMEMBERED_STEPS, Step, Task

EMPTY = -1  # the top of an empty stack
_VALIDATED = 100  # configurations, besides one for each control


class Affine(NamedTuple):
    """`constant` plus each counter times its factor."""

    factors: tuple[int, ...]
    constant: int = 0

    def at(self, counters: Sequence[int]) -> int:
        return self.constant + sum(f * c for f, c in zip(self.factors, counters, strict=True))


class Configuration(NamedTuple):
    control: str
    counters: tuple[int, ...] = ()
    stack: tuple[int, ...] = ()


@dataclass(frozen=True)
class Move:
    """From `source`, emit `token` with this `chance`. A `target` of None ends the string.

    The move is open where each of `zero` is 0, each of `positive` is above 0, and the stack has
    `top` on top, `unless` one of some other moves is. The chances of the moves open in any
    configuration sum to 1. `update` gives the new counters (None keeps them). A `pop`, or a `clear`
    of the stack, comes before a `push`. `answer` is the output due, where it is no prediction.
    """

    source: str
    token: int
    chance: Fraction
    target: str | None
    zero: tuple[Affine, ...] = ()
    positive: tuple[Affine, ...] = ()
    update: tuple[Affine, ...] | None = None
    top: int | None = None
    push: int | None = None
    pop: bool = False
    answer: int | None = None
    unless: tuple["Move", ...] = ()
    clear: bool = False
    value: Affine | None = None  # of the counters: the target, where that is a number

    @property
    def guards(self) -> tuple[Affine, ...]:
        """The forms of the counters on which it depends whether the move is open."""
        return (*self.zero, *self.positive, *(g for other in self.unless for g in other.guards))

    def is_open(self, at: Configuration) -> bool:
        return (
            (self.top is None or self.top == (at.stack[-1] if at.stack else EMPTY))
            and all(form.at(at.counters) == 0 for form in self.zero)
            and all(form.at(at.counters) > 0 for form in self.positive)
            and not any(other.is_open(at) for other in self.unless)
        )

    def after(self, at: Configuration) -> Configuration:
        assert self.target is not None
        counters = tuple(f.at(at.counters) for f in self.update) if self.update else at.counters
        stack = () if self.clear else at.stack[:-1] if self.pop else at.stack
        return Configuration(
            self.target, counters, stack if self.push is None else (*stack, self.push)
        )


class Machine(Task):
    """The first move's source is the start, with every counter 0 and an empty stack.

    Where moves have no `answer`, the network predicts the next token. A `stream` never ends, and
    its corpus is a single sequence. Stack entries index `entries`, by default the tokens.
    `mean_steps`, the expected length of a string, lets too large a sample be refused at once.
    """

    start: Configuration

    def __init__(
        self,
        alphabet: Alphabet,
        moves: Iterable[Move],
        counters: tuple[str, ...] = (),
        stream: bool = False,
        mean_steps: float = 1,
        entries: Sequence[str] = (),
    ) -> None:
        self.entries = entries or alphabet.tokens
        self.alphabet = alphabet
        self.moves = tuple(moves)
        self.counters = counters
        self.stream = stream
        self.mean_steps = mean_steps
        self.start = Configuration(self.moves[0].source, (0,) * len(counters))
        self.moves_from: dict[str, list[Move]] = defaultdict(list)
        for move in self.moves:
            self.moves_from[move.source].append(move)
        waiting, seen = [self.start], {self.start}
        for at in islice(waiting, len(self.moves_from) + _VALIDATED):
            self.validate(at)
            waiting += (
                new := {m.after(at) for m in self.open_moves(at) if m.target is not None} - seen
            )
            seen |= new

    def validate(self, at: Configuration) -> None:
        """Refuse moves that are no distribution over tokens. Building tries the nearest."""
        chances = {move.token: move.chance for move in self.open_moves(at)}
        if len(chances) < len(self.open_moves(at)):
            raise InputError(f"two moves from {at.control!r} are open on one symbol")
        if sum(chances.values()) != 1 or min(chances.values()) <= 0:
            raise InputError(f"the chances of the moves from {at.control!r} do not sum to 1")

    def open_moves(self, at: Configuration) -> list[Move]:
        return [move for move in self.moves_from[at.control] if move.is_open(at)]

    def due(self, control: str) -> Sequence[Move]:
        """Each of these moves that is open gives a legal target: its `value`, or its token."""
        return self.moves_from[control]

    def guards(self, control: str) -> list[Affine]:
        moves = (*self.moves_from[control], *self.due(control))
        return list(dict.fromkeys(guard for move in moves for guard in move.guards))

    def steps(self, state: Hashable) -> list[Step]:
        at = cast(Configuration, state)
        steps: list[Step] = []
        for move in self.open_moves(at):
            if move.target is None:
                continue
            after = move.after(at)
            expected: Mapping[int, Fraction]
            if move.answer is not None:
                expected = {move.answer: Fraction(1)}
            elif steps and steps[-1].state == after:  # as for the words of one category
                expected = steps[-1].expected
            else:
                expected = self._expected(after)
            steps.append(Step(move.token, after, expected))
        return steps

    def _expected(self, at: Configuration) -> dict[int, Fraction]:
        due = (way for way in self.due(at.control) if way.is_open(at))
        return {way.value.at(at.counters) if way.value else way.token: way.chance for way in due}

    def sample(self, size: int, seed: int) -> Corpus:
        most, what = limits.CORPUS_STEPS, "steps in a sampled corpus"
        limits.require_within(size, most, what)
        limits.require_within(round(min(size * self.mean_steps, 2 * most)), most, what)
        rng = random.Random(str(seed))  # an integer seed would lose its sign

        @lru_cache(REMEMBERED_STEPS)
        def ways(at: Configuration) -> list[tuple[float, Move, Configuration | None]]:
            moves = self.open_moves(at)
            return [(float(m.chance), m, None if m.target is None else m.after(at)) for m in moves]

        def draw(at: Configuration) -> tuple[Move, Configuration | None]:
            # Only `random()` is promised to repeat across Python versions.
            left = rng.random()
            for way in ways(at):
                left -= way[0]
                if left < 0:
                    break
            return way[1:]

        def walk(most_steps: int) -> Example:
            tokens: list[int] = []
            targets: list[int] = []
            move, at = draw(self.start)
            while at is not None and len(tokens) < most_steps:
                following, at = draw(at)
                tokens.append(move.token)
                targets.append(following.token if move.answer is None else move.answer)
                move = following
            return Example(tuple(tokens), tuple(targets))

        if self.stream:
            return Corpus(self.alphabet, (walk(size),))
        examples, steps = [], 0
        for _ in range(size):
            examples.append(walk(most - steps + 1))
            steps += len(examples[-1].tokens)
            limits.require_within(steps, most, what)
        return Corpus(self.alphabet, tuple(examples))
