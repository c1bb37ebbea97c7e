"""Rules as a network's families.

A slot is a family with a unit for each symbol. Each takes what its neighbour held a step before,
so the farthest needs no units of its own: rules read its neighbour through `prev`.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from mdlang.codes.parts.rules import adding
from mdlang.codes.parts.values import ordered
from mdlang.interface.rewriting import IDLE, START, echo
from mdlang.interface.symbols import tag_symbol
from mdlang.machines.machine import Symbols
from mdlang.names import plain_units
from mdlang.network import Classes, Header, Network, Unit, Weight
from mdlang.parts import INPUT, Equation, Family, Member, Parts, Term, compose
from mdlang.search.class_names import class_name
from mdlang.search.rewriting.rules import Rule, Target
from mdlang.search.rewriting.words import ALWAYS, EMPTY, HERE, Members, Slot, Words

_TAGS, TIER, _EARLIER, HEARD = "has", "last", "second_last", "heard"
NO = "no_"  # before the name of a slot, for the unit that says it is empty
_TWICE, _MINUS = Weight.of(2), Weight.of(-1)
_LONGEST_UNNAMED = 3  # of the lists that are used once


def name_of(slot: Slot) -> str:
    kind, depth, _ = slot
    if kind == "read":
        return f"{'ahead' if depth > 0 else 'back'}{abs(depth)}" if depth else "here"
    if kind == "tier":
        return TIER if depth == 1 else _EARLIER
    return f"{kind}{depth}" if kind in ("spelt", "tag") else kind


def _without_idle_start(slots: Sequence[Slot], rules: Collection[Rule], start: int) -> list[Slot]:
    """A tier needs a unit for the start only if a rule asks for that, or for no symbol."""
    asked = [(rule.target.slot, rule.target.sources) for rule in rules]
    asked += (condition for rule in rules for condition in rule.conditions)
    if any(slots[n].kind == "tier" and {start, EMPTY} & {*members} for n, members in asked):
        return list(slots)
    return [s._replace(members=s.members[:-1]) if s.kind == "tier" else s for s in slots]


class Wiring:
    """`lag` is how far ahead the network reads, or None for as far as its rules look."""

    def __init__(
        self, words: Words, slots: Sequence[Slot], weights: Mapping[Rule, int], lag: int | None
    ) -> None:
        slots = _without_idle_start(slots, weights, words.number[START])
        self._words, self._slots, self._weights = words, slots, weights
        named = (slot for rule in weights for slot in rule.slots)
        used = {slots[number] for number in named}
        self._kinds = {slot.kind for slot in used}
        if self._kinds & {"tier", "heard"}:
            used.add(slots[HERE])
        depths = [slot.depth for slot in used if slot.kind == "read"]
        self._lag, self._nearest = max([lag or 0, *depths]), min(depths, default=0)
        self._spelt = max((slot.depth for slot in used if slot.kind == "spelt"), default=0)
        self._used = used
        self._units: dict[str, Equation] = {}

    def network(self, header: Header, unused: Members, features: Classes) -> Network:
        words = self._words
        order = sorted(self._weights, key=self._rank)
        families = (*self._slot_families(), *map(self._family, order))
        inputs = [*self._symbols(self._slots[HERE]), IDLE]
        inputs += self._symbols(
            Slot("tag"), words.tags + (words.cells if "cell" in self._kinds else ())
        )
        if self._kinds & {"spelt", "heard"}:
            inputs += self._symbols(Slot("spelt"))
        outputs = [name for n, name in enumerate(words.names[: words.outputs]) if n not in unused]
        classes = self._classes(families, features)
        taken = [*self._units, *(family.name for family in families), *dict(classes)]
        bare = plain_units(ordered(inputs), ordered(outputs), 0, taken)
        parts = Parts((*map(Equation, bare), *self._units.values()), classes, families)
        return compose(parts, replace(header, lag=self._lag, backwards=words.backwards))

    def _rank(self, rule: Rule) -> tuple[bool, bool, Target, int, Rule]:
        """Copying first, then what other symbols become, and then each output's rules together."""
        target = rule.target
        return not target.copies, target.slot == ALWAYS, target, len(rule.conditions), rule

    def _symbols(self, slot: Slot, members: Members | None = None) -> list[str]:
        numbers = self._words.domain(slot) if members is None else members
        fed = {"spelt": echo, "tag": tag_symbol, "cell": tag_symbol}.get(slot.side, str)
        return [fed(self._words.names[number]) for number in numbers]

    def _term(self, slot: Slot, of: Symbols | int) -> Term:
        kind, depth, _ = slot
        if (kind, depth) in (("read", self._lag), ("spelt", 1)):
            return Term(Member(INPUT, of))
        if (kind, depth) in (("read", self._nearest), ("spelt", self._spelt)):
            return self._delayed(slot, of)
        return Term(Member(_TAGS if kind == "tag" else name_of(slot), of), recurrent=kind == "tier")

    def _delayed(self, slot: Slot, of: Symbols | int) -> Term:
        neighbour = slot._replace(depth=slot.depth + (1 if slot.kind == "read" else -1))
        return self._term(neighbour, of)._replace(recurrent=True)

    def _slot_families(self) -> Iterator[Family]:
        here = self._slots[HERE]
        for slot in (Slot("tag", 0, self._words.tags), Slot("cell", 0, self._words.cells)):
            if slot.kind in self._kinds:
                own = self._term(slot, 0)._replace(recurrent=True)
                name = _TAGS if slot.kind == "tag" else name_of(slot)
                yield Family(name, (ordered(self._symbols(slot)),), (Term(Member(INPUT, 0)), own))
        chain = [Slot("read", depth) for depth in range(self._lag - 1, self._nearest, -1)]
        for slot in (*chain, *(Slot("spelt", depth) for depth in range(2, self._spelt))):
            yield Family(name_of(slot), (ordered(self._symbols(slot)),), (self._delayed(slot, 0),))
        if tiers := sorted(slot for slot in self._used if slot.kind == "tier"):
            tier = ordered(self._symbols(tiers[0]))
            arrives = self._term(here, tier)
            yield _latch(TIER, (tier,), [self._term(here, 0)], [arrives])
            if tiers[-1].depth > 1:
                pushed = arrives, Term(Member(TIER, 0), recurrent=True)
                yield Family("pushed", (tier,), pushed, product=True)
                yield _latch(_EARLIER, (tier,), [Term(Member("pushed", 0))], [arrives])
        for slot in (slot for slot in self._used if slot.kind == "heard"):
            tier = ordered(self._symbols(slot))
            echoes = tuple(map(echo, tier))
            comings = [self._term(here, 0), Term(Member(INPUT, 1))]
            yield _latch(
                HEARD,
                (tier, echoes),
                comings,
                [self._term(here, tier), Term(Member(INPUT, echoes))],
            )

    def _condition(self, number: int, members: Members) -> Term:
        slot = self._slots[number]
        if slot.kind == "odd":  # the unit is 1 at the first step, which the lag puts out of phase
            flipped = Term("odd", _MINUS, recurrent=True)
            self._units["odd"] = Equation(Unit("odd", bias=Weight()), (flipped,))
            return Term("odd", recurrent=(members[0] + self._lag) % 2 == 1)
        held = self._term(slot, ordered(self._symbols(slot, None if EMPTY in members else members)))
        if EMPTY not in members:
            return held
        name = NO + name_of(slot)
        self._units[name] = Equation(Unit(name, bias=Weight()), (held._replace(weight=_MINUS),))
        return Term(name)

    def _family(self, rule: Rule) -> Family:
        target, weight = rule.target, Weight.of(self._weights[rule])
        outputs = [self._words.names[number] for number in target.outputs]
        lists, terms = [ordered(outputs)], [self._condition(*each) for each in rule.conditions]
        if target.slot != ALWAYS:
            slot = self._slots[target.slot]
            output_of = dict(zip(self._symbols(slot, target.sources), outputs, strict=True))
            sources = tuple(sorted(output_of))
            lists = [tuple(output_of[symbol] for symbol in sources)]
            if sources != lists[0]:
                lists.append(sources)
            terms.insert(0, self._term(slot, len(lists) - 1))
        return adding(tuple(lists), terms, weight)

    def _classes(self, families: Sequence[Family], features: Classes) -> Classes:
        """Names for the lists that are long or recur."""
        lines = [*(f.terms for f in families), *(terms for _, terms in self._units.values())]
        sums = (t.source.of for line in lines for t in line if isinstance(t.source, Member))
        lists = [*(each for family in families for each in family.lists), *sums]
        uses = Counter(
            s for s in lists if not isinstance(s, int) and len(s) > 1 and s == ordered([*set(s)])
        )
        # The letters that may be copied are `symbols` in every network.
        copied = tuple({*self._words.letters} & {*self._words.said})
        uses.pop(ordered(self._symbols(self._slots[HERE], copied)), None)
        names, classes = self._class_names(features), dict[str, Symbols]()
        for members, count in uses.items():
            name = names.get(members)
            if name and name not in classes:
                classes[name] = members
            elif name or count > 1 or len(members) > _LONGEST_UNNAMED:
                classes[f"class{len(classes) + 1}"] = members
        return tuple(classes.items())

    def _class_names(self, features: Classes) -> dict[Symbols, str]:
        """Of two names for the same symbols, the later is taken."""
        words, here = self._words, self._slots[HERE]
        consonants = tuple(n for n in words.letters if n not in words.vowels)
        tiers = (slot for slot in self._used if slot.kind == "tier")
        named = [
            *((self._symbols(slot), "tier") for slot in tiers),
            (self._symbols(here, words.vowels), "vowels"),
            (self._symbols(here, consonants), "consonants"),
            (self._symbols(here, consonants + words.edges), "no_vowel"),
            *((list(members), class_name("is", name)) for name, members in features),
            (self._symbols(Slot("tag"), words.tags), "tags"),
            (self._symbols(Slot("cell"), words.cells), "cells"),
            (self._symbols(Slot("spelt")), "echoes"),
            (self._symbols(here), "places"),
            (self._symbols(here, words.letters), "letters"),
        ]
        return {ordered(symbols): name for symbols, name in named}


def _latch(
    name: str, lists: tuple[Symbols, ...], sets: Sequence[Term], clears: Sequence[Term]
) -> Family:
    """1 for the symbol that last set it."""
    terms = (
        *(term._replace(weight=_TWICE) for term in sets),
        Term(Member(name, 0), recurrent=True),
        *(term._replace(weight=_MINUS) for term in clears),
    )
    return Family(name, lists, terms, "step")
