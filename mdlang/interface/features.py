"""The features of symbols, and the natural classes that they define."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations
from unicodedata import normalize

from mdlang import limits
from mdlang.errors import InputError, Place
from mdlang.interface.symbols import listed
from mdlang.network import BOUNDARY, Classes, symbol_order

_WITH_INTERSECTIONS = 64  # each class makes every reference to one dearer


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """`signs` has for each symbol a "+", a "-" or a "" for each of `names`."""

    place: Place
    names: tuple[str, ...]
    signs: Mapping[str, tuple[str, ...]]

    def values(self, symbols: Collection[str]) -> dict[str, frozenset[str]]:
        """The symbols that have each value, such as `+back`. Refuses one that has no row."""
        symbols = [symbol for symbol in symbols if symbol != BOUNDARY]
        if missing := [symbol for symbol in symbols if normalize("NFC", symbol) not in self.signs]:
            mend = "add a row for each, or give the --split that makes the corpus's symbols match"
            if 2 * len(set(symbols) & set(self.names)) > len(symbols):
                mend = "transpose it: it needs a row for each symbol, and a column for each feature"
            raise InputError(f"the table has no row for {listed(missing)}", self.place, mend)
        rows = {symbol: self.signs[normalize("NFC", symbol)] for symbol in symbols}
        return {
            sign + name: frozenset(symbol for symbol, row in rows.items() if row[place] == sign)
            for place, name in enumerate(self.names)
            for sign in "+-"
        }

    def classes(self, symbols: Collection[str]) -> Classes:
        """Each value in order, then the largest intersections of two; no set of symbols twice."""
        named: dict[frozenset[str], str] = {}
        everything = len(set(symbols) - {BOUNDARY})
        for name, members in self.values(symbols).items():
            if 1 < len(members) < everything and len(named) < limits.CLASSES:
                named.setdefault(members, name)
        pairs = [(a & b, f"{named[a]} {named[b]}") for a, b in combinations(named, 2)]
        for members, name in sorted(pairs, key=lambda pair: -len(pair[0])):
            if len(members) > 1 and len(named) < _WITH_INTERSECTIONS:
                named.setdefault(members, name)
        return tuple((name, tuple(sorted(s, key=symbol_order))) for s, name in named.items())
