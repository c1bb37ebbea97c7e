"""How often a line occurs: a whole number or a decimal, on one side of it."""

import re
from typing import Literal, NamedTuple

from mdlang import limits
from mdlang.corpus.options import Side
from mdlang.errors import InputError

# `cell` is after the last tab of a line that was made from a table's row.
Counts = Literal["none", "cell", Side]
NUMBER = re.compile(r"(\d++(\.\d*+)?|\.\d++)([eE][-+]?\d++)?")
# The last column is matched in the reversed line, which takes linear time.
_PARTS = {
    "first": re.compile(r"(\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)([ \t,;]++)(.+)"),
    "last": re.compile(r"((?:\d++[-+]?[eE])?\d++(?:\.\d*+)?)([ \t,;]++)(.+|(?<=\t))"),
}
_THOUSANDS = {",": re.compile(r"[\t ,;]\d+$"), " ": re.compile(r"\t\d+$")}


class Counted(NamedTuple):
    body: str
    separator: str
    number: str

    @property
    def digits(self) -> str:
        """A whole number in ASCII, whichever script it is written in."""
        return "".join(str(int(digit)) for digit in self.number)


def counted(line: str, side: Counts, decimals: bool = False) -> Counted | None:
    """A line taken apart into a string and the number on one side of it, if it has one."""
    if side == "none":
        return None
    if side == "cell":
        return Counted(*line.rpartition("\t"))
    step = -1 if side == "last" else 1
    if not (found := _PARTS[side].fullmatch(line[::step])):
        return None
    number, gap, body = (part[::step] for part in found.groups())
    if not decimals and not number.isdecimal():
        return None
    return Counted(body, gap.strip(" ")[:1] or " ", number)


def uncounted(line: str, side: Counts, decimals: bool) -> tuple[str, float]:
    """A line's string, and how often it occurs."""
    found = counted(line, side, decimals)
    if found is None:
        if side != "none" and re.search(r"\t|[ ,;][-+]?\d[\d.,]*$", line):
            raise InputError("this line's count is not a number of 0 or more")
        return line, 1
    thousands = _THOUSANDS.get(found.separator)
    if thousands and thousands.search(found.body):
        message = f"this line's count has {found.separator!r} in it"
        raise InputError(message, mend="write digits only, with a point before any decimals")
    return found.body, frequency(found.number)


def frequency(text: str) -> float:
    """A whole one is an int."""
    if not NUMBER.fullmatch(text):
        mend = "write digits only, with a point before any decimals; or give --counts none"
        raise InputError(f"the count {text[:40]!r} is not a number of 0 or more", mend=mend)
    if (value := float(text)) >= 10**limits.DIGITS:
        raise InputError(f"too many digits in a count: the limit is {limits.DIGITS}")
    return int(value) if value.is_integer() else value
