"""A file as numbered lines, measured against the limits before anything is parsed."""

import re
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError, Place
from mdlang.names import RESERVED
from mdlang.network import ROLES

MOST_LINES = 2 * limits.EDGES
MOST_PIECES = 7 * limits.EDGES
MOST_CLAUSE_PIECES = 2 * limits.EDGES  # in lists of symbols, and in machines
HEADER_KEYWORDS = ("format", "task", "code", "inputs", "outputs")
LINE_CHARACTERS = 1_000_000
NAME_LETTERS = 200

_LETTER = r"[^\s\x00-/:-@\[-^`{-\x7f]"  # as in the grammar's NAME
_FIRST_WORD = re.compile(rf"\s*+({_LETTER}{{,{NAME_LETTERS}}})")
_PIECE = re.compile(
    r'"(?:[^"\\]++|\\.)*+"?|#.*|(?P<open>[(\[{])|(?P<close>[)\]}])'
    rf"|(?P<number>[0-9][0-9.]*+(?:[eE][+-]?[0-9]++)?)|(?P<word>{_LETTER}++)"
)


class Line(NamedTuple):
    file: str
    number: int
    text: str
    keyword: str

    def place(self, column: int | None = None) -> Place:
        return Place(self.file, self.number, column, self.text)


def split_lines(text: str, file: str) -> list[Line]:
    limits.require_within(len(text), limits.NETWORK_BYTES, "bytes", Place(file))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    limits.require_within(text.count("\n"), MOST_LINES, "lines", Place(file))
    return [
        Line(file, number, line, _first_word(line))
        for number, line in enumerate(text.split("\n"), 1)
    ]


def _first_word(text: str) -> str:
    match = _FIRST_WORD.match(text)
    return match[1].lower() if match else ""


def is_remark(line: Line) -> bool:
    return line.text.lstrip()[:1] in ("", "#")


def check_sizes(lines: list[Line]) -> None:
    """Parsing is far slower than counting, so a file past a limit is refused unparsed."""
    units = names = pieces = clause_pieces = machine_units = others = 0
    for line in lines:
        if len(line.text) > LINE_CHARACTERS:
            raise _too_many("characters in a line", LINE_CHARACTERS, line, None)
        is_unit = line.keyword in ROLES
        is_clause = not is_unit and line.keyword not in HEADER_KEYWORDS and not is_remark(line)
        units += is_unit
        if line.keyword in ("accept", "say", "class"):
            others += 1
            limits.require_within(others, limits.UNITS, "accept, say and class lines", line.place())
        elif line.keyword == "machine" or (machine_units and is_clause):
            machine_units += 1  # each state, move, counter, store and test is a unit at least
        depth = 0
        for piece in _PIECE.finditer(line.text):
            kind, column = piece.lastgroup, piece.start() + 1
            pieces += 1
            clause_pieces += is_clause
            depth += (kind == "open") - (kind == "close")
            names += is_unit and kind == "word" and piece[0].lower() not in RESERVED
            if kind == "number" and len(piece[0]) > limits.WEIGHT_DIGITS:
                raise _too_many("digits in a weight", limits.WEIGHT_DIGITS, line, column)
            if depth > limits.NESTING:
                raise _too_many("nested brackets", limits.NESTING, line, column)
            if names - units > limits.EDGES:
                raise _too_many("edges", limits.EDGES, line, column)
            if pieces > MOST_PIECES:
                raise _too_many("words, numbers and brackets", MOST_PIECES, line, column)
            if clause_pieces > MOST_CLAUSE_PIECES:
                raise _too_many("words in lists and machines", MOST_CLAUSE_PIECES, line, column)
        if units + machine_units > limits.UNITS:
            raise _too_many("units", limits.UNITS, line, None)


def _too_many(what: str, limit: int, line: Line, column: int | None) -> InputError:
    return InputError(f"too many {what}: the limit is {limit:,}", line.place(column))
