"""The demands of a task's specification, and of the verifier's counterexamples."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile

from mdlang.compiler.llvm import LANES
from mdlang.search.plan import Plan
from mdlang.search.steering.judged import DEEPEST_STACK, LONGEST_INPUT, JudgedContext
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.task import Task
from mdlang.verifier.deadline import WORK_A_SECOND, Deadline, OutOfTimeError
from mdlang.verifier.long_inputs import distinct_walks
from mdlang.verifier.referee import Referee

_LONG_RUN, _SHORT_INPUT = 400, 40


def _long_inputs(task: Task) -> list[tuple[int, ...]]:
    """A few long runs, on which a count that leaks is found out at once.

    Counterexamples alone would only drive the leak down by one binary digit at a time.
    """
    deadline, inputs = Deadline.after_work(10 * WORK_A_SECOND), []
    with suppress(OutOfTimeError):
        for walk in distinct_walks(task, [_LONG_RUN], deadline):
            steps = walk.steps(task, deadline, LONGEST_INPUT)
            held = takewhile(lambda step: task.size_of(step.state) <= DEEPEST_STACK, steps)
            inputs.append(tuple(step.token for step in held))
    return sorted(dict.fromkeys(inputs), key=lambda tokens: -len(set(tokens)))[: LANES // 2]


class SteeredContext(JudgedContext):
    def __init__(self, plan: Plan, prior: int) -> None:
        assert plan.steering
        self.referee = Referee(plan.steering.task.build())
        super().__init__(plan, prior, self.referee.task)
        self._held: Sequence[Sequence[int]] | None = None

    @cached_property
    def _long(self) -> list[tuple[int, ...]]:
        return _long_inputs(self.referee.task)

    def demand(self, counterexamples: Sequence[Sequence[int]]) -> None:
        if counterexamples == self._held:
            return
        task, self._held = self.referee.task, counterexamples
        can_leak = (
            isinstance(task, MachineTask) and task.machine.counters and not task.alphabet.numeric
        )
        has_leaked = any(len(tokens) > _SHORT_INPUT for tokens in counterexamples)
        self.hold([*counterexamples, *(self._long if can_leak or has_leaked else ())])
