"""How the strings of a column are cut into symbols."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mdlang.corpus.cells import Cell, text_of, tokens_of, usable
from mdlang.corpus.options import FileOptions, Split, ambiguous
from mdlang.corpus.table import Column
from mdlang.errors import InputError
from mdlang.interface import symbols
from mdlang.interface.symbols import all_characters, characters

_SPLITS: dict[Split, tuple[Callable[[str], Sequence[str]], str]] = {
    "characters": (characters, "a symbol to a character"),
    "tokens": (str.split, "with spaces between symbols"),
    "dots": (symbols.between_dots, "with dots between symbols"),
    "ipa": (symbols.sounds, "cut into sounds of the IPA"),
    "jamo": (symbols.jamo, "with Korean syllables cut into letters"),
}
_has_dots = re.compile(r"[^.]\.++[^.]").search
_LONGEST_SOUND = 3  # in characters, on average


@dataclass(frozen=True)
class Cut:
    """With no `split`, the `known` symbols settle it. A list is cut already."""

    split: Split | None
    known: Mapping[str, int]
    keeps_stress: bool = False
    notes: tuple[str, ...] = ()

    def __call__(self, cell: Cell, trim: Callable[[str], str] = str) -> Sequence[str]:
        if isinstance(cell, tuple):
            return tokens_of(cell)
        text = trim(text_of(cell))
        if self.split is None:
            return symbols.split_known(text, self.known)
        if self.split == "ipa":
            return symbols.sounds(text, self.keeps_stress)
        return _SPLITS[self.split][0](text)

    def __str__(self) -> str:
        return f", {_SPLITS[self.split][1]}" if self.split else ""


def cut_of(
    column: Column,
    options: FileOptions,
    known: Mapping[str, int] | None,
    trim: Callable[[str], str] = str,
) -> Cut:
    """`trim` takes from a string what is not part of it."""
    if column.has_lists:
        if place := column.table.find(lambda cells: isinstance(column.of(cells), str)):
            if 2 * sum(isinstance(cell, str) for cell in column.cells()) >= column.count():
                place = column.table.find(lambda cells: isinstance(column.of(cells), tuple))
            mend = "give all strings as text, or all as lists of tokens"
            raise InputError("text and lists of tokens are mixed", place, mend)
        return Cut(None, known or {})
    split, notes = options.split, []
    stressed = column.letters & set(symbols.STRESS)
    stress = options.stress or ("keep" if stressed & set(known or ()) else None)
    if split == "ipa" and stressed and not stress:
        notes.append("marks of stress are dropped; --stress keep makes them symbols")
    if split is None and known is None:
        is_chosen = column.table.heading or options.column or options.format == "labelled"
        if _is_spaced(column, trim, options.format == "inflections"):
            split = "tokens"
        elif is_chosen and _is_dotted(column):
            split = "dots"
        else:
            split, notes = "characters", _other_splits(column)
    return Cut(split, known or {}, stress == "keep", tuple(notes))


def _is_spaced(column: Column, trim: Callable[[str], str], has_phrases: bool) -> bool:
    """If it `has_phrases`, a space in some of the strings is a letter."""
    if " " not in column.letters:
        return False

    def is_spaced(text: str) -> bool:
        return " " in trim(text)

    def is_solid(text: str) -> bool:
        return not is_spaced(text) and trim(text) not in words and len(characters(trim(text))) > 1

    words = {word for text in column.texts() if is_spaced(text) for word in trim(text).split()}
    if has_phrases and sum(len(characters(word)) for word in words) > _LONGEST_SOUND * len(words):
        return False  # they are words, as in `no hables`, even if each also stands alone
    spaced, solid = (sum(map(test, column.texts())) for test in (is_spaced, is_solid))
    if spaced and solid and (all_characters(words) or 4 * solid > spaced):
        if has_phrases:
            return False
        list(column.table.map(lambda row: usable(column.of(row))))  # a faulty cell is the cause
        place = column.find(is_solid if solid <= spaced else is_spaced)
        readings = {"--split tokens": "spaces between symbols", "--split characters": "letters"}
        raise ambiguous("some lines have spaces between symbols, and some not", place, readings)
    return bool(spaced)


def _is_dotted(column: Column) -> bool:
    """Whether dots part the sounds. Between longer pieces they may mark syllables."""
    if "." not in column.letters or not column.mostly(_has_dots):
        return False
    lengths = (len(characters(piece)) for text in column.texts() for piece in text.split("."))
    if sum(1 if length == 1 else -1 for length in lengths) <= 0:
        readings = {"--split dots": "", "--split characters": "", "--split ipa": "dropping them"}
        raise ambiguous("the dots could part symbols, or not", column.find(_has_dots), readings)
    return True


def _other_splits(column: Column) -> list[str]:
    letters, notes = "".join(column.letters), []
    if re.search(symbols.IPA_MARKS, letters) or column.all(re.compile("/.+/").fullmatch):
        notes.append("this looks like IPA, which --split ipa cuts into whole sounds")
    if re.search(symbols.JAMO, letters):
        notes.append("Korean letters are joined into syllables; --split jamo keeps them apart")
    if "." in letters and column.mostly(_has_dots):
        notes.append("a dot is a symbol here; --split dots cuts at each")
    return notes
