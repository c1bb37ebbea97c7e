"""A table with no heading. What its rows show is put as the flags that would have said it."""

import csv
import re
from functools import partial

from msgspec import structs

from mdlang.corpus import names
from mdlang.corpus.cells import Cells, shown
from mdlang.corpus.counts import SIDES, Side, side_of_counts, with_counts
from mdlang.corpus.options import COLUMN_KEYS, FileOptions, Format, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import MOST_CHANNELS

_SIGNED = re.compile(r"[-+0]( [^-+]*+)?")
_VALUED = re.compile(r"[^=]*+=\s*-?[0-9]+")


def with_flags(
    table: Table, options: FileOptions, known: Alphabet | None, form: Format | None, is_bare: bool
) -> tuple[Table, FileOptions]:
    """`form` is what a flag, the task or the network says. A bare line needs no answer."""
    lines = table.columns[0]
    is_asked = any((options.said(key) or "").isdecimal() for key in COLUMN_KEYS)
    is_tabled = is_asked or len(table.columns) > 1
    if not is_tabled:
        _require_corpus(lines, options)
    if form is None and not is_asked:
        form = _evident_format(table)
        options = structs.replace(options, format=form)
    labels_first = structs.replace(options, column=2, labels=options.labels or 1)
    if not is_tabled and options.format in (None, "labelled") and _are_signed(lines, known, form):
        return _apart(table, "first"), labels_first
    if form in (None, "strings") and len(table.columns) == 2 and not is_asked:
        if options.format != "strings" and _has_labels_first(table):
            return table, labels_first
        if "none" in (options.said("labels"), options.said("targets")) and not options.counts:
            return table, structs.replace(options, column=1)
    is_whole = form == "bits" or (form == "strings" and options.split == "tokens")
    if form in (None, "strings") and not (is_asked or options.counts) and len(table.columns) < 3:
        options = structs.replace(options, counts=side_of_counts(table, known))
    side = next((side for side in SIDES if side == options.said("counts")), None)
    if side and (counted := with_counts(table, side)):
        table = counted
    elif side:
        side, options = None, structs.replace(options, counts="none")
    if is_whole and not is_asked:
        return _rejoined(table, side, form == "bits"), options
    if len(table.columns) == 1:
        if form == "labelled" and not is_bare and options.column is None:
            table, labels = _labels_apart(table, options)
            return table, structs.replace(options, labels=labels)
        are_two = options.format == "pairs" and lines.all(lambda line: len(line.split()) < 3)
        if not table.is_sheet and (is_asked or (are_two and not is_bare)):
            return _apart(table, "first"), options
        if not known and not options.split and form in (None, "strings"):
            _require_one_column(lines)
    if any(options.said(key) not in (None, "none") for key in ("column", "labels", "targets")):
        return table, options
    return table, _by_place(table, options, form, side)


def _by_place(
    table: Table, options: FileOptions, form: Format | None, side: Side | None
) -> FileOptions:
    """Strings come before their answers, unless those are evidently labels."""
    counts = {"first": 1, "last": len(table.columns)}.get(side or "", options.counts)
    free = [c for c in table.columns if c.is_filled and str(c.at + 1) != str(counts)]
    if len(free) < 2 or form == "inflections":
        return options
    if len(free) > 2 or form == "strings":
        words = [column for column in free if not column.is_numeric] or free
        counted = " --counts last" if free[-1].is_numeric and not options.counts else ""
        readings = {f"--column {c.at + 1}": "those strings" for c in words[:8]}
        if counted and len(words) < len(free):
            readings[f"--column {words[0].at + 1}{counted}"] = "those with counts"
        if len(words) == len(free) == 3 and form is None:
            readings["--format inflections"] = "lemmas, forms and tags"
        place = table.find(lambda cells: len(cells) > free[-1].at)
        raise ambiguous("there are several columns", place, readings)
    if form == "labelled":
        labels = min(reversed(free), key=_unlike_labels)
        return structs.replace(options, labels=labels.at + 1)
    return structs.replace(options, column=free[0].at + 1, targets=free[1].at + 1)


def _require_corpus(lines: Column, options: FileOptions) -> None:
    if "[" in lines.letters and (at := lines.find(lambda s: s.lower() in ("[task]", "[corpus]"))):
        mend = "give it as the task, with a name that ends in .toml"
        raise InputError("this looks like a task file, and not a corpus", at, mend)
    if "`" in lines.letters and not options.split and (at := lines.find(re.compile("```").match)):
        mend = "remove it, or give --split characters"
        raise InputError("this looks like a Markdown fence", at, mend)


def _require_one_column(lines: Column) -> None:
    for mark in sorted(lines.letters & set(",;")):
        amounts = {line.replace(f" {mark} ", " ").count(mark) for line in lines.texts()}
        if lines.count() > 1 and len(amounts) == 1 and amounts != {0}:
            split = "tokens" if lines.mostly(lambda line: " " in line) else "characters"
            readings = {"--format csv": "columns", f"--split {split}": "a symbol"}
            message = f"{mark!r} is in every line, and could be a symbol or part columns"
            raise ambiguous(message, lines.find(bool), readings)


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


def _are_signed(lines: Column, known: Alphabet | None, form: Format | None) -> bool:
    """Whether each line begins with + or - for its label, and has those signs nowhere else."""
    if known and {"+", "-"} & set(known.tokens):
        return False
    if not {"+", "-"} <= lines.letters or not lines.all(_SIGNED.fullmatch):
        return False
    if form is None and (place := lines.find(lambda line: len(line.split()) > 2)):
        readings = {"--format labelled": "labels", "--format strings": "symbols"}
        raise ambiguous("the + and - that begin the lines could be labels", place, readings)
    return True


def _has_labels_first(table: Table) -> bool:
    """Beside numbers, yes and no could be words with counts, unless they recur."""
    first, second = table.columns
    are_words = all(len(label) > 1 and label.isalpha() for label in first.values)
    if not (are_words or set(first.values) == {"+", "-"}) or not names.are_truths(first.values):
        return False
    return first.recurs() or not second.is_numeric


def _unlike_labels(column: Column) -> tuple[bool, bool, int]:
    return not names.are_truths(column.values), not column.values, len(column.values)


def _labels_apart(table: Table, options: FileOptions) -> tuple[Table, int | None]:
    """Lines that begin or end with a label, in two columns; and the number of the labels'."""
    ways = {1: _apart(table, "first"), 2: _apart(table, "last")}
    if asked := {"first": 1, "1": 1, "last": 2, "2": 2}.get(options.said("labels") or ""):
        return ways[asked], asked

    def unlike(number: int) -> tuple[object, ...]:
        labels, strings = ways[number].columns[number - 1], ways[number].columns[2 - number]
        are_symbols = strings.find(lambda text: not labels.values.keys().isdisjoint(text.split()))
        return bool(are_symbols), *_unlike_labels(labels)

    if any(len(way.columns) != 2 for way in ways.values()):
        return ways[1], None
    if unlike(1) == unlike(2) and (place := table.columns[0].find(lambda s: len(s.split()) > 2)):
        readings = {f"--labels {side}": "" for side in SIDES}
        raise ambiguous("either end of a line could be its label", place, readings)
    best = min((2, 1), key=unlike)
    return ways[best], best


def _apart(table: Table, side: Side) -> Table:
    """Lines cut at a mark that all of them have, or else into the word on one side and the rest."""
    lines = table.columns[0]
    if marks := [mark for mark in ";," if lines.all(re.compile(mark).search)]:
        read = partial(csv.reader, delimiter=marks[0])
        return table.each(lambda row: [tuple(map(str.strip, next(read([shown(row[0])]))))])
    if " " not in lines.letters:
        return table

    def parts(row: Cells) -> list[Cells]:
        line = shown(row[0])
        before, _, after = line.partition(" ") if side == "first" else line.rpartition(" ")
        return [(before.strip(), after.strip())]

    return table.each(parts)


def _rejoined(table: Table, counts: Side | None, are_bits: bool) -> Table:
    """Rows whose cells are all parts of one sequence, but for any count."""

    def whole(cells: Cells) -> list[Cells]:
        start, end = int(counts == "first"), len(cells) - (counts == "last")
        parts = bit_rows(cells[start:end]) if are_bits else map(shown, cells[start:end])
        return [(*cells[:start], " ".join(parts), *cells[end:])]

    return table.each(whole)
