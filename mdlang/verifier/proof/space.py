"""The joint states of task and network, and how a abstraction divides them into locations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from flint import fmpq

from mdlang.exact import ONE, Real, rational
from mdlang.machines.machine import Affine
from mdlang.network import Network
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.stacks import stacking
from mdlang.verifier.proof.auxiliary import StackCode, tallies
from mdlang.verifier.proof.query import Query, Term
from mdlang.verifier.verdict import control_written, one_word, sum_written

# A factor for some of a space's columns, by number. Column 0 holds the number 1.
Form: TypeAlias = tuple[tuple[int, fmpq], ...]
Value = TypeVar("Value", bound=Term, covariant=True)

_LARGEST_FACTOR = 2**100  # regions are fitted in floats, which a larger one could overflow


@dataclass(frozen=True)
class Abstraction:
    """How closely a proof looks. A sharper one has more locations and more kinds of fact."""

    history: int = 0  # the last tokens read that are told apart
    exact_below: int = 0  # counters and guards below this have a location for each value
    parity: bool = False  # they are told apart as odd or even
    silence: bool = False  # a relu at 0 is told apart from one above it
    tallies: bool = False
    quadratic: bool = False
    pairs: bool = False  # sums and differences of two columns are bounded
    lattices: bool = False  # a column may keep to evenly spaced values


class Mode(NamedTuple):
    """The part of a state that is known without a solver."""

    control: str
    top: str
    history: tuple[int, ...]


class Point(NamedTuple, Generic[Value]):
    """`counters` are the task's, then tallies, then stack codes; `units` are those remembered."""

    mode: Mode
    counters: Sequence[Value]
    units: Sequence[Value]


class Test(NamedTuple):
    """`form` stands in `relation` to `value`; with the relation "mod", that is its parity."""

    form: Form
    relation: str
    value: int


class Location(NamedTuple):
    mode: Mode
    tests: tuple[Test, ...]


class Space:
    """The columns are 1, the counters, products of two counters, and the remembered units."""

    def __init__(
        self,
        network: Network,
        task: MachineTask,
        codes: Sequence[StackCode],
        abstraction: Abstraction,
    ) -> None:
        self.network, self.task, self.machine = network, task, task.machine
        self.codes, self.abstraction = codes, abstraction
        self.under = stacking(task)
        self.tallies = tallies(task) if abstraction.tallies else []
        counters = [*task.machine.counters, *(tally.name for tally in self.tallies)]
        self.whole = [True] * len(counters) + [code.whole for code in codes]
        counters += [code.name for code in codes]
        self.counters = range(1, 1 + len(counters))
        factors = self.counters if abstraction.quadratic else ()
        self.products = list(combinations_with_replacement(factors, 2))
        self.names = ["1", *counters]
        self.names += [f"{self.names[i]}*{self.names[j]}" for i, j in self.products]
        self.units = range(len(self.names), len(self.names) + len(network.remembered))
        names = [network.units[unit].name for unit in network.remembered]
        self.names += [f"unit {name}" if name in counters else name for name in names]
        self._guards = {
            control: sorted(guard for guard in task.tested(control) if any(guard.factors))
            for control in task.ways
        }
        self._column = dict(zip(network.remembered, self.units, strict=True))

    def columns(self, point: Point[Real]) -> list[Real]:
        row: list[Real] = [ONE, *point.counters]
        return [*row, *(row[i] * row[j] for i, j in self.products), *point.units]

    def term(
        self, query: Query, form: Form, counters: Sequence[Term], units: Sequence[Term]
    ) -> Term:
        def column(number: int) -> Term:
            if number in self.units:
                return units[number - self.units.start]
            if number < self.counters.stop:
                return counters[number - 1] if number else ONE
            return query.product(*map(column, self.products[number - self.counters.stop]))

        return query.linear([(factor, column(number)) for number, factor in form])

    def counter_forms(self, control: str) -> list[Form]:
        """The whole-numbered forms that matter in a control: its guards and the counters."""
        told = len(self.machine.counters) + len(self.tallies) + bool(self.codes)
        forms = [
            *map(affine_form, self._guards.get(control, ())),
            *map(single, self.counters[:told]),
        ]
        return list(dict.fromkeys(forms))

    def unit_forms(self) -> list[Form]:
        """Each remembered unit, and each sum of them that some unit takes in."""
        forms = [single(column) for column in self.units]
        for edges in self.network.incoming:
            read = [(self._column[e.source], rational(e.weight)) for e in edges if e.recurrent]
            if len(read) > 1:
                forms.append(tuple((column, weight / read[0][1]) for column, weight in read))
        return [form for form in forms if all(abs(factor) < _LARGEST_FACTOR for _, factor in form)]

    def pair_forms(self, control: str) -> Iterator[Form]:
        units = [single(column) for column in self.units]
        mixed = [(unit, form) for unit in units for form in self.counter_forms(control)]
        for first, second in [*combinations(units, 2), *mixed] if self.abstraction.pairs else ():
            yield first + second
            yield first + tuple((column, -factor) for column, factor in second)

    def location(self, point: Point[Real]) -> Location:
        """Where a point lies. This only files it: the solver checks every membership."""
        row, abstraction, tests = self.columns(point), self.abstraction, []
        auxiliary = range(1 + len(self.machine.counters), self.counters.stop - len(self.codes))
        for form in self.counter_forms(point.mode.control):
            value = evaluate(form, row)
            assert isinstance(value, fmpq)
            if abstraction.parity:
                tests.append(Test(form, "mod", int(value.floor()) % 2))
            if not abstraction.exact_below or form[0][0] in auxiliary:
                continue
            if value < 0:
                tests.append(Test(form, "<", 0))
            else:
                told = min(int(value.floor()), abstraction.exact_below)
                tests.append(Test(form, "=" if told < abstraction.exact_below else ">=", told))
        for unit, column in self._column.items() if abstraction.silence else ():
            if self.network.units[unit].activation in ("relu", "step"):
                tests.append(Test(single(column), ">" if row[column] > 0 else "<=", 0))
        return Location(point.mode, tuple(tests))

    def passes(self, query: Query, test: Test, point: Point[Term]) -> str:
        value = self.term(query, test.form, point.counters, point.units)
        if test.relation == "mod":
            return query.compare(query.modulo(value, 2), "=", fmpq(test.value))
        return query.compare(value, test.relation, fmpq(test.value))

    def written(self, form: Form) -> str:
        """A form in the network's and the task's own names."""
        return sum_written(
            (factor, self.names[column] if column else "") for column, factor in form
        )

    def mode_written(self, mode: Mode) -> str:
        tokens = [one_word(token) for token in self.task.alphabet.tokens]
        parts = [control_written(mode.control)]
        if self.codes:
            parts.append(f"{mode.top} on top" if mode.top else "none open")
        if mode.history:
            parts.append("just read " + " ".join(tokens[token] for token in mode.history))
        return ", ".join(parts)


def single(column: int) -> Form:
    return ((column, ONE),)


def affine_form(affine: Affine) -> Form:
    parts = enumerate((affine.constant, *affine.factors))
    return tuple((column, fmpq(factor)) for column, factor in parts if factor)


def evaluate(form: Form, row: Sequence[Real]) -> Real:
    return sum((factor * row[column] for column, factor in form), fmpq(0))
