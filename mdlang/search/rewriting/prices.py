"""About what the parts code asks for rules, kept up as they come and go.

The code's urns make a price depend on all that was written before. These are its averages, by
which a change can be rated without writing the whole network again.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.search.rewriting.contexts import ALWAYS, EMPTY, ESCAPE, Contexts, Members, Side
from mdlang.search.rewriting.rules import Rule

_RULE_BITS = 5.0
TERM_BITS = 2.8
SYMBOL_BITS = 4.4
REUSE_BITS = 4.5
_LIST_BITS = 7.0
_DELAY_BITS, _LATCH_BITS, _FAMILIES_BITS = 6.0, 12.0, 50.0
_EMPTY_BITS, _SELF_FED_BITS = 35.0, 22.0


class Shared(NamedTuple):
    """What several rules may need: a list of symbols, or a slot's units, or its test for none."""

    members: Members = ()
    side: Side = "none"
    slot: int = ALWAYS
    is_empty: bool = False


class Rates(NamedTuple):
    """The share of its price that is charged for a rule, a list, and the units of a slot."""

    rule: float = 1.0
    list: float = 1.0
    slot: float = 1.0


class Prices:
    """`known` are the lists that the code does not have to spell."""

    def __init__(self, contexts: Contexts, known: frozenset[Members]) -> None:
        words = contexts.words
        self._contexts, self._known = (
            contexts,
            known | {words.said, words.letters, words.cells, (ESCAPE, *words.said)},
        )
        self._classes = known
        self._among = {"read": len(words.letters) + 2, "spelt": len(words.said) + 1}
        self._among |= {"tag": len(words.tags), "cell": len(words.cells)}
        self._tier = set(contexts.tier)
        self.uses: Counter[Shared] = Counter()
        self.rates = Rates()
        self._rules = self._lists = self._slots = 0.0
        self._rule_bits = cache(self._own_bits)
        self.needs = cache(lambda rule: tuple(self._needs_of(rule)))
        self._condition_needs = cache(lambda *condition: tuple(self._needs_on(*condition)))
        self._chain = cache(lambda slot: tuple(self._chain_of(slot)))

    @property
    def bits(self) -> float:
        rule, per_list, slot = self.rates
        return rule * self._rules + per_list * self._lists + slot * self._slots

    def add(self, rule: Rule, times: int = 1) -> None:
        """A rule is taken away with `times` of -1."""
        self._rules += times * self._rule_bits(rule)
        for need in self.needs(rule):
            self.uses[need] += times
            if self.uses[need] != max(times, 0):
                continue
            if need.members:
                self._lists += times * self._shared_bits(need)
            else:
                self._slots += times * self._shared_bits(need)

    def lists(self) -> list[Shared]:
        return [need for need, uses in self.uses.items() if uses and need.members]

    def rule_bits(self, rule: Rule) -> float:
        """Without what it shares."""
        return self.rates.rule * self._rule_bits(rule)

    def condition_bits(self, slot: int, members: Members) -> float:
        """What one more use of a condition would cost."""
        needs = self._condition_needs(slot, members)
        return self.term_bits(members) + sum(map(self.unmet_bits, needs))

    def term_bits(self, members: Members) -> float:
        return self.rates.rule * _term_bits(members)

    def slot_bits(self, slot: int) -> float:
        return sum(map(self.unmet_bits, self._chain(slot)))

    def unmet_bits(self, need: Shared) -> float:
        rate = self.rates.list if need.members else self.rates.slot
        return 0.0 if self.uses[need] else rate * self._shared_bits(need)

    def new_lists_bits(self, slot: int) -> NDArray[np.float64]:
        """For each size."""
        own = self._contexts.slots[slot]
        among = len(own.members) or self._among.get(own.side, 0)
        return self.rates.list * _lists_bits(among, len(self._contexts.words.names) + 1)

    def _own_bits(self, rule: Rule) -> float:
        target = rule.target
        bits = _RULE_BITS + sum(_term_bits(members) for _, members in rule.conditions)
        if target.slot == ALWAYS:
            return bits + _term_bits(target.outputs) - TERM_BITS
        bits += _term_bits(target.sources)
        if target.copies:
            return bits
        counts = Counter(target.outputs).values()
        orders = math.lgamma(len(target.outputs) + 1) - sum(math.lgamma(n + 1) for n in counts)
        repeats = _list_bits(len(target.outputs) - 1, len(counts) - 1)
        return (
            bits
            + _list_bits(self._contexts.words.outputs, len(counts))
            + repeats
            + orders / math.log(2)
        )

    def _needs_of(self, rule: Rule) -> Iterator[Shared]:
        target = rule.target
        if target.slot != ALWAYS:
            yield from self._condition_needs(target.slot, target.sources)
        elif len(target.outputs) > 1:
            yield Shared(target.outputs, "read")
        for slot, members in rule.conditions:
            yield from self._condition_needs(slot, members)

    def _needs_on(self, slot: int, members: Members) -> Iterator[Shared]:
        yield from self._chain(slot)
        if len(members) > 1:
            yield Shared(members, self._contexts.slots[slot].side)
        elif members == (EMPTY,) and self._contexts.slots[slot].kind != "odd":
            yield Shared(slot=slot, is_empty=True)

    def _chain_of(self, number: int) -> Iterator[Shared]:
        """A slot is filled from those of its kind that are nearer."""
        slots = self._contexts.slots
        kind, depth, members = slots[number]
        for other, slot in enumerate(slots):
            if slot.kind == kind != "tag" and (0 < slot.depth <= depth or depth <= slot.depth < 0):
                yield Shared(slot=other)
        if kind in ("tier", "heard"):
            yield Shared(members, "read")
        elif kind in ("odd", "cell"):
            yield Shared(slot=number)

    def _shared_bits(self, need: Shared) -> float:
        if need.members and need.members in self._known:
            return _LIST_BITS if need.members in self._classes else 0.0
        if need.members and set(need.members) < self._tier:
            return _list_bits(len(self._tier), len(need.members))
        if need.members:
            return _list_bits(self._among.get(need.side, 0), len(need.members))
        if need.is_empty:
            return _EMPTY_BITS
        kind, depth, _ = self._contexts.slots[need.slot]
        if kind in ("read", "spelt"):
            return 0.0 if depth in (1, -1) else _DELAY_BITS
        if kind in ("odd", "cell"):
            return _SELF_FED_BITS
        return _LATCH_BITS if (kind, depth) == ("tier", 1) else _FAMILIES_BITS


def _term_bits(members: Members) -> float:
    if len(members) > 1:
        return TERM_BITS + REUSE_BITS
    return TERM_BITS + SYMBOL_BITS


@cache
def _list_bits(among: int, size: int) -> float:
    return _LIST_BITS + math.log2(math.comb(max(among, size), size))


@cache
def _lists_bits(among: int, most: int) -> NDArray[np.float64]:
    return np.array([_list_bits(among, size) for size in range(most + 1)])
