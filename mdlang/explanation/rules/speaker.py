"""Words to ask a network about, and the pieces that it gives them."""

import random
from collections.abc import Sequence
from itertools import islice

from mdlang.interface.alphabet import NOTHING, Alphabet
from mdlang.interface.rewriting import UNSEEN, Layout, Pair, Symbols, as_typed, is_cell
from mdlang.interface.symbols import all_characters, look_up, tag_of
from mdlang.interface.words import symbols_of
from mdlang.network import BOUNDARY, Network
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rewriter import Rewriter

Pieces = tuple[Symbols, ...]  # for the left edge, each symbol, and the right edge
_MOST_WORDS, _MADE_UP, _LONGEST_MADE_UP = 2_000, 1_000, 8


class Speaker:
    """The pieces that a network gives words, under either kind of alignment."""

    def __init__(self, network: Network, alphabet: Alphabet) -> None:
        self._predictor = Predictor(network, alphabet)
        self._layout = Layout(alphabet) if alphabet.feed == "rewriting" else None
        read = {s for s in alphabet.tokens if s != BOUNDARY and not tag_of(s)}
        self.letters = frozenset(self._layout.letters - {UNSEEN} if self._layout else read)
        self.tags = sorted(t for s in alphabet.tokens if (t := tag_of(s)) and not is_cell(t))
        is_solid = all_characters(symbols_of(alphabet.classes))
        self.gap = " " if alphabet.spaced or not (self._layout or is_solid) else ""

    def known(self, pairs: Sequence[tuple[Pair, float]]) -> list[Pair]:
        plain = (pair.plain() if self._layout else pair for pair, _ in pairs if pair.is_allowed)
        every = [
            p
            for p in dict.fromkeys(plain)
            if self.letters.issuperset(p.source) and {*p.tags} <= {*self.tags}
        ]
        return every[:: 1 + len(every) // (_MOST_WORDS + 1)]

    def pieces(self, pairs: Sequence[Pair]) -> list[Pieces]:
        if self._layout:
            return [found.pieces for found in Rewriter(self._predictor).rewrite(pairs)]
        alphabet = self._predictor.alphabet
        ends = (0,) * alphabet.added_steps
        sequences = [look_up(pair.fed, alphabet.token_of) + ends for pair in pairs]
        said = iter(self._predictor.read(sequences).argmax(axis=1).tolist() if pairs else ())
        pieces = [tuple(symbols_of([name])) for name in alphabet.classes]
        last = () if NOTHING in alphabet.classes else ((),)
        return [
            (
                (),
                *[pieces[n] for n in islice(said, len(tokens))][len(pair.tags) + alphabet.lag :],
                *last,
            )
            for pair, tokens in zip(pairs, sequences, strict=True)
        ]

    def change(self, pair: Pair, result: Sequence[str]) -> str:
        word = ("" if all_characters(self.letters) else " ").join(as_typed(pair.source))
        return f"{word} → {self.gap.join(as_typed(result)) or NOTHING}"


def made_up(like: Sequence[Pair], speaker: Speaker, rng: random.Random) -> list[Pair]:
    """The beginning of one word with the end of another or, with none to go by, any letters."""
    letters, made = sorted(speaker.letters), []
    for _ in range(_MADE_UP if like else _MOST_WORDS):
        if like:
            first, last = rng.choice(like), rng.choice(like)
            cuts = rng.randint(0, len(first.source)), rng.randint(0, len(last.source) // 2)
            made.append(Pair(first.source[: cuts[0]] + last.source[cuts[1] :], (), last.tags))
        else:
            word = rng.choices(letters, k=rng.randint(1, _LONGEST_MADE_UP))
            made.append(
                Pair(tuple(word), (), tuple(rng.sample(speaker.tags, min(2, len(speaker.tags)))))
            )
    known = {(pair.source, pair.tags) for pair in like}
    return [p for p in dict.fromkeys(made) if p.source and (p.source, p.tags) not in known]
