"""The alignments that are raced, each with its chunks: the outputs of several symbols."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mdlang.interface.rewriting import Pair, Symbols
from mdlang.search.rewriting import alignment

_MOST_CHUNKS, _FEW_SUFFIXES = 200, 20


def recurring(pieces: Sequence[Symbols], least: int) -> list[Symbols]:
    counts = Counter(piece for piece in pieces if len(piece) > 1)
    return [piece for piece, count in counts.most_common(_MOST_CHUNKS) if count >= least]


def starts(
    pairs: Sequence[Pair], backwards: bool
) -> Iterator[tuple[alignment.Sizes, list[Symbols]]]:
    """Alignments with their chunks. Those that plainly cannot be the shortest are left out."""
    tried: list[alignment.Sizes] = []
    ways = [alignment.by_letters]
    if _have_affixes(pairs):
        ways = [alignment.by_stems, alignment.by_lengthening, alignment.by_endings]
    elif _are_mostly_kept(pairs):
        ways = [alignment.by_letters, alignment.by_stems]
    for way in ways:
        if (sizes := way(pairs)) in tried:
            continue
        tried.append(sizes)
        cut = [list(alignment.pieces(pair, own)) for pair, own in zip(pairs, sizes, strict=True)]
        last = [pieces.pop(0 if backwards else -1) for pieces in cut]
        others = recurring([piece for pieces in cut for piece in pieces], 2)
        suffixes = recurring(last, 2)
        rare = sum(len(piece) > 1 and piece not in suffixes for piece in last)
        are_few, lengthens = len(suffixes) <= _FEW_SUFFIXES, way is alignment.by_lengthening
        if are_few or (3 * rare < len(last) and not lengthens):
            yield sizes, [*dict.fromkeys([*others, *suffixes])]
        if not are_few and not lengthens:
            yield sizes, others  # suffixes may be shorter spelt
        if are_few and lengthens and suffixes and others:
            yield sizes, suffixes  # one rule can spell any doubled letter


def _are_mostly_kept(pairs: Sequence[Pair]) -> bool:
    kept = sum(len(set(pair.source) & set(pair.result)) for pair in pairs)
    return 2 * kept > sum(len(set(pair.source)) for pair in pairs)


def _have_affixes(pairs: Sequence[Pair]) -> bool:
    """Whether many results are longer than their words, and begin or end as those do."""
    grown = (pair for pair in pairs if len(pair.result) > len(pair.source))
    return 3 * sum(s[:2] == r[:2] or s[-2:] == r[-2:] for s, r, _ in grown) > len(pairs)
