"""Whether the numbers at one end of the rows of a table with no heading are counts."""

import re
from collections import Counter

from mdlang.corpus import names
from mdlang.corpus.cells import MISSING, Cells, shown
from mdlang.corpus.options import ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import all_characters, characters

NUMBER = re.compile(r"\d++(?:\.\d*+)?(?:[eE][-+]?\d++)?")
MARKS = (":", "|", "=", "\N{FULLWIDTH COLON}")  # before a count, but as often symbols
_FEW_CLASSES = 5


def are_counts(table: Table, side: str, gap: str, known: Alphabet | None) -> bool:
    """`gap` parted the two cells of each row. If the numbers could be more, it stops."""
    numbers, strings = table.columns[:: 1 if side == "first" else -1]
    values = set(filter(NUMBER.fullmatch, numbers.texts()))
    is_tabbed, rows, counted = gap == "\t", table.count(bool), numbers.count(NUMBER.fullmatch)
    wholes = {int(number) for number in values if number.isdecimal() and len(number) < 20}

    def is_odd(cells: Cells) -> bool:
        number = shown(numbers.of(cells))
        return not NUMBER.fullmatch(number) if number else gap in shown(strings.of(cells))

    def has_a_digit_a_step(cells: Cells) -> bool:
        return len(shown(numbers.of(cells))) == len(characters(shown(strings.of(cells)))) > 0

    # They are not, if the strings have them too, or they begin with 0, say yes and no, or are rare.
    words = () if is_tabbed else (word for text in strings.texts() for word in text.split(gap))
    if not values.difference(words) or any(n[1:2].isdecimal() and not int(n[0]) for n in values):
        return False
    odd, has_gaps = table.count(is_odd), not is_tabbed and strings.find(lambda text: gap in text)
    could_answer = is_tabbed and (side == "last" or all_characters(strings.texts()))
    if (could_answer and names.are_truths(numbers.values)) or (has_gaps and counted < rows - 1):
        return False
    if odd > counted or (odd and is_tabbed and side == "first" and wholes <= {0, 1}):
        return False
    if gap in MARKS:
        # A formal language has digits elsewhere, a digit for each letter, or lines that recur.
        has_digits = strings.mostly(NUMBER.search) or table.count(has_a_digit_a_step) == rows > 2
        is_formal = has_digits or 2 * sum(1 for _ in table.distinct()) <= rows
        if is_formal or counted < 0.9 * (rows - 1) or (known and gap in known.tokens):
            return False
        readings = {f"--counts {side}": "counts", "--counts none": "symbols"}
        readings |= {"--format labelled": "labels"} if 0 in wholes or _are_few(numbers) else {}
        raise ambiguous("these numbers could be counts or symbols", numbers.find(bool), readings)
    alone = {f"--column {strings.at + 1}": "the strings alone"}
    if odd and not has_gaps:
        if numbers.is_numeric and (missing := numbers.find(MISSING.__contains__)):
            readings = {f"--counts {side} --missing-count 1": "counting such a line once"} | alone
            raise ambiguous("this line has no count", missing, readings)
        mend = "write its count in digits alone; or give --counts none if these are no counts"
        raise InputError("other lines have a count, but not this", table.find(is_odd), mend)

    def either(what: str, reading: dict[str, str]) -> InputError:
        readings, place = {f"--counts {side}": "counts"} | reading, decimal or numbers.find(bool)
        return ambiguous(f"these numbers could be counts or {what}", place, readings)

    decimal = numbers.find(lambda number: not number.isdecimal())
    is_run = len(wholes) == rows > 2 and max(wholes) - min(wholes) < rows
    if is_run and (rows > _FEW_CLASSES or (side == "first" and min(wholes) < 2)):
        raise either("the numbers of the lines", alone)
    are_known = known and values.union(strings.values) <= set(known.tokens)
    if has_gaps or (not is_tabbed and (are_known or all_characters(strings.texts()))):
        raise either("symbols", {"--counts none": "symbols"})
    if decimal:
        raise either("other figures", alone)
    could_answer = (is_tabbed or side == "last") and counted == rows
    if 0 in wholes or (could_answer and not known and _are_few(numbers)):
        raise either("labels", {"--format labelled": "labels"})
    if could_answer and max(map(len, values)) > 1 and table.count(has_a_digit_a_step) == rows:
        raise either("targets" if side == "last" else "inputs", {"--format pairs": "pairs"})
    return True


def _are_few(numbers: Column) -> bool:
    times = 2 if all(len(value) == 1 for value in numbers.values) else 5
    is_few = numbers.recurs(times) and len(numbers.values) <= _FEW_CLASSES
    return is_few and not _tail_off(numbers.values)


def _tail_off(values: Counter[str]) -> bool:
    """As counts do: 1 is commonest, then 2, and the largest stands in too few rows for a class."""
    rows = sorted((int(value), times) for value, times in values.items() if value.isdecimal())
    if len(rows) < 3 or (rows[0][0], rows[1][0]) != (1, 2):
        return False
    first, second, *others = (times for _, times in rows)
    return first > second >= max(others) and others[-1] <= min(2, values.total() / 20)
