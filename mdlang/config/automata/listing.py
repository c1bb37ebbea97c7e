"""An automaton as a file lists it, with the line of each part."""

import unicodedata
from collections import defaultdict

from mdlang import limits
from mdlang.config.tasks import Automaton
from mdlang.errors import InputError, Place
from mdlang.graphs import reachable
from mdlang.interface.symbols import HASH
from mdlang.network import BOUNDARY

EMPTY_STRING = {"<eps>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@", "\N{GREEK SMALL LETTER EPSILON}"}
_WILD = {"@_IDENTITY_SYMBOL_@", "@_UNKNOWN_SYMBOL_@"}
_DETERMINISE = "the automaton must be deterministic, as fstrmepsilon and fstdeterminize make it"


class Listing:
    def __init__(self, file: str, text: str) -> None:
        self._file, self.text, self._lines = file, text, text.split("\n")
        self.start: str | None = None
        self.accepting: dict[str, int] = {}  # with the line that says so
        self._moves: dict[tuple[str, str], tuple[str, int]] = {}

    def error(self, line: int | None, message: str, mend: str | None = None) -> InputError:
        return InputError(message, self.place(line), mend)

    def place(self, line: int | None) -> Place:
        return Place(self._file, line, text=self._lines[line - 1] if line else "")

    def add_move(self, line: int, source: str, symbol: str, target: str) -> None:
        symbol = HASH if symbol == BOUNDARY else unicodedata.normalize("NFC", symbol)
        if symbol in EMPTY_STRING:
            raise self.error(line, "this transition reads no symbol", _DETERMINISE)
        if symbol in _WILD or symbol.split() != [symbol]:
            raise self.error(line, f"{symbol[:40]!r} is not one symbol", "name each that it reads")
        other, first = self._moves.setdefault((source, symbol), (target, line))
        if other != target:
            message = f"the state {source} has another transition on {symbol!r}, on line {first}"
            raise self.error(line, message, _DETERMINISE)

    def task(self) -> Automaton:
        """Without the states from which no string is accepted, which only stand for rejection."""
        if not self._moves or self.start is None:
            raise self.error(None, "there is no transition")
        sources, targets = defaultdict(list), defaultdict(list)
        for (source, _), (target, _) in self._moves.items():
            sources[target].append(source)
            targets[source].append(target)
        states = {*sources, *targets}
        limits.require_within(len(states), limits.TASK_STATES, "states", self.place(None))
        for state, line in self.accepting.items():
            if state not in states:
                raise self.error(line, f"no transition names the state {state[:40]}")
        live = set(reachable(self.accepting, sources.__getitem__))
        live &= set(reachable([self.start], targets.__getitem__))
        rows = [(s, symbol, t) for (s, symbol), (t, _) in self._moves.items() if {s, t} <= live]
        if not rows:
            mend = "an .att file lists each accepting state alone on a line; DOT has doublecircle"
            raise self.error(None, "no string of a symbol or more is accepted", mend)
        accepting = tuple(state for state in self.accepting if state in live)
        unused = {symbol for _, symbol in self._moves} - {symbol for _, symbol, _ in rows}
        return Automaton(tuple(rows), accepting, self.start, (*sorted(unused),), recognise=True)
