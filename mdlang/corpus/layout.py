"""What a table holds, decided once from all of its rows. Where two readings fit, it stops."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import TypeGuard, cast, get_args

from mdlang.corpus import names, plain
from mdlang.corpus.cells import Cell, Cells, shown
from mdlang.corpus.columns import Chooser, Columns, are_forms, spellings
from mdlang.corpus.events import grouped
from mdlang.corpus.notation import NUMBERS, with_lists, with_pronunciations
from mdlang.corpus.options import FileOptions, Format, ambiguous
from mdlang.corpus.table import Column, Table
from mdlang.corpus.tidying import tidied
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import all_characters, characters, tag_of

_BITS = re.compile(r"[01_\s,;]+")
_ANSWERED = ("labelled", "pairs", "inflections", "sequences")
FEW_LABELS = 20


def layout_of(
    table: Table, options: FileOptions, known: Alphabet | None, is_bare: bool
) -> tuple[Format, Columns]:
    """If `is_bare`, only the strings are wanted, and there may be no labels or targets."""
    table, flags = table if table.is_typed else tidied(table, options, known), options
    if not table.columns or not table.find(bool):
        raise InputError("the corpus is empty")
    if table.is_typed and len(table.columns) == 1 and not is_bare:
        table = _unpacked(table, _stated(options, table, known))
    if not table.heading and (not table.is_typed or len(table.columns) > 1):
        form = _stated(options, table, known)
        table, flags = plain.with_flags(table, options, known, form, is_bare)
    form = _stated(flags, table, known)
    columns = grouped(table, flags, known, needs_answers=not is_bare and form in _ANSWERED)
    columns = columns or Chooser(table, flags, known).choose(form, needs_answers=not is_bare)
    if columns.labels and columns.labels.has_lists:  # a label for each step
        columns = columns._replace(labels=None, targets=columns.labels)
    columns = with_pronunciations(with_lists(columns, form, options), options)
    form = _format(columns, form, options)
    return form, _with_labels_alike(columns, form, options, known)


def _with_labels_alike(
    columns: Columns, form: Format, options: FileOptions, known: Alphabet | None
) -> Columns:
    """Beside spaced symbols, targets of one word that recur are labels too."""
    if not (labels := columns.answers) or labels.has_lists or names.are_truths(labels.values):
        return columns
    are_labels = " " in columns.strings.letters and " " not in labels.letters and labels.recurs()
    usual = spellings(labels, options, known) if are_labels or form == "labelled" else {}
    note = "labels that differ only in letter case are one"
    return columns.changed(labels, lambda s: [usual.get(s, s)], note) if usual else columns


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

    def is_resized(cells: Cells) -> bool:
        word, result = strings.of(cells), targets.of(cells)
        return _are_symbols(word) and _are_symbols(result) and len(word) != len(result)

    if not strings.has_lists or not {int, Decimal, tuple} & set(map(type, targets.cells())):
        return False
    if not (columns.counts or options.rewrites or options.format == "pairs"):
        return not (all(map(_are_symbols, targets.cells())) and strings.table.find(is_resized))
    if not all(map(_are_symbols, strings.cells())):
        mend = "repeat a sequence for its count, and put null for a target that is to come later"
        raise InputError("sequences of numbers take no counts, lag or resizing", mend=mend)
    return False


def _are_symbols(cell: Cell) -> TypeGuard[Cells]:
    return isinstance(cell, tuple) and all(isinstance(step, str) for step in cell)


def _require_only_pairs(strings: Column, targets: Column, options: FileOptions) -> None:
    table, as_pairs = strings.table, {"--format pairs": "inputs and targets"}
    if strings.all(NUMBERS.fullmatch) and targets.all(NUMBERS.fullmatch):
        letters = strings.letters | targets.letters
        if strings.letters & set(" ,;.") and not letters <= set("01 ,"):
            readings = {"--format sequences": "numbers", "--format pairs": "symbols"}
            raise ambiguous("these could be numbers, or symbols", table.find(bool), readings)
    elif targets.is_numeric and targets.letters & set(".,-"):
        readings = {"--targets none": "the strings alone", "--format labelled": "labels"}
        raise ambiguous("a string cannot have a figure as its target", table.find(bool), readings)
    if " " in strings.letters or strings.has_lists:
        return
    if not (table.heading or options.split) and " " in targets.letters and not targets.recurs():
        readings = {"--column 2": "the sounds", "--column 1": "the spellings"} | as_pairs
        place = targets.find(lambda text: " " in text)
        raise ambiguous("these could be spellings and their sounds", place, readings)
    long = targets.find(lambda text: len(characters(text)) > 1 and "_" not in text)
    if not long or options.rewrites or options.split not in (None, "characters"):
        return
    rows = (map(shown, (strings.of(row), targets.of(row))) for _, row, _ in table.distinct())
    lengths = {(len(characters(word)), len(characters(target))) for word, target in rows}
    if len(lengths) > 1 and all(given == wanted for given, wanted in lengths):
        return
    # Beside `cat N`, the target of `big ADJ` is hardly one for each letter.
    is_mixed = any(given > wanted == 1 for given, wanted in lengths)
    are_few = targets.recurs() or (is_mixed and 0 < len(targets.values) <= FEW_LABELS)
    come_first = not table.heading and strings.recurs() and len(strings.values) <= FEW_LABELS
    if (are_few or come_first) and not are_forms(strings, targets):
        readings = {"--format labelled": "labels"} | as_pairs
        raise ambiguous("this could be one label, or a target for each step", long, readings)


def _unpacked(table: Table, stated: Format | None) -> Table:
    """Lists of two or three may be rows, as `("bad", "bat")` is, and not lists of tokens."""
    widths = {len(cell) if isinstance(cell, tuple) else 0 for cell in table.columns[0].cells()}
    if widths not in ({2}, {3}) or stated == "strings":
        return table
    rows = replace(table.each(lambda cells: [cast(Cells, cells[0])]), heading=())
    first, second, *third = rows.columns
    if stated:
        return rows
    are_numbered = not third and all(isinstance(cell, int | Decimal) for cell in second.cells())
    if are_numbered and all(isinstance(cell, str) for cell in first.cells()):
        mend = "give the strings, and apart from them their labels or counts"
        raise InputError("this is a string and a number", rows.find(bool), mend)
    are_words = first.mostly(lambda text: len(characters(text)) > 1) and not first.is_numeric
    are_words = are_words or (names.are_truths(second.values) and not second.is_numeric)
    if are_words and (are_forms(first, second) or not (third or first.recurs())):
        readings = {"--format inflections": "lemmas, forms and tags"}
        if not third:
            readings = {"--format pairs": "words and results", "--format labelled": "labels"}
        readings["--format strings"] = "lists of tokens"
        raise ambiguous("these could be rows, or lists of tokens", rows.find(bool), readings)
    return table
