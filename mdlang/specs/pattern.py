"""Reading the pattern of a counting task."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, UnexpectedInput

from mdlang import limits
from mdlang.errors import InputError
from mdlang.files import shipped
from mdlang.network import BOUNDARY

_EXAMPLE = "write blocks such as a^n b^2n or a^n b^m c^(n+m)"
_MOST_CHARACTERS = 2_000


@dataclass(frozen=True)
class Block:
    """`symbol`, repeated `constant` plus each variable times its factor."""

    symbol: str
    factors: dict[str, int]
    constant: int
    introduces: str | None


@cache
def _parser() -> Lark:
    return Lark(
        (shipped("grammars") / "pattern.lark").read_text("utf-8"), parser="lalr", regex=True
    )


def parse_pattern(pattern: str) -> list[Block]:
    limits.require_within(len(pattern), _MOST_CHARACTERS, "characters in a pattern")
    pattern = unicodedata.normalize("NFC", pattern)
    try:
        tree = _parser().parse(pattern)
    except UnexpectedInput as error:
        where = f"at character {error.column}" if error.column > 0 else "at its end"
        raise InputError(f"cannot read the pattern {pattern!r} {where}", mend=_EXAMPLE) from None
    blocks: list[Block] = []
    known: set[str] = set()
    last_end = -1
    for node in tree.children:
        assert not isinstance(node, Token)
        symbol, *terms = node.scan_values(lambda value: isinstance(value, Token))
        if symbol.start_pos == last_end:
            # a^nb could be a^n b, or a slip for a^(n+b); ab^n could be (ab)^n.
            raise InputError(
                f"the pattern {pattern!r} has no space before {str(symbol)!r}",
                mend=f"a symbol is one character, and blocks stand apart: {_EXAMPLE}",
            )
        letter = str(symbol)
        last_end = (terms or [symbol])[-1].end_pos or 0
        last_end += pattern[last_end : last_end + 1] == ")" and bool(terms)
        blocks.append(_block(letter, [str(term) for term in terms] or ["1"], known))
        known |= blocks[-1].factors.keys()
        if len(blocks) > 1 and blocks[-2].symbol == letter:
            raise InputError(f"neighbouring blocks of a pattern must differ: {letter!r} twice")
    limits.require_within(len(blocks), limits.PATTERN_BLOCKS, "blocks in a pattern")
    limits.require_within(len(known), limits.PATTERN_VARIABLES, "variables in a pattern")
    return blocks


def _block(symbol: str, terms: list[str], known: set[str]) -> Block:
    if symbol == BOUNDARY:
        raise InputError("# ends every string, so it cannot be in a pattern")
    amounts: Counter[str] = Counter()
    for term in terms:
        variable = term.lstrip("0123456789")
        amount = int(term.removesuffix(variable) or 1)
        if amount == 0:
            raise InputError(f"the exponent of {symbol!r} has a term that is 0", mend="drop it")
        amounts[variable] += amount
    limits.require_within(max(amounts.values()), limits.PATTERN_EXPONENT, "repeats in an exponent")
    constant = amounts.pop("", 0)
    new = sorted(amounts.keys() - known)
    if new and len(amounts) > 1:
        raise InputError(
            f"the variable {new[0]} first appears together with another",
            mend="give each variable a block of its own first, as in a^n b^m c^(n+m)",
        )
    return Block(symbol, dict(amounts), constant, new[0] if new else None)
