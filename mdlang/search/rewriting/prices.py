"""About what the parts code asks for rules: their tree, and the classes and units that they share.

The tree is priced by the code's own chances. The rest depends on the order of writing, and on
weights that are not yet whole, so it is priced by the code's averages.
"""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.codes.parts.rule_tree import LISTED, as_told
from mdlang.interface.vowels import base_letter
from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.rules import Rule, Target
from mdlang.search.rewriting.tree import Tree
from mdlang.search.rewriting.words import ALWAYS, EMPTY, ESCAPE, HERE, Members

_TOLL_BITS = 8.0  # see `Prices.toll`
_WEIGHT_BITS = 2.0  # besides its decay
_NAMING_BITS = 4.3  # which class a condition asks for
_BUT_BITS = 1.5  # that the class is told by what it lacks
_FEATURE_BITS = 6.0  # the first use of a class of the code line
_PART_BITS = 2.0  # that a new class is a part of the vowels
# The units that a slot needs.
_DELAY_BITS = 4.0
_LATCH_BITS = 12.0  # for the last symbol of a tier
_FAMILIES_BITS = 50.0  # for the one before, or the last that was heard
_EMPTY_BITS = 35.0  # for a test that it holds nothing
_LOOP_BITS = 22.0  # for tags, a cell or parity, which are kept from step to step


class Shared(NamedTuple):
    """What several rules may need: some symbols `among` so many, a slot's units, or a test that
    the slot is empty.
    """

    members: Members = ()
    among: int = 0
    slot: int = ALWAYS
    is_empty: bool = False

    @property
    def is_list(self) -> bool:
        """The test is charged like a list. If it were free at times, rules would use it for #."""
        return bool(self.members) or self.is_empty


class Rates(NamedTuple):
    """The share of its price that is charged for a rule, a list, and the units of a slot."""

    rule: float = 1.0
    list: float = 1.0
    slot: float = 1.0


class _Use(NamedTuple):
    """What a condition or a rule costs each time outside the tree, and what it shares."""

    bits: float
    needs: tuple[Shared, ...]


class Prices:
    """`features` are the classes of the code line."""

    def __init__(self, contexts: Contexts, features: frozenset[Members]) -> None:
        words = contexts.words
        self._contexts, self._features = contexts, features
        self._given = {words.said, words.letters, words.cells, (ESCAPE, *words.said)}
        self._given |= {words.vowels, words.vowel_like}
        self._units = [frozenset(words.units(slot)) for slot in contexts.slots]
        self._tree, self._uses = Tree(contexts), Counter[Shared]()
        self.rates = Rates()
        self._rules = self._lists = self._slots = 0.0
        self._rule_use, self._use = cache(self._use_by), cache(self._use_of)
        self._class_use = cache(self._use_of_class)
        self._chain, self._need_bits = cache(self._chain_of), cache(self._bits_of)

    @property
    def bits(self) -> float:
        rule, per_list, slot = self.rates
        return rule * (self._tree.bits + self._rules) + per_list * self._lists + slot * self._slots

    def add(self, rule: Rule) -> None:
        self._tree.add(rule)
        self._count(rule, 1)

    def remove(self, rule: Rule) -> None:
        self._tree.remove(rule)
        self._count(rule, -1)

    def _count(self, rule: Rule, change: int) -> None:
        bits, needs = self._rule_use(rule)
        self._rules += change * bits
        for need in needs:
            was_needed = self._uses[need] > 0
            self._uses[need] += change
            if was_needed == (self._uses[need] > 0):
                continue
            if need.is_list:
                self._lists += change * self._need_bits(need)
            else:
                self._slots += change * self._need_bits(need)

    def needs(self, slot: int, members: Members) -> tuple[Shared, ...]:
        """What a condition shares with others."""
        return self._use(slot, members).needs

    def target_bits(self, target: Target) -> float:
        """What a rule would add for its outputs and its weight."""
        bits, needs = self._rule_use(Rule(target))
        own = self._tree.target_bits(target) + bits
        return self.rates.rule * own + sum(map(self._unmet_bits, needs))

    def conditions_bits(self, rule: Rule) -> float:
        """What it would add besides."""
        bits, needs = self._tree.conditions_bits(rule), set[Shared]()
        for condition in rule.conditions:
            use = self._use(*condition)
            bits += use.bits
            needs.update(use.needs)
        return self.rates.rule * bits + math.fsum(map(self._unmet_bits, needs))

    def symbols_bits(self, slot: int, members: Members) -> float:
        """What a condition would add outside the tree, for its class and its slot's units."""
        bits, needs = self._use(slot, members)
        return self.rates.rule * bits + sum(map(self._unmet_bits, needs))

    def class_bits(self, slot: int, members: Members) -> float:
        """The same, for the class alone."""
        bits, needs = self._class_use(self._units[slot], members)
        return self.rates.rule * bits + sum(map(self._unmet_bits, needs))

    def toll(self, slot: int, value: int, output: int) -> float:
        """What the search charges for a table's entry, beyond the code's price.

        Entries that share a table by accident save a few bits, but can no longer get conditions or
        weights of their own, and the search is then stuck far above the shortest network. It is no
        accident if an output is spelt like its symbol, is its usual answer, or is in a paradigm.
        """
        contexts, names = self._contexts, self._contexts.words.names
        is_usual = slot == HERE and contexts.usual.get(value) == output
        is_alike = base_letter(names[value]) == base_letter(names[output])
        return 0.0 if is_usual or is_alike or contexts.slots[slot].kind == "cell" else _TOLL_BITS

    def slot_bits(self, slot: int) -> float:
        return sum(map(self._unmet_bits, self._chain(slot)))

    def new_class_bits(self, slot: int) -> NDArray[np.float64]:
        """For each number of symbols that it has, or lacks."""
        lists = _lists_bits(len(self._units[slot]), len(self._contexts.words.names) + 1)
        return self.rates.rule * _NAMING_BITS + self.rates.list * lists

    def _unmet_bits(self, need: Shared) -> float:
        if self._uses.get(need):
            return 0.0
        return self._need_bits(need) * (self.rates.list if need.is_list else self.rates.slot)

    def _use_by(self, rule: Rule) -> _Use:
        target, uses = rule.target, [self._use(*condition) for condition in rule.conditions]
        if target.slot != ALWAYS:
            uses.append(self._use(target.slot, target.sources))
        elif len(target.outputs) > 1:
            uses.append(_Use(_NAMING_BITS, (Shared(target.outputs, self._contexts.words.outputs),)))
        needs = tuple(need for use in uses for need in use.needs)
        entries = zip(target.sources, target.outputs, strict=False)
        tolls = sum(self.toll(target.slot, value, output) for value, output in entries)
        return _Use(_WEIGHT_BITS + tolls + sum(use.bits for use in uses), needs)

    def _use_of(self, number: int, members: Members) -> _Use:
        slot, chain = self._contexts.slots[number], self._chain(number)
        if members == (EMPTY,) and slot.kind != "odd":
            return _Use(0.0, (*chain, Shared(slot=number, is_empty=True)))
        if len(members) == 1:
            return _Use(0.0, chain)
        bits, needs = self._class_use(self._units[number], members)
        return _Use(bits, (*chain, *needs))

    def _use_of_class(self, among: frozenset[int], members: Members) -> _Use:
        if len(members) == len(among):
            return _Use(_NAMING_BITS / 2, ())
        way, told = as_told(set(members), among, {*self._contexts.words.edges})
        if way == LISTED or members in self._features or members in self._given:
            return _Use(_NAMING_BITS, (Shared(members, len(among)),))
        return _Use(_NAMING_BITS + _BUT_BITS, (Shared(tuple(sorted(told)), len(among)),))

    def _chain_of(self, number: int) -> tuple[Shared, ...]:
        """The units that a slot needs. It is filled from those of its kind that are nearer."""
        slots = self._contexts.slots
        kind, depth, members = slots[number]
        alike = [n for n, slot in enumerate(slots) if slot.kind == kind]
        if kind in ("odd", "cell", "tag"):
            return (Shared(slot=alike[0]),)
        nearer = (n for n in alike if 0 < slots[n].depth <= depth or depth <= slots[n].depth < 0)
        needs = [Shared(slot=n) for n in nearer]
        if kind in ("tier", "heard"):
            letters = self._contexts.tier if kind == "tier" else members
            needs.append(Shared(letters, len(self._units[HERE])))
        return tuple(needs)

    def _bits_of(self, need: Shared) -> float:
        if need.members:
            return self._list_bits(need)
        if need.is_empty:
            return _EMPTY_BITS
        kind, depth, _ = self._contexts.slots[need.slot]
        if kind in ("read", "spelt"):
            return 0.0 if depth in (1, -1) else _DELAY_BITS
        if kind in ("odd", "cell", "tag"):
            return _LOOP_BITS
        return _LATCH_BITS if (kind, depth) == ("tier", 1) else _FAMILIES_BITS

    def _list_bits(self, need: Shared) -> float:
        members = need.members
        if members in self._given:
            return 0.0
        if members in self._features:
            return _FEATURE_BITS
        bits, words = _subset_bits(need.among, len(members)), self._contexts.words
        for known in (words.vowels, words.vowel_like):
            if set(members) < set(known):
                return min(bits, _PART_BITS + _subset_bits(len(known), len(members)))
        return bits


@cache
def _subset_bits(among: int, size: int) -> float:
    """Its size, and which it is of that size."""
    return 2 + 1.3 * math.log2(max(size, 1)) + math.log2(math.comb(max(among, size), size))


@cache
def _lists_bits(among: int, most: int) -> NDArray[np.float64]:
    return np.array([_subset_bits(among, size) for size in range(most + 1)])
