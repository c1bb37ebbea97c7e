"""Which symbols are written as vowels, in the Latin, Greek and Cyrillic scripts and in IPA."""

import unicodedata

# Stored bits depend on these, so they never change.
_VOWELS = "aeiouæøœɑɒɔəɛɜɪʊʌɯɨʉɤɐɘɵɞɶʏıαεηιουωаеиоуыэюяєі"  # noqa: RUF001
_AT_TIMES = "y"


def is_vowel(symbol: str) -> bool:
    return base_letter(symbol) in _VOWELS


def may_be_a_vowel(symbol: str) -> bool:
    return base_letter(symbol) in _VOWELS + _AT_TIMES


def base_letter(symbol: str) -> str:
    """Its first, whatever its case and accents."""
    return unicodedata.normalize("NFD", symbol.lower())[0]
