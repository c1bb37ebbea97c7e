"""The layouts in which data sets are published: Abbadingo, PAutomaC, FLaRe and dictionaries."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import product, takewhile, zip_longest
from pathlib import Path

from mdlang.corpus.cells import Cell, Faulty
from mdlang.corpus.names import SPELLINGS, STRINGS, folded
from mdlang.corpus.options import FileKind, FileOptions
from mdlang.corpus.readers.lines import Text
from mdlang.corpus.table import Record, Table
from mdlang.errors import InputError, Place

_SIZES = re.compile(r"([0-9]{1,12})\s+([0-9]{1,12})")
_TITLES: dict[FileKind, str] = {"abbadingo": "Abbadingo", "pautomac": "PAutomaC"}
_UNKNOWN = "this string's label is {}, which in Abbadingo means unknown"
_CHANCE = re.compile(r"[01]|[0-9]*\.[0-9]+([eE]-?[0-9]+)?|[0-9]e-[0-9]+")


def contest_of(top: Sequence[str]) -> FileKind | None:
    """The contest whose format these lines have: sizes, then strings that state their lengths."""
    first, *rest = top
    if not (sizes := _SIZES.fullmatch(first)) or not rest:
        return None
    for kind in _TITLES:
        fitting = sum(_contest_row(line, kind) is not None for line in rest)
        if fitting == len(rest) == int(sizes[1]) or (fitting > 2 and 4 * fitting >= 3 * len(rest)):
            return kind
    return None


def _contest_row(line: str, kind: FileKind) -> tuple[Cell, ...] | None:
    words = line.split()
    labels: list[Cell] = [words.pop(0)] if kind == "abbadingo" else []
    if labels in (["-1"], ["?"]):
        mend = "remove it, or give --labels none"
        labels = [Faulty(str(labels[0]), _UNKNOWN.format(labels[0]), mend)]
    elif labels and not re.fullmatch(r"-?[0-9]+", str(labels[0])):
        return None
    return (tuple(words[1:]), *labels) if words[:1] == [str(len(words) - 1)] else None


def read_contest(text: Text, kind: FileKind) -> Table:
    origin, title = text.origin, _TITLES[kind]
    otherwise = f"mend it, or give --format strings if the file is not in {title}'s format"

    def read() -> Iterator[Record]:
        lines, strings = text.filled(), 0
        top, first = next(lines)
        if not (sizes := _SIZES.fullmatch(first)):
            message = "expected the number of strings and the number of symbols"
            raise InputError(message, origin.place(top, [first]), otherwise)
        for strings, (number, line) in enumerate(lines, 1):  # noqa: B007 (counted below)
            if (cells := _contest_row(line, kind)) is None:
                message = "this line does not have the length that it states"
                raise InputError(message, origin.place(number, [line]), otherwise)
            yield number, cells, 1
        if strings != int(sizes[1]):
            message = f"this line promises {int(sizes[1]):,} strings, and there are {strings:,}"
            raise InputError(message, origin.place(top, [first]), otherwise)

    heading = ("string", "label") if kind == "abbadingo" else ("string",)
    return Table(origin, read, heading, (f"it is in {title}'s format",), is_typed=True)


def _flare_files(folder: Path) -> tuple[Path, Path] | None:
    """The strings and the labels of a folder of FLaRe, or of its `train` folder."""
    for place, ending in product((folder, folder / "train"), ("", ".gz")):
        files = place / f"main.tok{ending}", place / f"labels.txt{ending}"
        if all(map(os.path.isfile, files)):
            return files
    return None


def flare_test(folder: Path) -> Path | None:
    """The test set of a language's folder."""
    places = (folder / "test", folder / "datasets" / "test") if _flare_files(folder) else ()
    return next(filter(_flare_files, places), None)


def read_flare(folder: Path, encoding: str | None) -> Table:
    if not (files := _flare_files(folder)):
        mend = "give a file, or a folder of FLaRe, which holds main.tok and labels.txt"
        raise InputError("this is a folder", Place(str(folder)), mend)
    strings, labels = (Text(file, encoding) for file in files)

    def read() -> Iterator[Record]:
        for number, (string, label) in enumerate(zip_longest(strings, labels), 1):
            if string is not None and label and label.strip():
                yield number, (tuple(string.split()), label.strip()), 1
            elif string and string.strip():
                raise InputError("this string has no label", strings.origin.place(number, [string]))
            elif label and label.strip():
                raise InputError("this label has no string", labels.origin.place(number, [label]))

    return Table(strings.origin, read, ("string", "label"), is_typed=True)


def is_dictionary(top: Sequence[str]) -> bool:
    """Whether lines are spellings, and then sounds: in ARPAbet, or after two spaces or a chance."""
    entries = [re.fullmatch(r"(\S++)( ++)(.+)", line) for line in top if line[:3] != ";;;"]
    if not entries or not all(entries):
        return False
    spellings, gaps, rests = zip(*(entry.groups() for entry in entries if entry), strict=True)
    sounds = {sound for rest in rests for sound in rest.partition(" #")[0].split()}
    is_arpabet = all(re.fullmatch(r"[A-Z]{1,2}[012]?", sound) for sound in sounds)
    is_set_off = set(gaps) == {"  "} and not any("  " in rest for rest in rests)
    has_chances = 2 * sum(bool(re.match(r"[01]\.\d+ ", rest)) for rest in rests) > len(rests)
    words = [word for word in spellings if word not in sounds and re.fullmatch(r"\D{3,}", word)]
    are_words = 2 * len(words) > len(entries) and any(" " in rest for rest in rests)
    return are_words and (is_arpabet or is_set_off or has_chances)


def _entries(text: Text) -> Iterator[tuple[int, str, list[str], int]]:
    """Each line's number, its word, what follows that, and how much of it could be chances."""
    for number, line in text.filled():
        is_heading = number == 1 and set(map(folded, line.split())) <= STRINGS | SPELLINGS
        if line.startswith((";;;", "# ")) or is_heading:
            continue
        word, *cells = line.partition(" # ")[0].split("\t" if "\t" in line else None)
        rest, between = " ".join(cells).split(), filter(None, cells[:-1] if "\t" in line else ())
        if not rest or not all(map(_CHANCE.fullmatch, between)):
            message = "expected a word, any chances, and then its sounds"
            mend = "for a table, give --format csv and the --column of the sounds"
            raise InputError(message, text.origin.place(number, [line]), mend)
        yield number, word.strip(), rest, len([*takewhile(_CHANCE.fullmatch, rest[:-1])])


def read_dictionary(text: Text, options: FileOptions) -> Table:
    """Forced aligners put chances between a word and its sounds."""
    # 1 is also a sound of SAMPA, so a place holds chances only if a decimal or every line shows it.
    leads, decimals, is_spaced = set(), {0}, False
    for _, _, rest, lead in _entries(text):
        leads.add(lead)
        decimals.update(n for n, chance in enumerate(rest[:lead], 1) if len(chance) > 1)
        is_spaced |= len(rest) > lead + 1 and not options.split
    chances, are_pairs = max(min(leads, default=0), *decimals), options.format == "pairs"

    def read() -> Iterator[Record]:
        for number, word, rest, lead in _entries(text):
            sounds = rest[min(lead, chances) :]
            word = re.sub(r"\(\d+\)$", "", word) if are_pairs else word
            yield number, (word, tuple(sounds) if is_spaced else " ".join(sounds)), 1

    heading = ("input", "target") if are_pairs else ("spelling", "string")
    note = "it is a pronouncing dictionary" + (", whose chances are not used" if chances else "")
    return Table(text.origin, read, heading, (note,), is_typed=True)
