"""A network's parts as the statements that read back to them."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

from lark import Token

from mdlang.language.clauses import Row
from mdlang.language.equations import Equation, Term, in_order
from mdlang.language.families import FamilyLine
from mdlang.language.implied import Listing, boundary_roles, with_implied
from mdlang.language.lists import EVERY, ListWriter
from mdlang.language.machine_writer import MachineWriter
from mdlang.language.words import quoted
from mdlang.network import BOUNDARY, Header, Unit
from mdlang.parts import INPUT, OUTPUT, Family, Member, Parts
from mdlang.parts import Term as Edge


def statements_of(parts: Parts, header: Header) -> Iterator[Row | Equation | FamilyLine | str]:
    """An empty text is a blank line."""
    if parts.exceptions:
        yield Row(0, f"exceptions {parts.exceptions}")
    yield ""
    listings, own = _shortest_listings(parts, header)
    speller = _Speller(parts)
    yield from (Row(0, f"{keyword} {speller.lists.each(listed)}") for keyword, listed in listings)
    yield from (Row(0, f"class {name} = {speller.lists.each(of)}") for name, of in parts.classes)
    equations = [
        in_order(unit, speller.terms(terms))
        for unit, terms in parts.equations
        if unit.role == "unit" or unit in own
    ]
    yield from (equation for equation in equations if equation.unit.role == INPUT)
    for machine in parts.machines:
        yield ""
        accepts = header.inputs == "strings"
        yield from MachineWriter(machine, speller.lists, parts.inputs, accepts).rows()
    yield ""
    yield from (equation for equation in equations if equation.unit.role != INPUT)
    yield from map(speller.family, parts.families)


def _shortest_listings(parts: Parts, header: Header) -> tuple[list[Listing], set[Unit]]:
    """And the inputs and outputs that still need lines, for their expressions or their names."""
    units = [unit for unit, _ in parts.equations if unit.role != "unit"]
    other_names = set(parts.declared) - {unit.name for unit in units}
    bare = {u for u, terms in parts.equations if not terms and u == Unit(u.name, u.role, u.symbol)}
    for roles in ((INPUT, OUTPUT), (INPUT,), (OUTPUT,)):
        own = [unit for unit in units if unit.role not in roles or unit not in bare]
        for listings in _listings([unit for unit in units if unit.role in roles], bare, header):
            if with_implied([*listings, *own], other_names, header) == units:
                return listings, set(own)
    return [], set(units)


def _listings(units: Sequence[Unit], bare: set[Unit], header: Header) -> Iterator[list[Listing]]:
    """With a `symbols` line, and without."""
    sides = {}
    for keyword, role in (("reads", INPUT), ("writes", OUTPUT)):
        side = [unit for unit in units if unit.role == role]
        sides[keyword, role] = [] if bare.isdisjoint(side) else [u.symbol or "" for u in side]
    read, written = sides.values()
    for both in (set(read) & set(written) - {BOUNDARY}, set()):
        lines = [Listing(EVERY, tuple(symbol for symbol in read if symbol in both))] if both else []
        for (keyword, role), symbols in sides.items():
            has_boundary = role in boundary_roles(EVERY if both else keyword, header)
            listed = both | {BOUNDARY} if has_boundary else both
            if rest := tuple(symbol for symbol in symbols if symbol not in listed):
                lines.append(Listing(keyword, rest))
        yield lines


class _Speller:
    def __init__(self, parts: Parts) -> None:
        self.lists = ListWriter(parts.every_symbol, parts.classes)
        self._names = set(parts.declared)
        self._words = {*self._names, *parts.inputs, *parts.outputs}
        self._families = {family.name: family.lists[0] for family in parts.families}

    def family(self, family: Family) -> FamilyLine:
        lists = [[Token("SYMBOL", self.lists.text(symbols))] for symbols in family.lists]
        letters = chain("xyzstuvw", (f"x{number}" for number in count(1)))
        free = (Token("NAME", letter) for letter in letters if letter not in self._words)
        loops = [(next(free), words) for words in lists if family.varies or len(lists) > 1]
        variables = [variable for variable, _ in loops]
        unit = Unit(family.name, "unit", None, family.activation, family.product, family.bias)
        equation = in_order(unit, self.terms(family.terms, variables))
        return FamilyLine(equation, variables[:1] or lists[0], loops, family.scale)

    def terms(self, terms: Sequence[Edge], variables: Sequence[str] = ()) -> list[Term]:
        return [Term(t.weight, self._source(t.source, variables), t.recurrent) for t in terms]

    def _source(self, source: str | Member, variables: Sequence[str]) -> str:
        if isinstance(source, str):
            return source
        family, of = source
        if isinstance(of, int):
            return variables[of] if family == INPUT else f"{family}[{variables[of]}]"
        if family == INPUT:
            name = self.lists.name_of(of)
            if name and not (name == EVERY and EVERY in self._names):
                return name
            if len(of) == 1:
                return quoted(of[0])
        elif family != OUTPUT and of == self._families[family]:
            return family
        return f"{family}[{self.lists.text(of)}]"
