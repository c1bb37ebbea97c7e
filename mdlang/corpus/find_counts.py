"""Whether the numbers in a plain file's lines are counts. Where they could be more, it stops."""

import re
from collections.abc import Mapping
from itertools import islice

from mdlang.corpus.counts import Counts, counted
from mdlang.corpus.options import Side
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import all_characters, characters

Lines = Mapping[str, Place]
_FRACTIONAL = re.compile(r"[ \t,;]\d++(\.\d++([eE][-+]?\d++)?|[eE][-+]\d++)$")
_NUMBERED = re.compile(r"([0-9]{1,9})[.):]?[\s,;]++(.+)")


def find_counts(lines: Lines, known: Alphabet | None) -> Counts:
    fractional = [place for line, place in lines.items() if _FRACTIONAL.search(line)]
    if fractional and (2 * len(fractional) > len(lines) or "\t" in fractional[0].text):
        other = "--column 1 to leave them out" if "\t" in fractional[0].text else "--counts none"
        mend = f"give --counts last for frequencies, or else {other}"
        raise InputError("these decimals could be frequencies, or not", fractional[0], mend)
    _refuse_numbering(lines)
    sides: list[Side] = ["last", "first"]
    fitting = [side for side in sides if _has_counts(lines, side, known)]
    if len(fitting) > 1:
        mend = "give --counts first, --counts last or --counts none"
        raise InputError("either column could be a count", next(iter(lines.values())), mend)
    return fitting[0] if fitting else "none"


def _refuse_numbering(lines: Lines) -> None:
    top = [_NUMBERED.fullmatch(line) for line in islice(lines, 50)]
    found = [(int(each[1]), each[2]) for each in top if each]
    numbers = [number for number, _ in found]
    if len(top) > 2 and numbers in (list(range(start, start + len(top))) for start in (0, 1)):
        words = {word for _, rest in found for word in rest.split()}
        if not words & set(map(str, numbers)):
            mend = "give --column 2 to leave them out, or --counts first"
            message = "the numbers run up by one, so they could number the lines or be counts"
            raise InputError(message, next(iter(lines.values())), mend)


def _has_counts(lines: Lines, side: Side, known: Alphabet | None) -> bool:
    parts = {line: found for line in lines if (found := counted(line, side))}
    if not parts:
        return False
    place = lines[next(iter(parts))]
    separator = next(iter(parts.values())).separator
    numbers = {found.number for found in parts.values()}
    digits = {found.digits for found in parts.values()}
    bodies = [parts[line].body if line in parts else line for line in lines]

    def either(other: str, flag: str) -> InputError:
        mend = f"give --counts {side} for counts, or {flag}"
        return InputError(f"these numbers could be counts or {other}", place, mend)

    or_symbols = either("symbols", "--counts none for symbols")
    or_labels = either("labels", "--format labelled for labels")
    if separator != "\t" and numbers <= {word for b in bodies for word in b.split(separator)}:
        return False
    if any(len(number) > 1 and number[0] == "0" for number in digits):
        return False
    if separator == "\t" and "0" in digits:
        beside_tabs = sum(found.separator == "\t" for found in parts.values())
        are_inputs = beside_tabs < len(lines) or _are_one_step(bodies)
        if digits <= {"0", "1"} and (side == "last" or are_inputs):
            return False
        raise or_labels
    if any(separator in found.body for found in parts.values()):
        if len(parts) < max(1, len(lines) - 1):
            return False
        if separator == "\t":
            raise InputError("there are several columns", place, "give --column and its number")
        raise or_symbols
    odd = [line for line in lines if line not in parts and separator in line]
    if odd and len(odd) <= len(parts):
        mend = "if it is a heading, give --column and the name of the strings; or --counts none"
        raise InputError("other lines have a count, and this one has none", lines[odd[0]], mend)
    if odd:
        return False
    all_known = known and all(word in known.token_of for line in parts for word in line.split())
    if separator != "\t" and (all_known or all_characters(bodies)):
        raise or_symbols
    if "0" in digits:
        raise or_labels
    a_digit_a_step = all(len(f.number) == len(characters(f.body)) for f in parts.values())
    if a_digit_a_step and max(map(len, digits)) > 1 and (side == "last" or separator == "\t"):
        flag = "--format pairs" if separator == "\t" else "put a tab before them"
        raise either("targets" if side == "last" else "inputs", f"{flag} for inputs and targets")
    return True


def _are_one_step(targets: list[str]) -> bool:
    return all(len(characters(target)) == 1 for target in targets)
