"""Hypotheses: what a network might be keeping track of, at each step of a sequence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from operator import attrgetter
from typing import cast

import numpy as np
from numpy.typing import NDArray

from mdlang import limits
from mdlang.config import tasks
from mdlang.config.problem import Problem
from mdlang.errors import InputError, did_you_mean
from mdlang.interface import expressions
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.feeds import spell
from mdlang.machines.machine import Configuration
from mdlang.specs import arithmetic
from mdlang.specs.finite import Addition
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.pattern import parse_pattern

# A number is regressed on, a string or a bool is a class, and None says nothing of a step.
Value = float | str | bool | None
Hypothesis = str | Callable[[Sequence[str]], Iterable[Value]]
Labeller = Callable[[Sequence[int]], Iterable[Value]]

_OWN_FUNCTION = "from Python, mdlang.probe takes any function of the tokens"
_STRATEGIES: dict[str, Callable[[expressions.Strategies], Value]] = {
    "cumulative": attrgetter("total"),
    "subtracting": attrgetter("subtracting"),
    "recursive": attrgetter("partial"),
    "operator": lambda held: "+" if held.operator > 0 else "-",
    "depth": attrgetter("depth"),
}


@dataclass(frozen=True, eq=False)
class Labels:
    """A number a step, or an index into `classes`; NaN where the hypothesis says nothing."""

    values: NDArray[np.float64]
    classes: tuple[str, ...] | None = None


def label(
    hypothesis: Hypothesis, problem: Problem, alphabet: Alphabet, sequences: Iterable[Sequence[int]]
) -> Labels:
    """What a hypothesis says at every step of every sequence."""
    labeller = _labeller(hypothesis, problem, alphabet)
    said: list[Value] = []
    for tokens in sequences:
        given = labeller(tokens)
        values = list(given) if isinstance(given, Iterable) else [given]
        if len(values) != len(tokens):
            raise InputError(
                f"the hypothesis gave {len(values)} values for the {len(tokens)} tokens of "
                f"{spell(tokens[:40], alphabet)!r}",
                mend="give one value for each token, or None",
            )
        said += values
    kinds = set(map(type, said)) - {type(None)}
    if odd := [kind for kind in kinds if not issubclass(kind, Real | str | np.bool_)]:
        mend = "give a number, a string, a bool or None for each token"
        raise InputError(f"the hypothesis gave a {odd[0].__name__}", mend=mend)
    numeric = {not issubclass(kind, str | bool | np.bool_) for kind in kinds}
    if len(numeric) > 1:
        raise InputError("the hypothesis gives both numbers and classes")
    if numeric != {False}:
        return Labels(np.array(said, dtype=np.float64))
    classes = sorted({str(value) for value in said if value is not None})
    limits.require_within(len(classes), limits.TASK_STATES, "classes in a hypothesis")
    place = {name: index for index, name in enumerate(classes)}
    indices = [None if value is None else place[str(value)] for value in said]
    return Labels(np.array(indices, dtype=np.float64), tuple(classes))


def built_in(problem: Problem) -> dict[str, Labeller]:
    """The hypotheses that a task offers, by name."""
    task = problem.task
    if isinstance(task, arithmetic.Arithmetic):
        return {name: _of_strategies(read) for name, read in _STRATEGIES.items()}
    if not isinstance(task, MachineTask):
        raise InputError("without a task there is no built-in hypothesis", mend=_OWN_FUNCTION)
    if not (readers := dict(_state_readers(task))):
        raise InputError("this task has no state to look for", mend=_OWN_FUNCTION)
    found = {name: _of_state(task, read) for name, read in readers.items()}
    if isinstance(problem.task_settings, tasks.Counting):
        return {"counter": _still_due(task, problem.task_settings), **found}
    return found


def _labeller(hypothesis: Hypothesis, problem: Problem, alphabet: Alphabet) -> Labeller:
    if not isinstance(hypothesis, str):
        return lambda tokens: hypothesis([alphabet.tokens[token] for token in tokens])
    known = built_in(problem)
    if found := known.get(hypothesis) or known.get(hypothesis.lower()):
        return found
    mend = did_you_mean(hypothesis, known)
    raise InputError(f"this task has no hypothesis {hypothesis!r}", mend=mend)


def _of_strategies(read: Callable[[expressions.Strategies], Value]) -> Labeller:
    return lambda tokens: map(read, expressions.strategies(tokens))


def _state_readers(task: MachineTask) -> Iterator[tuple[str, Callable[[Configuration], Value]]]:
    def counter(place: int) -> Callable[[Configuration], Value]:
        return lambda at: at.counters[place]

    if len({way.move.target for ways in task.ways.values() for way in ways}) > 1:
        yield "carry" if isinstance(task, Addition) else "phase", attrgetter("state")
    yield from ((name, counter(place)) for place, name in enumerate(task.machine.counters))
    if task.machine.stack:
        yield "depth", lambda at: len(at.stack)
        yield "top", lambda at: at.stack[-1] if at.stack else "empty"


def _of_state(task: MachineTask, read: Callable[[Configuration], Value]) -> Labeller:
    """Nothing is said from the first token on that the task could not have produced."""

    def labeller(tokens: Sequence[int]) -> list[Value]:
        values = [read(cast(Configuration, step.state)) for step in task.follow(tokens)]
        return values + [None] * (len(tokens) - len(values))

    return labeller


def _still_due(task: MachineTask, settings: tasks.Counting) -> Labeller:
    """The fewest symbols that must follow: in a^n b^n, the a's so far less the b's."""
    blocks = parse_pattern(settings.pattern)
    factors = [
        sum(block.factors.get(name, 0) for block in blocks) for name in task.machine.counters
    ]
    constant = sum(block.constant for block in blocks)
    least_length = _of_state(
        task, lambda at: constant + int(np.dot(factors, np.maximum(at.counters, settings.least)))
    )
    return lambda tokens: (
        None if length is None else cast(int, length) - written
        for written, length in enumerate(least_length(tokens))
    )
