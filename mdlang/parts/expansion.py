"""From a network as it is written to its plain units, by one rule that never changes."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

from mdlang import limits
from mdlang.circuits.circuit import ONE, Circuit, Formula, Source, Sum, added
from mdlang.errors import InputError, PartError, did_you_mean
from mdlang.interface.quoting import quoted
from mdlang.machines.canonical import canonical
from mdlang.machines.checks import check_machine
from mdlang.machines.expansion import expand, is_bit_row
from mdlang.machines.machine import Machine, Symbols
from mdlang.names import word_for
from mdlang.network import BOUNDARY, Edge, Header, Network
from mdlang.parts.parts import INPUT, OUTPUT, Composed, Family, Member, Parts, Term


def compose(parts: Parts, header: Header | None = None) -> Network:
    """The network that these parts describe. A fault in one of them is a `PartError`."""
    header = header or Header()
    if parts.is_plain:
        return _plain(parts, header)
    bare = Network.build([unit for unit, _ in parts.equations], [], header)
    by_name = {equation.unit.name: equation for equation in parts.equations}
    equations = tuple(by_name[unit.name] for unit in bare.units)
    parts = replace(parts, equations=equations, machines=tuple(map(canonical, parts.machines)))
    expansion = _Expansion(parts, bare)
    plain = expansion.circuit.network(header)
    return Composed(plain.units, plain.edges, header, parts=parts, named=tuple(expansion.named))


def _plain(parts: Parts, header: Header) -> Network:
    place = {equation.unit.name: n for n, equation in enumerate(parts.equations)}
    edges = [
        Edge(place[str(term.source)], target, term.recurrent, term.weight)
        for target, (_, terms) in enumerate(parts.equations)
        for term in terms
    ]
    return Network.build([unit for unit, _ in parts.equations], edges, header)


class _Expansion:
    def __init__(self, parts: Parts, bare: Network) -> None:
        self._parts, names = parts, parts.declared
        if len(set(names)) < len(names):
            raise InputError("two parts of the network have the same name")
        self.circuit = circuit = Circuit(bare.units, names)
        self.named = [unit.name for unit in bare.units]
        self._members = {INPUT: parts.inputs, OUTPUT: parts.outputs}
        self._sum = cache(self._new_sum)
        self._class_of = {members: name for name, members in reversed(parts.classes)}
        self._check_classes()
        self._check_inputs()
        terms = 0
        for family in parts.families:
            with PartError.about(family):
                turns = len(family.lists[0])
                terms += turns if family.is_shared else turns * max(1, len(family.terms))
                limits.require_within(terms, limits.EDGES, "edges")
                self._declare(family)
        for equation in parts.equations:
            with PartError.about(equation):
                circuit.feed(equation.unit.name, self._terms(equation.terms, equation.unit.product))
        products = [
            (e, dict(circuit.formulas[e.unit.name].terms))
            for e in parts.equations
            if e.unit.product
        ]
        for family in parts.families:
            with PartError.about(family):
                self._add(family)
        for machine in parts.machines:
            self._check(machine)
            expand(machine, circuit, parts.inputs, parts.outputs)
            self.named += [*machine.readable, *machine.stores.values()]
        for equation, factors in products:
            if circuit.formulas[name := equation.unit.name].terms != factors:
                mend = "give the product a unit of its own, and add that"
                raise PartError(equation, f"nothing can be added to the product {name}", mend)
        if parts.exceptions:
            with PartError.about(parts.exceptions):
                self._allow_exceptions(parts.exceptions, bare)

    def _check_classes(self) -> None:
        for declared in self._parts.classes:
            name, members = declared
            with PartError.about(declared):
                if len(set(members)) < len(members):
                    raise InputError(f"a symbol is repeated in {name}", mend="write it once")
                self._require_symbols(members)

    def _check_inputs(self) -> None:
        for equation in self._parts.equations if self._parts.machines else ():
            unit = equation.unit
            if unit.role == INPUT and (equation.terms or unit.bias or unit.activation != "linear"):
                mend = "leave the input bare, and give the expression a unit of its own"
                raise PartError(equation, "beside a machine, an input has no expression", mend)

    def _require_symbols(self, symbols: Symbols) -> None:
        inputs, outputs = self._parts.inputs, self._parts.outputs
        for symbol in symbols:
            if symbol not in inputs and symbol not in outputs:
                mend = did_you_mean(symbol, inputs | outputs)
                raise InputError(f"there is no symbol {quoted(symbol)}", mend=mend)

    def _check(self, machine: Machine) -> None:
        check_machine(machine)
        parts = self._parts
        read = {symbol for move in machine.moves for symbol in move.symbols}
        rows = {symbol for symbol in read if is_bit_row(symbol, parts.inputs)}
        if rows and read & parts.inputs.keys():
            raise PartError(machine, "a machine reads either symbols or rows of bits, not both")
        for move in machine.moves if machine.predicts else ():
            if unsaid := [symbol for symbol in move.symbols if symbol not in parts.outputs]:
                message = f"{machine.name} predicts {quoted(unsaid[0])}, which has no output"
                mend = "odds and `end` predict: list it in `symbols`, or use `accept`"
                raise PartError(move, message, mend)
        if machine.has_value and machine.name not in parts.names_read:
            mend = f"add a line such as `output accept = {machine.name}`"
            if BOUNDARY in parts.outputs:
                mend = "where strings are predicted, write `end` in the states that may end one"
            elif any(map(str.isdigit, parts.outputs)):
                mend = f'a symbol that is a number goes in quotes, as in say "1"; or {mend}'
            raise PartError(machine, f"nothing reads what {machine.name} accepts or says", mend)

    def _declare(self, family: Family) -> None:
        first, *others = family.lists
        for symbols in family.lists:
            self._require_symbols(symbols)
        if unequal := [symbols for symbols in others if len(symbols) != len(first)]:
            raise InputError(
                f"classes of {len(first)} and {len(unequal[0])} symbols cannot be paired",
                mend="they are paired in the order written, so give each as many symbols",
            )
        if family.name != OUTPUT:
            if len(set(first)) < len(first):
                raise InputError(f"a symbol is repeated in {family.name}", mend="write it once")
            units = [self.circuit.add(f"{family.name}_{word_for(s)}", {}).name for s in first]
            self._members[family.name] = dict(zip(first, units, strict=True))
            self.named += units

    def _add(self, family: Family) -> None:
        circuit = self.circuit
        shared: Sum = {}
        for turn, symbol in enumerate(family.lists[0]):
            target = self._member(family.name, symbol)
            if shared:
                circuit.feed(target, shared, family.scale.value)
                continue
            terms = self._terms(family.terms, family.product, [each[turn] for each in family.lists])
            terms |= {ONE: family.bias.value} if family.bias else {}
            if family.name != OUTPUT:
                circuit.define(target, terms, family.activation, family.product)
                continue
            if not family.is_sum:
                terms = {circuit.add(f"to_{target}", terms, family.activation, family.product): 1}
            if family.is_shared:
                shared = terms
            circuit.feed(target, terms, family.scale.value)

    def _terms(self, terms: Sequence[Term], product: bool, turn: Sequence[str] = ()) -> Sum:
        if len({(term.source, term.recurrent) for term in terms}) < len(terms):
            raise InputError("two terms read the same source", mend="add the weights into one")
        total: Sum = {}
        for written, weight, recurrent in terms:
            name = written if isinstance(written, str) else None
            if isinstance(written, Member):
                symbols = (turn[written.of],) if isinstance(written.of, int) else written.of
                name = self._sum(written.family, symbols)
            source = Source(str(name), recurrent)
            if product and source in total:  # a product has each edge once
                source = self.circuit.add(f"{name}_again", {source: 1})
            total[source] = total.get(source, 0) + weight.value
        return total

    def _member(self, family: str, symbol: str) -> str:
        members = self._members[family]
        if symbol not in members:
            what = family if family in (INPUT, OUTPUT) else f"unit of {family}"
            mend = did_you_mean(symbol, members)
            raise InputError(f"there is no {what} for {quoted(symbol)}", mend=mend)
        return members[symbol]

    def _new_sum(self, family: str, symbols: Symbols) -> str:
        terms = added(*((1, Source(self._member(family, symbol))) for symbol in symbols))
        name = self._class_of.get(symbols)
        if name and family == INPUT:
            self.named.append(name)
            return self.circuit.define(name, terms).name
        wish = f"{family}_{name or '_'.join(map(word_for, symbols[:4]))}"
        return self.circuit.single(wish, terms).name

    def _allow_exceptions(self, rate: Fraction, bare: Network) -> None:
        """What each output computed moves to a hidden unit, and the output mixes that."""
        if not 0 < rate < 1:
            raise InputError("the rate of exceptions is between 0 and 1", mend="write, say: 1/64")
        if bare.reading not in ("normalised", "binary"):
            mend = "leave the line out: they give no target a chance of 0"
            raise InputError(f"{bare.reading} outputs take no exceptions", mend=mend)
        circuit, outputs = self.circuit, self._parts.outputs.values()
        rules = {name: circuit.fresh(f"{name}_by_rule") for name in outputs}
        for formula in circuit.formulas.values():
            formula.terms = {
                Source(rules.get(name, name), recurrent): weight
                for (name, recurrent), weight in formula.terms.items()
            }
        masses = {}
        for name, rule in rules.items():
            own = circuit.formulas[name]
            circuit.formulas[rule] = replace(own, role="unit", symbol=None)
            circuit.formulas[name] = Formula(role="output", symbol=own.symbol)
            masses[name] = circuit.add(f"{name}_mass", {Source(rule): 1}, "relu")
        if bare.reading == "binary":
            ((name, mass),) = masses.items()
            excess = circuit.add(f"{name}_excess", {mass: 1, ONE: -1}, "relu")
            circuit.feed(name, {mass: 1 - rate, excess: rate - 1, ONE: rate / 2})
            return
        whole = circuit.add("all_mass", dict.fromkeys(masses.values(), 1))
        for name, mass in masses.items():
            circuit.feed(name, {mass: 1 - rate, whole: rate / len(masses)})
