"""What a network for `inputs rewriting` makes of words, and how it aligns their given results."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from mdlang import limits
from mdlang.compiler.readings import Floats
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.aligner import SPELT, Aligner
from mdlang.interface.rewriting import (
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
            spelt = self._spelt([known[n] for n in open_], [rows[n] for n in open_])
            for n, other in zip(open_, spelt, strict=True):
                found[n] = max(found[n], other, key=lambda each: each.chance)
            yield from map(self._as_given, batch, found)

    def _with_ties_broken(self, known: Sequence[Pair], chances: Floats) -> Floats:
        """Whole weights often tie. A letter is then kept, and an edge answered by nothing."""
        layout, chances = self.layout, chances.copy()
        places = (piece for pair in known for piece in ((), *zip(pair.source), ()))
        unchanged = [layout.pieces.get(piece, layout.nothing) for piece in places]
        own = np.arange(len(chances)), unchanged
        chances[own] = np.nextafter(chances[own], 1)
        return chances

    def _unspelt(self, known: Pair, chances: Floats) -> Rewritten:
        chances = chances.copy()
        chances[:, self.layout.more] = -1
        pieces = tuple(self._piece_of[number] for number in chances.argmax(axis=1).tolist())
        return Rewritten(pieces, math.prod(chances.max(axis=1).tolist()), self.layout.tokens(known))

    def _spelt(self, known: Sequence[Pair], chances: Sequence[Floats]) -> Iterator[Rewritten]:
        """All words step together. Each is fed its own tokens, and then what it says."""
        layout, predictor = self.layout, self._predictor
        answers = [own.argmax(axis=1).tolist() for own in chances]
        products = [math.prod(own.max(axis=1).tolist()) for own in chances]
        pieces = [[self._piece_of.get(number, ()) for number in own] for own in answers]
        waiting = [[at for at, n in enumerate(own) if n == layout.more] for own in answers]
        fed = [[*layout.tokens(pair), layout.echo(layout.more)] for pair in known]
        allowed = np.array([n for piece, n in layout.pieces.items() if len(piece) <= 1])
        going, states = np.arange(len(known)), np.zeros((len(known), predictor.native.state_size))
        rerun = cache(lambda index: Rerun(predictor.rerunner, fed[index]))
        for step in range(limits.SEQUENCE_STEPS if known else 0):
            rows, states = predictor.native.step(states, np.array([fed[n][step] for n in going]))
            due = np.flatnonzero([len(fed[n]) == step + 1 for n in going])
            words = going[due].tolist()
            said = predictor.answers_at(rows[due], lambda row: (rerun(words[row]), step))  # noqa: B023
            read = said.read(_NEGLIGIBLE_CHANCE)
            for n, row, output in zip(
                words, read, allowed[read[:, allowed].argmax(1)], strict=True
            ):
                place = waiting[n][-1]
                if len(pieces[n][place]) == LONGEST_SPELT:
                    output = layout.nothing
                products[n] *= float(row[output])
                pieces[n][place] += self._piece_of[output]
                if output == layout.nothing:
                    waiting[n].pop()
                if waiting[n]:
                    fed[n].append(layout.echo(layout.more if output == layout.nothing else output))
            goes_on = np.array([bool(waiting[n]) for n in going])
            if not len(going := going[goes_on]):
                break
            states = states[goes_on]
        return map(Rewritten, map(tuple, pieces), products, map(tuple, fed))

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
