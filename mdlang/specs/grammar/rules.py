"""Reading rules in NLTK's notation."""

import re
import unicodedata
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput

from mdlang import limits
from mdlang.errors import InputError
from mdlang.files import shipped
from mdlang.interface.alphabet import Alphabet
from mdlang.network import BOUNDARY

Symbol: TypeAlias = int | str  # a word's token, or the name of a category
Row: TypeAlias = tuple[Symbol, ...]

_MOST_CHARACTERS = 50_000
_MOST_CATEGORIES = 500
_EXAMPLE = "write a rule on each line, with words in quotes: NP -> 'the' N [0.8] | Name [0.2]"


class Way(NamedTuple):
    """One right-hand side."""

    row: Row
    chance: Fraction | None


class Rules(NamedTuple):
    """`ways` has the categories that the start leads to, itself first."""

    alphabet: Alphabet
    ways: dict[str, list[Way]]

    def spelt(self, row: Row) -> str:
        return " ".join(s if isinstance(s, str) else repr(self.alphabet.tokens[s]) for s in row)

    def written(self, name: str) -> str:
        text = f"{name} -> " + " | ".join(self.spelt(way.row) for way in self.ways[name])
        return text.rstrip() if len(text) < 100 else text[:100] + "..."


@cache
def _parser() -> Lark:
    return Lark((shipped("grammars") / "rules.lark").read_text("utf-8"), parser="lalr", regex=True)


def read_rules(text: str) -> Rules:
    limits.require_within(len(text), _MOST_CHARACTERS, "characters in the rules")
    text = unicodedata.normalize("NFC", text)
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        line = text.split("\n")[max(error.line, 0) - 1].strip()
        raise InputError(f"cannot read the rule {line[:100]!r}", mend=_EXAMPLE) from None
    given: dict[str, list[list[Token]]] = {}
    starts = []
    for node in tree.children:
        assert isinstance(node, Tree)
        name, *ways = node.children
        if node.data == "first":
            starts.append(str(name))
        else:
            possible = [way for way in map(_tokens, ways) if _chance(str(name), way) != 0]
            given.setdefault(str(name), []).extend(possible)
    if not given:
        raise InputError("there are no rules", mend=_EXAMPLE)
    used = _reached(starts[-1] if starts else next(iter(given)), given)
    words = {_word(t) for name in used for way in given[name] for t in way if t.type == "WORD"}
    limits.require_within(len(words), limits.SYMBOLS, "symbols")
    if not words - {""}:
        raise InputError("the rules have no word", mend=_EXAMPLE)
    alphabet = Alphabet.of_language(words - {""})
    return Rules(alphabet, {n: [_way(n, way, alphabet) for way in given[n]] for n in used})


def _tokens(way: Token | Tree[Token]) -> list[Token]:
    assert isinstance(way, Tree)
    return [token for token in way.children if isinstance(token, Token)]


def _reached(start: str, given: dict[str, list[list[Token]]]) -> list[str]:
    users = {start: "%start"}
    for name in (order := [start]):
        if name not in given:
            mend = f"give it one or, if it is a word, put it in quotes: '{name}'"
            raise InputError(f"{users[name]} has {name}, for which there is no rule", mend=mend)
        if not given[name]:
            raise InputError(
                f"the chances in the rule for {name} sum to 0", mend="they must sum to 1"
            )
        for token in (token for way in given[name] for token in way):
            if token.type == "NAME" and token not in users:
                users[str(token)] = f"the rule for {name}"
                order.append(str(token))
    limits.require_within(len(order), _MOST_CATEGORIES, "categories in a grammar")
    return order


def _word(token: Token) -> str:
    word = token[1:-1]
    if word == BOUNDARY:
        raise InputError("# ends every string, so it cannot be a word of a grammar")
    if word and word.split() != [word]:
        raise InputError(f"the word {token} has a space in it", mend="quote each word by itself")
    return word


def _way(name: str, tokens: list[Token], alphabet: Alphabet) -> Way:
    row = (
        str(token) if token.type == "NAME" else alphabet.token_of[_word(token)]
        for token in tokens
        if token.type == "NAME" or (token.type == "WORD" and _word(token))
    )
    return Way(tuple(row), _chance(name, tokens))


def _chance(name: str, way: list[Token]) -> Fraction | None:
    if not way or (token := way[-1]).type != "CHANCE":
        return None
    text = "".join(token[1:-1].split())
    number = r"(\d{1,18}\.?\d{0,30}|\.\d{1,30})(e-\d\d?)?|\d{1,18}/[1-9]\d{0,17}"
    if re.fullmatch(number, text, re.ASCII) and Fraction(text) <= 1:
        return Fraction(text)
    mend = "write one from 0 to 1: [0.25] or [1/3]"
    raise InputError(f"{token[:40]}, in the rule for {name}, is not a chance", mend=mend)
