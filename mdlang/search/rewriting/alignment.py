"""First guesses at which piece of a result answers each place of its word, as their sizes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from mdlang.interface.aligner import Aligner
from mdlang.interface.rewriting import Pair, Symbols, spelling_bits

Sizes = list[list[int]]  # for each pair, from left to right
_ENDING = 3  # words that end in the same symbols, so many, are taken to lose the same ending
_PRIOR_COUNT = 0.01
_PASSES, _FAR_COMMONER = 5, 3


def pieces(pair: Pair, sizes: Sequence[int]) -> Iterator[Symbols]:
    at = 0
    for size in sizes:
        yield pair.result[at : at + size]
        at += size


def by_letters(pairs: Sequence[Pair]) -> Sizes:
    """Each letter has its usual pieces, which are counted and aligned in turn (hard EM)."""
    said = sorted({symbol for pair in pairs for symbol in pair.result})
    twos = Counter(pair.result[j - 2 : j] for pair in pairs for j in range(2, len(pair.result) + 1))
    inventory = [(), *((symbol,) for symbol in said), *(two for two, n in twos.items() if n > 1)]
    numbers = {piece: n for n, piece in enumerate(inventory)}
    symbols = [symbol for pair in pairs for symbol in ("", *pair.source, "")]
    rows, aligner = np.unique(symbols, return_inverse=True)[1], Aligner(pairs, numbers)
    symbol_bits = spelling_bits(len(said))
    prior = [*(2 ** (-symbol_bits * max(len(piece) - 1, 0)) for piece in inventory), 1e-3]
    # At first, symbols are counted with the letters that stand about as far into their word.
    counts = np.zeros((rows.max() + 1, len(inventory) + 1))
    counts[0, 0], at = len(pairs), 1
    for word, result, _ in pairs:
        share = 1.0 if len(word) == len(result) else 0.2
        for j, symbol in enumerate(result if word else ()):
            counts[rows[at + int((j + 0.5) * len(word) / len(result))], numbers[symbol,]] += share
        at += len(word) + 2
    counts[:, 0] += 0.02 * counts.sum(axis=1)
    for _ in range(_PASSES):
        counts += _PRIOR_COUNT * np.array(prior)
        bits = np.log2(counts.sum(axis=1, keepdims=True) / counts)
        sizes, found = aligner.align(bits, rows, len(inventory), symbol_bits)
        counts[:] = 0
        np.add.at(counts, (rows, found), 1)
    ends = np.cumsum([len(pair.source) + 2 for pair in pairs])
    return [each.tolist() for each in np.split(sizes, ends[:-1])]


def by_stems(pairs: Sequence[Pair]) -> Sizes:
    """What a word and its result have in common is kept, and affixes answer the edges.

    Last letters become the first of the suffix where the rest is a commoner suffix, as in `tried`.
    """
    found = [_around_stem(pair, 0) for pair in pairs]
    suffixes = Counter(p.result[len(p.result) - s[-1] :] for p, s in zip(pairs, found, strict=True))
    for pair, sizes in zip(pairs, found, strict=True):
        suffix, lost = pair.result[len(pair.result) - sizes[-1] :], _lost(sizes)
        taken = max(range(min(lost, len(suffix)) + 1), key=lambda n: suffixes[suffix[n:]])
        sizes[-1 - lost : len(sizes) - 1 - lost + taken] = [1] * taken
        sizes[-1] -= taken
    return found


def by_lengthening(pairs: Sequence[Pair]) -> Sizes:
    """`by_stems`, but a suffix that is a far commoner one after its first symbol gives that symbol
    to the last letter, as in `stopped`.
    """
    found = by_stems(pairs)
    last = [p.result[len(p.result) - sizes[-1] :] for p, sizes in zip(pairs, found, strict=True)]
    suffixes = Counter(last)
    for suffix, sizes in zip(last, found, strict=True):
        if len(suffix) > 1 and suffixes[suffix[1:]] >= _FAR_COMMONER * suffixes[suffix]:
            sizes[-2:] = sizes[-2] + 1, sizes[-1] - 1
    return found


def by_endings(pairs: Sequence[Pair]) -> Sizes:
    """Words that end alike lose as much as the most of them, where more is kept by accident."""
    lost = defaultdict(list)
    for pair in pairs:
        lost[pair.source[-_ENDING:]].append(min(_lost(_around_stem(pair, 0)), _ENDING))
    cut = {ending: sorted(each)[len(each) * 3 // 4] for ending, each in lost.items()}
    return [_around_stem(pair, cut[pair.source[-_ENDING:]]) for pair in pairs]


def _lost(sizes: Sequence[int]) -> int:
    """How many of a word's last symbols are answered by nothing."""
    return next((n for n, size in enumerate(reversed(sizes[1:-1])) if size), len(sizes) - 2)


def _around_stem(pair: Pair, cut: int) -> list[int]:
    sizes = [0] * (len(pair.source) + 2)
    at = there = 0
    for i, j, size in _common(pair.source[: max(0, len(pair.source) - cut)], pair.result):
        # What replaces a stretch answers its first symbol, and what is inserted the one before.
        sizes[at + (i > at)] += j - there
        sizes[i + 1 : i + size + 1] = [1] * size
        at, there = i + size, j + size
    sizes[-1] = len(pair.result) - there
    return sizes


def _common(word: Symbols, result: Symbols) -> list[tuple[int, int, int]]:
    """Where each common stretch begins in both, and its size. A short one must be in step."""
    if result[: len(word)] == word:
        return [(0, 0, len(word))]
    kept: list[tuple[int, int, int]] = []
    for i, j, size in SequenceMatcher(None, word, result, autojunk=False).get_matching_blocks():
        at, there, before = kept[-1] if kept else (0, 0, 0)
        gap, other = i - at - before, j - there - before
        is_long = size > 1 and (not kept or gap + other < 2 * size)
        if is_long or (size and gap <= 1 and gap <= other <= 2 * gap):
            kept.append((i, j, size))
    return kept
