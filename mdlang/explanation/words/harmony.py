"""Telling a unit of harmony: sounds that call for their like, for more than a step."""

from collections.abc import Sequence

from mdlang.explanation.words.measuring import Measures
from mdlang.explanation.words.wording import Wording

_MOST_OF_THE_VOWELS = 0.7


def harmony_of(measures: Measures, symbols: Sequence[str], wording: Wording) -> str | None:
    """A sentence, if the unit is one."""
    sides = measures.raising, measures.lowering, measures.favoured, measures.disfavoured
    up, down, more, less = ({symbols[token] for token in side if token} for side in sides)
    vowels = {symbol for symbol in symbols[1:] if wording.are_vowels([symbol])}
    of_vowels = 2 * len((up | down) & vowels) > len(up | down)
    if of_vowels:
        up, down, more, less = (side & vowels for side in (up, down, more, less))
    agreements = _overlap(up, more) + _overlap(down, less)
    # A neutral vowel may move the unit, but is not what the unit then calls for.
    first, second = (
        called if _overlap(moving, called) else moving | called
        for moving, called in ((up, more), (down, less))
    )
    if (up | more) & (down | less) or not measures.memory or not more | less:
        return None
    groups = sorted(wording.listed(sorted(group), "", "and") for group in (first, second) if group)
    if not of_vowels:
        is_harmony = agreements == 2
    elif (
        max(len(up | more), len(down | less)) > _MOST_OF_THE_VOWELS * len(vowels)
        or len(first | second) < 3
    ):
        is_harmony = False  # it tells vowels from consonants, or concerns a single vowel
    else:
        is_harmony = agreements + (len(groups) == 2) + (measures.memory > 1) >= 2
    if not is_harmony:
        return None
    kind = "Vowel harmony" if of_vowels else "Harmony" if wording.is_speech else "Agreement"
    word, apart = wording.word, f"even with other {wording.sound}s in between"
    if len(groups) == 1:
        return f"{kind}: {groups[0]} tend to go together in a {word}, {apart}."
    return f"{kind}: a {word} tends to keep to {groups[0]}, or else to {groups[1]}, {apart}."


def _overlap(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) >= max(len(first), len(second), 1)
