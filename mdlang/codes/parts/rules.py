"""The lines of a rewriting network that are rules: where some conditions hold, a whole weight is
added to some outputs. They are taken out of its families, and coded together as a tree.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mdlang.codes.parts.rewriting import InputKinds
from mdlang.codes.parts.values import ordered
from mdlang.machines.machine import Symbols
from mdlang.network import Weight
from mdlang.parts import INPUT, OUTPUT, Family, Member, Parts, Term

LARGEST_WEIGHT, MOST_CONDITIONS = 32, 16


class Source(NamedTuple):
    """A family, the inputs of one kind, or a free unit, which has no `symbols`."""

    name: str
    recurrent: bool
    symbols: Symbols


class Condition(NamedTuple):
    source: int
    symbols: Symbols


class Effect(NamedTuple):
    """With a `table`, each of its symbols picks the output that stands at its place."""

    outputs: Symbols
    weight: int
    table: Condition | None = None


class Rule(NamedTuple):
    conditions: tuple[Condition, ...]
    effect: Effect


class Sources(list[Source]):
    """All that a rule may read, in an order that does not depend on names."""

    def __init__(self, parts: Parts) -> None:
        kinds = InputKinds.of([*parts.inputs])
        hidden = [family for family in parts.families if family.name != OUTPUT]
        held = [(INPUT, k) for k in (kinds.places, kinds.echoes, kinds.tags + kinds.cells) if k]
        held += ((family.name, family.lists[0]) for family in hidden)
        held += ((unit.name, ()) for unit, _ in parts.equations if unit.role == "unit")
        super().__init__(
            Source(name, recurrent, ordered(symbols))
            for name, symbols in held
            for recurrent in (False, True)
        )
        self._input_symbols = parts.input_symbols
        self._numbers = {
            (name, recurrent, symbol): n
            for n, (name, recurrent, symbols) in enumerate(self)
            for symbol in symbols or [None]
        }
        # For each source, the one that holds what it held a step before.
        self.older = {n: n + 1 for n in range(0, len(self), 2)}
        for family in hidden:
            if (delayed := self._delayed_by(family)) is not None:
                self.older[delayed - 1] = self._numbers[family.name, False, family.lists[0][0]]
        self.newer = {older: n for n, older in self.older.items()}

    def _delayed_by(self, family: Family) -> int | None:
        """The source that a family repeats, if it is no more than a delay."""
        if len(family.terms) != 1 or not family.terms[0].recurrent:
            return None
        source = family.terms[0].source
        if isinstance(source, str) or source.of != 0:
            return None
        return self._numbers.get((source.family, True, family.lists[0][0]))

    def rule(self, family: Family) -> Rule | None:
        """None for a line of any other form."""
        if (weight := _weight_of(family)) is None or len(family.terms) > MOST_CONDITIONS:
            return None
        conditions, tables = [], []
        for term in family.terms:
            if (condition := self._condition(term, family.lists)) is None:
                return None
            if isinstance(term.source, Member) and isinstance(term.source.of, int):
                tables.append((term.source.of, condition))
            else:
                conditions.append(condition)
        outputs = family.lists[0]
        if not tables and len(family.lists) == 1 and len(set(outputs)) == len(outputs):
            return Rule(tuple(conditions), Effect(ordered(outputs), weight))
        if len(tables) != 1 or len(family.lists) > 2 or tables[0][0] != len(family.lists) - 1:
            return None
        table, output_of = tables[0][1], dict(zip(family.lists[-1], outputs, strict=True))
        picked = tuple(output_of[symbol] for symbol in table.symbols)
        return Rule(tuple(conditions), Effect(picked, weight, table))

    def _condition(self, term: Term, lists: Sequence[Symbols]) -> Condition | None:
        source = term.source
        if isinstance(source, str) and source in self._input_symbols:
            source = Member(INPUT, (self._input_symbols[source],))
        if isinstance(source, str):
            number = self._numbers.get((source, term.recurrent, None))
            return None if number is None else Condition(number, ())
        symbols = lists[source.of] if isinstance(source.of, int) else source.of
        numbers = {self._numbers.get((source.family, term.recurrent, s)) for s in symbols}
        if len(numbers) != 1 or len(set(symbols)) < len(symbols):
            return None
        number = numbers.pop()
        return None if number is None else Condition(number, ordered(symbols))

    def family(self, rule: Rule) -> Family:
        (outputs, weight, table), lists = rule.effect, [rule.effect.outputs]
        terms = [self._term(*condition) for condition in rule.conditions]
        if table:
            if table.symbols != outputs:
                lists.append(table.symbols)
            terms.insert(0, self._term(table.source, len(lists) - 1))
        return adding(tuple(lists), terms, Weight.of(weight))

    def _term(self, number: int, of: Symbols | int) -> Term:
        name, recurrent, symbols = self[number]
        return Term(Member(name, of) if symbols else name, recurrent=recurrent)


def adding(lists: tuple[Symbols, ...], factors: Sequence[Term], weight: Weight) -> Family:
    """The line that adds a weight times some factors to outputs."""
    if len(factors) > 1:
        return Family(OUTPUT, lists, tuple(factors), product=True, scale=weight)
    if factors:
        return Family(OUTPUT, lists, (factors[0]._replace(weight=weight),))
    return Family(OUTPUT, lists, (), bias=weight)


def _weight_of(family: Family) -> int | None:
    """Of a line that `adding` could have made."""
    weight = family.scale
    if len(family.terms) < 2:
        weight = family.terms[0].weight if family.terms else family.bias or Weight()
    factors = [term._replace(weight=Weight()) for term in family.terms]
    is_whole = weight.denominator == 1 and 0 < weight.numerator <= LARGEST_WEIGHT
    if is_whole and family == adding(family.lists, factors, weight):
        return weight.sign * weight.numerator
    return None
