"""Names for units that have none: evolved, decoded or imported."""

import re
from collections.abc import Iterable, Sequence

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


def word_for(symbol: str) -> str:
    """A symbol as the end of a name."""
    if re.fullmatch(r"\w{1,40}", symbol) and f"_{symbol}".isidentifier():
        return symbol
    return "edge" if symbol == BOUNDARY else _SPOKEN.get(symbol, "symbol")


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
