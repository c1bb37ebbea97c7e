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


class Indexed(NamedTuple):
    """`name[words]`."""

    name: Token
    words: list[Token]


class Monomial(NamedTuple):
    """Factors joined by `*`, with the signs before them multiplied out."""

    sign: int
    factors: list[Token | Call | Indexed]


class _Sums(Transformer[Token, Any]):
    def call(self, children: list[Any]) -> Call:
        return Call(children[0], children[1:])

    def member(self, children: list[Any]) -> Indexed:
        return Indexed(*children)

    def words(self, children: list[Token]) -> list[Token]:
        return children

    def term(self, children: list[Any]) -> Monomial:
        return Monomial(-1 if children[0] == "-" else 1, children[1:])

    def sum(self, children: list[Any]) -> list[Monomial]:
        signs = ["+", *children[1::2]]
        return [
            Monomial(-term.sign, term.factors) if sign == "-" else term
            for sign, term in zip(signs, children[::2], strict=True)
        ]


class _Lists(Transformer[Token, Any]):
    def words(self, children: list[Any]) -> list[Any]:
        return children

    guard = actions = form = term = first_term = words


_UNIT_RULES = ("unit_line", "family_line", "header_line")
_MACHINE_RULES = tuple(
    f"{kind}_line" for kind in ("words", "class", "exceptions", "test", "accept", "say", "move")
)


@cache
def _parser(for_units: bool) -> Lark:
    """The lexer is contextual, so `for` and `if` stay free as the names of units."""
    return Lark.open(
        str(shipped("grammars") / ("mdl.lark" if for_units else "machine.lark")),
        parser="lalr",
        start=list(_UNIT_RULES if for_units else _MACHINE_RULES),
        transformer=_Sums() if for_units else _Lists(),
    )


def parts_of(line: Line, rule: str) -> list[Any]:
    """The children of the grammar's rule, None for each optional one that is absent."""
    try:
        tree: Tree[Token] = _parser(rule in _UNIT_RULES).parse(line.text, start=rule)
    except UnexpectedInput as error:
        raise _explained(error, line, rule) from None
    return tree.children


def tokens_of(line: Line, rule: str) -> list[Token]:
    """Of a line that parses."""
    return _parser(rule in _UNIT_RULES).parse_interactive(line.text, start=rule).exhaust_lexer()


def error_at(
    line: Line, item: Token | Call | Indexed, message: str, mend: str | None = None
) -> InputError:
    token = item if isinstance(item, Token) else item.name
    return InputError(message, line.place(token.column), mend)


def brief(text: str, most: int = 40) -> str:
    """A user's word as it may stand in a message."""
    shown = "".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in text[:most])
    return f"{shown}..." if len(text) > most else shown


_LOOK_ALIKES = {
    **dict.fromkeys("\u2212\u2013\u2014", "-"),
    "\u2192": "->",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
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
    (r"\n//|(^|\s)\n%(?!\s*[0-9])", "a comment starts with #"),
    (r"\n;", "write one statement a line, with no semicolon"),
)
_UNIT_LINE = (
    (r"^\s*\w+\s*\n", 'name the unit with a word that starts with a letter, as in: input one "1"'),
    (r"^[^=]*\n\+=", "write =, or add to symbols' outputs as in: output[a b] += x"),
    (r"(?i)\nfor\b", "only a family has a loop, as in: unit seen[x] = x for x in symbols"),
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
_FAMILY_LINE = (
    (r"(?i)\bfor\s.*\n", "end the line as in: for x in voiced, y in voiceless"),
    (r"\[[^\]]*\n,", "put only spaces between symbols"),
    (r"^[^=]*\n", "write it as in: output[x] += prev(x) for x in symbols"),
)
_LIST_LINE = (
    (r"\n,", "put only spaces between symbols or names"),
    (r"(?i)^\s*(machine|state)\b.*\n[:{]", "remove it: the lines below belong to this one"),
    (r"(?i)^\s*counter\b.*\n=", "a counter always starts at 0"),
    (r"(?i)^\s*(machine|state|counter|stack|queue)\b", "follow the keyword with a name alone"),
    (r"(?i)^\s*class\b[^=]*\n", "write it as in: class voiced = b d g"),
    (r"^\s*\w+\s*\n[=:]", "list the symbols right after the keyword, as in: symbols a b"),
    (r"\n[^#]", 'a symbol that is a sign or a keyword goes in quotes: "("'),
    (r"\n", "list the symbols, with spaces between them"),
)
_MACHINE_LINE = (
    (r"=\n=|\n==", "write one = to compare, as in: if n = 0"),
    (r"=\n>|\n=>", "write the arrow as ->"),
    (r"\n&", "join tests with: and"),
    (r"(?i)\n(or\b|\|)", "there is no `or`: write a line for each case"),
    (r"->\s*(\n|\w+\s*\n)", "a move ends with its state, as in: a if n > 0: n -= 1 -> next"),
    (r"\w\s*\n(\+\+|--)", "count as in: n += 1"),
    (r"(?i)\b(pop|dequeue)\s+\n\w", "pop takes no symbol: test for it, as in: b if top a: pop"),
    (r"(?i)\bodds\s*\n", "odds are a number above 0, as in: odds 4"),
    (r"(?i):\s*[0-9]+\s*\n", "write a chance as odds, as in: a: odds 4"),
    (r"(?i):.*\nif\b", "the guard comes before the colon, as in: b if n > 0: n -= 1"),
    (r":\s*\n", "put an action after the colon, or leave the colon out"),
    (r"\n%", "a guard has no remainders: give the machine a state for each"),
    (r"^[^<=>]*[0-9]\n[./]", "write a chance as odds, as in: a: odds 1/2"),
    (r"[0-9]\n[./]", "counters are whole numbers"),
    (r"(?i)\b(top|front)\s*\n", 'name the entry, as in: if top "("'),
    (r":.*\n", "commas join the actions: odds 4, n += 1, push, pop, enqueue, dequeue, say"),
    (r"(?i)\bif\b.*\n", 'a test is as in: n > 0, top "(", empty; actions come after a colon'),
    (r"\n,", "put only spaces between symbols"),
    (r"(?i)^\s*test\b", "write it as in: test balanced if n = 0"),
    (r"(?i)^\s*(accept|say)\b", "write it as in: accept if n = 0, or: say a"),
    (r"\n[-+]?=", "put a colon before the actions, as in: a: n += 1"),
    (r"\n", 'a move is SYMBOLS if GUARD: ACTIONS -> STATE, and a sign goes in quotes: "("'),
)
_SLIPS = {
    "unit_line": _UNIT_LINE,
    "family_line": _FAMILY_LINE + _UNIT_LINE,
    "header_line": _HEADER_LINE,
    "words_line": _LIST_LINE,
    "class_line": _LIST_LINE,
    "exceptions_line": ((r"\n", "give the rate as a number, as in: exceptions 1/64"),),
}


def _explained(error: UnexpectedInput, line: Line, rule: str) -> InputError:
    token = error.token if isinstance(error, UnexpectedToken) else None
    has_ended = token is not None and token.type in ("$END", "COMMENT")
    is_end = token is not None and token.type == "$END"
    offset = len(line.text.rstrip()) if is_end else error.pos_in_stream or 0
    found = "end of line" if has_ended else brief(token or line.text[offset])
    around = f"{line.text[max(0, offset - 300) : offset]}\n{line.text[offset : offset + 300]}"
    slips = _ANY_LINE + _SLIPS.get(rule, _MACHINE_LINE)
    mend = next((mend for pattern, mend in slips if re.search(pattern, around)), None)
    if isinstance(error, UnexpectedToken) and (has_ended or found in (")", "]", "}")):
        for name, bracket in (("RPAR", ")"), ("RSQB", "]"), ("RBRACE", "}")):
            if name in error.accepts:
                mend = f"close the bracket with {bracket}"
    return InputError(f"unexpected {found}", line.place(offset + 1), look_alike_mend(found) or mend)
