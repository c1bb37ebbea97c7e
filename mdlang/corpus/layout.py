"""What a table holds, decided once from all of its rows. Where two readings fit, it stops."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple, TypeGuard, cast, get_args

from mdlang.corpus import names, plain
from mdlang.corpus.cells import Cell, Cells, shown
from mdlang.corpus.columns import Chooser, Columns, choose
from mdlang.corpus.events import grouped
from mdlang.corpus.notation import NUMBERS, with_lists, with_pronunciations
from mdlang.corpus.options import FileOptions, Format, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import all_characters, characters, tag_of
from mdlang.network import BOUNDARY

_BITS = re.compile(r"[01_\s,;]+")
FEW_LABELS = 20


class Layout(NamedTuple):
    format: Format
    columns: Columns

    @property
    def table(self) -> Table:
        return self.columns.strings.table

    @property
    def answers(self) -> Column | None:
        return self.columns.labels or self.columns.targets


def layout_of(table: Table, options: FileOptions, known: Alphabet | None, is_bare: bool) -> Layout:
    """If `is_bare`, only the strings are wanted, and there may be no labels or targets."""
    table, flags = _tidied(table, options, known), options
    if not table.columns or not table.find(bool):
        raise InputError("the corpus is empty")
    if table.is_typed and len(table.columns) == 1:
        table = _unpacked(table, _stated(options, table, known), is_bare)
    if not table.heading and (not table.is_typed or len(table.columns) > 1):
        form = _stated(options, table, known)
        table, flags = plain.with_flags(table, options, known, form, is_bare)
    table, flags = grouped(table, flags, known)
    form = _stated(flags, table, known)
    columns = choose(Chooser(table, flags, known), form, needs_answers=not is_bare)
    if columns.labels and columns.labels.has_lists:  # a label for each step
        columns = columns._replace(labels=None, targets=columns.labels)
    columns = with_pronunciations(with_lists(columns, form, options), options)
    return Layout(_format(columns, form, options), columns)


def _stated(options: FileOptions, table: Table, known: Alphabet | None) -> Format | None:
    """The format that a flag, the task or the network calls for."""
    if options.format in get_args(Format):
        return cast(Format, options.format)
    if known is None:
        return None
    if known.feed in ("expression", "numbers"):
        return "arithmetic" if known.feed == "expression" else "sequences"
    first = table.columns[0]
    if known.feed == "bits" and not first.has_lists and first.find(_BITS.fullmatch):
        return "bits"
    if known.feed in ("words", "rewriting") and any(map(tag_of, known.tokens)):
        return "inflections"
    return "labelled" if known.labelled else "strings" if known.predicts else "pairs"


def _format(columns: Columns, stated: Format | None, options: FileOptions) -> Format:
    strings, targets = columns.strings, columns.targets
    if stated in ("bits", "arithmetic", "inflections", "sequences"):
        return stated
    if columns.labels:
        return "pairs" if stated == "pairs" else "labelled"
    if not targets:
        return stated or "strings"
    if options.format != "labelled" and _are_sequences(columns, targets, options):
        return "sequences"
    if stated in ("labelled", "pairs"):
        return stated
    is_headed = bool(strings.table.heading)
    # In plain text, among spaced symbols or as one letter, yes and no are the last step's target.
    is_last_step = not is_headed and (all_characters(targets.values) or " " in strings.letters)
    if names.are_truths(targets.values) and options.targets is None and not is_last_step:
        return "labelled"
    if not is_headed and strings.count() < targets.count():
        return "labelled"  # the empty string has no step to have a target
    if not stated and options.targets is None:
        _require_only_pairs(strings, targets, options)
    return "pairs"


def _are_sequences(columns: Columns, targets: Column, options: FileOptions) -> bool:
    """Lists of symbols with counts, a lag or changes of length are pairs of words instead."""
    strings = columns.strings
    has_numbers = any(type(cell) in (int, Decimal) for cell in targets.cells())
    if not strings.has_lists or not (targets.has_lists or has_numbers):
        return False

    def is_resized(cells: Cells) -> bool:
        word, result = strings.of(cells), targets.of(cells)
        return _are_symbols(word) and _are_symbols(result) and len(word) != len(result)

    if not (columns.counts or options.rewrites or options.format == "pairs"):
        return not (all(map(_are_symbols, targets.cells())) and strings.table.find(is_resized))
    if not all(map(_are_symbols, strings.cells())):
        mend = "repeat a sequence for its count, and put null for a target that is to come later"
        raise InputError("sequences of numbers take no counts, lag or resizing", mend=mend)
    return False


def _are_symbols(cell: Cell) -> TypeGuard[Cells]:
    return isinstance(cell, tuple) and all(isinstance(step, str) for step in cell)


def _require_only_pairs(strings: Column, targets: Column, options: FileOptions) -> None:
    table, is_spaced = strings.table, " " in strings.letters or strings.has_lists
    as_pairs = {"--format pairs": "inputs and targets"}

    def lengths(cells: Cells) -> tuple[int, ...]:
        texts = (shown(column.of(cells)) for column in (strings, targets))
        return tuple(len(text.split() if " " in text else characters(text)) for text in texts)

    if strings.all(NUMBERS.fullmatch) and targets.all(NUMBERS.fullmatch):
        words = {word for column in (strings, targets) for word in _words(column)}
        are_bits = set("".join(words)) <= {"0", "1"}
        if (is_spaced or "," in strings.letters) and max(map(len, words)) > 1 and not are_bits:
            readings = {"--format sequences": "numbers", "--format pairs": "symbols"}
            raise ambiguous("these could be numbers, or symbols", table.find(bool), readings)
    elif targets.is_numeric and targets.letters & set(".,-"):
        readings = {"--targets none": "the strings alone", "--format labelled": "labels"}
        raise ambiguous("a string cannot have a figure as its target", table.find(bool), readings)
    if is_spaced:
        return
    if not (table.heading or options.split) and " " in targets.letters and not targets.recurs():
        readings = {"--column 2": "the sounds", "--column 1": "the spellings"} | as_pairs
        place = targets.find(lambda text: " " in text)
        raise ambiguous("these could be spellings and their sounds", place, readings)
    long = targets.find(lambda text: len(characters(text)) > 1 and "_" not in text)
    if not long or options.rewrites or options.split not in (None, "characters"):
        return
    # Beside `cat N`, the target of `big ADJ` is hardly one for each letter.
    shapes = {lengths(cells) for _, cells, _ in table.distinct()}
    is_mixed = any(given > wanted == 1 for given, wanted in shapes)
    are_few = targets.recurs() or (is_mixed and 0 < len(targets.values) <= FEW_LABELS)
    if are_few and any(given != wanted for given, wanted in shapes):
        readings = {"--format labelled": "labels"} | as_pairs
        raise ambiguous("this could be one label, or a target for each step", long, readings)


def _words(column: Column) -> Iterator[str]:
    return (word for text in column.texts() for word in text.split())


def _tidied(table: Table, options: FileOptions, known: Alphabet | None) -> Table:
    """Without blank rows and comments, and with no heading without an empty margin."""
    if table.is_typed:
        return table
    is_list = not table.find(lambda cells: len(cells) > 1 and sum(map(bool, cells)) > 1)
    is_list = len(table.heading) == 1 or (is_list and not table.heading)
    keeps_blanks = (
        is_list and options.blank_lines == "empty" and options.format in (None, "strings")
    )
    has_comments = options.hash != "symbol" and _has_comments(table, known)
    margin = 0 if table.heading else next((c.at for c in table.columns if c.is_filled), 0)

    def tidy(cells: Cells) -> list[Cells]:
        if not any(cells):
            return [("",)] if keeps_blanks else []
        if has_comments and _is_comment(cells):
            return []
        if table.heading:
            return [cells]
        end = max(at for at, cell in enumerate(cells) if cell) + 1
        return [cells[end - 1 if is_list else margin : end]]

    notes = []
    if has_comments:
        notes.append(f"comments skipped: {table.count(_is_comment):,} (--hash symbol reads them)")
    if (is_list or not table.heading) and (blanks := table.count(lambda cells: not any(cells))):
        done, setting = (
            ("read as the empty string", "empty") if keeps_blanks else ("skipped", "skip")
        )
        notes.append(f"blank lines {done}: {blanks:,} (--blank-lines {setting})")
    if notes or len(table.columns) > 1:
        return table.each(tidy, *notes)
    return table


def _is_comment(cells: Cells) -> bool:
    """In a file that has comments."""
    first = cells[0] if cells else None
    return isinstance(first, str) and first[:1] == BOUNDARY and " " in first and not any(cells[1:])


def _has_comments(table: Table, known: Alphabet | None) -> bool:
    """Whether lines such as `# second survey` hold words that are no symbols of the others."""
    if not table.columns or BOUNDARY not in (first := table.columns[0]).letters:
        return False
    remarks = (shown(cells[0]) for _, cells, _ in table.distinct() if _is_comment(cells))
    words = [word for text in remarks if text[-1] != BOUNDARY for word in text.lstrip("#").split()]
    if not words or len(table.heading) > 1:
        return bool(words)
    if first.find(lambda text: text[0] == BOUNDARY and " " not in text):
        return False
    foreign = {word for word in words if len(characters(word)) > 1}
    foreign.difference_update(known.tokens if known else ())
    foreign.difference_update(w for text in first.texts() if text[0] != "#" for w in text.split())
    has_others = not first.all(lambda text: text[0] == BOUNDARY)
    return has_others and 2 * sum(word in foreign for word in words) >= len(words)


def _unpacked(table: Table, stated: Format | None, is_bare: bool) -> Table:
    """Lists of two or three may be rows, as `("bad", "bat")` is, and not lists of tokens."""
    items = table.columns[0]
    widths = {len(cell) if isinstance(cell, tuple) else 0 for cell in items.cells()}
    if widths not in ({2}, {3}) or stated == "strings" or is_bare:
        return table
    rows = replace(table.each(lambda cells: [cast(Cells, cells[0])]), heading=())
    first, second, *third = rows.columns
    if stated:
        return rows
    are_numbered = not third and all(isinstance(cell, int | Decimal) for cell in second.cells())
    if are_numbered and all(isinstance(cell, str) for cell in first.cells()):
        mend = "give the strings, and apart from them their labels or counts"
        raise InputError("this is a string and a number", rows.find(bool), mend)
    are_akin = rows.count(lambda cells: names.are_akin(shown(cells[0]), shown(cells[1])))
    are_words = first.mostly(lambda text: len(characters(text)) > 1) and not first.is_numeric
    are_words = are_words or (names.are_truths(second.values) and not second.is_numeric)
    if are_words and (2 * are_akin > rows.count(bool) or not (third or first.recurs())):
        readings = {"--format inflections": "lemmas, forms and tags"}
        if not third:
            readings = {"--format pairs": "words and results", "--format labelled": "labels"}
        readings["--format strings"] = "lists of tokens"
        raise ambiguous("these could be rows, or lists of tokens", rows.find(bool), readings)
    return table
