"""Strings, each of whose symbols is predicted from those before it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from mdlang.corpus.cells import Cells
from mdlang.corpus.data import Example
from mdlang.corpus.kinds.base import Kind
from mdlang.corpus.options import ambiguous
from mdlang.interface.alphabet import Alphabet, gather
from mdlang.interface.symbols import HASH, listed, look_up, strip_boundaries, with_plain_hash
from mdlang.network import BOUNDARY

_INNER_HASH = re.compile(r"\s#\s|^\S[^\s#]*+#\S+$")  # among spaced symbols, or among letters


class Language(Kind[Sequence[str]]):
    title = "strings"

    def fits(self, alphabet: Alphabet) -> bool:
        return alphabet.predicts

    @cached_property
    def _is_hash_plain(self) -> bool:
        strings = self.columns.strings
        if self.options.hash or BOUNDARY not in strings.letters:
            return self.options.hash == "symbol"
        if self.known:
            return HASH in self.known.token_of and not strings.all(re.compile("#.*#").fullmatch)
        if self.options.stream or strings.all(lambda text: text[0] == BOUNDARY):
            return False
        if strings.find(_INNER_HASH.search) and (place := strings.find(_has_one_end)):
            readings = {"--hash symbol": "", "--hash boundary": ""}
            raise ambiguous("# could be an ordinary symbol, or a string's end", place, readings)
        return False

    def trim(self, text: str) -> str:
        if BOUNDARY not in text or self._is_hash_plain:
            return text
        return strip_boundaries(text, bool(self.options.stream))

    def source(self, cells: Cells) -> Sequence[str]:
        symbols = self.cut(string := self.columns.strings.of(cells), self.trim)
        if self._is_hash_plain:
            return with_plain_hash(symbols)
        if isinstance(string, tuple) and BOUNDARY in symbols:
            has_end = symbols[-1] == BOUNDARY and not self.options.stream
            return symbols[symbols[0] == BOUNDARY : len(symbols) - has_end]
        return symbols

    item = source

    def meet(self, item: Sequence[str]) -> None:
        gather(self.read, item)

    def alphabet(self) -> Alphabet:
        return Alphabet.of_language(self.read)

    def example(self, item: Sequence[str], alphabet: Alphabet) -> Example:
        tokens = look_up(item, alphabet.token_of)
        whole = (0, *tokens) if self.options.stream else (0, *tokens, 0)
        return Example(whole[:-1], whole[1:])

    def summary(self, alphabet: Alphabet) -> str:
        title = "streams" if self.options.stream else self.title
        plain = f", with {HASH} for the # in a string" if self._is_hash_plain else ""
        return f"{title}{self.cut}; the symbols are {listed(alphabet.tokens)}{plain}"

    def notes(self, alphabet: Alphabet) -> Iterator[str]:
        yield from self.cut.notes
        is_settled = self.options.stream or self.options.hash or self._is_hash_plain
        if BOUNDARY in (strings := self.columns.strings).letters and not is_settled:
            if strings.find(re.compile("#.*[^#]").fullmatch):
                yield "a final # was added; --stream adds none"
            if strings.find(lambda text: text[0] != BOUNDARY and _INNER_HASH.search(text)):
                yield "an inner # is the boundary; --hash symbol makes it a plain symbol"


def _has_one_end(text: str) -> bool:
    pieces = text.split() if " " in text else text
    return text == BOUNDARY or (pieces[0] == BOUNDARY) != (pieces[-1] == BOUNDARY)
