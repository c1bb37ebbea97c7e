"""The keys of `[task]`, with their types and defaults."""

from typing import Annotated, get_args

from msgspec import Meta, structs

from mdlang import limits
from mdlang.config.section import Chance, Count, Positive, Section
from mdlang.errors import InputError
from mdlang.interface.expressions import Numerals
from mdlang.interface.feeds import MOST_CHANNELS
from mdlang.network import Table, TaskLine
from mdlang.specs import arithmetic, finite, transducer
from mdlang.specs.automaton import Entry, automaton
from mdlang.specs.counting import counting
from mdlang.specs.dyck import dyck
from mdlang.specs.recognition import recognition
from mdlang.specs.task import Task, as_written


class TaskSettings(Section, frozen=True, tag_field="name"):
    """`[task]`: one subclass for each name."""

    def build(self) -> Task:
        raise NotImplementedError

    def line(self) -> TaskLine:
        """The header line that says the same; it leaves out what is at its default."""
        values = ((field, getattr(self, field.name)) for field in structs.fields(self))
        given = tuple((field.name, value) for field, value in values if value != field.default)
        return TaskLine(str(self.__struct_config__.tag), Table(given))


class Language(TaskSettings, frozen=True, kw_only=True):
    """A set of strings, to be predicted or else recognised."""

    recognise: bool = False

    def language(self) -> Task:
        raise NotImplementedError

    def build(self) -> Task:
        return recognition(self.language()) if self.recognise else self.language()


class Identity(TaskSettings, frozen=True, tag="identity"):
    def build(self) -> Task:
        return finite.identity()


class Previous(TaskSettings, frozen=True, tag="previous"):
    def build(self) -> Task:
        return finite.previous()


class Exactly(Language, frozen=True, tag="exactly"):
    n: Count

    def language(self) -> Task:
        return finite.between(self.n, self.n)


class AtLeast(Language, frozen=True, tag="at_least"):
    n: Count

    def language(self) -> Task:
        return finite.at_least(self.n)


class Between(Language, frozen=True, tag="between"):
    m: Count
    n: Count

    def language(self) -> Task:
        if self.m > self.n:
            raise InputError(f"m = {self.m} is above n = {self.n}")
        return finite.between(self.m, self.n)


class Counting(Language, frozen=True, tag="counting"):
    pattern: str
    stop: Chance = 0.3
    least: Annotated[int, Meta(ge=0, le=limits.PATTERN_EXPONENT)] = 1

    def language(self) -> Task:
        return counting(self.pattern, as_written(self.stop), self.least)


class Dyck(Language, frozen=True, tag="dyck"):
    pairs: Annotated[tuple[str, ...], Meta(min_length=1, max_length=100)] = ("()", "[]")
    # From 1/2 up, a string's expected length is infinite.
    nest: Annotated[float, Meta(gt=0, lt=0.5)] = 0.3

    def language(self) -> Task:
        return dyck(self.pairs, as_written(self.nest))


class Addition(TaskSettings, frozen=True, tag="addition"):
    below: Annotated[int, Meta(ge=2)] = 20

    def build(self) -> Task:
        return finite.Addition(self.below)


class Arithmetic(TaskSettings, frozen=True, tag="arithmetic"):
    lengths: Annotated[tuple[Positive, ...], Meta(min_length=1)] = (1, 2, 4, 5, 7)
    branching: arithmetic.Branching = "random"
    numerals: Numerals = "numeric"

    def build(self) -> Task:
        return arithmetic.Arithmetic(self.lengths, self.branching, self.numerals)


class Automaton(Language, frozen=True, tag="automaton"):
    transitions: Annotated[tuple[tuple[Entry, ...], ...], Meta(min_length=1)]
    accept: tuple[str | int, ...]
    start: str | int | None = None
    symbols: tuple[str, ...] = ()

    def language(self) -> Task:
        return automaton(self.transitions, self.accept, self.start, self.symbols)


class Regex(Language, frozen=True, tag="regex"):
    pattern: str
    symbols: str | tuple[str, ...] = ()
    stop: Chance | None = None

    def language(self) -> Task:
        from mdlang.specs.regular import regular  # its library is slow to load

        symbols = "".join(self.symbols.split()) if isinstance(self.symbols, str) else self.symbols
        return regular(self.pattern, symbols, as_written(self.stop) if self.stop else None)


class Grammar(Language, frozen=True, tag="grammar"):
    rules: str | tuple[str, ...]

    def language(self) -> Task:
        from mdlang.specs.grammar import grammar  # it loads numpy

        return grammar(self.rules if isinstance(self.rules, str) else "\n".join(self.rules))


class Transducer(TaskSettings, frozen=True, tag="transducer"):
    transitions: Annotated[tuple[transducer.Row, ...], Meta(min_length=1)]
    channels: Annotated[int, Meta(ge=0, le=MOST_CHANNELS)] = 0
    outputs: tuple[str, ...] = ()

    def build(self) -> Task:
        return transducer.transducer(self.transitions, self.channels, self.outputs)


AnyTask = (
    Identity
    | Previous
    | Exactly
    | AtLeast
    | Between
    | Counting
    | Dyck
    | Addition
    | Arithmetic
    | Automaton
    | Regex
    | Grammar
    | Transducer
)
TASKS: dict[str, type[AnyTask]] = {kind.__struct_config__.tag: kind for kind in get_args(AnyTask)}
