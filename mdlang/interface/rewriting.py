"""How a network that says `inputs rewriting` is fed a word, and how its answers spell a result.

It reads the word's tags, `START`, the word and `#`. Each of these but the tags is a place, and is
answered `lag` steps later by a piece of the result. A piece is an output, or else the answer is
`MORE`. Such pieces are spelt once the word is over, the last first, with each symbol fed back. So
every result has a chance.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.alphabet import NOTHING, Alphabet
from mdlang.interface.symbols import (
    HASH,
    Unscorable,
    all_characters,
    characters,
    split_known,
    tag_of,
    tag_symbol,
)
from mdlang.network import BOUNDARY

Symbols = tuple[str, ...]
Targets = tuple[int | None, ...]
START = "\N{RIGHT NORMAL FACTOR SEMIDIRECT PRODUCT}"  # the edge at which reading begins
MORE = "\N{MIDLINE HORIZONTAL ELLIPSIS}"
UNSEEN = "\N{DOTTED CIRCLE}"  # stands in for a symbol that a network has no input for
SPACE = "\N{OPEN BOX}"  # a space inside a word, since spaces part the symbols of a piece
LONGEST_SPELT = 64  # a network that never ends a piece is cut off here
BEAM = 6  # how many spellings of a result are followed at once
_ECHO = "\N{RIGHTWARDS ARROW}"
_STAND_INS = str.maketrans({" ": SPACE})


class Pair(NamedTuple):
    source: Symbols
    result: Symbols
    tags: Symbols = ()

    @property
    def fed(self) -> Symbols:
        """A network reads the tags, and then the word."""
        return (*map(tag_symbol, self.tags), *self.source)

    def backwards(self) -> "Pair":
        return Pair(self.source[::-1], self.result[::-1], self.tags)

    @property
    def is_allowed(self) -> bool:
        """Whether it has a plain form."""
        symbols = {*self.source, *self.result}
        is_short = max(map(len, self[:2])) <= limits.WORD_SYMBOLS
        return is_short and not any(map(_is_kept_back, symbols))

    def plain(self) -> "Pair":
        """With stand-ins for a space and a #, without ∅, and with each tag once."""
        limits.require_within(max(map(len, self[:2])), limits.WORD_SYMBOLS, "symbols in a word")
        return Pair(_plain(self.source), _plain(self.result), tuple(dict.fromkeys(self.tags)))


class Piece(NamedTuple):
    """What answers a place, in the order of reading."""

    symbols: Symbols
    is_spelt: bool = False


def _plain(symbols: Symbols) -> Symbols:
    kept = (HASH if s == BOUNDARY else s.translate(_STAND_INS) for s in symbols if s != NOTHING)
    plain = tuple(kept)
    if kept_back := next(filter(_is_kept_back, plain), None):
        message = f"the symbol {kept_back[:40]!r} has a meaning of its own in a rewriting"
        raise Unscorable(message, mend="write another in its place")
    return plain


def _is_kept_back(symbol: str) -> bool:
    if len(symbol) == 1:
        return symbol in (START, MORE)
    return is_echo(symbol) or tag_of(symbol) is not None


def sounds_among(symbols: Iterable[str]) -> list[str]:
    """Those that a table of features must list: no edge, tag, echo or stand-in."""
    stand_ins = (BOUNDARY, HASH, SPACE, UNSEEN)
    return [symbol for symbol in symbols if symbol not in stand_ins and not _is_kept_back(symbol)]


def as_typed(symbols: Iterable[str]) -> list[str]:
    return [BOUNDARY if symbol == HASH else symbol.replace(SPACE, " ") for symbol in symbols]


def cell_of(tags: Sequence[str]) -> Symbols:
    """Several tags together are a cell of a paradigm, which is fed as one more."""
    return (";".join(sorted(tags)),) if len(tags) > 1 else ()


def is_cell(tag: str) -> bool:
    return ";" in tag


def echo(symbol: str) -> str:
    """The input that says what was just spelt."""
    return _ECHO + symbol


def is_echo(symbol: str) -> bool:
    return len(symbol) > 1 and symbol.startswith(_ECHO)


IDLE = echo(NOTHING)  # fed while the lag runs out, and for an echo or a cell that has no input


def piece_name(piece: Sequence[str], backwards: bool = False) -> str:
    """`piece` is in the order of reading, and its name always from left to right."""
    return " ".join(piece[::-1] if backwards else piece) or NOTHING


def piece_of(name: str, backwards: bool = False) -> Symbols:
    symbols = () if name == NOTHING else tuple(name.split(" "))
    return symbols[::-1] if backwards else symbols


def spelling_bits(symbols: int) -> float:
    """The flat price of a symbol of a piece, or of its end, where there are so many symbols."""
    return math.log2(symbols + 1)


def letters_and_results(pairs: Iterable[Pair], spaced: bool) -> tuple[set[str], set[str]]:
    """What is read and what is written. Where most letters are written, a new one may be copied.

    So may all others, unless results are spaced: a letter that is never one of those is no sound.
    """
    letters, said = set[str](), set[str]()
    for source, result, _ in pairs:
        letters.update(source)
        said.update(result)
    if 2 * len(letters & said) >= len(letters):
        said |= {UNSEEN} if spaced else letters | {UNSEEN}
    return letters | {UNSEEN}, said


def alphabet_of(pairs: Sequence[Pair], spaced: bool) -> Alphabet:
    """The least in which plain pairs can be fed, with every result spelt."""
    letters, said = letters_and_results(pairs, spaced)
    tags = {tag_symbol(tag) for pair in pairs for tag in pair.tags}
    inputs = {START, BOUNDARY, IDLE, *letters, *tags}
    bare = Alphabet.one_hot(inputs, {NOTHING, MORE, *said})
    return replace(bare, feed="rewriting", spaced=spaced)


class Layout:
    """The steps that stand for a pair, in one network's alphabet."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet, self.backwards = alphabet, alphabet.backwards
        self._token_of, self._class_of = alphabet.token_of, alphabet.class_of
        for role, needed in (("input", (START, IDLE)), ("output", (NOTHING, MORE))):
            known = self._token_of if role == "input" else self._class_of
            if missing := [symbol for symbol in needed if symbol not in known]:
                line = f'{"reads" if role == "input" else "writes"} "{missing[0]}"'
                message = f"a network for rewriting needs an {role} for {missing[0]}"
                raise InputError(message, mend=f"add the line: {line}")
        self.more, self.nothing = self._class_of[MORE], self._class_of[NOTHING]
        self.pieces = {
            piece_of(name, self.backwards): number
            for number, name in enumerate(alphabet.outputs)
            if name != MORE
        }
        self.said = {piece[0] for piece in self.pieces if len(piece) == 1}
        self.letters = {s for s in alphabet.tokens if s != BOUNDARY and not _is_kept_back(s)}
        self.tags = {tag for s in alphabet.tokens if (tag := tag_of(s)) and not is_cell(tag)}

    @cached_property
    def typed_letters(self) -> dict[str, int]:
        return dict.fromkeys(as_typed(self.letters), 0)

    def cut(self, text: str) -> Sequence[str]:
        """A word's symbols. Among letters, a space that parts more than letters is one too."""
        if all_characters(self.letters) and not all_characters(text.split()):
            return characters(text)
        return split_known(text, self.typed_letters)

    def known(self, pair: Pair) -> Pair:
        """A plain pair in the order of reading. New tags are left out, and new letters `UNSEEN`."""
        new = set(pair.source) - self.letters
        if new and UNSEEN not in self.letters:
            raise Unscorable(f"the network or task has no symbol {min(new)[:40]!r}")
        passed = new - self.said if UNSEEN in self.said else set()
        if unsaid := set(pair.result) - self.said - passed:
            raise Unscorable(f"the network or task has no symbol {min(unsaid)[:40]!r}")
        known = Pair(
            tuple(UNSEEN if symbol in new else symbol for symbol in pair.source),
            tuple(UNSEEN if symbol in passed else symbol for symbol in pair.result),
            tuple(tag for tag in pair.tags if tag in self.tags),
        )
        return known.backwards() if self.backwards else known

    def tokens(self, known: Pair) -> tuple[int, ...]:
        """Up to the step that answers the last place."""
        cells = (s if s in self._token_of else IDLE for s in map(tag_symbol, cell_of(known.tags)))
        tags, idle = [*map(tag_symbol, known.tags), *cells], [IDLE] * self.alphabet.lag
        return tuple(self._token_of[s] for s in (*tags, START, *known.source, BOUNDARY, *idle))

    def echo(self, output: int) -> int:
        return self._token_of.get(echo(self.alphabet.outputs[output]), self._token_of[IDLE])

    def steps(self, known: Pair, pieces: Sequence[Piece] = ()) -> tuple[tuple[int, ...], Targets]:
        """The tokens and targets. Without `pieces`, the whole result is spelt."""
        pieces = pieces or [*[Piece(())] * (len(known.source) + 1), Piece(known.result, True)]
        tokens = list(self.tokens(known))
        targets: list[int | None] = [None] * (len(tokens) - len(pieces))
        targets += (self.more if spelt else self.pieces[symbols] for symbols, spelt in pieces)
        for symbols in (piece.symbols for piece in reversed(pieces) if piece.is_spelt):
            outputs = [self._class_of[symbol] for symbol in symbols]
            tokens += map(self.echo, (self.more, *outputs))
            targets += [*outputs, self.nothing]
        return tuple(tokens), tuple(targets)

    def read_back(self, tokens: Sequence[int], targets: Targets) -> tuple[Pair, list[Piece]]:
        """What `steps` was given."""
        symbols = [self.alphabet.tokens[token] for token in tokens]
        start, end = symbols.index(START), symbols.index(BOUNDARY)
        said = [self.alphabet.outputs[n] for n in targets if n is not None]
        answers, spelt = said[: end - start + 1], iter(said[end - start + 1 :])
        pieces = [
            Piece(tuple(iter(spelt.__next__, NOTHING)), True)
            if name == MORE
            else Piece(piece_of(name, self.backwards))
            for name in reversed(answers)
        ][::-1]
        tags = tuple(tag for s in symbols[:start] if (tag := tag_of(s)) in self.tags and tag)
        return Pair(tuple(symbols[start + 1 : end]), tuple(_all(pieces)), tags), pieces

    def pair(self, tokens: Sequence[int], targets: Targets) -> Pair:
        """From left to right."""
        known, _ = self.read_back(tokens, targets)
        return known.backwards() if self.backwards else known

    def word_text(self, pair: Pair) -> str:
        return ("" if all_characters(self.letters) else " ").join(as_typed(pair.source))

    def result_text(self, result: Iterable[str]) -> str:
        return (" " if self.alphabet.spaced else "").join(as_typed(result))


def _all(pieces: Iterable[Piece]) -> Iterator[str]:
    return (symbol for piece in pieces for symbol in piece.symbols)
