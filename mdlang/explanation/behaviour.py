"""A network as a black box: what it allows after each input, and where it departs from a guess."""

import random
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice, product
from typing import NamedTuple

from flint import fmpq

from mdlang.exact import PRECISIONS, Real, ball, precision
from mdlang.graphs import reachable
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Network
from mdlang.parts.split import Held, split
from mdlang.specs.task import Task
from mdlang.verifier.deadline import Deadline

Label = frozenset[int]
_NEAR_VISITS = 160  # for each symbol
_RUN_LENGTHS = (1, 1, 2, 4, 12, 40)
_WALK_STEPS = 60
_MOST_PUMPED = 3
_LEAST_PUMPING = 20


@dataclass(eq=False)
class Memory:
    held: Held
    state: tuple[Real, ...]
    after: dict[int, "Point"] = field(default_factory=dict)


class Point(NamedTuple):
    """What a network says after some input, and what it remembers of it."""

    chances: tuple[float, ...]
    memory: Memory

    def label(self, threshold: float) -> Label:
        return frozenset(n for n, chance in enumerate(self.chances) if chance > threshold)


class Behaviour:
    """Steps in exact arithmetic, each taken once. Raises OutOfTimeError past either limit."""

    def __init__(self, network: Network, alphabet: Alphabet, clock: Deadline, work: int) -> None:
        self.alphabet = alphabet
        self._split = split(network, alphabet.vectors_for(network))
        self._clock, self._work = clock, work
        self._memories: dict[Hashable, Memory] = {}
        self.start = Point((), Memory(None, self._split.evaluator.start))
        self.renew()

    def renew(self) -> None:
        """Each line of guessing has the same work to spend."""
        self._budget = Deadline.after_work(self._work)

    def spend(self, work: int) -> None:
        self._budget.check(work)
        self._clock.check(0)

    def step(self, point: Point, token: int) -> Point:
        if token not in point.memory.after:
            self.spend(self._split.work)
            evaluator = self._split.evaluator
            held, inputs = self._split.step(point.memory.held, token)
            with precision(PRECISIONS[0]):
                values = evaluator.step(point.memory.state, inputs)
                chances = tuple(map(_as_chance, evaluator.read(values)))
            state = evaluator.state(values)
            key = held, *((v.p, v.q) if isinstance(v, fmpq) else repr(float(v)) for v in state)
            memory = self._memories.setdefault(key, Memory(held, state))
            point.memory.after[token] = Point(chances, memory)
        return point.memory.after[token]

    def has_said_between(self, low: float, high: float) -> bool:
        """Whether these two thresholds differ on any step so far."""
        points = (point for memory in self._memories.values() for point in memory.after.values())
        every = chain(self.start.memory.after.values(), points)
        return any(low < chance <= high for point in every for chance in point.chances)

    def after(self, tokens: Sequence[int]) -> Point:
        point = self.start
        for token in tokens:
            point = self.step(point, token)
        return point

    @property
    def opening(self) -> tuple[int, ...]:
        """What is read before every string."""
        return (0,) if self.alphabet.predicts or self.alphabet.labelled else ()

    @property
    def is_language(self) -> bool:
        """Whether the network generates strings or recognises them."""
        return self.alphabet.predicts or self.alphabet.recognises

    @property
    def symbols(self) -> range:
        return range(len(self.opening), len(self.alphabet.tokens))

    def onward(self, point: Point, threshold: float) -> list[int]:
        """The tokens with which a string may go on."""
        if self.alphabet.predicts:
            return sorted(point.label(threshold) - {0})
        return list(self.symbols)

    def accepts(self, label: Label) -> bool:
        return 0 in label if self.alphabet.predicts else label == {1}


def _as_chance(value: Real) -> float:
    """The middle of a ball that has grown too wide may be anything."""
    return min(1.0, max(0.0, float(ball(value))))


class Arc(NamedTuple):
    """A token that a guess lets come next, the state after it, and what must then be allowed."""

    token: int
    target: Hashable
    label: Label


class Conjecture(NamedTuple):
    """A guess without its chances."""

    start: Hashable
    arcs: Callable[[Hashable], Sequence[Arc]]

    @staticmethod
    def of(task: Task) -> "Conjecture":
        @cache
        def arcs(state: Hashable) -> list[Arc]:
            return [Arc(s.token, s.state, frozenset(s.expected)) for s in task.steps(state)]

        return Conjecture(task.start, arcs)

    def states(self) -> list[Hashable]:
        """Of a finite guess, in the order of their shortest inputs."""
        return reachable([self.start], lambda state: (arc.target for arc in self.arcs(state)))

    def walks(self, steps: int) -> Iterator[list[Arc]]:
        """Random inputs, in which a token tends to be repeated for ever longer."""
        rng = random.Random(0)
        for run in _RUN_LENGTHS * 2:
            walk: list[Arc] = []
            while len(walk) < steps and (
                arcs := self.arcs(walk[-1].target if walk else self.start)
            ):
                again = [arc for arc in arcs if walk and arc.token == walk[-1].token]
                among = again if again and rng.random() * run > 1 else arcs
                walk.append(among[int(rng.random() * len(among))])
            yield walk


class Visit(NamedTuple):
    """`weight` is the chance that the network gives the input, where it is one that predicts."""

    tokens: tuple[int, ...]
    arc: Arc
    point: Point
    weight: float


def visits(behaviour: Behaviour, conjecture: Conjecture) -> Iterator[Visit]:
    """The nearest inputs that the guess allows, the shortest first."""
    predicts = behaviour.alphabet.predicts
    waiting = deque([Visit((), Arc(0, conjecture.start, Label()), behaviour.start, 1.0)])
    seen = set()
    while waiting:
        tokens, (_, state, _), point, weight = waiting.popleft()
        for arc in conjecture.arcs(state):
            chance = point.chances[arc.token] if predicts and tokens else 1.0
            after = behaviour.step(point, arc.token)
            visit = Visit((*tokens, arc.token), arc, after, weight * chance)
            yield visit
            if (arc.target, after.memory) not in seen:
                seen.add((arc.target, after.memory))
                waiting.append(visit)


def _pumped(conjecture: Conjecture, times: int) -> Iterator[list[Arc]]:
    """Long runs of one token and then of another, which no finite guess at a counter survives."""
    opening = conjecture.arcs(conjecture.start)[:1]
    firsts = conjecture.arcs(opening[0].target)[:_MOST_PUMPED] if opening else []
    for first, turn in product(firsts, range(1, _MOST_PUMPED)):
        walk, run = [*opening, first], 1
        while len(walk) < 3 * times and (arcs := conjecture.arcs(walk[-1].target)):
            again = [arc for arc in arcs if arc.token == walk[-1].token]
            others = [arc for arc in arcs if arc.token != walk[-1].token]
            if again and (run < times or not others):
                walk.append(again[0])
                run += 1
            else:
                walk.append(others[turn % len(others)])
                run = 1
        yield walk


def near_visits(behaviour: Behaviour, conjecture: Conjecture) -> Iterator[Visit]:
    return islice(visits(behaviour, conjecture), _NEAR_VISITS * len(behaviour.symbols))


def counterexample(
    behaviour: Behaviour, conjecture: Conjecture, threshold: float, states: int = 0
) -> tuple[int, ...] | None:
    """An input after which the network allows other things than the guess. None is no proof."""
    for visit in near_visits(behaviour, conjecture):
        if visit.point.label(threshold) != visit.arc.label:
            return visit.tokens
    found = []
    for walk in chain(conjecture.walks(_WALK_STEPS), _pumped(conjecture, _LEAST_PUMPING + states)):
        point = behaviour.start
        for taken, arc in enumerate(walk, 1):
            point = behaviour.step(point, arc.token)
            if point.label(threshold) != arc.label:
                found.append(tuple(arc.token for arc in walk[:taken]))
                break
    return min(found, key=len, default=None)
