"""Running a sequence again in exact arithmetic, as finely as a question about it needs."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from flint import arb, fmpq

from mdlang import exact
from mdlang.compiler import CheckedNetwork
from mdlang.scoring.stepper import PRECISIONS, Cells, Number, Stepper, is_small

Answer = TypeVar("Answer")
# From a step's kept values and a target, an answer; or None if the balls are too wide to tell.
Question = Callable[[list[exact.Real], int], Answer | None]
_MOST_KEPT_CELLS = 500_000
_MOST_HOPELESS = 10
_SHORT_RATIONAL = 256  # bits


@dataclass
class _Said:
    """A step's kept cells, and the answers that were worked out from them."""

    cells: tuple[Number, ...]
    answers: dict[tuple[Question[Any], int], Any] = field(default_factory=dict)


@dataclass
class _State:
    """`moves` is None for a state that is too long to be worth remembering."""

    cells: Cells
    moves: "dict[int, tuple[_Said, _State]] | None"


def _identity(value: Number) -> Hashable | None:
    """None for a long one."""
    if isinstance(value, arb):
        return (value.mid().man_exp(), value.rad().man_exp()) if value.is_finite() else "any"
    if isinstance(value, fmpq):
        return (int(value.p), int(value.q)) if value.height_bits() < _SHORT_RATIONAL else None
    return value if is_small(value) else None


def _key(values: Sequence[Number]) -> tuple[Hashable, ...] | None:
    key = tuple([x if type(x) is int and -256 < x < 256 else _identity(x) for x in values])
    return None if None in key else key


class _Graph:
    """The steps taken at one precision, so that sequences which meet share them."""

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        self.start = _State({}, {})
        self._states: dict[Hashable, _State] = {}
        self._said: dict[Hashable, _Said] = {}
        self._size = 0

    def move(self, state: _State, token: int, depth: int) -> tuple[_Said, _State]:
        if state.moves and token in state.moves:
            return state.moves[token]
        if self._size > _MOST_KEPT_CELLS:
            for known in (self.start, *self._states.values()):
                known.moves = {}
            self._states, self._said, self._size = {}, {}, 0
        kept, cells = self.stepper.step(state.cells, token, depth)
        said, after = _Said(kept), _State(cells, None)
        if (key := _key(kept)) is not None:
            said = self._said.setdefault(key, said)
        if (key := _key(list(cells.values()))) is not None:
            after = self._states.setdefault((*cells, *key), _State(cells, {}))
            if state.moves is not None:
                state.moves[token] = said, after
        self._size += (10 + len(kept) + len(cells)) * self.stepper.bits // PRECISIONS[0]
        return said, after


class Rerunner:
    """`undecided` has each step, by its place, at which no precision could answer a question."""

    def __init__(self, native: CheckedNetwork) -> None:
        schedule = native.schedule
        self.scales = [fmpq(schedule.scales[unit] or 1) for unit in schedule.keep]
        self.graph = cache(
            lambda level: _Graph(Stepper(schedule, native.inputs, PRECISIONS[level]))
        )
        self.undecided: set[int] = set()
        self.hopeless = 0  # sequences

    @property
    def levels(self) -> int:
        """The finest precisions are slow, so they are not tried in vain for ever."""
        return len(PRECISIONS) if self.hopeless < _MOST_HOPELESS else 2


class Rerun:
    """One sequence, which may still grow. It is run no further than the steps asked about."""

    def __init__(self, rerunner: Rerunner, tokens: Sequence[int]) -> None:
        self._rerunner, self._tokens, self._is_hopeless = rerunner, tokens, False
        self._begin(0)

    def _begin(self, level: int) -> None:
        self._level, self._graph = level, self._rerunner.graph(level)
        self._state, self._done = self._graph.start, 0
        self._asked: dict[int, _Said] = {}

    def _said(self, step: int) -> _Said:
        if step not in self._asked:
            if step < self._done:
                self._state, self._done = self._graph.start, 0
            for depth in range(self._done, step + 1):
                said, self._state = self._graph.move(self._state, self._tokens[depth], depth)
            self._asked[step], self._done = said, step + 1
        return self._asked[step]

    def ask(self, step: int, question: Question[Answer], target: int) -> Answer | None:
        while True:
            with exact.precision(PRECISIONS[self._level]):
                said = self._said(step)
                if (question, target) not in said.answers:
                    scaled = zip(said.cells, self._rerunner.scales, strict=True)
                    said.answers[question, target] = question([x / s for x, s in scaled], target)
            answer: Answer | None = said.answers[question, target]
            if answer is not None:
                return answer
            if self._is_hopeless:
                self._rerunner.undecided.add(step)
                return None
            # Where the finest fails, the rest of the sequence is not worth its cost.
            self._is_hopeless = self._level + 1 >= self._rerunner.levels
            self._rerunner.hopeless += self._is_hopeless
            self._begin(0 if self._is_hopeless else self._level + 1)
