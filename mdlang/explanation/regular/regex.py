"""A regular expression for a small automaton, by eliminating its states."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mdlang.interface.symbols import all_characters
from mdlang.machines.machine import Machine
from mdlang.machines.minimising import grouped

_MOST_STATES = 16
_LONGEST = 70
_FEWEST_IN_A_CLASS = 3
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]()|\s]")


class _Piece(NamedTuple):
    """`text`, which can take a repeat as it stands, from `least` to `most` times; None is any."""

    text: str
    least: int = 1
    most: int | None = 1
    options: tuple["_Row", ...] = ()  # where it is a choice


_Row = tuple[_Piece, ...]


class _TooLongError(Exception):
    pass


def regex_of(acceptor: Machine) -> str | None:
    """Of a recogniser without guards, whose outputs are its accepting states. None unless short."""
    states, moves = list(acceptor.states), grouped(acceptor).moves
    if len(states) > _MOST_STATES:
        return None
    writer = _Writer("" if all_characters(s for move in moves for s in move.symbols) else " ")
    begin, end = object(), object()
    paths: dict[tuple[object, object], _Row] = {(begin, states[0]): ()}

    def add(source: object, target: object, row: _Row) -> None:
        old = paths.get((source, target))
        paths[source, target] = row if old is None else writer.either(old, row)

    def tangle(state: str) -> int:
        others = [ends for ends in paths if ends[0] != ends[1]]
        return sum(ends[0] == state for ends in others) * sum(ends[1] == state for ends in others)

    try:
        for move in moves:
            for piece in writer.symbols(move.symbols):
                add(move.source, move.target, (piece,))
        for output in acceptor.outputs:
            add(output.state, end, ())
        while states:
            states.remove(state := min(reversed(states), key=tangle))
            loop = writer.repeated(paths.pop((state, state), ()), None)
            into = {ends[0]: paths.pop(ends) for ends in list(paths) if ends[1] == state}
            out = {ends[1]: paths.pop(ends) for ends in list(paths) if ends[0] == state}
            for before, first in into.items():
                for after, second in out.items():
                    add(before, after, _merged((*first, *loop, *second)))
        whole = paths.get((begin, end))
        return writer.text(whole, bare=True) if whole else None
    except _TooLongError:
        return None


def _merged(pieces: Iterable[_Piece]) -> _Row:
    """`a a*` is `a+`."""
    row = []
    for _, group in groupby(pieces, lambda piece: piece.text):
        run = list(group)
        mosts = [piece.most for piece in run]
        most = None if None in mosts else sum(filter(None, mosts))
        row.append(run[0]._replace(least=sum(piece.least for piece in run), most=most))
    return tuple(row)


class _Writer(NamedTuple):
    gap: str

    def symbols(self, symbols: Sequence[str]) -> list[_Piece]:
        """Several characters are one class."""
        if self.gap or len(symbols) < _FEWEST_IN_A_CLASS:
            return [_Piece(_SPECIAL.sub(r"\\\g<0>", symbol)) for symbol in symbols]
        return [_Piece(f"[{''.join(_ranges(symbols))}]")]

    def either(self, first: _Row, second: _Row) -> _Row:
        if first[:1] == second[:1]:
            return _merged((*first[:1], *self.either(first[1:], second[1:]))) if first else ()
        if first[-1:] == second[-1:]:
            return _merged((*self.either(first[:-1], second[:-1]), first[-1]))
        if not first or not second:
            return self.repeated(first or second, 1)
        options = tuple(option for row in (first, second) for option in _options(row))
        return (_Piece("(" + "|".join(map(self.text, options)) + ")", options=options),)

    def repeated(self, row: _Row, most: int | None) -> _Row:
        """From no times to `most`."""
        if not row:
            return ()
        if len(row) == 1 and row[0].least <= 1:
            return (row[0]._replace(least=0, most=most and row[0].most),)
        return (_Piece(f"({self.text(row)})", 0, most),)

    def text(self, row: _Row, bare: bool = False) -> str:
        if bare and len(_options(row)) > 1:
            return self.text(row)[1:-1]
        text = self.gap.join(map(self._piece, row))
        if len(text) > _LONGEST:
            raise _TooLongError
        return text

    def _piece(self, piece: _Piece) -> str:
        text, least, most, _ = piece
        signs = {(1, 1): "", (0, 1): "?", (0, None): "*", (1, None): "+"}
        if (least, most) in signs:
            return text + signs[least, most]
        if least == most == 2 and len(text) == 1:
            return text + self.gap + text
        return f"{text}{{{least}}}" if least == most else f"{text}{{{least},{most or ''}}}"


def _ranges(characters: Sequence[str]) -> Iterator[str]:
    """As in a-z."""
    for _, group in groupby(enumerate(sorted(characters)), lambda each: ord(each[1]) - each[0]):
        run = [re.escape(character) for _, character in group]
        yield f"{run[0]}-{run[-1]}" if len(run) > _FEWEST_IN_A_CLASS else "".join(run)


def _options(row: _Row) -> tuple[_Row, ...]:
    is_choice = len(row) == 1 and row[0].options and row[0].least == row[0].most == 1
    return row[0].options if is_choice else (row,)
