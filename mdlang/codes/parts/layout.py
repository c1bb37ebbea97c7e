"""A whole network: machines, the lists of families, free units, the families' terms, the
rules of a rewriting, and exceptions.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from mdlang import limits
from mdlang.codes.bits import Field, check_digits
from mdlang.codes.parts import families, tables
from mdlang.codes.parts.rewriting import rewrites, spell_chunks
from mdlang.codes.parts.rule_tree import RuleTree
from mdlang.codes.parts.rules import Rule, Sources
from mdlang.codes.parts.tape import Reader, Tape, Writer
from mdlang.codes.parts.units import describe_units
from mdlang.codes.parts.urns import padded
from mdlang.codes.parts.values import Values, ordered
from mdlang.machines.machine import Machine
from mdlang.names import plain_units
from mdlang.network import BOUNDARY, Code, Header, Network, Unit
from mdlang.parts import INPUT, OUTPUT, Equation, Member, Parts, Term, compose, parts_of

# One machine alone, free units alone, or a mix without and with free units. Where they do the same,
# a machine is easier to read and to prove, so it should win.
FORMS = (24, 1, 3, 4)
# The weights of a network's having each, and of not.
SUMS, EXCEPTIONS = (1, 7), (1, 3)
_MOST_HALVINGS = 1_000


def written(parts: Parts, code: Code) -> Writer:
    """The inputs and then the outputs of `parts` come first, in the network's order."""
    tape = Writer()
    _describe(tape, parts, [*parts.inputs], [*parts.outputs], code)
    return tape


def write(network: Network, code: Code) -> list[Field]:
    return written(parts_of(network), code).fields()


def read(bits: str, inputs: Sequence[str], outputs: Sequence[str], header: Header) -> Network:
    tape, code = Reader(bits), header.code or Code.named("parts")
    parts = _describe(tape, Parts(()), inputs, outputs, code)
    if (left := len(bits) - tape.spent - 1) > 0:
        raise tape.refuse(f"the network ends with {left:,} of the bits left over")
    network = compose(parts, header)
    if written(parts_of(network), code).bits() != bits:
        raise tape.refuse("something is written the long way")
    return network


class _Names:
    """state1, state2 and so on, where no unit has such a name."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._taken, self._counts = {unit.name for unit in units}, Counter[str]()

    def fresh(self, kind: str) -> str:
        self._counts[kind] += 1
        name = f"{kind}{self._counts[kind]}"
        return self.fresh(kind) if name in self._taken else name


def _describe(
    tape: Tape, given: Parts, inputs: Sequence[str], outputs: Sequence[str], code: Code
) -> Parts:
    fixed = len(inputs) + len(outputs)
    given, rules = _without_rules(given) if rewrites(inputs) else (given, [])
    implied = _implied([unit for unit, _ in given.equations[:fixed]], given.machines)
    is_free = [(unit, set(terms)) for unit, terms in given.equations] != [
        (unit, set(terms)) for unit, terms in implied
    ]
    counts = len(given.machines), len(given.families)
    is_usual = counts == ((0, 0) if is_free else (1, 0))
    form = tape.choose(is_free + 2 * (not is_usual), FORMS)
    is_free, is_usual = bool(form % 2), form < 2
    hidden = tape.count(len(given.equations) - fixed, limits.UNITS, "units") if is_free else 0
    units = plain_units(inputs, outputs, hidden)
    bare, names = Parts(tuple(map(Equation, units))), _Names(units)
    renamed = {old.name: new.name for (old, _), new in zip(given.equations, units, strict=False)}
    read = [symbol for symbol in inputs if symbol != BOUNDARY]
    values = Values(tape, code, [bare.every_symbol, tuple(read), tuple(outputs)])
    machine_count, family_count = int(not is_free), 0
    if not is_usual:
        machine_count = tape.count(counts[0], limits.UNITS, "machines")
        family_count = tape.count(counts[1], limits.UNITS, "families")
    tape.note("counts", f"hidden units {hidden}, machines {machine_count}, families {family_count}")

    if rewrites(inputs):
        spell_chunks(tape, outputs)

    machines = []
    for old_machine in padded(given.machines, machine_count, tables.BLANK):
        machine, its_names = tables.Table(tape, values, bare, names.fresh).describe(old_machine)
        machines.append(machine)
        renamed |= its_names
    readable = [name for machine in machines for name in machine.readable]
    lines = families.Families(tape, values, bare, readable, renamed)
    old_families = [
        *padded([*map(families.in_order, given.families)], family_count, families.BLANK)
    ]
    heads = [lines.head(family, names.fresh("family")) for family in old_families]
    for old, head in zip(given.families, heads, strict=False):
        if old.name != OUTPUT:
            renamed[old.name] = head.name

    equations = _implied(units, machines)
    if is_free:
        plain = [
            Equation(unit, tuple(term._replace(source=lines.plain(term.source)) for term in terms))
            for unit, terms in given.equations
        ]
        read_by_units = (term.source for _, terms in plain for term in terms)
        old_sums = sorted({source for source in read_by_units if isinstance(source, Member)})
        count = 0
        if tape.flag(old_sums, *SUMS):
            count = 1 + tape.count(len(old_sums) - 1, limits.UNITS, "sums")
        sums = [lines.sum(member) for member in padded(old_sums, count, Member(INPUT, ()))]
        tape.note("wiring", f"sums of symbols: {count}")
        others: list[str | Member] = [*sums, *readable]
        equations = (*describe_units(tape, values, plain, units, others, code.classes),)
    bodies = tuple(map(lines.body, old_families, heads))
    if rewrites(inputs):
        sources = Sources(Parts(equations, (), bodies))
        tree = RuleTree(tape, lines.lists, sources, ordered(outputs))
        bodies += tuple(map(sources.family, tree.code(rules)))
    parts = Parts(equations, (), bodies, tuple(machines), _rate(tape, given.exceptions))
    return replace(parts, classes=_classes(parts, names))


def _without_rules(given: Parts) -> tuple[Parts, list[Rule]]:
    rules = [*map(Sources(given).rule, given.families)]
    others = (family for family, rule in zip(given.families, rules, strict=True) if rule is None)
    return replace(given, families=tuple(others)), [rule for rule in rules if rule]


def _implied(units: Sequence[Unit], machines: Sequence[Machine]) -> tuple[Equation, ...]:
    """With no free units, a single output is the product of the machines' values."""
    equations = [Equation(Unit(unit.name, unit.role, unit.symbol)) for unit in units]
    values = tuple(Term(machine.name) for machine in machines if machine.has_value)
    if values and sum(unit.role == "output" for unit in units) == 1:
        equations[-1] = Equation(replace(equations[-1].unit, product=len(values) > 1), values)
    return tuple(equations)


def _rate(tape: Tape, rate: Fraction) -> Fraction:
    """A half, a quarter and so on are cheap."""
    if not tape.flag(rate, *EXCEPTIONS):
        return Fraction(0)
    if tape.flag(rate.numerator == 1 and rate.denominator.bit_count() == 1, 3, 1):
        halvings = tape.count(rate.denominator.bit_length() - 2, _MOST_HALVINGS, "halvings") + 1
        rate = Fraction(1, 1 << halvings)
    else:
        halves = tape.natural(rate.numerator), tape.natural(rate.denominator)
        check_digits(*halves)
        rate = Fraction(*halves)
    tape.note("weights", f"exceptions {rate}")
    return rate


def _classes(parts: Parts, names: _Names) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Names are no part of the code, so the sets that families and sums use get plain ones."""
    lines = [*(terms for _, terms in parts.equations), *(f.terms for f in parts.families)]
    sums = (t.source.of for line in lines for t in line if isinstance(t.source, Member))
    lists = [*(each for family in parts.families for each in family.lists), *sums]
    sets = [each for each in lists if not isinstance(each, int) and 1 < len(set(each)) == len(each)]
    return tuple((names.fresh("class"), s) for s in dict.fromkeys(sets) if s != parts.every_symbol)
