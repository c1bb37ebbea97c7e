"""A table with no heading. What its rows show is put as the flags that would have said it."""

import csv
import re
from functools import partial

from msgspec import structs

from mdlang.corpus import names
from mdlang.corpus.cells import Cells, shown
from mdlang.corpus.columns import likeness_to_labels
from mdlang.corpus.counts import MARKS, NUMBER, are_counts
from mdlang.corpus.marks import at_marks, require_bare_words
from mdlang.corpus.options import COLUMN_KEYS, FileOptions, Format, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.corpus.tidying import without_footer
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import MOST_CHANNELS

_SIDES = ("first", "last")
_GAPS = (";", ",", ": ", *MARKS, " ")  # of those that part equally many lines, the first is taken
_SIGNED = re.compile(r"[-+0]( [^-+]*+)?")
_VALUED = re.compile(r"[^=]*+=\s*-?[0-9]+")
_BROKEN_COUNT = re.compile(r"[ ,;:|=]([-+]\d[\d.,]*+|\d++,\d++)$")


def with_flags(
    table: Table, options: FileOptions, known: Alphabet | None, form: Format | None, is_bare: bool
) -> tuple[Table, FileOptions]:
    """`form` is what a flag, the task or the network says. A bare line needs no answer."""
    lines, is_told = table.columns[0], form or options.counts
    if not options.split:
        _require_corpus(lines)
    if any((options.said(key) or "").isdecimal() for key in COLUMN_KEYS):
        return table if table.is_sheet or len(table.columns) > 1 else _in_columns(lines), options
    if form is None:
        options = structs.replace(options, format=(form := _evident_format(table)))
    if len(table.columns) == 1 and not is_bare:
        lines = (table := at_marks(lines, options, known, form)).columns[0]
    if options.format in (None, "labelled") and _has_labels_first(table, known, form):
        options = structs.replace(options, column=2, labels=options.labels or 1)
        return _parted(lines, "first")[0], options
    if form in (None, "strings") and not options.counts and len(table.columns) < 3:
        is_alone = "none" in (options.said("labels"), options.said("targets"))
        if is_alone and len(table.columns) == 2:
            return table, structs.replace(options, column=1)
        options = structs.replace(options, counts=_side_of_counts(table, known))
    if (side := options.said("counts")) in _SIDES:
        place = table.find(lambda row: not row[1:] and _BROKEN_COUNT.search(shown(row[0])))
        if place and side == "last":
            mend = "write digits only, with a point before any decimals"
            raise InputError("this line's count is not a number of 0 or more", place, mend)
        table, gap = _parted(lines, side, is_count=True)
        table = table if gap in (None, "\t") else without_footer(table, options)
        options = options if gap else structs.replace(options, counts="none")
    if form == "bits" or (form == "strings" and options.split == "tokens"):
        return _rejoined(table, options.said("counts"), form == "bits"), options
    if len(table.columns) == 1 and not is_bare:
        are_two = options.format == "pairs" and lines.all(lambda line: len(line.split()) < 3)
        if are_two or (form == "labelled" and _separator(lines)):
            table = _in_columns(lines)
        elif form == "labelled":
            return _with_labels(lines, options)
        elif not known and not options.split and form in (None, "strings"):
            _require_strings(lines, could_be_labelled=not is_told)
            if not is_told:
                require_bare_words(lines)
    return table, _by_place(table, options, form)


def _parted(lines: Column, side: str, is_count: bool = False) -> tuple[Table, str | None]:
    """Lines as two cells, with the word or count at one end apart; and the gap, if there is one."""

    def parts(line: str, gap: str) -> tuple[str, str]:
        end, found, rest = line.partition(gap) if side == "first" else line.rpartition(gap)[::-1]
        end = end.rstrip(".): ") if is_count and side == "first" else end.strip()
        if is_count and not (found and NUMBER.fullmatch(end)):
            end, rest = "", line
        return (end, rest.strip()) if side == "first" else (rest.strip(), end)

    def lines_parted(gap: str) -> int:
        return lines.count(lambda line: all(parts(line, gap))) if gap[0] in lines.letters else 0

    gap = max(_GAPS, key=lines_parted) if is_count else " "
    table = lines.table.each(lambda row: [row if len(row) > 1 else parts(shown(row[0]), gap)])
    if len(lines.table.columns) > 1:
        return table, "\t"
    return (table, gap) if lines_parted(gap) else (lines.table, None)


def _separator(lines: Column) -> str | None:
    """A mark that may be a symbol parts only a number from a word."""
    patterns = {mark: rf"^(\D+[{mark}] *[\d.]+|[\d.]+ *[{mark}]\D+)$" for mark in MARKS}
    patterns = {";": ";", ",": ","} | patterns
    return next((mark for mark in patterns if lines.all(re.compile(patterns[mark]).search)), None)


def _in_columns(lines: Column) -> Table:
    """Cut at a mark that all lines have, or else into the first word and the rest."""
    if not (mark := _separator(lines)):
        return _parted(lines, "first")[0]
    read = partial(csv.reader, delimiter=mark)
    return lines.table.each(lambda row: [tuple(map(str.strip, next(read([shown(row[0])]))))])


def _side_of_counts(table: Table, known: Alphabet | None) -> str | None:
    if not any(letter.isdecimal() for column in table.columns for letter in column.letters):
        return None
    sides = []
    for side in _SIDES[::-1]:
        parted, gap = _parted(table.columns[0], side, is_count=True)
        if gap and are_counts(parted, side, gap, known):
            sides.append(side)
    if len(sides) > 1:
        readings = {"--counts first": "", "--counts last": "", "--counts none": ""}
        raise ambiguous("either column could be a count", table.find(bool), readings)
    return sides[0] if sides else None


def _has_labels_first(table: Table, known: Alphabet | None, form: Format | None) -> bool:
    """Words for yes and no before a tab; or + and - before a space, and nowhere else."""
    first, *others = table.columns
    if others:
        are_words = all(len(label) > 1 and label.isalpha() for label in first.values)
        is_label = (are_words or set(first.values) == {"+", "-"}) and names.are_truths(first.values)
        # Beside numbers, yes and no could be words with counts, unless they recur.
        return is_label and len(others) == 1 and (first.recurs() or not others[0].is_numeric)
    are_symbols = known and {"+", "-"} & set(known.tokens)
    if are_symbols or not {"+", "-"} <= first.letters or not first.all(_SIGNED.fullmatch):
        return False
    return form is not None or first.all(lambda line: len(line.split()) < 3)


def _labels_at(lines: Column, side: str) -> tuple[Column, bool]:
    """The word at one end of each line, and whether such words stand nowhere else."""
    labels, *rest = _parted(lines, side)[0].columns[:: 1 if side == "first" else -1]
    values = set(labels.values)
    return labels, bool(rest) and all(values.isdisjoint(s.split()) for s in rest[0].texts())


def _with_labels(lines: Column, options: FileOptions) -> tuple[Table, FileOptions]:
    if (side := options.said("labels")) not in _SIDES:
        ends = {side: _labels_at(lines, side) for side in _SIDES[::-1]}
        like = {side: (is_own, *likeness_to_labels(end)) for side, (end, is_own) in ends.items()}
        if like["first"] == like["last"] and (at := lines.find(lambda s: len(s.split()) > 2)):
            readings = {f"--labels {side}": "" for side in _SIDES}
            raise ambiguous("either end of a line could be its label", at, readings)
        side = max(like, key=like.__getitem__)
    table, gap = _parted(lines, side)
    return table, structs.replace(options, labels=side if gap else None)


def _require_strings(lines: Column, could_be_labelled: bool) -> None:
    """Refuse lines that seem to be more than strings."""
    for mark in sorted(lines.letters & set(",;")):
        amounts = {line.replace(f" {mark} ", " ").count(mark) for line in lines.texts()}
        if lines.count() > 1 and len(amounts) == 1 and amounts != {0}:
            split = "tokens" if lines.mostly(lambda line: " " in line) else "characters"
            readings = {"--format csv": "columns", f"--split {split}": "a symbol"}
            message = f"{mark!r} is in every line, and could be a symbol or part columns"
            raise ambiguous(message, lines.find(bool), readings)
    if could_be_labelled and lines.all(lambda line: any(map(names.truth, line.split()))):
        for labels, is_own in (_labels_at(lines, side) for side in _SIDES):
            if is_own and names.are_truths(labels.values):
                readings = {"--format labelled": "labels", "--format strings": "symbols"}
                raise ambiguous("an end of each line could be a label", labels.find(bool), readings)


def _require_corpus(lines: Column) -> None:
    if "[" in lines.letters and (at := lines.find(lambda s: s.lower() in ("[task]", "[corpus]"))):
        mend = "give it as the task, with a name that ends in .toml"
        raise InputError("this looks like a task file, and not a corpus", at, mend)
    if "`" in lines.letters and (at := lines.find(re.compile("```").match)):
        mend = "remove it, or give --split characters"
        raise InputError("this looks like a Markdown fence", at, mend)


def _by_place(table: Table, options: FileOptions, form: Format | None) -> FileOptions:
    """Strings come before their answers, unless those are evidently labels."""
    counts = {"first": 0, "last": len(table.columns) - 1}.get(options.said("counts") or "")
    free = [column for column in table.columns if column.is_filled and column.at != counts]
    is_told = {*map(options.said, ("column", "labels", "targets"))} - {None, "none"}
    if len(free) < 2 or form == "inflections" or is_told:
        return options
    if len(free) > 2 or form == "strings":
        words = [column for column in free if not column.is_numeric] or free
        readings = {f"--column {c.at + 1}": "those strings" for c in words[:8]}
        if table.find(lambda cells: len(cells) <= words[-1].at):
            readings = {"--column 1": "the first cells"}
            readings["--format strings --split tokens"] = "a symbol to a cell"
        elif free[-1].is_numeric and not options.counts and len(words) < len(free):
            readings[f"--column {words[0].at + 1} --counts last"] = "those with counts"
        elif len(words) == len(free) == 3 and form is None:
            readings["--format inflections"] = "lemmas, forms and tags"
        place = table.find(lambda cells: len(cells) > free[-1].at)
        raise ambiguous("there are several columns", place, readings)
    if form == "labelled":
        return options
    return structs.replace(options, column=free[0].at + 1, targets=free[1].at + 1)


def bit_rows(cells: Cells) -> list[str]:
    """Where the rows are cells, spaces may part the bits."""
    if len(cells) > 1:
        return [shown(cell).replace(" ", "") for cell in cells]
    return re.split(r"[\s,;]+", shown(cells[0]))


def _evident_format(table: Table) -> Format | None:
    """Rows of bits need only be most, so that a stray line is reported and not made a token."""

    def steps(cells: Cells) -> int:
        rows = bit_rows(cells)
        is_even = 2 <= len(rows) <= MOST_CHANNELS + 1 and len(set(map(len, rows))) == 1
        return len(rows[0]) if is_even and not "".join(rows).strip("01") else 0

    lines = table.columns[0]
    if {"(", "="} <= lines.letters and lines.all(_VALUED.fullmatch):
        return "arithmetic"
    if lines.letters & {"0", "1"} and 2 * table.count(steps) >= table.count(bool):
        return "bits" if table.find(lambda cells: steps(cells) > 1) else None
    return None


def _rejoined(table: Table, counts: str | None, are_bits: bool) -> Table:
    """Rows whose cells are all parts of one sequence, but for any count."""

    def whole(cells: Cells) -> list[Cells]:
        start, end = int(counts == "first"), len(cells) - (counts == "last")
        parts = bit_rows(cells[start:end]) if are_bits else map(shown, cells[start:end])
        return [(*cells[:start], " ".join(parts), *cells[end:])]

    return table.each(whole)
