"""A grammar as finite control and a stack, where a bounded look ahead tells its parses apart.

Control holds the beginnings of the rows that are due, up to a symbol that cannot be empty, so it
alone gives the next token's chances. What all the rows end with waits on the stack.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

from mdlang import limits
from mdlang.machines.machine import Change, Machine, Move, Symbols
from mdlang.specs.grammar.parses import END, Due, Parses, normalised, total
from mdlang.specs.grammar.rules import Row
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.stacks import on_top, reach
from mdlang.specs.task import StateTooLargeError

_MOST_WORK = 20_000
_MOST_VISITS = 200_000
_LONGEST_ROW = 40
_LONGEST_CHANCE_BITS = 128


def machine_of(parses: Parses) -> MachineTask | None:
    """With no stack if that will do."""
    for stacked in (False, True):
        with suppress(StateTooLargeError):
            return _Builder(parses, stacked).task()
    return None


class _Builder:
    def __init__(self, parses: Parses, stacked: bool) -> None:
        self._parses, self._stacked = parses, stacked
        self._spelt, self._nullable = parses.grammar.rules.spelt, parses.grammar.nullable
        self._onward = cache(self._find_onward)
        self._move = cache(self._make_move)
        self._visits = 0
        self._names: dict[Due, str] = {}
        self._controls: dict[str, Due] = {}
        self._entries: dict[str, Row] = {}
        self._moves: list[Move] = []
        self._most_work = parses.work + _MOST_WORK
        self._first = self._name(frozenset([((parses.grammar.start, END), Fraction(1))]))

    def task(self) -> MachineTask:
        reach(self._first, self._moves_at)
        stack = "due" if self._entries else None
        machine = Machine("grammar", tuple(self._controls), tuple(self._moves), stack=stack)
        mean_steps = 1 + self._parses.grammar.mean_words
        return MachineTask(self._parses.alphabet, machine, mean_steps=mean_steps)

    def _moves_at(self, control: str, top: str) -> Iterator[Move]:
        for token, (_, pops) in self._onward(control).items():
            self._visits += 1
            self._require(self._visits <= _MOST_VISITS)
            move = self._move(control, token, top if pops else None)
            if token != END:
                yield move

    def _find_onward(self, control: str) -> dict[int, tuple[dict[Row, Fraction], bool]]:
        """What is due after each token, and whether some of that can be empty."""
        return {
            token: (rests, token != END and any(map(self._nullable.issuperset, rests)))
            for token, rests in self._parses.onward(self._controls[control]).items()
        }

    def _make_move(self, control: str, token: int, top: str | None) -> Move:
        rests, pop = self._onward(control)[token]
        self._parses.work += 2 * len(rests)
        self._require(self._parses.work <= self._most_work)
        move = Move(control, (self._parses.alphabet.tokens[token],), self._first, total(rests))
        if token != END:
            under = () if top is None else self._entries[top]
            after, push = self._split({row + under: chance for row, chance in rests.items()})
            guard = () if top is None else (on_top(top),)
            move = replace(move, target=self._name(after), guard=guard, stack=Change(pop, push))
        self._moves.append(move)
        return move

    def _split(self, rows: dict[Row, Fraction]) -> tuple[Due, Symbols]:
        """Control, and the longest shared ending that it can do without, as a stack entry."""
        self._require(max(map(len, rows)) <= _LONGEST_ROW)
        some = next(iter(rows))
        spare = min(
            len(row) - 1 - next(n for n, s in enumerate(row) if s not in self._nullable)
            for row in rows
        )
        for length in range(spare if self._stacked else 0, 0, -1):
            ending = some[-length:]
            if all(r[-length:] == ending for r in rows) and not self._nullable.issuperset(ending):
                entry = self._spelt(ending)
                self._require(self._entries.setdefault(entry, ending) == ending)
                kept = {row[:-length]: chance for row, chance in rows.items()}
                return normalised(kept), (entry,)
        return normalised(rows), ()

    def _name(self, due: Due) -> str:
        if due not in self._names:
            self._require(len(self._names) < limits.TASK_STATES)
            self._require(all(p.denominator.bit_length() <= _LONGEST_CHANCE_BITS for _, p in due))
            name = "before " + " | ".join(sorted(self._spelt(row) for row, _ in due))
            name += f" ({len(self._names)})" if name in self._controls else ""
            self._names[due], self._controls[name] = name, due
        return self._names[due]

    def _require(self, fits: bool) -> None:
        if not fits:
            raise StateTooLargeError("the grammar does not fit a machine")
