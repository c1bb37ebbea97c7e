"""A probabilistic machine with finite control, counters and a stack, written down as data.

Because the moves are data, the prover reasons about the very object that sampled the corpus.
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, cast

from mdlang import limits
from mdlang.tasks.corpus import Alphabet, Corpus, Example
from mdlang.tasks.task import Step, Task

EMPTY = -1  # the top of an empty stack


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
    `top` on top. The chances of the moves open in any configuration sum to 1. `update` gives the
    new counters (None keeps them). `answer` is the output due in a task that is not prediction.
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

    def is_open(self, at: Configuration) -> bool:
        return (
            (self.top is None or self.top == (at.stack[-1] if at.stack else EMPTY))
            and all(form.at(at.counters) == 0 for form in self.zero)
            and all(form.at(at.counters) > 0 for form in self.positive)
        )

    def after(self, at: Configuration) -> Configuration:
        assert self.target is not None
        counters = tuple(f.at(at.counters) for f in self.update) if self.update else at.counters
        stack = at.stack[:-1] if self.pop else at.stack
        return Configuration(
            self.target, counters, stack if self.push is None else (*stack, self.push)
        )


class Machine(Task):
    """The first move's source is the start, with every counter 0 and an empty stack.

    Where moves have no `answer`, the network predicts the next token. A `stream` never ends, and
    its corpus is a single sequence. Stack entries are the tokens that pushed them.
    """

    start: Configuration

    def __init__(
        self,
        alphabet: Alphabet,
        moves: Iterable[Move],
        counters: tuple[str, ...] = (),
        stream: bool = False,
    ) -> None:
        self.alphabet = alphabet
        self.moves = tuple(moves)
        self.counters = counters
        self.stream = stream
        self.start = Configuration(self.moves[0].source, (0,) * len(counters))
        self.moves_from: dict[str, list[Move]] = defaultdict(list)
        for move in self.moves:
            self.moves_from[move.source].append(move)

    def open_moves(self, at: Configuration) -> list[Move]:
        return [move for move in self.moves_from[at.control] if move.is_open(at)]

    def steps(self, state: Hashable) -> list[Step]:
        at = cast(Configuration, state)
        return [self._step(move, at) for move in self.open_moves(at) if move.target is not None]

    def _step(self, move: Move, at: Configuration) -> Step:
        after = move.after(at)
        if move.answer is not None:
            return Step(move.token, after, {move.answer: Fraction(1)})
        return Step(move.token, after, {m.token: m.chance for m in self.open_moves(after)})

    def sample(self, size: int, seed: int) -> Corpus:
        limits.require_within(size, limits.CORPUS_STEPS, "steps in a sampled corpus")
        chance = random.Random(str(seed))  # an integer seed would lose its sign
        if self.stream:
            return Corpus(self.alphabet, (self._walk(chance, size),))
        examples, left = [], limits.CORPUS_STEPS
        for _ in range(size):
            examples.append(self._walk(chance, left + 1))
            left -= len(examples[-1].tokens)
            used = limits.CORPUS_STEPS - left
            limits.require_within(used, limits.CORPUS_STEPS, "steps in a sampled corpus")
        return Corpus(self.alphabet, tuple(examples))

    def _walk(self, chance: random.Random, most_steps: int) -> Example:
        tokens: list[int] = []
        targets: list[int] = []
        at = self.start
        move = self._draw(at, chance)
        while move.target is not None and len(tokens) < most_steps:
            at = move.after(at)
            following = self._draw(at, chance)
            tokens.append(move.token)
            targets.append(following.token if move.answer is None else move.answer)
            move = following
        return Example(tuple(tokens), tuple(targets))

    def _draw(self, at: Configuration, chance: random.Random) -> Move:
        # Only `random()` is promised to repeat across Python versions.
        left = chance.random()
        for move in self.open_moves(at):
            left -= move.chance
            if left < 0:
                break
        return move
