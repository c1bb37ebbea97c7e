"""A task's states, with those that have the same future taken as one.

After a^5 b^2 and after a^9 b^6 the same three b are due. A machine's guards read its counters only
through a few linear forms, so configurations that agree on those forms behave alike for ever.
"""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from operator import mul
from typing import cast

from flint import fmpz_mat

from mdlang.machines.machine import Affine, Configuration, Move
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.task import Step, Task
from mdlang.verifier.verdict import control_written

Form = tuple[int, ...]
_CACHED_STATES = 20_000
_CACHED_SIZE = 64


def steps_from(task: Task, state: Hashable) -> Sequence[Step]:
    """`task.steps`, remembered: checks and walks pass the same small states again and again."""
    return _remembered(task, state) if task.size_of(state) < _CACHED_SIZE else task.steps(state)


@lru_cache(maxsize=_CACHED_STATES)
def _remembered(task: Task, state: Hashable) -> Sequence[Step]:
    return task.steps(state)


class Quotient:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._forms = None
        if isinstance(task, MachineTask) and task.machine.counters:
            self._forms = _forms_read(task)
        self._steps: dict[Hashable, list[tuple[Hashable, Step]]] = {}
        self.start = self._key(task.start)

    def _key(self, state: Hashable) -> Hashable:
        if self._forms is None:
            return self._task.outline(state)
        control, counters, stack, _ = cast(Configuration, state)
        return control, stack, *[sum(map(mul, form, counters)) for form in self._forms[control]]

    def written(self, key: Hashable) -> str:
        if not isinstance(self._task, MachineTask):
            return self._task.written(key)
        control, *rest = cast(tuple[str, ...], key)
        counted = (
            f" with counts {', '.join(map(str, rest[1:]))}" if self._forms and rest[1:] else ""
        )
        return control_written(control) + counted

    def steps(self, key: Hashable, state: Hashable) -> Sequence[tuple[Hashable, Step]]:
        """The steps from some state that has this key, each with the key that it leads to."""
        if (known := self._steps.get(key)) is None:
            known = [(self._key(step.state), step) for step in steps_from(self._task, state)]
            # An outline that leaves out the chances does not fix its steps.
            if len(self._steps) < _CACHED_STATES and self._task.outline(state) is state:
                self._steps[key] = known
        return known


def _forms_read(task: MachineTask) -> dict[str, list[Form]]:
    """For each control, a basis of the forms that its guards or any later ones depend on."""
    forms: dict[str, list[Form]] = {control: [] for control in task.ways}
    read = {
        control: [
            form.factors
            for form in (*task.tested(control), *(due.target for due in task.due[control]))
            if isinstance(form, Affine)
        ]
        for control in task.ways
    }
    growing = True
    while growing:
        growing = False
        for control, ways in task.ways.items():
            known = forms[control]
            later = [_before(way.move, form) for way in ways for form in forms[way.move.target]]
            for form in dict.fromkeys(read[control] + later):
                if fmpz_mat([list(row) for row in (*known, form)]).rank() > len(known):
                    known.append(form)
                    growing = True
    return forms


def _before(move: Move, form: Form) -> Form:
    """A form of the counters after a move, up to a constant, as a form of those before it."""
    if not move.update:
        return form
    columns = zip(*(update.factors for update in move.update), strict=True)
    return tuple(sum(map(mul, form, column)) for column in columns)


class Trail:
    """An input as a linked list, so that a search shares the prefixes of all its inputs."""

    __slots__ = ("before", "step")

    def __init__(self, before: "Trail | None", step: Step) -> None:
        self.before = before
        self.step = step

    def steps(self, task: Task) -> list[Step]:
        """The input's steps, taken afresh from the task, so as not to rest on any merging."""
        tokens = []
        link: Trail | None = self
        while link:
            tokens.append(link.step.token)
            link = link.before
        return list(task.follow(tokens[::-1]))
