"""Constraints on strings, in the words of subregular phonology."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

from mdlang.explanation.phrases import listed, symbol_in_prose
from mdlang.explanation.regular.subregular import (
    Constraint,
    Description,
    Language,
    Pattern,
    descriptions,
)
from mdlang.interface.symbols import all_characters
from mdlang.machines.machine import Machine
from mdlang.network import Classes
from mdlang.verifier.verdict import one_word

_MOST_STATES = 200
_MOST_LISTED = 6
_LONGEST = 300


def in_words(acceptor: Machine, symbols: Sequence[str], named: Classes, work: int) -> str | None:
    """What follows "the strings with", for a minimal acceptor. None unless that is short."""
    if len(acceptor.states) > _MOST_STATES or not symbols:
        return None
    language = Language.of(acceptor, symbols)
    texts = map(_Wording(language, named).text, descriptions(language, work))
    return min((text for text in texts if len(text) <= _LONGEST), key=len, default=None)


class _Wording:
    def __init__(self, language: Language, named: Classes) -> None:
        self._language = language
        self._names = {frozenset(members): name for name, members in named if len(members) > 1}
        self._gap = "" if all_characters(self._symbols(language.every)) else " "

    def text(self, description: Description) -> str:
        """What is forbidden in the same way is said together."""
        alike: dict[Hashable, list[Constraint]] = defaultdict(list)
        for constraint in description.constraints:
            forbids = constraint.counts == {0} and not constraint.is_modular
            is_listed = forbids and constraint.pattern.places and not description.any_of
            alike[constraint.pattern[1:] if is_listed else constraint].append(constraint)
        tiers = [self._tier(group[0].pattern) for group in alike.values()]
        clauses = [
            f"{self._clause(group)} {t}".rstrip()
            for group, t in zip(alike.values(), tiers, strict=True)
        ]
        joint = "or" if description.any_of else "and"
        is_long = any(tiers) or len(alike) < len(description.constraints)
        return f"; {joint} ".join(clauses) if is_long else listed(clauses, joint)

    def _symbols(self, classes: Iterable[int]) -> list[str]:
        return sorted(symbol for number in classes for symbol in self._language.classes[number])

    def _tier(self, pattern: Pattern) -> str:
        on, off = self._symbols(pattern.tier), self._symbols(self._language.every - pattern.tier)
        if not off:
            return ""
        if name := self._names.get(frozenset(on)):
            return f"on the tier of {name}"
        if len(on) > max(len(off), _MOST_LISTED):
            return f"on the tier of all but {listed(map(symbol_in_prose, off))}"
        return f"on the tier of {listed(map(symbol_in_prose, on))}"

    def _place(self, classes: Collection[int]) -> str:
        inside, outside = self._symbols(classes), self._symbols(self._language.every - {*classes})
        if len(inside) == 1:
            return one_word(inside[0])
        if name := self._names.get(frozenset(inside)):
            return f"<{name}>"
        if not outside:
            return "<any>"
        if len(inside) > max(len(outside), _MOST_LISTED):
            return f"[^{self._gap.join(map(one_word, outside))}]"
        return f"[{self._gap.join(map(one_word, inside))}]"

    def _clause(self, group: Sequence[Constraint]) -> str:
        constraint = group[0]
        pattern, counts = constraint.pattern, sorted(constraint.counts)
        if not pattern.places:
            return "some symbol" if counts == [0] else "no symbol"
        spelt = (self._gap.join(map(self._place, each.pattern.places)) for each in group)
        what = listed((f"`{text}`" for text in spelt), "or")
        if pattern.is_subsequence:
            return f"{'no' if counts == [0] else 'the'} subsequence {what}"
        if not pattern.recurs:
            where = "start" if pattern.at_start else "end"
            return f"{'no ' if counts == [0] else ''}{what} at the {where}"
        if pattern.places == (self._language.every,) and len(group) == 1:
            what = "symbols"
        if constraint.is_modular:
            return _remainders(what, counts, constraint.size)
        return _bounds(what, counts, constraint.size - 1)


def _remainders(what: str, counts: Sequence[int], modulus: int) -> str:
    if modulus == 2:
        return f"an {'odd' if counts[0] else 'even'} number of {what}"
    others = [count for count in range(modulus) if count not in counts]
    if len(others) < len(counts):
        return f"a number of {what} that is not {listed(map(str, others), 'or')} modulo {modulus}"
    return f"a number of {what} that is {listed(map(str, counts), 'or')} modulo {modulus}"


def _bounds(what: str, counts: Sequence[int], many: int) -> str:
    """`counts` are a run, or all but a run. `many` stands for itself and more."""
    low, high = counts[0], counts[-1]
    if len(counts) <= high - low:
        gap = [count for count in range(high) if count not in counts]
        return f"a number of {what} that is under {gap[0]} or over {gap[-1]}"
    if high == 0:
        return f"no {what}"
    if high == many:
        amount = f"at least {low}"
    elif low == high:
        amount = f"exactly {low}"
    else:
        amount = f"{low} to {high}" if low else f"at most {high}"
    return f"{amount} {'symbol' if what == 'symbols' and amount.endswith(' 1') else what}"
