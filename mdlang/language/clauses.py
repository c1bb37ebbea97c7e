"""The lines of grammars/machine.lark: parsed, and as cells of text."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from lark import Token

from mdlang.errors import InputError
from mdlang.language.lines import HEADER_KEYWORDS, Line
from mdlang.language.syntax import parts_of, tokens_of
from mdlang.network import ROLES

LISTING = ("symbols", "reads", "writes")
FILE_KEYWORDS = (*ROLES, *HEADER_KEYWORDS, *LISTING, "class", "exceptions", "machine")
_DECLARING = ("counter", "stack", "queue", "state")
MACHINE_KEYWORDS = (*_DECLARING, "test", "accept", "say")
INDENT = "  "
MOVE = "move"

_RULES = {
    **dict.fromkeys((*LISTING, *_DECLARING, "machine"), "words_line"),
    **{kind: f"{kind}_line" for kind in ("class", "exceptions", "test", "accept", "say", MOVE)},
}
_AS_TYPED = ("WORD", "STRING", "NUMBER", "COMMENT")
_WITH_TARGET = re.compile(r"(.{1,200})->\s*(\w+)\s*", re.ASCII)


class Clause(NamedTuple):
    """`kind` is the line's keyword, or `MOVE`. `children` are the grammar's, less the keyword."""

    line: Line
    kind: str
    children: list[Any]


class Row(NamedTuple):
    """`HEAD: ACTIONS -> TARGET`, of which most lines have only the head."""

    depth: int
    head: str
    actions: str = ""
    target: str = ""
    comment: str = ""


def read_clause(line: Line) -> Clause:
    kind = line.keyword if line.keyword in _RULES else MOVE
    found = _WITH_TARGET.fullmatch(line.text) if kind == MOVE else None
    if found and (before := _before_arrow(found[1])):
        return Clause(line, kind, [*before, Token("WORD", found[2], column=found.start(2) + 1)])
    children = parts_of(line, _RULES[kind])
    return Clause(line, kind, children[:-1] if kind == MOVE else children[1:-1])


@lru_cache(4_096)
def _before_arrow(text: str) -> list[Any] | None:
    """A move's symbols, guard and actions, which a large machine repeats from state to state."""
    try:
        *before, target, comment = parts_of(Line("", 0, text, ""), _RULES[MOVE])
    except InputError:
        return None
    return None if target or comment else before


def row_of(clause: Clause) -> Row:
    """The line as it was typed, but for its spaces and the letter case of its keywords."""
    tokens = tokens_of(clause.line, _RULES[clause.kind])
    comment = tokens.pop().rstrip() if tokens[-1].type == "COMMENT" else ""
    if clause.kind != MOVE:
        tokens[0] = tokens[0].update("KEYWORD")
    cells: dict[str, list[Token]] = {"": [], ":": [], "->": []}
    cell = cells[""]
    for token in tokens:
        if token in (":", "->"):
            cell = cells[token]
        else:
            cell.append(token)
    depth = 2 if clause.kind in (MOVE, "accept", "say") else int(clause.kind in MACHINE_KEYWORDS)
    head, actions, target = map(_spaced, cells.values())
    return Row(depth, head, actions, target, comment)


def _spaced(tokens: list[Token]) -> str:
    pieces, is_joined, after_operand = [], True, False
    for token in tokens:
        gap = "" if is_joined or token in (",", "*") else " "
        pieces.append(gap + (token if token.type in _AS_TYPED else token.lower()))
        is_joined = token == "*" or (token.type == "SIGN" and not after_operand)
        after_operand = token.type in _AS_TYPED
    return "".join(pieces)
