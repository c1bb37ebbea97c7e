"""The part of a labelled corpus that a recogniser may help to code: the ends of some strings."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from mdlang.compiler.readings import Floats

MOST_TAILS, LONGEST_STRING = 256, 100


class Tail(NamedTuple):
    """A string without its #, whose last `length` tokens are its tail."""

    tokens: tuple[int, ...]
    length: int
    label: int


class Tails(NamedTuple):
    """`shares` are those of the tails' tokens, and `label_shares` those of the labels.

    `bigram_saving` is the bits that a bigram of all the rest saves on the tails, over `shares`.
    """

    tails: tuple[Tail, ...]
    shares: Floats
    label_shares: tuple[float, float]
    bigram_saving: float


def _shared(first: tuple[int, ...], second: tuple[int, ...]) -> int:
    """The length of their common beginning. The first comes first in sorted order."""
    return next((place for place, token in enumerate(first) if token != second[place]), len(first))


def _pair_counts(strings: Iterable[tuple[int, ...]], tokens: int) -> Floats:
    counts = np.zeros((tokens, tokens))
    for pair, times in Counter(chain.from_iterable(map(pairwise, strings))).items():
        counts[pair] = times
    return counts


def tails_of(labels: Mapping[tuple[int, ...], int], tokens: int) -> Tails:
    """`labels` are by distinct string. A tail begins once its string has parted from all others.

    So a beginning that all the strings have, whatever their labels, is no evidence against others.
    """
    strings = sorted(labels)
    shared = [0, *(_shared(*pair) for pair in pairwise(strings)), 0]
    tails = [
        Tail(string, len(string) - max(sides) - 1, labels[string])
        for string, sides in zip(strings, pairwise(shared), strict=True)
        if max(sides) + 1 < len(string) <= LONGEST_STRING
    ]
    step = max(1, len(tails) / MOST_TAILS)
    tails = [tails[int(n * step)] for n in range(min(len(tails), MOST_TAILS))]
    every = _pair_counts(((0, *string) for string in strings), tokens)
    sent = _pair_counts((tail.tokens[-tail.length - 1 :] for tail in tails), tokens)
    known = every - sent
    shares = sent.sum(axis=0) + (np.arange(tokens) > 0) / 2
    shares /= shares.sum()
    kinds = np.maximum((known > 0).sum(axis=1, keepdims=True), 1)
    bigram = (known + kinds * shares) / (known.sum(axis=1, keepdims=True) + kinds)
    rows, columns = np.nonzero(sent)
    saving = float(sent[rows, columns] @ np.log2(bigram[rows, columns] / shares[columns]))
    accepted = sum(labels.values()) / len(labels)
    return Tails(tuple(tails), shares, (1 - accepted, accepted), max(0, saving))
