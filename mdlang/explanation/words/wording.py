"""Sets of symbols in words: by their features where a table gives some, and always by name."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from mdlang.explanation.phrases import listed
from mdlang.interface.vowels import may_be_a_vowel
from mdlang.network import BOUNDARY
from mdlang.verifier.verdict import one_word

Features = Mapping[str, Collection[str]]  # the symbols that have each value, such as "+back"
_MOST_LISTED = 12
_MOST_FEATURES = 3
_MOST_VALUES = 60
_FEWEST_VOWELS = 3  # symbols that are merely lettered from a to h have two
_SYLLABIC = ("+syllabic", "+syll", "+syl", "+vowel", "+vocalic")


class Wording:
    """`text` is a sample of running symbols. Unless it looks like speech, none is a vowel."""

    def __init__(self, symbols: Sequence[str], features: Features, text: Sequence[str]) -> None:
        self._features = {value: set(members) & set(symbols) for value, members in features.items()}
        marked = [self._features[value] for value in _SYLLABIC if value in self._features]
        self._vowels = marked[0] if marked else set(filter(may_be_a_vowel, symbols))
        self.is_speech = bool(marked) or _looks_like_speech(text)
        self.sound, self.word = ("sound", "word") if self.is_speech else ("symbol", "sequence")
        if not self.is_speech:
            self._vowels = set()
        self._consonants = set(symbols) - self._vowels - {BOUNDARY}

    def are_vowels(self, symbols: Collection[str]) -> bool:
        return bool(self._consonants) and set(symbols) <= self._vowels

    def natural_class(self, symbols: Collection[str]) -> tuple[str, ...]:
        """The fewest feature values that pick out just these symbols, if fewer than they."""
        wanted = set(symbols) - {BOUNDARY}
        shared = [value for value, members in self._features.items() if wanted <= members]
        for count in range(1, min(_MOST_FEATURES + 1, len(wanted))):
            for values in combinations(shared[:_MOST_VALUES], count):
                if set.intersection(*(self._features[value] for value in values)) == wanted:
                    return values
        return ()

    def short(self, symbols: Sequence[str]) -> Sequence[str]:
        """A few words for a unit's name."""
        sounds = set(symbols) - {BOUNDARY}
        if len(sounds) > 3 and self._vowels and sounds in (self._vowels, self._consonants):
            return ["vowel" if self.are_vowels(sounds) else "consonant"]
        values = self.natural_class(symbols)
        return values if 0 < len(values) < _MOST_FEATURES else symbols[:4]

    def roughly(self, symbols: Sequence[str], boundary: str) -> str:
        """As `listed`, but a long list of one kind of sound is summed up."""
        sounds = set(symbols) - {BOUNDARY}
        for kind, every in (("vowels", self._vowels), ("consonants", self._consonants)):
            if self._vowels and sounds < every and len(sounds) > max(5, len(every) / 2):
                return f"most {kind} or {boundary}" if BOUNDARY in symbols else f"most {kind}"
        return self.listed(symbols, boundary)

    def listed(self, symbols: Sequence[str], boundary: str, joint: str = "or") -> str:
        """`boundary` is what # stands for here."""
        sounds = [symbol for symbol in symbols if symbol != BOUNDARY]
        words = list(map(one_word, sounds[:_MOST_LISTED]))
        if len(sounds) > _MOST_LISTED:
            words.append(f"{len(sounds) - _MOST_LISTED} more")
        if len(sounds) > 3 and set(sounds) in (self._vowels, self._consonants) and self._vowels:
            words = ["any vowel" if self.are_vowels(sounds) else "any consonant"]
        elif values := self.natural_class(sounds):
            words = [f"{listed(words, joint)} [{', '.join(map(one_word, values))}]"]
        return listed([*words, boundary] if BOUNDARY in symbols else words, joint)


def _looks_like_speech(text: Sequence[str]) -> bool:
    """Nearly every symbol is a letter or two, and about as many are vowels as in a language."""
    counts = Counter(text)
    if sum(map(may_be_a_vowel, counts)) < _FEWEST_VOWELS:
        return False
    short = sum(count for symbol, count in counts.items() if 0 < _letters(symbol) <= 2)
    vowels = sum(count for symbol, count in counts.items() if may_be_a_vowel(symbol))
    return short >= 0.9 * len(text) and 0.25 * len(text) <= vowels <= 0.7 * len(text)


def _letters(symbol: str) -> int:
    return sum(unicodedata.category(c) in ("Ll", "Lu", "Lo") for c in symbol)
