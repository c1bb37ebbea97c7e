"""Names for units that have none: evolved, decoded or imported."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby

from mdlang.network import ACTIVATIONS, BOUNDARY, ROLES, Unit

RESERVED = frozenset(
    (*ROLES, *ACTIVATIONS, "in", "prev", "prod", "task", "code", "outputs", "format")
)
_SPOKEN = {
    "(": "open",
    ")": "close",
    "[": "open_square",
    "]": "close_square",
    "{": "open_curly",
    "}": "close_curly",
    "+": "plus",
    "-": "minus",
    "0": "zero",
    "1": "one",
}
# Marks whose names in Unicode are long or seldom heard.
_MARKS = _SPOKEN | {
    "*": "star",
    "/": "slash",
    "\\": "backslash",
    "|": "bar",
    ".": "dot",
    "<": "less",
    ">": "greater",
    "^": "caret",
    "@": "at",
    "`": "backtick",
    '"': "quote",
    "#": "hash",
    "\N{FULLWIDTH NUMBER SIGN}": "hash",
}
_WRAPPED = re.compile(r"[(\[{<⟨](\w+)[)\]}>⟩]|(\w+)\(\)")
_LONGEST_WORD = 40


def word_for(symbol: str) -> str:
    """A symbol as the end of a name: `check-in` is check_in, and `<=` is less_equals."""
    if symbol == BOUNDARY:
        return "edge"
    if wrapped := _WRAPPED.fullmatch(symbol):
        symbol = wrapped[1] or wrapped[2]
    runs = [(fits, "".join(run)) for fits, run in groupby(symbol, _fits_in_a_name)]
    words: list[str] = []
    for at, (fits, run) in enumerate(runs):
        if fits:
            words.append(run.strip("_") if len(runs) > 1 else run)
        elif at in (0, len(runs) - 1):  # between words, marks only part them
            words += map(_word_for_mark, run)
    return "_".join(words)[:_LONGEST_WORD]


def _fits_in_a_name(letter: str) -> bool:
    return f"_{letter}".isidentifier()


def _word_for_mark(mark: str) -> str:
    name = _MARKS.get(mark) or unicodedata.name(mark, "symbol").lower()
    return re.sub(r"\W", "_", re.sub(r" (sign|mark)$", "", name))


def plain_units(
    inputs: Sequence[str], outputs: Sequence[str], hidden: int, avoid: Iterable[str] = ()
) -> list[Unit]:
    """Bare linear units, in the order given, named after their symbols; hidden ones h1, h2..."""
    hidden_names = [f"h{number}" for number in range(1, hidden + 1)]
    taken = {*hidden_names, *avoid}

    def fresh(name: str) -> str:
        while name in taken or name.lower() in RESERVED:
            name += "_"
        taken.add(name)
        return name

    def word(symbol: str, place: int) -> str:
        if re.fullmatch(r"\w{1,40}", symbol) and symbol.isidentifier():
            return symbol
        return _SPOKEN.get(symbol, f"s{place}")

    units = [
        Unit(fresh("start" if symbol == BOUNDARY else word(symbol, place)), "input", symbol)
        for place, symbol in enumerate(inputs)
    ]
    prefix = "next_" if list(inputs) == list(outputs) else ""
    units += [
        Unit(fresh("end" if symbol == BOUNDARY else prefix + word(symbol, place)), "output", symbol)
        for place, symbol in enumerate(outputs)
    ]
    return units + [Unit(name) for name in hidden_names]
