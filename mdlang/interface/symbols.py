"""Cutting text into symbols, and joining them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from mdlang.errors import InputError
from mdlang.network import BOUNDARY

# A # that is an ordinary symbol of a string has this name, to keep it from the boundary.
HASH = "\N{FULLWIDTH NUMBER SIGN}"
# Tie bars, length marks, raised letters and tones: what makes one sound of several characters.
IPA_MARKS = "[\u035c\u0361\u02d0\u02d1\u02b0-\u02b8\u02bc\u02e0\u02e4-\u02e9ᵐⁿᵑ]"
STRESS = "\u02c8\u02cc"
JAMO = "[\u1100-\u11ff]"
_HANGUL = re.compile("[\uac00-\ud7a3]+")
_TONES = "\u02e5-\u02e9\ua712-\ua716⁰¹²³⁴⁵⁶⁷⁸⁹"
_NASALS = "ᵐᶬⁿᶯᶮᵑᶰ"
# What ipatok would cut wrongly: a contour, with any glottal mark in it; a mark of stress; and a
# raised nasal before an obstruent, to which it belongs.
_APART = re.compile(
    f"([{_TONES}][{_TONES}ˀ⁻]*|[0-9]+|[{STRESS}]|[{_NASALS}](?=[pbtdʈɖcɟkgɡqɢfvθðszʃʒʂʐɕʑxɣβɸɓɗʄɠʣʤʦʧrʙǀǁǂǃʘ]))"  # noqa: RUF001
)


class Unscorable(InputError):
    """An alphabet has no place for a row, as when one of its symbols is new."""


def strip_boundaries(text: str, stream: bool = False) -> str:
    """A string without the # before it and, unless it is a stream, the one after it."""
    words = text.split(maxsplit=1)
    if len(words) > 1 and not (text.startswith(BOUNDARY) and text.endswith(BOUNDARY)):
        # Among spaced tokens, a lone # that touches a word belongs to it, as in C#.
        text = re.sub(r"^#\s+", "", text)
        return text if stream else re.sub(r"\s#$", "", text).rstrip()
    text = text.removeprefix(BOUNDARY)
    return (text if stream else text.removesuffix(BOUNDARY)).strip()


def characters(text: str) -> Sequence[str]:
    """Each character, together with the combining marks that follow it."""
    if text.isascii():
        return text
    found: list[str] = []
    for letter in text:
        if found and unicodedata.category(letter).startswith("M"):
            found[-1] += letter
        else:
            found.append(letter)
    return found


def sounds(text: str, keeps_stress: bool = False) -> list[str]:
    """IPA as whole sounds and tones, without marks of syllables or the brackets around it."""
    from ipatok import tokenise

    if text[:1] + text[-1:] in ("//", "[]"):
        text = text[1:-1]
    found: list[str] = []
    parts = ["", *_APART.split(text)]
    for mark, part in zip(parts[::2], parts[1::2], strict=True):
        try:
            cut = tokenise(part, tones=True, unknown=True, merge=lambda _, after: after == ":")
        except ValueError:
            raise InputError("this is not IPA: a tie bar or an accent follows no sound") from None
        if mark and mark in _NASALS:
            cut[0] = mark + cut[0]
        elif mark and (keeps_stress or mark not in STRESS):
            found.append(mark)
        found += cut
    return [unicodedata.normalize("NFC", sound) for sound in found]


def jamo(text: str) -> Sequence[str]:
    """Characters, with each Korean syllable as its letters."""
    return characters(_HANGUL.sub(lambda found: unicodedata.normalize("NFD", found[0]), text))


def tag_symbol(tag: str) -> str:
    """A grammatical tag as a symbol, which no letter can be taken for."""
    return f"⟨{tag}⟩"


def tag_of(symbol: str) -> str | None:
    return symbol[1:-1] if symbol[:1] + symbol[-1:] == "⟨⟩" else None


def between_dots(text: str) -> list[str]:
    return text.replace(".", " ").split()


def with_plain_hash(symbols: Iterable[str]) -> list[str]:
    return [HASH if symbol == BOUNDARY else symbol for symbol in symbols]


def split_known(text: str, known: Mapping[str, int]) -> Sequence[str]:
    """Split text into symbols in the way that suits an alphabet."""
    symbols = _words_or_letters(text, known)
    if not all(map(known.__contains__, symbols)):
        if "." in text and "." not in known and not all_characters(known):
            symbols = between_dots(text)
        elif _HANGUL.search(text) and re.search(JAMO, "".join(known)):
            symbols = jamo(text)
        elif " " not in text and _has_sounds(text) and _has_sounds("".join(known)):
            symbols = sounds(text, keeps_stress=any(mark in known for mark in STRESS))
    return with_plain_hash(symbols) if HASH in known else symbols


def _has_sounds(text: str) -> bool:
    return bool(re.search(f"{IPA_MARKS}|[{_TONES}{_NASALS}{STRESS}]", text))


def _words_or_letters(text: str, known: Mapping[str, int]) -> Sequence[str]:
    words = text.split()
    if " " not in known and (len(words) > 1 or text in known):
        return words
    letters = characters(text)
    is_word = len(letters) > 1 and letters[0] not in known and not all_characters(known)
    return [text] if is_word else letters


def all_characters(symbols: Iterable[str]) -> bool:
    return all(len(characters(symbol)) == 1 for symbol in symbols)


def look_up(symbols: Iterable[str], known: Mapping[str, int]) -> tuple[int, ...]:
    try:
        return tuple(map(known.__getitem__, symbols))
    except KeyError as error:
        message = f"the network or task has no symbol {error.args[0][:40]!r}"
        raise Unscorable(message, mend=f"its symbols are {listed(known)}") from None


def listed(symbols: Iterable[str], most: int = 40) -> str:
    shown = [s if s.isprintable() and s.split() == [s] else repr(s) for s in symbols]
    return " ".join(shown[:most]) + (" ..." if len(shown) > most else "")


def joined(symbols: Iterable[str], among: Sequence[str]) -> str:
    """Symbols as text: run together where that cannot blur those `among` them."""
    return ("" if all_characters(among) else " ").join(symbols)
