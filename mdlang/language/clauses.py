"""The lines of grammars/machine.lark: parsed, and as cells of text."""

from typing import Any, NamedTuple

from lark import Token

from mdlang.language.header import KEYWORDS
from mdlang.language.lines import Line
from mdlang.language.syntax import parts_of, tokens_of
from mdlang.network import ROLES

LISTING = ("symbols", "reads", "writes")
FILE_KEYWORDS = (*ROLES, *KEYWORDS, *LISTING, "class", "exceptions", "machine")
_DECLARING = ("counter", "stack", "queue", "state")
MACHINE_KEYWORDS = (*_DECLARING, "test", "accept", "say")
INDENT = "  "
MOVE = "move"

_RULES = {
    **dict.fromkeys((*LISTING, *_DECLARING, "machine"), "words_line"),
    **{kind: f"{kind}_line" for kind in ("class", "exceptions", "test", "accept", "say", MOVE)},
}
_AS_TYPED = ("WORD", "STRING", "NUMBER", "COMMENT")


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
    children = parts_of(line, _RULES[kind])
    return Clause(line, kind, children[:-1] if kind == MOVE else children[1:-1])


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
