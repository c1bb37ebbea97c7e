"""What a network for `inputs rewriting` makes of words, and how it aligns their given results."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple, TypeVar

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.aligner import SPELT, Aligner
from mdlang.interface.rewriting import (
    BEAM,
    LONGEST_SPELT,
    UNSEEN,
    Layout,
    Pair,
    Piece,
    Symbols,
    spelling_bits,
)
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rerun import Rerun

Item = TypeVar("Item")
_WORDS_AT_ONCE = 1_000
_NEGLIGIBLE_CHANCE = 1e-12
_LEAST_CHANCE = 1e-300


class Rewritten(NamedTuple):
    """`pieces` answer the left edge, each symbol and the right edge. `tokens` are what was fed."""

    pieces: tuple[Symbols, ...]
    chance: float
    tokens: tuple[int, ...]

    @property
    def result(self) -> Symbols:
        return tuple(symbol for piece in self.pieces for symbol in piece)


class _Spelling(NamedTuple):
    """A result in the making. `waiting` are the places whose pieces are not yet ended."""

    word: int
    pieces: tuple[Symbols, ...]
    chance: float
    fed: tuple[int, ...]
    waiting: tuple[int, ...]


def _reruns(
    predictor: Predictor, fed: Sequence[tuple[int, ...]]
) -> Callable[[int], tuple[Rerun, int]]:
    """For the last step of each, should it need exact arithmetic."""
    return lambda row: (Rerun(predictor.rerunner, fed[row]), len(fed[row]) - 1)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    each = iter(items)
    return iter(lambda: list(islice(each, _WORDS_AT_ONCE)), [])


def realigned(predictor: Predictor, corpus: Corpus) -> Corpus:
    """A rewriting's pairs as this network aligns them. Any other corpus stays as it is."""
    if corpus.alphabet.feed != "rewriting":
        return corpus
    layout = Layout(corpus.alphabet)
    pairs = [(layout.pair(tokens, targets), times) for tokens, targets, times in corpus.examples]
    return Corpus(predictor.alphabet, tuple(Rewriter(predictor).examples(pairs)))


class Rewriter:
    """Pairs are plain, and from left to right."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor, self.layout = predictor, Layout(predictor.alphabet)
        self._piece_of = {number: piece for piece, number in self.layout.pieces.items()}
        self._singles = np.array([n for n, piece in self._piece_of.items() if len(piece) == 1], int)

    def _chances(self, known: Sequence[Pair]) -> Floats:
        """A row for each place of each word in turn."""
        sequences = list(map(self.layout.tokens, known))
        ends, places = np.cumsum([*map(len, sequences)]), [len(p.source) + 2 for p in known]
        rows = np.concatenate(
            [np.arange(end - n, end) for end, n in zip(ends, places, strict=True)]
        )
        return self._predictor.answers(sequences)[rows].read(_NEGLIGIBLE_CHANCE)

    def examples(self, pairs: Iterable[tuple[Pair, float]]) -> Iterator[Example]:
        """Any alignment lets the result be decoded, so the one of fewest bits is taken.

        In that choice alone, a spelt symbol is counted at a flat price.
        """
        layout = self.layout
        for batch in _batches(pairs):
            known = [layout.known(pair) for pair, _ in batch]
            bits = -np.log2(np.maximum(self._chances(known), _LEAST_CHANCE))
            sizes, numbers = Aligner(known, layout.pieces).align(
                bits, np.arange(len(bits)), layout.more, spelling_bits(len(layout.said))
            )
            places = zip(sizes.tolist(), (numbers == SPELT).tolist(), strict=True)
            for pair, (_, times) in zip(known, batch, strict=True):
                left, own = iter(pair.result), islice(places, len(pair.source) + 2)
                pieces = [Piece(tuple(islice(left, size)), is_spelt) for size, is_spelt in own]
                yield Example(*layout.steps(pair, pieces), times)

    def rewrite(self, pairs: Iterable[Pair]) -> Iterator[Rewritten]:
        """The likeliest piece for each place. One is spelt only if that is likelier than none."""
        for batch in _batches(pairs):
            known = [self.layout.known(pair._replace(result=())) for pair in batch]
            ends = np.cumsum([len(pair.source) + 2 for pair in known])
            rows = np.split(self._with_ties_broken(known, self._chances(known)), ends[:-1])
            found = [self._unspelt(pair, own) for pair, own in zip(known, rows, strict=True)]
            open_ = [n for n, own in enumerate(rows) if self.layout.more in own.argmax(axis=1)]
            self._spell([self._begun(n, known[n], rows[n]) for n in open_], found)
            yield from map(self._as_given, batch, found)

    def _with_ties_broken(self, known: Sequence[Pair], chances: Floats) -> Floats:
        """Whole weights often tie. A letter is then kept, and an affix is added."""
        layout, chances = self.layout, chances.copy()
        places = [piece for pair in known for piece in ((), *zip(pair.source), ())]
        own = np.arange(len(places)), [layout.pieces.get(piece, layout.nothing) for piece in places]
        chances[own] = np.nextafter(chances[own], [1 if piece else 0 for piece in places])
        return chances

    def _unspelt(self, known: Pair, chances: Floats) -> Rewritten:
        chances = chances.copy()
        chances[:, self.layout.more] = -1
        pieces = tuple(self._piece_of[number] for number in chances.argmax(axis=1).tolist())
        return Rewritten(pieces, math.prod(chances.max(axis=1).tolist()), self.layout.tokens(known))

    def _spell(self, going: list[_Spelling], best: list[Rewritten]) -> None:
        """Better `best` by a beam search. Words step together, fed their tokens and their own."""
        predictor = self._predictor
        states = np.zeros((len(going), predictor.native.state_size))
        for step in count():
            if not going:
                break
            rows, states = predictor.native.step(states, np.array([s.fed[step] for s in going]))
            due = [n for n, spelling in enumerate(going) if len(spelling.fed) == step + 1]
            reruns = _reruns(predictor, [going[n].fed for n in due])
            said = predictor.answers_at(rows[due], reruns).read(_NEGLIGIBLE_CHANCE)
            beams = defaultdict(list)
            ranked = self._singles[np.argsort(-said[:, self._singles], kind="stable")[:, :BEAM]]
            for n, row, symbols in zip(due, said.tolist(), ranked.tolist(), strict=True):
                for longer in self._continued(going[n], row, symbols, best[going[n].word].chance):
                    if longer.waiting:
                        beams[longer.word].append((n, longer))
                    elif longer.chance > best[longer.word].chance:
                        best[longer.word] = Rewritten(longer.pieces, longer.chance, longer.fed)
            kept = [
                (n, spelling) for n, spelling in enumerate(going) if len(spelling.fed) > step + 1
            ]
            for word, beam in beams.items():
                likeliest = sorted(beam, key=lambda each: -each[1].chance)[:BEAM]
                kept += (each for each in likeliest if each[1].chance > best[word].chance)
            going, states = [spelling for _, spelling in kept], states[[n for n, _ in kept]]

    def _begun(self, word: int, known: Pair, chances: Floats) -> _Spelling:
        layout, answers = self.layout, chances.argmax(axis=1).tolist()
        return _Spelling(
            word,
            tuple(self._piece_of.get(number, ()) for number in answers),
            math.prod(chances.max(axis=1).tolist()),
            (*layout.tokens(known), layout.echo(layout.more)),
            tuple(place for place, number in enumerate(answers) if number == layout.more),
        )

    def _continued(
        self, spelling: _Spelling, chances: list[float], likeliest: list[int], least: float
    ) -> Iterator[_Spelling]:
        """With its piece ended, and with each of the likeliest symbols that could still win."""
        layout, (word, pieces, chance, fed, waiting) = self.layout, spelling
        *earlier, place = waiting
        ended = (*fed, layout.echo(layout.more)) if earlier else fed
        yield _Spelling(word, pieces, chance * chances[layout.nothing], ended, tuple(earlier))
        if len(pieces[place]) == LONGEST_SPELT:
            return
        for n in likeliest:
            if chance * chances[n] <= least:
                return
            longer = (*pieces[:place], pieces[place] + self._piece_of[n], *pieces[place + 1 :])
            yield _Spelling(word, longer, chance * chances[n], (*fed, layout.echo(n)), waiting)

    def _as_given(self, pair: Pair, found: Rewritten) -> Rewritten:
        """From left to right, with a new letter in place of what stood in for it."""
        pieces = found.pieces
        if self.layout.backwards:
            pieces = tuple(piece[::-1] for piece in reversed(pieces))
        own = (
            tuple(letter if symbol == UNSEEN else symbol for symbol in piece)
            for letter, piece in zip((UNSEEN, *pair.source, UNSEEN), pieces, strict=True)
        )
        return found._replace(pieces=tuple(own))
