"""The lines of a file of any size, a batch at a time."""

import gzip
import re
import sys
import tempfile
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mdlang import limits
from mdlang.errors import InputError, Place
from mdlang.files import unreadable

BATCH_CHARACTERS = 250_000
STANDARD_INPUT = Path("-")
_UNUSUAL_SPACE = re.compile(r"[^\S\x00-\x7f]")
_SECOND_CELL_ALONE = re.compile(r" *\t *\S+\s*")


@dataclass(frozen=True)
class Origin:
    """Where rows come from. Those of a JSON or Python list are items, and have no line."""

    name: str
    itemised: bool = False

    def place(self, number: int, text: str = "") -> Place:
        if self.itemised:
            return Place(f"{self.name}, item {number}", text=text)
        return Place(self.name, number, text=text)


@dataclass(frozen=True)
class Batch:
    """Lines that are stripped, composed and have plain spaces, and the number of each.

    `rows` has all the cells that each line was taken from, if it is a table's.
    """

    origin: Origin
    numbers: Sequence[int]
    lines: list[str]
    rows: Sequence[Sequence[object]] = ()

    def distinct(self) -> Counter[str]:
        return Counter(self.lines)

    def place(self, line: str) -> Place:
        return self.origin.place(self.numbers[self.lines.index(line)], line)

    def places(self) -> dict[str, Place]:
        """Where each line that is not blank first stands."""
        found: dict[str, Place] = {}
        for number, line in zip(self.numbers, self.lines, strict=True):
            if line and line not in found:
                found[line] = self.origin.place(number, line)
        return found


def batched(
    origin: Origin, entries: Iterable[tuple[int, str, Sequence[object]]]
) -> Iterator[Batch]:
    """Batches of lines, each given with its number and its row."""
    numbers: list[int] = []
    lines: list[str] = []
    rows: list[Sequence[object]] = []
    size = 0
    for number, line, row in entries:
        numbers.append(number)
        lines.append(line)
        rows.append(row)
        size += len(line) + 1 + len(row)
        if size >= BATCH_CHARACTERS:
            yield Batch(origin, numbers, lines, rows)
            numbers, lines, rows, size = [], [], [], 0
    if lines:
        yield Batch(origin, numbers, lines, rows)


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def ending_of(path: Path) -> str:
    """`.csv` for `words.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def composed(text: str) -> str:
    return text if text.isascii() else _UNUSUAL_SPACE.sub(" ", unicodedata.normalize("NFC", text))


def batches_of(path: Path) -> Iterator[Batch]:
    """A file of plain text. Among lines of two cells, one whose first is empty keeps its tab."""
    origin, first = Origin(name_of(path)), 1
    for rows in raw_lines_of(path):
        lines = list(map(str.strip, rows))
        if lines != rows and any("\t" in line for line in lines):
            lines = [
                f"\t{line}" if _SECOND_CELL_ALONE.fullmatch(row) else line
                for row, line in zip(rows, lines, strict=True)
            ]
        yield Batch(origin, range(first, first + len(rows)), lines)
        first += len(rows)


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    return enumerate((line for rows in raw_lines_of(path) for line in rows), 1)


def raw_lines_of(path: Path, longest: int | None = None) -> Iterator[list[str]]:
    """Composed lines with their spaces kept, some thousands at a time."""
    place, longest = Place(name_of(path)), longest or limits.SEQUENCE_STEPS
    try:
        stored = _spooled(path)[1] if is_pipe(path) else path
        limits.require_within(stored.stat().st_size, limits.CORPUS_BYTES, "bytes", place)
        opened = gzip.open if path.suffix.lower() == ".gz" else open
        with opened(stored, "rt", encoding="utf-8-sig") as file:
            lines = size = 0
            while text := file.read(BATCH_CHARACTERS):
                if not text.endswith("\n"):
                    text += file.readline(longest + 1)
                rows = composed(text).removesuffix("\n").split("\n")
                lines, size = lines + len(rows), size + len(text)
                last = Place(place.file, lines)
                limits.require_within(len(rows[-1]), longest, "characters in a line", last)
                limits.require_within(size, limits.CORPUS_BYTES, "bytes", place)
                yield rows
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"this is not a whole gzip file: {error}", place) from None
    except (OSError, UnicodeDecodeError) as error:
        raise unreadable(Path(place.file), error) from None


def is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


@cache
def _spooled(path: Path) -> tuple[object, Path]:
    """A corpus is read more than once, so a pipe is copied. The folder lasts while it is held."""
    if path.is_char_device():
        with path.open("rb") as device:
            if not device.isatty():
                raise InputError("this is a device, and not a corpus", Place(str(path)))
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    folder = tempfile.TemporaryDirectory(prefix="mdlang-")
    copy = Path(folder.name, "corpus")
    opened = nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")
    with opened as pipe, copy.open("wb") as file:
        while file.write(pipe.read(1 << 20)):
            limits.require_within(file.tell(), limits.CORPUS_BYTES, "bytes", Place(name_of(path)))
    return folder, copy
