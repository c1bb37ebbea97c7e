"""The few lines from which a file's layout is worked out, chosen so that it holds for all."""

import re
from collections.abc import Hashable, Iterable

from mdlang.corpus.lines import Batch
from mdlang.errors import Place

_MARKS = re.compile(r"[\t ,;#.]")
_LEADING = re.compile(r"([\d.]++)([\t ,;])")


def survey(batches: Iterable[Batch]) -> dict[str, Place]:
    """The distinct lines of the first batch, then the first line of each shape that it lacks."""
    lines: dict[str, Place] = {}
    shapes: set[Hashable] = set()
    for batch in batches:
        if not lines:
            lines = batch.places()
            shapes = set(map(_shape, lines))
        elif _PLAIN not in shapes or _MARKS.search("".join(batch.lines)):
            for line in filter(None, dict.fromkeys(batch.lines)):
                if (shape := _shape(line)) not in shapes:
                    shapes.add(shape)
                    lines[line] = batch.place(line)
    return lines


def _shape(line: str) -> Hashable:
    """What could change how a file is read: columns, spaces, numbers at either end, and #."""
    columns = min(line.count("\t"), 3)
    spaced = " " in line.partition("\t")[0], " " in line.rpartition("\t")[2]
    hashes = line[0] == "#", line[-1] == "#", "#" in line[1:-1]
    return columns, spaced, len(line) > 1, hashes, _number(line, 1), _number(line[:-40:-1], -1)


def _number(text: str, step: int) -> Hashable:
    if not (found := _LEADING.match(text)):
        return None
    number = found[1][::step]
    return found[2], number if number in ("0", "1") else (number[0] == "0", "." in number)


_PLAIN = _shape("ab")
