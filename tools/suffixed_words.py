"""Print the pairs of examples/inessive.tsv: `python tools/suffixed_words.py [SEED] [COUNT]`.

The words are invented, and end in a vowel. As in Finnish, the suffix is -ssa after back vowels and
-ssä after front ones, across any i and e, and a final e is lengthened. One word in forty takes -lla
or -llä instead, for no reason.
"""

import random
import sys

from harmony_words import word

_EXCEPTIONS = 1 / 40


def pair(rng: random.Random) -> tuple[str, str]:
    stem = word(rng).rstrip("nsl")
    vowel = "a" if set(stem) & set("aou") else "ä"
    suffix = "ll" if rng.random() < _EXCEPTIONS else "ss"
    return stem, stem + ("e" if stem.endswith("e") else "") + suffix + vowel


def pairs(seed: int, count: int) -> list[tuple[str, str]]:
    """No word occurs twice."""
    rng, found = random.Random(seed), dict[str, str]()
    while len(found) < count:
        found.setdefault(*pair(rng))
    return list(found.items())


if __name__ == "__main__":
    seed, count = map(int, [*sys.argv[1:], *["1", "300"][len(sys.argv) - 1 :]])
    print("\n".join(map("\t".join, pairs(seed, count))))
