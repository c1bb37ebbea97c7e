"""The numbers at one end of the lines of a file with no heading, and whether they are counts."""

import re
from collections import Counter
from functools import partial
from typing import Literal, NamedTuple

from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, Cells, shown
from mdlang.corpus.options import ambiguous
from mdlang.corpus.table import Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import all_characters, characters

Side = Literal["first", "last"]
SIDES: tuple[Side, ...] = ("first", "last")
_NUMBER = re.compile(r"\d++(?:\.\d*+)?(?:[eE][-+]?\d++)?")
# The last number is matched in the reversed line, which takes linear time.
_PARTS = {
    "first": re.compile(r"(\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)[.):]?([ ,;]++)(.+)"),
    "last": re.compile(r"((?:\d++[-+]?[eE])?\d++(?:\.\d++)?)([ ,;]++)(.+)"),
}
_BROKEN_COUNT = re.compile(r"[ ,;]([-+]\d[\d.,]*+|\d++,\d++)$")
_FEW_CLASSES = 5


class _Counted(NamedTuple):
    body: str
    gap: str
    number: str


def _counted(cells: Cells, side: Side) -> _Counted | None:
    step = 1 if side == "first" else -1
    if len(cells) > 1:
        number, body, *_ = map(shown, cells[::step])
        return _Counted(body, "\t", number) if _NUMBER.fullmatch(number) else None
    if not (found := _PARTS[side].fullmatch(shown(cells[0])[::step])):
        return None
    number, gap, body = (part[::step] for part in found.groups())
    return _Counted(body, gap.strip()[:1] or " ", number)


def _peeled(table: Table, side: Side) -> Table:
    """The number at one end of a line is a cell of its own, which is empty if there is none."""

    def peeled(cells: Cells) -> list[Cells]:
        if len(cells) > 1:
            return [cells]
        body, _, number = _counted(cells, side) or (cells[0], "", "")
        return [(number, body) if side == "first" else (body, number)]

    return table.each(peeled)


def with_counts(table: Table, side: Side) -> Table | None:
    """The table with a column of counts on that side, unless no line has one."""

    def is_broken(cells: Cells) -> bool:
        return len(cells) == 1 and bool(_BROKEN_COUNT.search(shown(cells[0])))

    if side == "last" and (place := table.find(is_broken)):
        mend = "write digits only, with a point before any decimals"
        raise InputError("this line's count is not a number of 0 or more", place, mend)
    has_any = len(table.columns) > 1 or table.find(partial(_counted, side=side))
    return _peeled(table, side) if has_any else None


def side_of_counts(table: Table, known: Alphabet | None) -> Side | None:
    letters = set().union(*(column.letters for column in table.columns))
    has_gaps = len(table.columns) > 1 or letters & set(" ,;")
    if not has_gaps or not any(map(str.isdecimal, letters)):
        return None
    sides = [side for side in SIDES[::-1] if _has_counts(table, side, known)]
    if len(sides) > 1:
        readings = {"--counts first": "", "--counts last": "", "--counts none": ""}
        raise ambiguous("either column could be a count", table.find(bool), readings)
    return sides[0] if sides else None


def _has_counts(table: Table, side: Side, known: Alphabet | None) -> bool:
    """Whether the numbers on one side can only be counts. If they could be more, it stops."""
    gaps = {found.gap for _, cells, _ in table.distinct() if (found := _counted(cells, side))}
    if not gaps:
        return False
    gap, rows, place = min(gaps), table.count(bool), table.find(lambda row: _counted(row, side))
    numbers, strings = _peeled(table, side).columns[:: 1 if side == "first" else -1]
    values, counted = set(filter(_NUMBER.fullmatch, numbers.texts())), numbers.count(_NUMBER.match)
    is_tabbed, alone = gap == "\t", {f"--column {strings.at + 1}": "the strings alone"}

    def either(what: str, readings: dict[str, str]) -> InputError:
        message = f"these numbers could be counts or {what}"
        return ambiguous(message, place, {f"--counts {side}": "counts"} | readings)

    def is_odd(cells: Cells) -> bool:
        return (len(cells) > 1 or gap in shown(cells[0])) and not _counted(cells, side)

    def has_a_digit_a_step(cells: Cells) -> bool:
        found = _counted(cells, side)
        return found is not None and len(found.number) == len(characters(found.body))

    words = (word for text in strings.texts() for word in text.split(gap))
    if not is_tabbed and not values.difference(words):
        return False
    if any(len(n) > 1 and n[:2].isdecimal() and not int(n[0]) for n in values):
        return False  # a count has no zero before it
    are_answers = is_tabbed and (side == "last" or all_characters(strings.texts()))
    if are_answers and names.are_truths(numbers.values):
        return False
    wholes = {int(number) for number in values if number.isdecimal() and len(number) < 20}
    runs = (set(range(start, start + rows)) for start in (0, 1))
    if side == "first" and len(wholes) == rows > 2 and wholes in runs:
        raise either("the numbers of the lines", alone)
    if not is_tabbed and strings.find(lambda text: gap in text):
        if counted < max(1, rows - 1):
            return False
        raise either("symbols", {"--counts none": "symbols"})
    if odd := table.count(is_odd):
        if odd > counted or (is_tabbed and side == "first" and wholes <= {0, 1}):
            return False
        missing = numbers.find(MISSING.__contains__)
        if missing and numbers.is_numeric:
            readings = {f"--counts {side} --missing-count 1": "counting such a line once"} | alone
            raise ambiguous("this line has no count", missing, readings)
        mend = "write its count in digits alone; or give --counts none if these are no counts"
        raise InputError("other lines have a count, but not this", table.find(is_odd), mend)
    if decimal := numbers.find(lambda number: not number.isdecimal()):
        place = decimal
        raise either("other figures", alone)
    are_known = known and values <= set(known.tokens) and set(strings.values) <= set(known.tokens)
    if not is_tabbed and (are_known or all_characters(strings.texts())):
        raise either("symbols", {"--counts none": "symbols"})
    times = 2 if max(wholes, default=0) < 10 else 5
    are_few = numbers.recurs(times) and len(values) <= _FEW_CLASSES and counted == rows
    are_few = are_few and not _tail_off(numbers.values)
    could_answer = is_tabbed or side == "last"
    if 0 in wholes or (are_few and could_answer and not known):
        raise either("labels", {"--format labelled": "labels"})
    if could_answer and max(map(len, values)) > 1 and table.count(has_a_digit_a_step) == counted:
        raise either("targets" if side == "last" else "inputs", {"--format pairs": "pairs"})
    return True


def _tail_off(values: Counter[str]) -> bool:
    """As counts do: 1 is commonest, then 2, and the largest stands in too few rows for a class."""
    rows = sorted((int(value), times) for value, times in values.items() if value.isdecimal())
    if len(rows) < 3 or (rows[0][0], rows[1][0]) != (1, 2):
        return False
    first, second, *others = (times for _, times in rows)
    return first > second >= max(others) and others[-1] <= min(2, values.total() / 20)
