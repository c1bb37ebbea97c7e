"""A file's statements to a network: each name is looked up, and each fault traced to its line."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from lark import Token

from mdlang import limits, parts
from mdlang.errors import InputError, PartError, did_you_mean
from mdlang.interface.alphabet import ACCEPT
from mdlang.language.clauses import LISTING, Clause
from mdlang.language.equations import OUTSIDE, Equation, Term, placed
from mdlang.language.families import FamilyLine
from mdlang.language.header import Directive
from mdlang.language.implied import ROLES_OF, Listing, with_implied
from mdlang.language.lines import Line
from mdlang.language.lists import EVERY, INNER_KEYWORDS, ListReader, read_symbol
from mdlang.language.machine_reader import MachineReader, names_in, read_fraction
from mdlang.language.syntax import brief, error_at
from mdlang.language.words import alike, check_name, quoted
from mdlang.machines.machine import Symbols
from mdlang.network import BOUNDARY, ForwardCycleError, Header, Network, Unit
from mdlang.parts import INPUT, OUTPUT, Composed, Family, Member, Parts, compose

# Text is a comment line, or empty for a blank one.
Statement: TypeAlias = Equation | FamilyLine | Directive | Clause | str


def linked(statements: Iterable[tuple[Line, Statement]], header: Header) -> Network:
    linker = _Linker(header)
    for line, statement in statements:
        if isinstance(statement, Equation):
            linker.add_equation(line, statement)
        elif isinstance(statement, FamilyLine):
            linker.add_family(line, statement)
        elif isinstance(statement, Clause):
            linker.add_clause(statement)
    return linker.network()


class _Linker:
    """Names may be used above their lines, so all are declared before any is looked up."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._declared: dict[str, Line] = {}
        self._symbols: dict[tuple[str, str], Line] = {}
        self._listed: set[tuple[str, str]] = set()
        self._ends: list[Unit | Listing] = []  # the inputs and outputs
        self._equations: dict[str, tuple[Line, Equation]] = {}
        self._families: list[tuple[Line, FamilyLine]] = []
        self._classes: list[Clause] = []
        self._machines: list[list[Clause]] = []
        self._exceptions = Fraction(0)
        self._origins: dict[int, Line] = {}
        self._sources: dict[str, str | Member] = {}
        self._members: dict[str, Symbols] = {}
        self._lists = ListReader(Parts(()))

    def add_equation(self, line: Line, equation: Equation) -> None:
        unit = equation.unit
        self._declare(line, unit.name, _second_column(line))
        self._equations[unit.name] = line, equation
        if unit.symbol:
            self._ends.append(unit)
            first = self._symbols.setdefault((unit.role, unit.symbol), line)
            if first is not line:
                what = f"the {unit.role} symbol {brief(quoted(unit.symbol))}"
                raise _repeated(what, line, _second_column(line), first)

    def add_family(self, line: Line, family: FamilyLine) -> None:
        if family.equation.unit.name != OUTPUT:
            self._declare(line, family.equation.unit.name, _second_column(line))
        self._families.append((line, family))

    def add_clause(self, clause: Clause) -> None:
        line, kind, children = clause
        if kind in LISTING:
            self._ends.append(Listing(kind, tuple(self._list(line, word) for word in children[0])))
        elif kind == "exceptions":
            if self._exceptions:
                mend = f"the first is on line {self._origins[id(self._exceptions)].number}"
                raise InputError("a second exceptions line", line.place(1), mend)
            self._exceptions = read_fraction(line, children[0], "the rate of exceptions")
            self._origins[id(self._exceptions)] = line
        elif kind == "class":
            self._declare_word(clause, children[0])
            self._classes.append(clause)
        else:
            if kind == "machine":
                self._machines.append([])
            self._machines[-1].append(clause)
            for name in names_in(clause):
                self._declare_word(clause, name)

    def _list(self, line: Line, word: Token) -> str:
        symbol = read_symbol(line, word)
        for role in ROLES_OF[line.keyword]:
            if (role, symbol) in self._listed:
                raise error_at(line, word, f"{brief(word)} is listed twice", "write it once")
            self._listed.add((role, symbol))
        limits.require_within(len(self._listed), limits.UNITS, "units", line.place(word.column))
        return symbol

    def _declare_word(self, clause: Clause, name: Token) -> None:
        placed(clause.line, name, check_name)
        if clause.kind in ("class", "counter", "stack", "queue") and name.lower() in INNER_KEYWORDS:
            mend = f"choose another name, such as {name}_"
            raise error_at(clause.line, name, f"{name} is a reserved word", mend)
        self._declare(clause.line, str(name), name.column)

    def _declare(self, line: Line, name: str, column: int | None) -> None:
        if name in self._declared:
            raise _repeated(f"the name {name}", line, column, self._declared[name])
        self._declared[name] = line

    def network(self) -> Network:
        try:
            network = compose(self._parts(), self._header)
        except PartError as error:
            line = self._origins.get(id(error.part))
            raise error.at(line.place()) if line else error from None
        except ForwardCycleError as cycle:
            raise self._placed(cycle) from None
        if self._header.inputs is None and (line := self._accepting_line(network)):
            raise InputError(
                "a network that accepts strings needs the line `inputs strings`",
                line.place(),
                "add it; for an answer at each step, write `say 1` and name the output otherwise",
            )
        return network

    def _accepting_line(self, network: Network) -> Line | None:
        """A line that shows a recogniser. In formats 1 and 2, `accept` is only a name."""
        if network.reading == "numeric" or not (self._listed or isinstance(network, Composed)):
            return None
        predicted = set(network.inputs) if BOUNDARY in network.outputs else set()
        if set(network.outputs) - predicted == {ACCEPT}:
            return self._symbols.get((OUTPUT, ACCEPT))
        accepting = (line for lines in self._machines for line, kind, _ in lines if kind == ACCEPT)
        return next(accepting, None) if network.reading == "binary" else None

    def _parts(self) -> Parts:
        units = self._units()
        bare = Parts(tuple(map(parts.Equation, units)))
        self._lists = ListReader(bare)
        classes = tuple(map(self._class, self._classes))
        machines = tuple(
            MachineReader(clauses, bare, self._lists, self._origins).read()
            for clauses in self._machines
        )
        lists = [self._lists_of(*each) for each in self._families]
        for (_, family), (first, *_) in zip(
            self._families, (each.values() for each in lists), strict=True
        ):
            if (name := family.equation.unit.name) != OUTPUT:
                self._members[name] = first
        names = [*(unit.name for unit in units), *(n for m in machines for n in m.readable)]
        self._sources = {
            EVERY: Member(INPUT, bare.every_symbol),
            **{name: name for name in names},
            **{name: Member(INPUT, members) for name, members in classes},
            **{name: Member(name, members) for name, members in self._members.items()},
        }
        families = tuple(
            self._family(*each, own) for each, own in zip(self._families, lists, strict=True)
        )
        return Parts(
            tuple(map(self._equation, units)), classes, families, machines, self._exceptions
        )

    def _units(self) -> list[Unit]:
        written = [equation.unit for _, equation in self._equations.values()]
        roles = {role for role, _ in (*self._listed, *self._symbols)}
        if self._machines and len(roles) < 2:
            line, _, ((name,),) = self._machines[0][0]
            mend = "list the symbols in a line such as: symbols a b"
            if INPUT in roles:
                mend = f"add `output accept = {name}` or, to predict, write `symbols` for `reads`"
            missing = OUTPUT if INPUT in roles else INPUT
            raise InputError(f"a network needs at least one {missing}", line.place(), mend)
        if not self._listed:
            return written
        others = self._declared.keys() - {unit.name for unit in written if unit.symbol}
        ends = with_implied(self._ends, others, self._header)
        return ends + [unit for unit in written if not unit.symbol]

    def _class(self, clause: Clause) -> tuple[str, Symbols]:
        name, words = clause.children
        declared = str(name), self._lists.read_known(clause.line, words)
        self._lists.classes[declared[0]] = declared[1]
        self._origins[id(declared)] = clause.line
        return declared

    def _equation(self, unit: Unit) -> parts.Equation:
        if unit.name not in self._equations:
            return parts.Equation(unit)
        line, written = self._equations[unit.name]
        equation = parts.Equation(unit, self._terms(line, written.terms, {}))
        self._origins[id(equation)] = line
        return equation

    def _lists_of(self, line: Line, family: FamilyLine) -> dict[str, Symbols]:
        """Each loop's list by its variable, the one in the brackets first."""
        if not family.loops:
            word, sources = family.brackets[0], [term.source for term in family.equation.terms]
            if word in sources and word not in self._declared and not self._lists.knows(word):
                mend = f"end the line as in: for {word} in symbols"
                raise error_at(line, word, f"this line has no loop over {word}", mend)
            return {"": self._lists.read_known(line, family.brackets)}
        loops = sorted(family.loops, key=lambda loop: str(loop[0]) != family.brackets[0])
        return {str(variable): self._lists.read_known(line, words) for variable, words in loops}

    def _family(self, line: Line, written: FamilyLine, lists: Mapping[str, Symbols]) -> Family:
        unit = written.equation.unit
        terms = self._terms(line, written.equation.terms, {v: n for n, v in enumerate(lists)})
        family = Family(
            unit.name,
            tuple(lists.values()),
            terms,
            unit.activation,
            unit.product,
            unit.bias,
            written.scale,
        )
        self._origins[id(family)] = line
        return family

    def _terms(
        self, line: Line, terms: Sequence[Term], loops: Mapping[str, int]
    ) -> tuple[parts.Term, ...]:
        return tuple(
            parts.Term(self._source(line, term, loops), term.weight, term.recurrent)
            for term in terms
            if term.source not in (None, OUTSIDE)
        )

    def _source(self, line: Line, term: Term, loops: Mapping[str, int]) -> str | Member:
        if term.member:
            return self._member(line, *term.member, loops)
        name = str(term.source)
        if name in loops:
            return Member(INPUT, loops[name])
        if name in self._sources:
            return self._sources[name]
        if declared := self._declared.get(name):
            mend = "read one of its machine's states or counters, or a `test`"
            if declared.keyword == "machine":
                mend = "give it a line `accept`, or have it `say` a number"
            raise InputError(
                f"the {declared.keyword} {name} has no value", line.place(term.column), mend
            )
        mend = did_you_mean(name, alike(name, (known for known in self._sources if known != EVERY)))
        raise InputError(f"unknown name {name}", line.place(term.column), mend)

    def _member(
        self, line: Line, name: Token, words: Sequence[Token], loops: Mapping[str, int]
    ) -> Member:
        family = name.lower() if name.lower() in (INPUT, OUTPUT) else name.value
        if family not in (INPUT, OUTPUT) and family not in self._members:
            mend = did_you_mean(family, [INPUT, OUTPUT, *alike(family, self._members)])
            raise error_at(line, name, f"there is no family {brief(family)}", mend)
        if variable := next((word for word in words if word in loops), None):
            if len(words) > 1:
                mend = f"write a term for each, as in {family}[{variable}] + {family}[...]"
                raise error_at(line, variable, "a loop's variable stands alone in brackets", mend)
            return Member(family, loops[variable])
        return Member(family, self._lists.read_known(line, words))

    def _placed(self, cycle: ForwardCycleError) -> InputError:
        """At an edge of the cycle that is written out, or else at a line that adds to it."""
        for source, target in zip(cycle.names, cycle.names[1:], strict=False):
            if target in self._equations:
                line, equation = self._equations[target]
                edges = (t for t in equation.terms if t.source == source and not t.recurrent)
                if edge := next(edges, None):
                    return cycle.at(line.place(edge.column))
        for line, equation in [
            *((line, family.equation) for line, family in self._families),
            *self._equations.values(),
        ]:
            read = [
                t.member.name if t.member else t.source for t in equation.terms if not t.recurrent
            ]
            if any(name == OUTPUT or name in self._members for name in read):
                return InputError(cycle.message, line.place(), "read one of them through prev(...)")
        return cycle


def _second_column(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip()[len(line.keyword) :].lstrip()) + 1


def _repeated(what: str, line: Line, column: int | None, first: Line) -> InputError:
    mend = f"it is first used on line {first.number}"
    return InputError(f"{what} is repeated", line.place(column), mend)
