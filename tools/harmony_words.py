"""Print the invented words of examples/harmony.txt: `python tools/harmony_words.py [SEED] [COUNT]`.

A word has back vowels (a o u) or front ones (ä ö y), and i and e go with both, as in Finnish.
"""

import random
import sys

_ONSETS, _CODAS = "ttkkssllmnpvr", ["", "", "", "", "", "n", "s", "l"]
_BACK, _FRONT, _NEUTRAL = "aaaoou", "äääööy", "iie"


def word(rng: random.Random) -> str:
    own = rng.choice([_BACK, _FRONT])
    vowels = [rng.choice(own), *rng.choices(own + _NEUTRAL, k=rng.choice([1, 1, 2, 2, 3]))]
    return "".join(rng.choice(_ONSETS) + vowel + rng.choice(_CODAS) for vowel in vowels)


if __name__ == "__main__":
    seed, count = map(int, [*sys.argv[1:], *["1", "400"][len(sys.argv) - 1 :]])
    generator = random.Random(seed)
    print("\n".join(word(generator) for _ in range(count)))
