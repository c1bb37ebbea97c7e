"""Languages in which a string comes twice, the second time as it was or reversed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from mdlang.config.tasks import Language
from mdlang.explanation.patterns import String
from mdlang.explanation.phrases import listed, symbol_in_prose
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, Change, Machine, Move, Peek, Store
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.task import Task

_STATES = _BEFORE, _FIRST, _SECOND = "before", "first", "second"


class Copying(Language, frozen=True, tag="copying"):
    """A string, a `mark`, and the string with each symbol changed to its partner in `pairs`.

    No task file can say it.
    """

    pairs: tuple[tuple[str, str], ...]
    mark: str | None
    is_reversed: bool
    may_be_empty: bool

    @property
    def text(self) -> str:
        second = "w" if all(old == new for old, new in self.pairs) else "w'"
        mark = [symbol_in_prose(self.mark) if self.mark != "w" else '"w"'] if self.mark else []
        return " ".join(["w", *mark, f"reverse({second})" if self.is_reversed else second])

    @property
    def terms(self) -> str:
        """What its text leaves unsaid."""
        olds, news = (listed(map(symbol_in_prose, side)) for side in zip(*self.pairs, strict=True))
        string = "any string" if self.may_be_empty else "any non-empty string"
        changed = f", where w' has {news} in their places" if olds != news else ""
        return f"for {string} w of {olds}{changed}"

    def language(self) -> Task:
        store: Store = "stack" if self.is_reversed else "queue"

        def move(source: str, symbol: str, target: str, change: Change, *guard: Peek) -> Move:
            plain = Move(source, (symbol,), target, Fraction(1), guard)
            return (
                replace(plain, stack=change) if self.is_reversed else replace(plain, queue=change)
            )

        def repeating(source: str) -> list[Move]:
            return [
                move(source, new, _SECOND, Change(pop=True), Peek((old,), store))
                for old, new in self.pairs
            ]

        moves = [*repeating(_SECOND), move(_SECOND, END[0], _BEFORE, Change(), Peek((), store))]
        for state in (_BEFORE, _FIRST):
            own = [move(state, old, _FIRST, Change(push=(old,))) for old, _ in self.pairs]
            may_turn = state == _FIRST or self.may_be_empty
            if may_turn and self.mark:
                own.append(move(state, self.mark, _SECOND, Change()))
            elif may_turn:
                own += repeating(state) if state == _FIRST else [Move(state, END, _BEFORE)]
            moves += (replace(each, odds=Fraction(1, len(self.pairs) + may_turn)) for each in own)
        stack, queue = ("heard", None) if self.is_reversed else (None, "heard")
        machine = Machine("copying", _STATES, tuple(moves), stack=stack, queue=queue)
        symbols = {symbol for each in moves for symbol in each.symbols}
        return MachineTask(Alphabet.of_language(symbols), machine)


def copyings(strings: Sequence[String], symbols: Sequence[str]) -> Iterator[Copying]:
    """Those that the strings with one symbol on each side suggest."""
    width = 3 if strings and len(strings[0]) % 2 else 2
    least = [string for string in strings if len(string) == width]
    pairs = tuple((symbols[string[0]], symbols[string[-1]]) for string in least)
    marks = {symbols[string[1]] for string in least if width == 3}
    olds = {old for old, _ in pairs}
    turning = marks or {new for _, new in pairs}
    if len(olds) == len(pairs) > 1 >= len(marks) and olds.isdisjoint(turning):
        for is_reversed in (True, False):
            yield Copying(pairs, min(marks, default=None), is_reversed, len(strings[0]) < width)
