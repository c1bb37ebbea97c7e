"""Well-nested brackets, with or without the empty string, which a list of strings often lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from mdlang.config import tasks
from mdlang.explanation.patterns import String
from mdlang.machines.machine import END
from mdlang.specs.dyck import dyck
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.task import Task

_BEFORE = "before"


class NonEmptyDyck(tasks.Language, frozen=True, tag="non_empty_dyck"):
    """No task file can say it."""

    pairs: tuple[str, ...]

    def language(self) -> Task:
        task = dyck(self.pairs, Fraction(1, 4))
        machine, share = task.machine, Fraction(1, len(self.pairs))
        opening = (m for m in machine.moves if m.symbols != END and not m.guard)
        moves = (*(replace(move, source=_BEFORE, odds=share) for move in opening), *machine.moves)
        return MachineTask(
            task.alphabet, replace(machine, states=(_BEFORE, *machine.states), moves=moves)
        )


def brackets(
    strings: Sequence[String], symbols: Sequence[str]
) -> Iterator[tasks.Dyck | NonEmptyDyck]:
    """The strings of two symbols are the pairs."""
    shortest = [string for string in strings if len(string) == 2]
    if shortest and sorted(token for pair in shortest for token in pair) == list(
        range(1, len(symbols))
    ):
        pairs = tuple(symbols[first] + symbols[second] for first, second in shortest)
        yield tasks.Dyck(pairs) if () in strings else NonEmptyDyck(pairs)
