"""A deterministic machine with states, counters, a stack and a queue, and how it runs."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from mdlang.network import BOUNDARY

Store = Literal["stack", "queue"]
Relation = Literal["=", "!=", "<", "<=", ">", ">="]
HOLDS: dict[Relation, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# One symbol, or one for each of a move's own symbols, paired by position.
Symbols: TypeAlias = tuple[str, ...]
OTHER: Symbols = ()  # as a move's symbols: any on which no other move of the state is open
END: Symbols = (BOUNDARY,)
OWN: Symbols = ("",)  # stands for a move's own symbols, so that `push` is one action on them all


class Affine(NamedTuple):
    """`constant`, plus a machine's counters and then its amounts, each times its factor."""

    factors: tuple[int, ...]
    constant: int = 0

    @staticmethod
    def of(place: int, width: int, constant: int = 0) -> "Affine":
        """One of `width` numbers, plus a constant."""
        return Affine(tuple(int(n == place) for n in range(width)), constant)

    def at(self, numbers: Sequence[int]) -> int:
        return self.constant + sum(map(operator.mul, self.factors, numbers))


class Configuration(NamedTuple):
    """The top of the stack is its last entry, and the front of the queue its first."""

    state: str
    counters: tuple[int, ...] = ()
    stack: tuple[str, ...] = ()
    queue: tuple[str, ...] = ()

    def compared(self, form: Affine) -> int:
        """What a guard compares with 0."""
        return form.at(self.counters)


class Compare(NamedTuple):
    """A form of the counters stands in a relation to 0."""

    form: Affine
    relation: Relation

    def holds(self, at: Configuration) -> bool:
        return HOLDS[self.relation](at.compared(self.form), 0)


class Peek(NamedTuple):
    """An entry is next to be taken from a store or, with no entry, the store is empty."""

    entry: Symbols = ()
    store: Store = "stack"
    negated: bool = False

    def holds(self, at: Configuration) -> bool:
        next_out = at.stack[-1:] if self.store == "stack" else at.queue[:1]
        return (next_out == self.entry) != self.negated


Guard: TypeAlias = tuple[Compare | Peek, ...]  # all must hold
Answer: TypeAlias = Symbols | Affine  # an output's symbol, or the machine's value


def holds(guard: Guard, at: Configuration) -> bool:
    return all(test.holds(at) for test in guard)


class Change(NamedTuple):
    """A pop, which leaves an empty store as it is, comes before a push."""

    pop: bool = False
    push: Symbols = ()


KEEP = Change()


@dataclass(frozen=True)
class Move:
    """In the state `source`, where `guard` holds, read one of `symbols` and go to `target`.

    `update` has the new value of each counter, all from the old ones, or is empty to keep them.
    While the move is open, each of its symbols is predicted with its `odds`. `answer` is given on
    the step that takes it, from the new counters.
    """

    source: str
    symbols: Symbols
    target: str
    odds: Fraction | None = None
    guard: Guard = ()
    update: tuple[Affine, ...] = ()
    stack: Change = KEEP
    queue: Change = KEEP
    answer: Answer | None = None

    def lists(self) -> Iterator[Symbols]:
        """Those that are paired with its symbols where they have several."""
        yield from (test.entry for test in self.guard if isinstance(test, Peek))
        yield from (self.stack.push, self.queue.push)
        if self.answer and not isinstance(self.answer, Affine):
            yield self.answer

    def with_lists(self, change: Callable[[Symbols], Symbols]) -> "Move":
        answer = self.answer
        return replace(
            self,
            guard=tuple(
                test._replace(entry=change(test.entry)) if isinstance(test, Peek) else test
                for test in self.guard
            ),
            stack=self.stack._replace(push=change(self.stack.push)),
            queue=self.queue._replace(push=change(self.queue.push)),
            answer=answer if not answer or isinstance(answer, Affine) else change(answer),
        )

    def on(self, symbols: Symbols) -> "Move":
        """The same move for some of its symbols, in any order."""
        if symbols == self.symbols:
            return self
        if not self.is_paired:
            return replace(self, symbols=symbols)
        places = [self._places[symbol] for symbol in symbols]

        def picked(paired: Symbols) -> Symbols:
            return tuple(paired[place] for place in places) if len(paired) > 1 else paired

        return replace(self.with_lists(picked), symbols=symbols)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {symbol: place for place, symbol in enumerate(self.symbols)}

    @cached_property
    def is_paired(self) -> bool:
        return any(len(paired) > 1 for paired in self.lists())

    @cached_property
    def singles(self) -> tuple["Move", ...]:
        """A move for each of its symbols."""
        return tuple(self.on((symbol,)) for symbol in self.symbols) or (self,)

    def after(self, at: Configuration, amounts: Sequence[int] = ()) -> Configuration:
        """Of a move that pairs nothing."""
        numbers = (*at.counters, *amounts)
        return Configuration(
            self.target,
            tuple(form.at(numbers) for form in self.update) or at.counters,
            (at.stack[:-1] if self.stack.pop else at.stack) + self.stack.push,
            (at.queue[1:] if self.queue.pop else at.queue) + self.queue.push,
        )


class Output(NamedTuple):
    """An answer that is given, times `odds`, after every step that ends in `state`."""

    state: str
    answer: Answer
    guard: Guard = ()
    odds: Fraction = Fraction(1)

    @property
    def accepts(self) -> bool:
        """Whether its answer is the number 1."""
        answer = self.answer
        return isinstance(answer, Affine) and answer.constant == 1 and not any(answer.factors)


@dataclass(frozen=True)
class Machine:
    """It starts in the first of `states`, with its counters at 0 and its stores empty.

    A # at the very first step only starts it. On a symbol for which no move is open it is stuck:
    it is in no state from then on, and says nothing. `stack` and `queue` are names, where it has
    them. `amounts` are the inputs whose numbers it adds up, and `tests` are guards that units read.
    """

    name: str
    states: tuple[str, ...]
    moves: tuple[Move, ...]
    counters: tuple[str, ...] = ()
    stack: str | None = None
    queue: str | None = None
    outputs: tuple[Output, ...] = ()
    tests: tuple[tuple[str, Guard], ...] = ()
    amounts: tuple[str, ...] = ()

    @property
    def start(self) -> Configuration:
        return Configuration(self.states[0], (0,) * len(self.counters))

    @property
    def width(self) -> int:
        """The number of factors in each of its forms."""
        return len(self.counters) + len(self.amounts)

    @property
    def stores(self) -> dict[Store, str]:
        named: dict[Store, str | None] = {"stack": self.stack, "queue": self.queue}
        return {store: name for store, name in named.items() if name}

    @cached_property
    def predicts(self) -> bool:
        """Either all of its moves have odds, or none."""
        return any(move.odds is not None for move in self.moves)

    @cached_property
    def has_value(self) -> bool:
        said = [*(move.answer for move in self.moves), *(each.answer for each in self.outputs)]
        return any(isinstance(answer, Affine) for answer in said)

    @property
    def readable(self) -> list[str]:
        """The names by which units may read it."""
        value = [self.name] if self.has_value else []
        return [*value, *self.counters, *(name for name, _ in self.tests), *self.states]

    @property
    def guards(self) -> list[Guard]:
        """Those of its moves, outputs and tests."""
        of_moves = [move.guard for move in self.moves]
        return [*of_moves, *(each.guard for each in self.outputs), *(g for _, g in self.tests)]

    def with_state_names(self, names: Mapping[str, str]) -> "Machine":
        """`names` has a new one for each state."""
        return replace(
            self,
            states=tuple(names[state] for state in self.states),
            moves=tuple(
                replace(m, source=names[m.source], target=names[m.target]) for m in self.moves
            ),
            outputs=tuple(output._replace(state=names[output.state]) for output in self.outputs),
        )

    def entries(self, store: Store) -> list[str]:
        """What may be on a store, in sorted order."""
        changes = (move.stack if store == "stack" else move.queue for move in self.moves)
        return sorted({entry for change in changes for entry in change.push})

    @cached_property
    def moves_from(self) -> Mapping[str, Sequence[Move]]:
        leaving: dict[str, list[Move]] = {state: [] for state in self.states}
        for move in self.moves:
            leaving[move.source].append(move)
        return leaving

    @cached_property
    def outputs_in(self) -> Mapping[str, Sequence[Output]]:
        said: dict[str, list[Output]] = {state: [] for state in self.states}
        for output in self.outputs:
            said[output.state].append(output)
        return said

    @cached_property
    def table(self) -> Mapping[tuple[str, Symbols], Sequence[Move]]:
        """The moves of one symbol each, by state and that symbol, or `OTHER`."""
        cells = defaultdict(list)
        for move in self.moves:
            for single in move.singles:
                cells[move.source, single.symbols].append(single)
        return dict(cells)

    def open_move(self, at: Configuration, symbol: str) -> Move | None:
        for symbols in ((symbol,), OTHER):
            for move in self.table.get((at.state, symbols), ()):
                if holds(move.guard, at):
                    return move
        return None

    def odds(self, at: Configuration, symbols: Iterable[str]) -> dict[str, Fraction]:
        """Of those symbols that may come next. `other` never predicts the end."""
        moves = ((symbol, self.open_move(at, symbol)) for symbol in symbols)
        return {
            symbol: move.odds
            for symbol, move in moves
            if move and move.odds and (move.symbols or symbol != BOUNDARY)
        }

    def answers(self, at: Configuration, taken: Move | None = None) -> dict[str | None, Fraction]:
        """What is added to each output's symbol, and under None its value, on reaching `at`."""
        said = [(o.answer, o.odds) for o in self.outputs_in[at.state] if holds(o.guard, at)]
        if taken and taken.answer is not None:
            said.append((taken.answer, Fraction(1)))
        totals: dict[str | None, Fraction] = defaultdict(Fraction)
        for answer, odds in said:
            if isinstance(answer, Affine):
                totals[None] += odds * answer.at(at.counters)
            else:
                totals[answer[0]] += odds
        return totals
