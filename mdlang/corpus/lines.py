"""The lines of a file of any size, a batch at a time."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mdlang import limits
from mdlang.errors import InputError, Place
from mdlang.files import unreadable

_BATCH_CHARACTERS = 250_000
_SEPARATOR_LINE = re.compile(r'sep=([^"]) *', re.IGNORECASE)  # as Excel reads it
_UNUSUAL_SPACE = re.compile(r"[^\S\x00-\x7f]")


@dataclass(frozen=True)
class Batch:
    """Consecutive lines, stripped, composed and with plain spaces; `first` is a line number."""

    path: Path
    first: int
    lines: list[str]

    def distinct(self) -> Counter[str]:
        return Counter(self.lines)

    def place(self, line: str) -> Place:
        return Place(str(self.path), self.first + self.lines.index(line), text=line)

    def places(self) -> dict[str, Place]:
        """Where each line that is not blank first stands."""
        found: dict[str, Place] = {}
        for number, line in enumerate(self.lines, self.first):
            if line and line not in found:
                found[line] = Place(str(self.path), number, text=line)
        return found


def batches_of(path: Path) -> Iterator[Batch]:
    try:
        if path.is_fifo() or path.is_char_device():
            message = "a corpus is read more than once, so it cannot be a pipe or a device"
            raise InputError(message, Place(str(path)), "save it to a file")
        limits.require_within(path.stat().st_size, limits.CORPUS_BYTES, "bytes", Place(str(path)))
        with path.open(encoding="utf-8-sig") as file:
            first, delimiter = 1, None
            while text := file.read(_BATCH_CHARACTERS):
                if not text.endswith("\n"):
                    text += file.readline(limits.SEQUENCE_STEPS + 1)
                rows = text.removesuffix("\n").split("\n")
                last = Place(str(path), first + len(rows) - 1)
                most = limits.SEQUENCE_STEPS
                limits.require_within(len(rows[-1]), most, "characters in a line", last)
                if not text.isascii():
                    rows = [_UNUSUAL_SPACE.sub(" ", unicodedata.normalize("NFC", r)) for r in rows]
                if path.suffix.lower() in (".csv", ".tsv"):
                    if first == 1 and (stated := _SEPARATOR_LINE.fullmatch(rows[0])):
                        delimiter, rows, first = stated[1], rows[1:], 2
                    delimiter = delimiter or _delimiter(path, rows)
                    rows = list(_tabbed(rows, delimiter, path, first))
                yield Batch(path, first, list(map(str.strip, rows)))
                first += len(rows)
    except (OSError, UnicodeDecodeError) as error:
        raise unreadable(path, error) from None


def _delimiter(path: Path, rows: list[str]) -> str:
    text = "".join(rows)
    commonest = max(",;\t", key=text.count)
    if path.suffix.lower() == ".csv":
        return commonest
    filled = [row for row in rows if row.strip()]
    if filled and "\t" not in text and all(commonest in row for row in filled):
        message = f"the name ends in .tsv, but the rows have {commonest!r} and no tab"
        raise InputError(message, Place(str(path), 1), "end it in .csv, or in .txt for plain text")
    return "\t"


def _tabbed(rows: list[str], delimiter: str, path: Path, first: int) -> Iterator[str]:
    """A spreadsheet's rows without their quotes, and with tabs between the cells."""
    for number, row in enumerate(rows, first):
        try:
            cells = next(csv.reader([row], delimiter=delimiter, strict=True))
        except csv.Error as error:
            mend = "keep a row on one line; or, if it is plain text, end the file's name in .txt"
            place = Place(str(path), number, text=row)
            raise InputError(f"this is not a row of a table: {error}", place, mend) from None
        yield "\t".join(cells)
