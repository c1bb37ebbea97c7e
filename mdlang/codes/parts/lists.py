"""The lists of symbols that families name. Rules name many, and most of them more than once."""

from collections.abc import Hashable, Sequence

from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import MEMO_VALUES, Habits, Naturals
from mdlang.codes.parts.values import Values, ordered
from mdlang.machines.machine import Symbols

# One symbol, all that there are, an earlier set, a part of one, or any other.
_ONE, _ALL, _EARLIER, _PART, _OTHER = _WAYS = range(5)
_WAY_WEIGHTS = (12, 3, 8, 5, 4)
_SYMBOL_WEIGHT = 8


class Lists:
    """`known` sets count as earlier ones. A `context` is what the list is for."""

    def __init__(self, tape: Tape, values: Values, known: Sequence[Symbols]) -> None:
        self._tape, self._values = tape, values
        self._earlier = {ordered(each): frozenset(each) for each in known if len(each) > 1}
        self._ways, self._sets = Habits[int](tape), Habits[Symbols](tape)
        self._symbols = {is_target: Habits[str](tape) for is_target in (False, True)}
        self._sizes = Naturals(tape)

    def knows(self, symbols: Symbols) -> bool:
        """Whether a set can be named, and need not be spelt."""
        return symbols in self._earlier or self._values.knows(symbols)

    def code(
        self, symbols: Sequence[str], among: Symbols, context: Hashable, is_target: bool = False
    ) -> Symbols:
        """A set that is not empty. `among` is in order."""
        given, possible = ordered(symbols), frozenset(among)
        if not possible.issuperset(given):
            raise self._tape.refuse("a symbol is used where it has no unit")
        if len(among) == 1:
            return among
        earlier = [each for each, members in self._earlier.items() if members <= possible]
        wider = (each for each in earlier if self._earlier[each].issuperset(given))
        whole = min(wider, key=len, default=among)
        way = self._way(given, whole, among)
        way = self._ways.choose(way, _WAYS, context, _WAY_WEIGHTS)
        if way == _ONE:
            one = given[0] if given else ""
            return (self._symbols[is_target].choose(one, among, context, _SYMBOL_WEIGHT),)
        if way == _ALL:
            return among
        if way == _OTHER:
            found = self._values.symbols(given, among)
        else:
            found = self._sets.choose(whole, earlier, context, _SYMBOL_WEIGHT)
            if way == _PART:
                found = self._values.drawn(
                    given, 1 + self._sizes.code(max(1, len(given) - 1)), found
                )
        if len(self._earlier) < MEMO_VALUES:
            self._earlier.setdefault(found, frozenset(found))
        return found

    def _way(self, given: Symbols, whole: Symbols, among: Symbols) -> int:
        if len(given) == 1:
            return _ONE
        if given == whole:
            return _ALL if given == among else _EARLIER
        is_narrowed = 5 * len(whole) <= 4 * len(among)
        return _PART if is_narrowed and not self._values.knows(given) else _OTHER
