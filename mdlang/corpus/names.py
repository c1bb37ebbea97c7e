"""The names that columns go by, and the words that say yes and no."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import takewhile
from operator import eq

from mdlang.corpus.cells import composed


def folded(name: str) -> str:
    """A column's name without case, punctuation or plural."""
    return re.sub(r"[\W_]+", "", composed(name).lower()).removesuffix("s")


def _names(text: str) -> frozenset[str]:
    return frozenset(map(folded, text.split()))


STRINGS = _names(
    "string word text sequence seq sentence form wordform nonword stimulus input source tokens "
    "symbols transcription pronunciation ipa phonemes phones segments"
)
SPELLINGS = _names("spelling orthography lemma item")
LABELS = _names("label class classes accept accepted grammatical")
TARGETS = _names("target output")
COUNTS = _names("count frequency frequencies freq occurrences")
TAGS = _names("tags features msd")
EVENTS = _names("activity activity_name event event_name event_type action status concept:name")
CASES = _names("case case_id trace trace_id session session_id sentence_id case:concept:name")
TIMES = _names("time ts timestamp datetime date step position")
OTHERS = TIMES | CASES | _names("id index number rank gloss meaning translation pos tag")
OTHERS |= _names("rating score notes")
# What the two sides of a list of pairs are often called.
SIDES = _names(
    "singular plural sg pl present past infinitive participle base stem root inflected underlying "
    "surface ur sr before after masculine feminine nominative accusative dative genitive grapheme "
    "sounds result noun verb adjective comparative superlative"
)
ROLES = STRINGS | SPELLINGS | LABELS | TARGETS | COUNTS | EVENTS | OTHERS
# These are often names, but too often words for a row of them to be taken for a heading unasked.
LIKELY = (ROLES | SIDES) | _names(
    "x y in out from to old new one many src tgt left right name value entry data wort "
    "wörter mot palabra palavra parola woord ord sana szó slovo słowo kelime λέξη слово 单词 単語"
)
_NOT_COUNTS = _names("log lg rank letter character char syllable syl phoneme segment morpheme")


def is_count(name: str) -> bool:
    words = set(map(folded, re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)))
    return bool(words & COUNTS) and not words & _NOT_COUNTS


_SAME = {"+1": "1", "pos": "positive", "neg": "negative"}
_DASHES = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
_TRUTH = {
    **dict.fromkeys(["1", "+", "true", "t", "yes", "y", "accept", "accepted"], "1"),
    **dict.fromkeys(["positive", "grammatical", "good"], "1"),
    **dict.fromkeys(["0", "-1", "-", "*", "false", "f", "no", "n", "reject", "rejected"], "0"),
    **dict.fromkeys(["negative", "ungrammatical", "bad"], "0"),
}
# Beside another word for its side, one of these makes a scale, as in +, 0 and -.
_GRADED = {"+", "positive", "good", "-", "-1", "*", "negative", "bad"}


def whole(label: str) -> str:
    """A spreadsheet may write 1 as 1.0."""
    return re.sub(r"(?<=\d)\.0+$", "", label) if "." in label else label


def alike(label: str) -> str:
    """Without what a slip may change: letter case, full-width letters and a final point."""
    return unicodedata.normalize("NFKC", label).lower().removesuffix(".").replace(" ", "_")


def _spelt(label: str) -> str:
    word = whole(alike(label)).translate(_DASHES)
    return _SAME.get(word, word)


def truth(label: str) -> str | None:
    """1 for a word that says yes, and 0 for one that says no."""
    return _TRUTH.get(_spelt(label))


def are_truths(labels: Iterable[str]) -> bool:
    """Whether these say yes and no, and nothing else. Each may be spelt in several ways."""
    sides: dict[str | None, set[str]] = {}
    for label in labels:
        sides.setdefault(truth(label), set()).add(_spelt(label))
    return set(sides) == {"0", "1"} and not any(
        len(words) > 1 and (words & _GRADED or sum(len(word) == 1 for word in words) > 1)
        for words in sides.values()
    )


def shared_ends(word: str, other: str) -> tuple[int, int]:
    """How many letters two words share at their start, and then at their end."""
    start = sum(takewhile(bool, map(eq, word, other)))
    return start, sum(takewhile(bool, map(eq, word[start:][::-1], other[start:][::-1])))


def are_akin(word: str, other: str) -> bool:
    """Whether half of a word stands at the same ends of another, as in walk and walked."""
    return bool(word) and 2 * sum(shared_ends(word, other)) >= len(word)
