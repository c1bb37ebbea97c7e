"""Words that are rewritten: each symbol is answered by a piece of the result, some steps later."""

import re
from collections.abc import Iterable, Sequence

from mdlang import limits
from mdlang.interface.alphabet import NOTHING, Alphabet
from mdlang.interface.symbols import joined

_MOST_CELLS = 1_000_000
_SYMBOL = re.compile(r"(?:^| )( |[^ ]+)")  # of a piece, in which a space may be one too


def pieces(word: Sequence[str], result: Sequence[str]) -> list[str]:
    """What each symbol of a word becomes, and then what is added at its end.

    The alignment has the fewest edits, and an inserted symbol goes with the next one read.
    """
    limits.require_within(len(word) * len(result), _MOST_CELLS, "symbols in a pair to align")
    # edits[i][j] turn word[i:] into result[j:].
    edits = [list(range(len(result), -1, -1))]
    for symbol in reversed(word):
        below, row = edits[-1], [edits[-1][-1] + 1]
        for j in reversed(range(len(result))):
            row.append(min(below[j + 1] + (symbol != result[j]), below[j] + 1, row[-1] + 1))
        edits.append(row[::-1])
    edits.reverse()
    found, start, i, j = [], 0, 0, 0
    while i < len(word):
        if j < len(result) and edits[i][j] == edits[i + 1][j + 1] + (word[i] != result[j]):
            j += 1
        elif edits[i][j] != edits[i + 1][j] + 1:
            j += 1
            continue
        found.append(result[start:j])
        start, i = j, i + 1
    return [" ".join(piece) or NOTHING for piece in (*found, result[start:])]


def symbols_of(said: Iterable[str]) -> list[str]:
    parts = (_SYMBOL.findall(piece) for piece in said if piece != NOTHING)
    return [symbol for part in parts for symbol in part]


def rewritten(classes: Sequence[int], alphabet: Alphabet) -> str:
    """The word that a class for each step spells."""
    said = (alphabet.classes[number] for number in classes[alphabet.lag :])
    return joined(symbols_of(said), [*alphabet.tokens, *symbols_of(alphabet.classes)])
