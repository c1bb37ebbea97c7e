"""The rules of a network that `Wiring` made, so that a later round can go on from it."""

import math
from collections import defaultdict
from collections.abc import Sequence

from mdlang.interface.rewriting import START, echo
from mdlang.interface.symbols import tag_of, tag_symbol
from mdlang.machines.machine import Symbols
from mdlang.network import Network
from mdlang.parts import INPUT, OUTPUT, Family, Member, parts_of
from mdlang.search.rewriting.rules import Rule, Target
from mdlang.search.rewriting.wiring import HEARD, NO, TIER, name_of
from mdlang.search.rewriting.words import EMPTY, Slot, Words


def tier_in(network: Network) -> Symbols:
    """Its letters, if it has one."""
    families = parts_of(network).families
    tier = next((family.lists[0] for family in families if family.name in (TIER, HEARD)), ())
    return tuple(symbol for symbol in tier if symbol != START)


def rules_in(network: Network, words: Words, slots: Sequence[Slot]) -> dict[Rule, float]:
    """`words` must number all of the network's symbols."""
    reader, weights = _Reader(network, words, slots), defaultdict[Rule, float](float)
    for line in parts_of(network).families:
        if line.name == OUTPUT:
            factors = [line.scale, line.bias or 1, *(term.weight for term in line.terms)]
            weights[reader.rule(line)] += math.prod(map(float, factors))
    return dict(weights)


class _Reader:
    def __init__(self, network: Network, words: Words, slots: Sequence[Slot]) -> None:
        self._lag, self._words, self._slots = network.header.lag, words, slots
        self._input_symbols = parts_of(network).input_symbols
        self._by_name = {name_of(slot): n for n, slot in enumerate(slots)}
        self._numbers = words.number | {echo(words.names[n]): n for n in range(words.outputs)}
        self._numbers |= {tag_symbol(words.names[n]): n for n in words.tags + words.cells}

    def rule(self, line: Family) -> Rule:
        outputs = [self._numbers[symbol] for symbol in line.lists[0]]
        rule = Rule(Target(tuple(sorted(outputs))))
        for source, _, is_delayed in line.terms:
            if isinstance(source, str) and source in self._input_symbols:
                source = Member(INPUT, (self._input_symbols[source],))
            if isinstance(source, str):
                value = (is_delayed + self._lag) % 2 if source == "odd" else EMPTY
                rule = rule.where(self._by_name[source.removeprefix(NO)], (value,))
                continue
            symbols = line.lists[source.of] if isinstance(source.of, int) else source.of
            slot = self._slot(source.family, symbols[0], is_delayed)
            values = [self._numbers[symbol] for symbol in symbols]
            if isinstance(source.of, int):
                entries = dict(zip(values, outputs, strict=True))
                rule = rule._replace(target=Target.paired(slot, entries))
            else:
                rule = rule.where(slot, tuple(sorted(values)))
        return rule

    def _slot(self, family: str, symbol: str, is_delayed: bool) -> int:
        """The one in which a family holds a symbol."""
        slots = self._slots
        if tag_of(symbol):
            tagged = (n for n, slot in enumerate(slots) if slot.kind in ("tag", "cell"))
            return next(n for n in tagged if self._numbers[symbol] in slots[n].members)
        if family != INPUT:
            slot = slots[self._by_name[family]]
        elif symbol in self._words.number:
            slot = Slot("read", self._lag)
        else:
            slot = Slot("spelt", 1)
        if is_delayed and slot.kind in ("read", "spelt"):
            slot = slot._replace(depth=slot.depth + (1 if slot.kind == "spelt" else -1))
        return slots.index(slot)
