"""Lists of symbols, in which a class's name stands for its members: read, and written."""

import re
from collections.abc import Collection, Iterable, Sequence

from lark import Token

from mdlang import limits
from mdlang.errors import did_you_mean
from mdlang.language.clauses import FILE_KEYWORDS, MACHINE_KEYWORDS
from mdlang.language.equations import placed
from mdlang.language.lines import Line
from mdlang.language.syntax import brief, error_at, look_alike_mend
from mdlang.language.words import alike, quoted, unquoted
from mdlang.machines.machine import END, Symbols
from mdlang.network import Classes
from mdlang.parts import Parts

EVERY = "symbols"
ACTIONS = ("odds", "push", "pop", "enqueue", "dequeue", "say")
# No class or counter can have one of these as its name.
INNER_KEYWORDS = (*ACTIONS, "if", "and", "not", "top", "front", "empty", "end", "other", EVERY)
_KEYWORD = re.compile("|".join((*FILE_KEYWORDS, *MACHINE_KEYWORDS, *INNER_KEYWORDS)), re.IGNORECASE)
_LONGEST_BARE = 40
# A short word can stand for a long list, so lists are counted apart from the file's size.
_MOST_LISTED = 10 * limits.EDGES


def read_symbol(line: Line, word: Token) -> str:
    if word.type == "STRING":
        if symbol := placed(line, word, unquoted):
            return symbol
        raise error_at(line, word, "a symbol cannot be empty")
    if word.lower() in ("end", "other", EVERY):
        mend = f'for a symbol of that name, write "{word}"'
        raise error_at(line, word, f"the keyword {word.lower()} cannot stand here", mend)
    if not f"_{word}".isidentifier():
        mend = look_alike_mend(word) or f"put it in quotes: {brief(quoted(word))}"
        raise error_at(line, word, f"{brief(word)} is not made of letters and digits", mend)
    return str(word)


class ListReader:
    """`bare` has the inputs and outputs. `classes` grows as their lines are read."""

    def __init__(self, bare: Parts) -> None:
        self.classes: dict[str, Symbols] = {}
        self._fixed = {EVERY: bare.every_symbol, "end": END}
        self._known = bare.inputs | bare.outputs
        self._listed = 0

    def read(self, line: Line, words: Iterable[Token]) -> Symbols:
        symbols: list[str] = []
        for word in words:
            named = self.classes.get(word) or self._fixed.get(word.lower())
            symbols += named or [read_symbol(line, word)]
            self._listed += len(named or [word])
            if self._listed > _MOST_LISTED:
                raise error_at(
                    line, word, f"too many symbols in lists: the limit is {_MOST_LISTED:,}"
                )
        return tuple(symbols)

    def knows(self, word: str) -> bool:
        return word in self.classes or word.lower() in self._fixed or word in self._known

    def read_known(self, line: Line, words: Sequence[Token]) -> Symbols:
        """Symbols that have an input or an output, as a stack's entries need not."""
        for word in words:
            if not self.knows(word) and (symbol := read_symbol(line, word)) not in self._known:
                near = [*alike(symbol, self.classes), *alike(symbol, self._known), EVERY]
                mend = did_you_mean(symbol, near)
                if symbol == "for":
                    mend = "join loops with a comma, as in: for x in voiced, y in voiceless"
                elif line.keyword == "class" and not mend.endswith("?"):
                    mend = "list it in `symbols`; if it is a class, put that class's line first"
                raise error_at(line, word, f"there is no symbol or class {brief(word)}", mend)
        return self.read(line, words)


class ListWriter:
    def __init__(self, every_symbol: Symbols = (), classes: Classes = ()) -> None:
        self._names = {every_symbol: EVERY} | {members: name for name, members in reversed(classes)}
        self._taken = {name for name, _ in classes}

    def name_of(self, symbols: Symbols) -> str | None:
        return self._names.get(symbols)

    def text(self, symbols: Symbols, taken: Collection[str] = ()) -> str:
        """`taken` are more words that would be read as something else here."""
        name = self.name_of(symbols) if len(symbols) > 1 else None
        return name if name and name not in taken else self.each(symbols, taken)

    def each(self, symbols: Sequence[str], taken: Collection[str] = ()) -> str:
        return " ".join(s if self._is_bare(s) and s not in taken else quoted(s) for s in symbols)

    def _is_bare(self, symbol: str) -> bool:
        is_word = len(symbol) <= _LONGEST_BARE and f"_{symbol}".isidentifier()
        return is_word and symbol not in self._taken and not _KEYWORD.fullmatch(symbol)
