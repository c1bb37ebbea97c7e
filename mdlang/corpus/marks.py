"""Lines in which a typed mark parts two cells, as in `cat -> cats`, `ab|yes` and `taka (12)`."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from mdlang.corpus import names
from mdlang.corpus.cells import shown
from mdlang.corpus.columns import are_forms
from mdlang.corpus.counts import MARKS
from mdlang.corpus.options import FileOptions, Format, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.interface.alphabet import Alphabet

_Cut = Callable[[str], tuple[str, ...] | None]
_SOLID = ("->", "=>", "→", ">", "~", *MARKS)
_SPACED = (*_SOLID, "-", "\N{EN DASH}", "\N{EM DASH}", "/")
_BRACKETED = re.compile(r"([^\d()\[\]]++)[(\[](\d++)[)\]]")
_FEWEST_LETTERS = 12  # in real words; a formal language has fewer
_DRESSINGS = (
    (re.compile(r'"[^"]++"'), "quotes", "--format csv"),
    (re.compile(r"[-*•] \S++"), "a bullet", "--column 2"),
    (re.compile(r"\|[^|]++\|.+\|"), "the bars of a table, but no known heading", None),
)


def _at(gap: str, line: str) -> tuple[str, ...] | None:
    """A mark with no space after it parts only lines that have none."""
    cells = tuple(map(str.strip, line.split(gap, 2)))
    return cells if len(cells) == 2 and all(cells) and (" " in gap or " " not in line) else None


def _at_brackets(line: str) -> tuple[str, ...] | None:
    return (found[1].strip(), found[2]) if (found := _BRACKETED.fullmatch(line)) else None


def _cuts(letters: set[str]) -> Iterator[tuple[str, _Cut]]:
    for mark in filter(letters.issuperset, _SPACED):
        yield mark, partial(_at, ": " if mark == ":" else f" {mark} ")
        if mark in _SOLID:
            yield mark, partial(_at, mark)
    if brackets := letters & set("(["):
        yield min(brackets), _at_brackets


def _nearly_all(lines: Column, test: Callable[[str], object]) -> bool:
    """A title or a slip does not make the others strings."""
    matching = lines.count(test)
    return matching > 1 and matching >= 0.9 * (lines.count() - 1)


def _in_two(lines: Column, cut: _Cut) -> Table:
    return lines.table.each(lambda row: [cut(shown(row[0])) or row])


def _is_rich(column: Column) -> bool:
    return sum(map(str.isalpha, column.letters)) >= _FEWEST_LETTERS


def _are_words(column: Column) -> bool:
    return _is_rich(column) and column.mostly(lambda text: " " not in text) and not column.recurs()


def _are_labels(column: Column) -> bool:
    values = [value for value, rows in column.values.items() if rows > 1 or names.truth(value)]
    return all(len(value) > 1 and value.isalpha() for value in values) and names.are_truths(values)


def at_marks(
    lines: Column, options: FileOptions, known: Alphabet | None, form: Format | None
) -> Table:
    """In two cells, if a flag wants them or the second holds counts. In doubt it stops."""
    are_strings = form in (None, "strings")
    if are_strings and (options.counts == "none" or (options.split and not options.counts)):
        return lines.table
    for mark, cut in _cuts(lines.letters):
        if (known and mark in known.tokens) or not _nearly_all(lines, cut):
            continue
        first, last = (table := _in_two(lines, cut)).columns
        is_labelled = _are_labels(first) or _are_labels(last)
        is_solid = " " not in first.letters | last.letters
        if form == "pairs" or (form == "labelled" and (is_labelled or is_solid)):
            return table
        if last.is_numeric:  # `counts` has the rule for its own marks
            if are_strings and mark not in MARKS and (options.counts or _are_words(first)):
                return table
        elif form is None and (is_labelled or _are_words(first)):
            readings = {"--format labelled": "labels"}
            if not (is_labelled or last.recurs()):
                readings = {"--format pairs": "words and results"}
            message = f"{mark!r} could part two columns, or be a symbol"
            raise ambiguous(message, lines.find(cut), readings | {"--format strings": "a symbol"})
    return lines.table


def require_bare_words(lines: Column) -> None:
    """Refuse real words that all wear the same punctuation, or stand beside their other forms."""
    if not _is_rich(lines):
        return
    for pattern, what, flags in _DRESSINGS:
        if lines.letters & set('"-*•|') and _nearly_all(lines, pattern.fullmatch):
            readings = {flags: "the words alone"} if flags else {}
            readings["--format strings"] = "symbols"
            raise ambiguous(f"the lines have {what}", lines.find(pattern.fullmatch), readings)
    if " " in lines.letters and _nearly_all(lines, cut := partial(_at, " ")):
        words, others = _in_two(lines, cut).columns
        if _are_words(words) and _are_words(others) and are_forms(words, others):
            readings = {"--format pairs": "words and results", "--format strings": "two symbols"}
            raise ambiguous("these could be pairs of words", lines.find(cut), readings)
