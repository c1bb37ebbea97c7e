"""Working out how a corpus file is laid out. Where two readings fit, a setting must choose."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from mdlang.errors import InputError, Place
from mdlang.tasks.corpus import Alphabet
from mdlang.tasks.inputs import MOST_CHANNELS, all_characters, characters, strip_boundaries
from mdlang.tasks.settings import CorpusSettings, Counts, Format, Split

Lines = Mapping[str, Place]
_SEPARATORS = " \t,;"
_DIGITS = "0123456789"
_FRACTIONAL = re.compile(r"[ \t,;][0-9]+\.[0-9]+([eE][-+]?[0-9]+)?$")
_VALUED = re.compile(r"[^=]*=\s*-?[0-9]+")


class Layout(NamedTuple):
    """`split` is `known` where the symbols of a network or task settle it."""

    format: Format
    split: Split | Literal["known"]
    counts: Counts


class Counted(NamedTuple):
    body: str
    separator: str
    number: str


def counted(line: str, side: Counts) -> Counted | None:
    """A line taken apart into a string and the number on one side of it, if it has one."""
    if side == "none":
        return None
    cut = str.rstrip if side == "last" else str.lstrip
    rest = cut(line, _DIGITS)
    body = cut(rest, _SEPARATORS)
    if not body or rest in (line, body):
        return None
    gap = rest.removeprefix(body) if side == "last" else rest.removesuffix(body)
    number = line.removeprefix(rest) if side == "last" else line.removesuffix(rest)
    return Counted(body, gap.strip(" ")[:1] or " ", number)


def bit_rows(line: str) -> list[str]:
    """The columns of a line. Where tabs part them, spaces may part the bits."""
    return line.replace(" ", "").split("\t") if "\t" in line else re.split(r"[\s,;]+", line)


def work_out(lines: Lines, settings: CorpusSettings, known: Alphabet | None) -> Layout:
    """The layout that the first distinct lines of a file show, as far as settings leave it open."""
    for line, place in lines.items():
        if line.lower() in ("[task]", "[corpus]"):
            raise InputError("this looks like a task file", place, "end its name in .toml")
        if line.startswith("```") and not settings.split:
            raise _ambiguous("this looks like a Markdown fence", place, 'split = "characters"')
    form = settings.format or _evident_format(lines, known)
    counts = settings.counts or (_counts(lines) if form in (None, "strings") else "none")
    bodies = {
        found.body if (found := counted(line, counts)) else line: place
        for line, place in lines.items()
    }
    form = form or ("pairs" if not known and any("\t" in body for body in bodies) else "strings")
    if settings.split or known or form not in ("strings", "pairs"):
        return Layout(form, settings.split or "known", counts)
    inputs = {strip_boundaries(body.split("\t")[0].strip()): at for body, at in bodies.items()}
    return Layout(form, _split(inputs), counts)


def _evident_format(lines: Lines, known: Alphabet | None) -> Format | None:
    if known is None:
        if all(map(_VALUED.fullmatch, lines)) and any("(" in line for line in lines):
            return "arithmetic"
        return "bits" if _are_bits(lines) else None
    if known.reading == "numeric":
        return "arithmetic"
    if known.channels and any(re.fullmatch(r"[01_\s,;]+", line) for line in lines):
        return "bits"
    return "strings" if known.predicts else "pairs"


def _are_bits(lines: Lines) -> bool:
    """Mostly rows of bits of one length, so that a stray line is reported and not made a token."""
    widths = [
        len(rows[0])
        for rows in map(bit_rows, lines)
        if 2 <= len(rows) <= MOST_CHANNELS + 1
        and len(set(map(len, rows))) == 1
        and not "".join(rows).strip("01")
    ]
    return 2 * len(widths) >= len(lines) and max(widths, default=0) > 1


def _counts(lines: Lines) -> Counts:
    fractional = [place for line, place in lines.items() if _FRACTIONAL.search(line)]
    if fractional and (2 * len(fractional) > len(lines) or "\t" in fractional[0].text):
        raise _ambiguous("a count must be a whole number", fractional[0], 'counts = "none"')
    sides: list[Counts] = ["last", "first"]
    fitting = [side for side in sides if _has_counts(lines, side)]
    if len(fitting) > 1:
        place = next(iter(lines.values()))
        raise _ambiguous("either column could be a count", place, 'counts = "first" or "last"')
    return fitting[0] if fitting else "none"


def _has_counts(lines: Lines, side: Counts) -> bool:
    parts = {line: found for line in lines if (found := counted(line, side))}
    if not parts:
        return False
    place = lines[next(iter(parts))]
    separator = next(iter(parts.values())).separator
    numbers = {found.number for found in parts.values()}
    bodies = [parts[line].body if line in parts else line for line in lines]
    choice = f'counts = "{side}" or "none"'
    if separator != "\t" and numbers <= {word for b in bodies for word in b.split(separator)}:
        return False
    if any(len(number) > 1 and number[0] == "0" for number in numbers):
        return False
    if separator == "\t" and "0" in numbers:
        if numbers <= {"0", "1"}:
            return False
        raise _ambiguous("these numbers could be counts or targets", place, choice)
    if any(separator in found.body for found in parts.values()):
        if len(parts) >= max(1, len(lines) - 1):
            raise _ambiguous("these numbers could be counts or symbols", place, choice)
        return False
    odd = [line for line in lines if line not in parts and separator in line]
    if odd and len(odd) <= len(parts):
        mend = f"remove it if it is a heading; or in a task file, set [corpus] {choice}"
        raise InputError("other lines have a count, and this one has none", lines[odd[0]], mend)
    if not odd and separator != "\t" and all_characters(bodies):
        raise _ambiguous("these numbers could be counts or symbols", place, choice)
    return not odd


def _split(texts: Lines) -> Split:
    spaced = [text for text in texts if len(text.split()) > 1]
    if not spaced:
        return "characters"
    words = {word for text in spaced for word in text.split()}
    solid = [t for t in texts if t not in words and len(t.split()) == 1 and len(characters(t)) > 1]
    if solid and (all_characters(words) or 4 * len(solid) > len(spaced)):
        rare = min(solid, spaced, key=len)[0]
        message = "some lines have spaces between symbols, and some do not"
        raise _ambiguous(message, texts[rare], 'split = "tokens" or "characters"')
    return "tokens"


def _ambiguous(message: str, place: Place, choice: str) -> InputError:
    return InputError(message, place, f"mend the file, or in a task file set [corpus] {choice}")
