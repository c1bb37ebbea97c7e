"""The names that columns go by, and the words that say yes and no."""

import re
import unicodedata
from collections.abc import Iterable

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
CASES = _names("case case_id trace trace_id session session_id case:concept:name")
TIMES = _names("time ts timestamp datetime date step position")
OTHERS = (
    TIMES
    | CASES
    | _names("id index number rank gloss meaning translation pos tag rating score notes")
)
# What the two sides of a list of pairs are often called.
SIDES = _names(
    "singular plural sg pl present past infinitive participle base stem root inflected underlying "
    "surface ur sr before after masculine feminine nominative accusative dative genitive grapheme "
    "sounds result noun verb adjective comparative superlative"
)
ROLES = STRINGS | SPELLINGS | LABELS | TARGETS | COUNTS | EVENTS | OTHERS


def is_time(name: str) -> bool:
    return folded(name) in TIMES or bool(re.search(r"(?i)timestamp|[ _]time$", name))


def is_count(name: str) -> bool:
    words = set(map(folded, re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)))
    return bool(words & COUNTS) and not words & {"log", "lg", "rank"}


_SAME = {
    "+1": "1",
    "\N{MINUS SIGN}": "-",
    "\N{MINUS SIGN}1": "-1",
    "pos": "positive",
    "neg": "negative",
}
# Beside another word for its side, one of these makes a scale, as in +, 0 and -.
_GRADED = {"+", "positive", "good", "-", "-1", "*", "negative", "bad"}
_TRUTH = {
    **dict.fromkeys(["1", "+", "true", "t", "yes", "y", "accept", "accepted"], "1"),
    **dict.fromkeys(["positive", "grammatical", "good"], "1"),
    **dict.fromkeys(["0", "-1", "-", "*", "false", "f", "no", "n", "reject", "rejected"], "0"),
    **dict.fromkeys(["negative", "ungrammatical", "bad"], "0"),
}


def whole(label: str) -> str:
    """A spreadsheet may write 1 as 1.0."""
    return re.sub(r"(?<=\d)\.0+$", "", label) if "." in label else label


def alike(label: str) -> str:
    """Without what a slip may change: letter case, full-width letters and a final point."""
    return unicodedata.normalize("NFKC", label).lower().removesuffix(".")


def _spelt(label: str) -> str:
    word = whole(alike(label))
    return _SAME.get(word, word)


def truth(label: str) -> str | None:
    """1 for a word that says yes, and 0 for one that says no."""
    return _TRUTH.get(_spelt(label))


def are_one_answer(labels: Iterable[str]) -> bool:
    """Whether words that all say yes, or all say no, are only spellings of each other."""
    words = set(map(_spelt, labels))
    return len(words) < 2 or (not words & _GRADED and sum(len(word) == 1 for word in words) < 2)


def are_truths(labels: Iterable[str]) -> bool:
    """Whether these say yes and no, in any spelling, and nothing else."""
    sides: dict[str | None, list[str]] = {}
    for label in labels:
        sides.setdefault(truth(label), []).append(label)
    return set(sides) == {"0", "1"} and all(map(are_one_answer, sides.values()))


def are_akin(word: str, other: str) -> bool:
    """Whether half of a word stands at the same ends of another, as in walk and walked."""
    start = next((n for n, (a, b) in enumerate(zip(word, other, strict=False)) if a != b), None)
    if start is None:
        return bool(word and other)
    ends = zip(reversed(word[start:]), reversed(other[start:]), strict=False)
    end = next((n for n, (a, b) in enumerate(ends) if a != b), min(len(word), len(other)) - start)
    return 2 * (start + end) >= len(word)
