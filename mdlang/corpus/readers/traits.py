"""Whether a row at the top of a table is unlike the rows under it, as names and units are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from mdlang.corpus import names
from mdlang.corpus.cells import MISSING

Texts = Sequence[str]
_NAME = re.compile(r"[^\W\d_](\w\w|\d|[^\x00-\u2fff])")
_FIGURE = re.compile(r"[-+.]?\d[-+\d.,:/ eETZ%]*")  # a number or a time
_UNIT = re.compile(r"[(\[{<](?=.*[^\W\d_]).*[)\]}>]|[(\[][-%1][)\]]|[-=:+]{3,}")
_TRAITS: tuple[Callable[[str], object], ...] = (
    str.islower,
    str.isupper,
    re.compile(r"\d").search,
    re.compile(r"[ _]").search,
)
_DASHES = set("-\N{EN DASH}\N{EM DASH}")  # for no unit
_RARE = 0.02  # the share of irregular words among which a row of names is still noticed
_SHORT = 3  # irregular words, such as go and went, are mostly as short as this


def column_of(rows: Sequence[Texts], at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at] not in MISSING]


def heads_numbers(cell: str, cells: Texts) -> bool:
    is_text = cell not in MISSING and not _FIGURE.fullmatch(cell) and re.search(r"[\w%]", cell)
    return bool(is_text and cells) and all(map(_FIGURE.fullmatch, cells))


def _is_no_value(cell: str, cells: Texts) -> bool:
    """Whether a cell is not of its column's type: a number, a label, or text without brackets."""
    if _UNIT.fullmatch(cell):
        return not any(map(_UNIT.fullmatch, cells))
    if names.are_truths(set(cells)):
        return cell not in MISSING and names.truth(cell) is None
    rows, name = Counter(map(names.alike, cells)), names.alike(cell)
    are_labels = len(rows) > 1 and min(rows.values()) > 1 and not _FIGURE.fullmatch(cell)
    return heads_numbers(cell, cells) or (are_labels and len(cell) > _SHORT and name not in rows)


def looks_odd(cell: str, cells: Texts) -> bool:
    """Whether a cell is alone in its case, its digits or its spaces, or in having new letters."""
    if not cells or cell in cells:
        return False
    users = Counter(letter for each in {cell, *cells} for letter in set(each))
    own, *others = (sum(users[letter] == 1 for letter in set(each)) for each in (cell, *cells))
    has_new_letters = len(cells) > 2 and own > 2 and max(others) < 2
    return has_new_letters or any(
        all(bool(has(each)) != bool(has(cell)) for each in cells) for has in _TRAITS
    )


def _change(pair: Texts) -> set[str]:
    """How one word differs from another, but for accents and case."""
    word, other = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", s)) for s in pair)
    start, end = names.shared_ends(word.lower(), other.lower())
    is_replaced = min(len(word), len(other)) - start - end >= _SHORT
    return {"at the end" if start else "at the start", "wholly" if is_replaced else "in part"}


def _is_odd_pair(row: Texts, below: Sequence[Texts]) -> bool:
    """Whether the rows are words with their other forms, and hardly any changes as this does."""
    pairs = [pair for pair in below if len(pair) == 2]
    if len(row) != 2 or min(map(len, row)) <= _SHORT:
        return False
    if 2 * sum(names.are_akin(*pair) for pair in pairs) <= len(below):
        return False
    ways = Counter(way for pair in pairs for way in _change(pair))
    return any(ways[way] <= _RARE * len(pairs) for way in _change(row))


def _are_likely(row: Texts, below: Sequence[Texts]) -> bool:
    """Whether each cell is a common name, and not also a value of its column."""
    named = [(at, cell) for at, cell in enumerate(row) if cell]
    return all(names.folded(s) in names.LIKELY and s not in column_of(below, at) for at, s in named)


def could_be_names(row: Texts, below: Sequence[Texts], is_table: bool) -> bool:
    """A line of plain text has to be a common name, and to look odd too."""
    cells = [(cell, column_of(below, at)) for at, cell in enumerate(row) if cell]
    is_odd = any(_is_no_value(*each) or looks_odd(*each) for each in cells)
    if not is_table:
        return is_odd and len(row[0]) > _SHORT and _are_likely(row, below)
    are_numbered = [cell for cell, _ in cells] == list(map(str, range(len(cells))))  # by pandas
    are_names = are_numbered or all(_NAME.match(cell) for cell, _ in cells)
    return _are_likely(row, below) or (are_names and (is_odd or _is_odd_pair(row, below)))


def are_units(row: Texts, below: Sequence[Texts]) -> bool:
    """Under a heading, a row is data unless it has no figure, and a wrong type or all odd cells."""
    cells = [(cell, column_of(below, at)) for at, cell in enumerate(row) if cell]
    if any(_FIGURE.fullmatch(cell) and not _is_no_value(cell, rest) for cell, rest in cells):
        return False
    if len(below[0]) > 1 and all(cell in _DASHES and cell not in rest for cell, rest in cells):
        return True
    are_odd = all(looks_odd(*each) for each in cells) or _is_odd_pair(row, below)
    are_names = _are_likely(row, below) and min(map(len, row)) > _SHORT
    return any(_is_no_value(*each) for each in cells) or (len(cells) > 1 and (are_odd or are_names))
