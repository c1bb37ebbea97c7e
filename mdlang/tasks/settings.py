"""The keys of a task file, with their types and defaults."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, structs

from mdlang import limits
from mdlang.errors import InputError
from mdlang.network import Activation, Code, Table, TaskLine
from mdlang.tasks import arithmetic, finite
from mdlang.tasks.automaton import Cell, automaton
from mdlang.tasks.counting import counting
from mdlang.tasks.dyck import dyck
from mdlang.tasks.task import Task, as_written

Chance = Annotated[float, Meta(gt=0, lt=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Format = Literal["strings", "pairs", "bits", "arithmetic"]
Split = Literal["characters", "tokens"]
Counts = Literal["none", "first", "last"]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class TaskSettings(Section, frozen=True, tag_field="name"):
    """`[task]`: one subclass for each name."""

    def build(self) -> Task:
        raise NotImplementedError

    def line(self) -> TaskLine:
        """The header line that says the same; it leaves out what is at its default."""
        values = ((field, getattr(self, field.name)) for field in structs.fields(self))
        given = tuple((field.name, value) for field, value in values if value != field.default)
        return TaskLine(str(self.__struct_config__.tag), Table(given))


class Identity(TaskSettings, frozen=True, tag="identity"):
    def build(self) -> Task:
        return finite.identity()


class Previous(TaskSettings, frozen=True, tag="previous"):
    def build(self) -> Task:
        return finite.previous()


class Exactly(TaskSettings, frozen=True, tag="exactly"):
    n: Count

    def build(self) -> Task:
        return finite.between(self.n, self.n)


class AtLeast(TaskSettings, frozen=True, tag="at_least"):
    n: Count

    def build(self) -> Task:
        return finite.at_least(self.n)


class Between(TaskSettings, frozen=True, tag="between"):
    m: Count
    n: Count

    def build(self) -> Task:
        if self.m > self.n:
            raise InputError(f"m = {self.m} is above n = {self.n}")
        return finite.between(self.m, self.n)


class Counting(TaskSettings, frozen=True, tag="counting"):
    pattern: str
    stop: Chance = 0.3
    least: Annotated[int, Meta(ge=0, le=limits.PATTERN_EXPONENT)] = 1

    def build(self) -> Task:
        return counting(self.pattern, as_written(self.stop), self.least)


class Dyck(TaskSettings, frozen=True, tag="dyck"):
    pairs: Annotated[tuple[str, ...], Meta(min_length=1, max_length=100)] = ("()", "[]")
    # From 1/2 up, a string's expected length is infinite.
    nest: Annotated[float, Meta(gt=0, lt=0.5)] = 0.3

    def build(self) -> Task:
        return dyck(self.pairs, as_written(self.nest))


class Addition(TaskSettings, frozen=True, tag="addition"):
    below: Annotated[int, Meta(ge=2)] = 20

    def build(self) -> Task:
        return finite.Addition(self.below)


class Arithmetic(TaskSettings, frozen=True, tag="arithmetic"):
    lengths: Annotated[tuple[Positive, ...], Meta(min_length=1)] = (1, 2, 4, 5, 7)
    branching: arithmetic.Branching = "random"
    numerals: arithmetic.Numerals = "numeric"

    def build(self) -> Task:
        return arithmetic.Arithmetic(self.lengths, self.branching, self.numerals)


class Automaton(TaskSettings, frozen=True, tag="automaton"):
    transitions: Annotated[tuple[tuple[Cell, ...], ...], Meta(min_length=1)]
    accept: tuple[str | int, ...]
    start: str | int | None = None

    def build(self) -> Task:
        return automaton(self.transitions, self.accept, self.start)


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
)
TASKS: dict[str, type[AnyTask]] = {kind.__struct_config__.tag: kind for kind in get_args(AnyTask)}


class CorpusSettings(Section, frozen=True):
    """`[corpus]`. What is None is worked out from the task, or from the file."""

    size: Positive = 100
    seed: Count = 1
    file: str | None = None
    noise: Share = 0
    held_out: str | None = None
    held_out_size: Count = 1000
    stream: bool | None = None
    format: Format | None = None
    split: Split | None = None
    counts: Counts | None = None
    blank_lines: Literal["skip", "empty"] = "skip"


class NetworkSettings(Section, frozen=True):
    """`[network]`. A key that is left out falls to a network's `code` line, then to `Code()`."""

    code: Literal["paper", "tacl"] | None = None
    activations: tuple[Activation, ...] | None = None
    products: bool | None = None
    costs: dict[Activation, Count] | None = None

    def over(self, base: Code | None) -> Code:
        base = base or Code()
        activations = base.activations if self.activations is None else self.activations
        kept_costs = tuple(cost for cost in base.costs if cost[0] in activations)
        return Code(
            self.code or base.name,
            activations,
            base.products if self.products is None else self.products,
            kept_costs if self.costs is None else tuple(self.costs.items()),
        )
