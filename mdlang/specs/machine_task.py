"""The task that a Machine poses.

Because the moves are data, the prover reasons about the very object that sampled the corpus.
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, cast

from mdlang import limits
from mdlang.corpus.data import Corpus, Example
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import (
    END,
    Affine,
    Answer,
    Compare,
    Configuration,
    Guard,
    Machine,
    Move,
    holds,
)
from mdlang.specs.task import REMEMBERED_STEPS, Step, Task

CERTAIN = Fraction(1)
_VALIDATED = 100  # configurations, besides one for each state


class Way(NamedTuple):
    """A move on one token, and the target that it answers with, if it does."""

    token: int
    move: Move
    answer: int | None = None


class Due(NamedTuple):
    """Where `guard` holds, this target is legal. A form of the counters stands for its value."""

    target: int | Affine
    chance: Fraction
    guard: Guard = ()


class MachineTask(Task):
    """A network must do as `machine` does: predict a language by its odds, or give its answers.

    The moves of a language have chances for odds, and its inputs begin with #. Otherwise the
    tokens that a state takes are equally likely. A `stream` never ends, and its corpus is a single
    sequence. `mean_steps`, a string's expected length, lets too large a sample be refused at once.

    `ways` has the moves by which an input may go on from each state, and `due` the targets there.
    """

    start: Configuration
    dead_end: str | None = None  # a state that keeps nothing in its counters or on its stack

    def __init__(
        self, alphabet: Alphabet, machine: Machine, stream: bool = False, mean_steps: float = 1
    ) -> None:
        self.alphabet, self.machine = alphabet, machine
        self.stream, self.mean_steps = stream, mean_steps
        self.start = machine.start
        self.ways: dict[str, list[Way]] = {state: [] for state in machine.states}
        self.due: dict[str, list[Due]] = defaultdict(list)
        self._moves: dict[str, list[Way]] = defaultdict(list)  # with those that end a string
        self._token = {symbol: token for token, symbol in enumerate(alphabet.tokens)}
        for move in (single for written in machine.moves for single in written.singles):
            self._moves[move.source].append(way := self._way(move))
            if move.odds is not None:
                self.due[move.source].append(Due(way.token, move.odds, move.guard))
            if not self._ends(move):
                self.ways[move.source].append(way)
        for output in machine.outputs:
            target = output.answer if alphabet.numeric else self._target(output.answer)
            self.due[output.state].append(Due(cast(int | Affine, target), CERTAIN, output.guard))
        if machine.predicts or alphabet.labelled:
            self.start = self.start._replace(state=self.unused_name("start"))
            self.ways[self.start.state] = [Way(0, Move(self.start.state, END, machine.states[0]))]
        if machine.predicts:
            for at in islice(self._nearest(), len(machine.states) + _VALIDATED):
                self.validate(at)

    def unused_name(self, wish: str) -> str:
        while wish in self.ways:
            wish += "'"
        return wish

    def _way(self, move: Move) -> Way:
        answer = None if move.answer is None else self._target(move.answer)
        return Way(self._token[move.symbols[0]], move, answer)

    def _target(self, answer: Answer) -> int:
        return answer.constant if isinstance(answer, Affine) else self.alphabet.class_of[answer[0]]

    def _ends(self, move: Move) -> bool:
        return move.symbols == END and self.machine.predicts and not self.stream

    def _nearest(self) -> Iterator[Configuration]:
        waiting, seen = [self.machine.start], {self.machine.start}
        for at in waiting:
            yield at
            waiting += (new := {way.move.after(at) for way in self.open_ways(at)} - seen)
            seen |= new

    def validate(self, at: Configuration) -> None:
        """Refuse moves that are no distribution over tokens."""
        legal = [due for due in self.due[at.state] if holds(due.guard, at)]
        if len({due.target for due in legal}) < len(legal):
            raise InputError(f"two moves from {at.state!r} are open on one symbol")
        if sum(due.chance for due in legal) != 1 or min(due.chance for due in legal) <= 0:
            raise InputError(f"the chances of the moves from {at.state!r} do not sum to 1")

    def open_ways(self, at: Configuration) -> list[Way]:
        return [way for way in self.ways[at.state] if holds(way.move.guard, at)]

    def after(self, move: Move, at: Configuration) -> Configuration:
        if move.target == self.dead_end:
            return Configuration(move.target, self.start.counters)
        return move.after(at)

    def expected(self, at: Configuration, way: Way) -> dict[int, Fraction]:
        """The true chance of each legal target, on coming here by this way."""
        if way.answer is not None:
            return {way.answer: CERTAIN}
        return {
            target.at(at.counters) if isinstance(target, Affine) else target: chance
            for target, chance, guard in self.due[at.state]
            if holds(guard, at)
        }

    def tested(self, state: str) -> list[Affine]:
        """The forms of the counters on whose signs the ways and targets of a state depend."""
        guards = [way.move.guard for way in self.ways[state]]
        return compared(guards + [due.guard for due in self.due[state]])

    def steps(self, state: Hashable) -> list[Step]:
        at = cast(Configuration, state)
        steps: list[Step] = []
        for way in self.open_ways(at):
            after = self.after(way.move, at)
            expected: Mapping[int, Fraction]
            if way.answer is None and steps and steps[-1].state == after:
                expected = steps[-1].expected  # as for the words of one category
            else:
                expected = self.expected(after, way)
            steps.append(Step(way.token, after, expected))
        return steps

    def sample(self, size: int, seed: int) -> Corpus:
        most, what = limits.CORPUS_STEPS, "steps in a sampled corpus"
        limits.require_within(size, most, what)
        limits.require_within(round(min(size * self.mean_steps, 2 * most)), most, what)
        rng = random.Random(str(seed))  # an integer seed would lose its sign

        def onward(move: Move, at: Configuration) -> Configuration | None:
            return None if self._ends(move) else move.after(at)

        @lru_cache(REMEMBERED_STEPS)
        def options(at: Configuration) -> list[tuple[float, Way, Configuration | None]]:
            if at == self.start and self.machine.predicts:
                return [(1, self.ways[at.state][0], self.machine.start)]
            ways = [way for way in self._moves[at.state] if holds(way.move.guard, at)]
            return [(float(w.move.odds or 1 / len(ways)), w, onward(w.move, at)) for w in ways]

        def draw(at: Configuration) -> tuple[Way, Configuration | None]:
            # Only `random()` is promised to repeat across Python versions.
            left = rng.random()
            for option in options(at):
                left -= option[0]
                if left < 0:
                    break
            return option[1:]

        def walk(most_steps: int) -> Example:
            tokens: list[int] = []
            targets: list[int] = []
            way, at = draw(self.start)
            while at is not None and len(tokens) < most_steps:
                following, at = draw(at)
                tokens.append(way.token)
                targets.append(following.token if way.answer is None else way.answer)
                way = following
            return Example(tuple(tokens), tuple(targets))

        if self.stream:
            return Corpus(self.alphabet, (walk(size),))
        examples, steps = [], 0
        for _ in range(size):
            examples.append(walk(most - steps + 1))
            steps += len(examples[-1].tokens)
            limits.require_within(steps, most, what)
        return Corpus(self.alphabet, tuple(examples))


def compared(guards: Iterable[Guard]) -> list[Affine]:
    """The forms of the counters that these guards test, each once."""
    tests = (test for guard in guards for test in guard)
    return list(dict.fromkeys(test.form for test in tests if isinstance(test, Compare)))


def states_of(start: str, moves: Sequence[Move]) -> tuple[str, ...]:
    named = (state for move in moves for state in (move.source, move.target))
    return tuple(dict.fromkeys((start, *named)))
