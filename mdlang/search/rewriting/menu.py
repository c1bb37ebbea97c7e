"""The conditions that a rule may be given, with what each usually costs.

They are ranked by these prices, so that only the best few need pricing in the tree.
"""

from collections.abc import Sequence

import numpy as np

from mdlang.search.rewriting.model import Floats, Model
from mdlang.search.rewriting.rules import Conditions, members_of
from mdlang.search.rewriting.words import ALWAYS, EMPTY, HERE, Members, Values

BARRED = 1e10
NODE_BITS, _SYMBOL_BITS = 3.5, 4.5
_MEMBER_BITS = 2.0  # so that the narrower of two classes is what steps have in common


class Menu:
    """Bits by slot: for each value, each of `classes`, and each size of a new class."""

    def __init__(self, model: Model, offered: Sequence[Members]) -> None:
        contexts, prices, rate = model.contexts, model.prices, model.prices.rates.rule
        slots = [slot for slot in range(len(contexts.slots)) if slot not in contexts.barred]
        used = model.lists()
        opposites = (other for members in used for other in contexts.words.opposites(members))
        lists = [*dict.fromkeys([*offered, *used, *opposites])]
        self.classes = np.zeros((len(lists), model.values), bool)
        for row, members in zip(self.classes, lists, strict=True):
            row[list(members)] = True
        self.single_bits = np.full(contexts.held.shape, BARRED)
        self.class_bits = np.full((len(contexts.slots), len(lists)), BARRED)
        self.new_bits = np.full((len(contexts.slots), model.values + 2), BARRED)
        by_units: dict[Members, Floats] = {}  # slots of one kind ask the same for a class
        for slot in slots:
            node_bits, units = rate * NODE_BITS, contexts.words.units(contexts.slots[slot])
            bits = node_bits + prices.slot_bits(slot)
            self.single_bits[slot, contexts.held[slot]] = bits + rate * _SYMBOL_BITS
            self.single_bits[slot, EMPTY] = node_bits + prices.symbols_bits(slot, (EMPTY,))
            self.new_bits[slot] = bits + prices.new_class_bits(slot)
            if units not in by_units:
                by_units[units] = np.array([prices.class_bits(slot, each) for each in lists])
            strays = self.classes[:, ~contexts.domains[slot]].sum(axis=1)
            self.class_bits[slot] = np.where(strays == 0, bits + by_units[units], BARRED)
        self._contexts = contexts

    def common(self, one: Values, other: Values) -> Conditions:
        """What two steps have in common, as in minimal generalisation, but without gaps."""
        contexts, sizes, found = self._contexts, self.classes.sum(axis=1), dict[int, Members]()
        for slot, (first, second) in enumerate(zip(one.tolist(), other.tolist(), strict=True)):
            is_reached = contexts.nearer[slot] in (ALWAYS, HERE, *found)
            if slot in contexts.barred or not is_reached or EMPTY in (first, second):
                continue
            bits = self.class_bits[slot] + _MEMBER_BITS * sizes
            bits[~(self.classes[:, first] & self.classes[:, second])] = BARRED
            if first == second:
                found[slot] = (first,)
            elif bits.min(initial=BARRED) < BARRED:
                found[slot] = members_of(self.classes[bits.argmin()])
        return tuple(found.items())
