"""Working out how a corpus file is laid out. Where two readings fit, a setting must choose."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from mdlang.corpus.formats.bits import bit_rows
from mdlang.corpus.formats.pairs import ONE_LABEL, UNSCORED
from mdlang.corpus.options import Counts, FileOptions, Format, Split
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import MOST_CHANNELS
from mdlang.interface.symbols import all_characters, characters, strip_boundaries

Lines = Mapping[str, Place]
_NUMBER_FIRST = re.compile(r"(\d++)([ \t,;]++)(.+)")
_FRACTIONAL = re.compile(r"[ \t,;]\d+(\.\d+([eE][-+]?\d+)?|[eE][-+]\d+)$")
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

    @property
    def digits(self) -> str:
        """The number in ASCII, whichever script it is written in."""
        return "".join(str(int(digit)) for digit in self.number)


def counted(line: str, side: Counts) -> Counted | None:
    """A line taken apart into a string and the number on one side of it, if it has one."""
    step = -1 if side == "last" else 1
    if side == "none" or not (found := _NUMBER_FIRST.fullmatch(line[::step])):
        return None
    number, gap, body = (part[::step] for part in found.groups())
    return Counted(body, gap.strip(" ")[:1] or " ", number)


def work_out(lines: Lines, settings: FileOptions, known: Alphabet | None) -> Layout:
    """The layout that the first distinct lines of a file show, as far as settings leave it open."""
    for line, place in lines.items():
        if line.lower() in ("[task]", "[corpus]"):
            mend = "give it as the task, with a name that ends in .toml"
            raise InputError("this looks like a task file, and not a corpus", place, mend)
        if line.startswith("```") and not settings.split:
            raise _ambiguous("this looks like a Markdown fence", place, 'split = "characters"')
    form = settings.format or _evident_format(lines, known)
    counts = settings.counts or (_counts(lines, known) if form in (None, "strings") else "none")
    bodies = {
        found.body if (found := counted(line, counts)) else line: place
        for line, place in lines.items()
    }
    form = form or ("pairs" if not known and any("\t" in body for body in bodies) else "strings")
    if settings.split or known or form not in ("strings", "pairs"):
        return Layout(form, settings.split or "known", counts)
    inputs = {strip_boundaries(body.split("\t")[0].strip()): at for body, at in bodies.items()}
    split = _split(inputs)
    if form == "strings":
        _refuse_hidden_columns(bodies)
    elif split == "characters":
        _refuse_word_labels(bodies)
    return Layout(form, split, counts)


def _evident_format(lines: Lines, known: Alphabet | None) -> Format | None:
    if known is None:
        if all(map(_VALUED.fullmatch, lines)) and any("(" in line for line in lines):
            return "arithmetic"
        return "bits" if _are_bits(lines) else None
    if known.feed == "expression":
        return "arithmetic"
    if known.feed == "bits" and any(re.fullmatch(r"[01_\s,;]+", line) for line in lines):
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


def _counts(lines: Lines, known: Alphabet | None) -> Counts:
    fractional = [place for line, place in lines.items() if _FRACTIONAL.search(line)]
    if fractional and (2 * len(fractional) > len(lines) or "\t" in fractional[0].text):
        message = "a count must be a whole number, in digits alone"
        raise _ambiguous(message, fractional[0], 'counts = "none"')
    sides: list[Counts] = ["last", "first"]
    fitting = [side for side in sides if _has_counts(lines, side, known)]
    if len(fitting) > 1:
        place = next(iter(lines.values()))
        raise _ambiguous("either column could be a count", place, 'counts = "first" or "last"')
    return fitting[0] if fitting else "none"


def _has_counts(lines: Lines, side: Counts, known: Alphabet | None) -> bool:
    parts = {line: found for line in lines if (found := counted(line, side))}
    if not parts:
        return False
    place = lines[next(iter(parts))]
    separator = next(iter(parts.values())).separator
    numbers = {found.number for found in parts.values()}
    digits = {found.digits for found in parts.values()}
    bodies = [parts[line].body if line in parts else line for line in lines]
    choice = f'counts = "{side}" or "none"'
    if separator != "\t" and numbers <= {word for b in bodies for word in b.split(separator)}:
        return False
    if any(len(number) > 1 and number[0] == "0" for number in digits):
        return False
    if separator == "\t" and "0" in digits:
        if digits <= {"0", "1"}:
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
    if odd:
        return False
    all_known = known and all(word in known.token_of for line in parts for word in line.split())
    if separator != "\t" and (all_known or all_characters(bodies)):
        raise _ambiguous("these numbers could be counts or symbols", place, choice)
    a_digit_a_step = side == "last" and all(
        len(found.number) == len(characters(found.body)) for found in parts.values()
    )
    if "0" in digits or (a_digit_a_step and max(map(len, digits)) > 1):
        hint = "" if separator == "\t" else ", which need a tab before them"
        raise _ambiguous(f"these numbers could be counts or targets{hint}", place, choice)
    return True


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


def _refuse_hidden_columns(lines: Lines) -> None:
    for mark in ",;":
        amounts = {line.replace(f" {mark} ", " ").count(mark) for line in lines}
        if len(lines) > 1 and len(amounts) == 1 and amounts != {0}:
            mend = 'for a table, end its name in .csv; or set [corpus] split = "characters"'
            message = f"{mark!r} is in every line, and could be a symbol or part columns"
            raise InputError(message, next(iter(lines.values())), f'{mend} or "tokens"')


def _refuse_word_labels(lines: Lines) -> None:
    """Beside `cat N`, the target of `big ADJ` is hardly one for each letter."""
    columns = ((line.partition("\t"), place) for line, place in lines.items())
    pairs = [(given.strip(), wanted.strip(), place) for (given, _, wanted), place in columns]
    if any(len(characters(given)) > 1 == len(characters(wanted)) for given, wanted, _ in pairs):
        for _, wanted, place in pairs:
            if len(characters(wanted)) > 1 and UNSCORED not in wanted:
                message = "this target could be one label, or a target for each step"
                mend = f'{ONE_LABEL}; or else set [corpus] split = "characters"'
                raise InputError(message, place, mend)


def _ambiguous(message: str, place: Place, choice: str) -> InputError:
    return InputError(message, place, f"mend the file, or in a task file set [corpus] {choice}")
