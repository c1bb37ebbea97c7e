"""One line through the grammar, with a mend for each usual slip."""

import re
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, Tree
from lark.exceptions import UnexpectedInput, UnexpectedToken

from mdlang.errors import InputError
from mdlang.files import shipped
from mdlang.language.lines import Line
from mdlang.network import ACTIVATIONS


class Call(NamedTuple):
    name: Token
    arguments: list[list["Monomial"]]


class Monomial(NamedTuple):
    """Factors joined by `*`, with the signs before them multiplied out."""

    sign: int
    factors: list[Token | Call]


class _Sums(Transformer[Token, Any]):
    def call(self, children: list[Any]) -> Call:
        return Call(children[0], children[1:])

    def term(self, children: list[Any]) -> Monomial:
        return Monomial(-1 if children[0] == "-" else 1, children[1:])

    def sum(self, children: list[Any]) -> list[Monomial]:
        signs = ["+", *children[1::2]]
        return [
            Monomial(-term.sign, term.factors) if sign == "-" else term
            for sign, term in zip(signs, children[::2], strict=True)
        ]


@cache
def _parser() -> Lark:
    grammar = (shipped("grammars") / "mdl.lark").read_text(encoding="utf-8")
    return Lark(
        grammar,
        parser="lalr",
        lexer="basic",
        start=["unit_line", "header_line"],
        transformer=_Sums(),
    )


def parts_of(line: Line, rule: str) -> list[Any]:
    """The children of the grammar's rule, None for each optional one that is absent."""
    try:
        tree: Tree[Token] = _parser().parse(line.text, start=rule)
    except UnexpectedInput as error:
        raise _explained(error, line, rule) from None
    return tree.children


def error_at(line: Line, item: Token | Call, message: str, mend: str | None = None) -> InputError:
    token = item.name if isinstance(item, Call) else item
    return InputError(message, line.place(token.column), mend)


def brief(text: str, most: int = 40) -> str:
    """A user's word as it may stand in a message."""
    shown = "".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in text[:most])
    return shown + "..." * (len(text) > most)


_LOOK_ALIKES = {
    **dict.fromkeys("\u2212\u2013\u2014", "-"),
    **dict.fromkeys("\u00d7\u00b7\u22c5", "*"),
    **dict.fromkeys("\u201c\u201d\u201e\u2018\u2019", '"'),
}


def look_alike_mend(text: str) -> str | None:
    """For the signs that a word processor or a PDF puts in place of typed ones."""
    odd = next((sign for sign in _LOOK_ALIKES if sign in text), None)
    return odd and f"type a plain {_LOOK_ALIKES[odd]} in place of {odd}"


# Each pattern is matched on the text around the fault, whose place is marked by a newline.
_ANY_LINE = (
    (r'\n"([^"\\]|\\.)*$', 'close the text with a double quote: "a"'),
    (r"\n'", 'put text in double quotes: "a"'),
    (r"\n(//|%)", "a comment starts with #"),
    (r"\n;", "write one statement a line, with no semicolon"),
)
_UNIT_LINE = (
    (r"^\s*\w+\s*\n", 'name the unit with a word that starts with a letter, as in: input one "1"'),
    (r"\n(\^|\*\*)|\*\n\*", "there are no powers: use square(x), or prod(x, y)"),
    (r"[^0-9\s]\s*\n/", "put the weight first, as in 1/2*x"),
    (r"[0-9]\s*\n[/.]", "a weight is a whole number, a decimal, or a fraction of whole numbers"),
    (r"[0-9]\n,[0-9]", "write a decimal with a point, as in 0.5"),
    (r"=.*(?<!\w)[0-9]+\s*\n[^\W\d]", "put * between a weight and a name, as in 2*x"),
    (r"\n\(", "brackets only follow an activation, prev or prod: multiply the sum out"),
    (rf"(?i)\b({'|'.join(ACTIVATIONS)}|prev)\s+\n\w", "add brackets, as in relu(x) or prev(x)"),
    (r"\n\)", "this bracket closes nothing, or a term is missing before it"),
    (r"=.*[\w)]\s*\n[\w.]", "put + or - between terms"),
    (r"^[^=]*\n", 'a line is: ROLE NAME "SYMBOL" = EXPRESSION, the last two optional'),
    (r"[-+*=,]\s*\n(#|$)", "finish the expression on this line"),
)
_HEADER_LINE = (
    (r"(?i)^\s*outputs\b", "a unit's line starts with output, not outputs"),
    (r"(?i)^\s*inputs\b", "a unit's line starts with input, not inputs"),
    (r"\n", 'settings go in brackets, as in: task counting(pattern = "a^n b^n")'),
)


def _explained(error: UnexpectedInput, line: Line, rule: str) -> InputError:
    token = error.token if isinstance(error, UnexpectedToken) else None
    has_ended = token is not None and token.type in ("$END", "COMMENT")
    is_end = token is not None and token.type == "$END"
    offset = len(line.text.rstrip()) if is_end else error.pos_in_stream or 0
    found = "end of line" if has_ended else brief(token or line.text[offset])
    around = f"{line.text[max(0, offset - 300) : offset]}\n{line.text[offset : offset + 300]}"
    slips = _ANY_LINE + (_UNIT_LINE if rule == "unit_line" else _HEADER_LINE)
    mend = next((mend for pattern, mend in slips if re.search(pattern, around)), None)
    if isinstance(error, UnexpectedToken) and (has_ended or found in (")", "]", "}")):
        for name, bracket in (("RPAR", ")"), ("RSQB", "]"), ("RBRACE", "}")):
            if name in error.accepts:
                mend = f"close the bracket with {bracket}"
    return InputError(f"unexpected {found}", line.place(offset + 1), look_alike_mend(found) or mend)
