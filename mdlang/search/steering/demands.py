"""What the specification demands of a network, as nodes that follow the corpus's own.

They add no data bits, so they do not bend the chances. A network passes the verifier's test at a
node, or has a fault there.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile

import numpy as np

from mdlang.compiler.blocks import Blocks
from mdlang.compiler.demands import demand_table
from mdlang.compiler.llvm import LANES
from mdlang.corpus.tree import ROOT, PrefixTree
from mdlang.search.context import Context
from mdlang.search.plan import Plan
from mdlang.specs.machine import Machine
from mdlang.specs.task import StateTooLargeError, Step, Task
from mdlang.verifier.deadline import WORK_A_SECOND, Deadline, OutOfTimeError
from mdlang.verifier.long_inputs import distinct_walks
from mdlang.verifier.referee import Referee

_NEAREST_STATES, _MOST_NEAREST = 60, 400  # states to take every step from, and steps at most
_LONGEST_INPUT, _LONG_RUN, _SHORT_INPUT = 2_500, 400, 40
_DEEPEST_STACK = 16  # float64 holds this many digits of any usual base


class DemandTree:
    """The corpus's nodes, then those of other valid inputs, each with the task's step there."""

    def __init__(self, tree: PrefixTree, task: Task) -> None:
        self._task, self._ways = task, dict[Hashable, dict[int, Step]]()
        self.parents, self.tokens = list[int](), list[int]()
        self.steps: list[Step | None] = []  # None where the task cannot produce the corpus
        self._nodes: dict[tuple[int, int], int] = {}
        for parent, token in zip(tree.parents, tree.tokens, strict=True):
            self._child(parent, token)
        waiting, seen, first = deque([ROOT]), {task.start}, len(self.parents)
        while waiting and len(self.parents) < first + _MOST_NEAREST:
            parent = waiting.popleft()
            for token, step in self._ways_from(parent).items():
                node = self._child(parent, token)
                if step.state not in seen and len(seen) < _NEAREST_STATES:
                    seen.add(step.state)
                    waiting.append(node)
        self._lasting = len(self.parents)

    def _ways_from(self, node: int) -> dict[int, Step]:
        step = None if node == ROOT else self.steps[node]
        state = step.state if step else self._task.start
        if (node != ROOT and not step) or self._task.size_of(state) > _DEEPEST_STACK:
            return {}
        if state not in self._ways:
            self._ways[state] = {}
            with suppress(StateTooLargeError):
                self._ways[state] = {step.token: step for step in self._task.steps(state)}
        return self._ways[state]

    def _child(self, parent: int, token: int) -> int:
        if (parent, token) not in self._nodes:
            self._nodes[parent, token] = len(self.parents)
            self.steps.append(self._ways_from(parent).get(token))
            self.parents.append(parent)
            self.tokens.append(token)
        return self._nodes[parent, token]

    def hold(self, inputs: Sequence[Sequence[int]]) -> None:
        """These inputs, in place of the last. They go step by step together, to share blocks."""
        while len(self.parents) > self._lasting:
            del self._nodes[self.parents.pop(), self.tokens.pop()], self.steps[-1]
        ends = [ROOT] * len(inputs)
        for depth in range(max(map(len, inputs), default=0)):
            for number, tokens in enumerate(inputs):
                if depth < len(tokens):
                    ends[number] = self._child(ends[number], tokens[depth])

    def legal(self) -> Iterator[Iterable[int]]:
        return (step.expected if step else () for step in self.steps)


def can_demand(task: Task, tokens: Sequence[int]) -> bool:
    """Whether the scorer can try an input quickly, and float64 can be trusted on it."""
    return 0 < len(tokens) <= _LONGEST_INPUT and all(
        task.size_of(step.state) <= _DEEPEST_STACK for step in task.follow(tokens)
    )


def _long_inputs(task: Task) -> list[tuple[int, ...]]:
    """A few long runs, on which a count that leaks is found out at once.

    Counterexamples alone would only drive the leak down by one binary digit at a time.
    """
    deadline, inputs = Deadline.after_work(10 * WORK_A_SECOND), []
    with suppress(OutOfTimeError):
        for walk in distinct_walks(task, [_LONG_RUN], deadline):
            steps = walk.steps(task, deadline, _LONGEST_INPUT)
            held = takewhile(lambda step: task.size_of(step.state) <= _DEEPEST_STACK, steps)
            inputs.append(tuple(step.token for step in held))
    return sorted(dict.fromkeys(inputs), key=lambda tokens: -len(set(tokens)))[: LANES // 2]


class JudgedContext(Context):
    judged = True

    def __init__(self, plan: Plan, prior: int) -> None:
        super().__init__(plan, prior)
        assert plan.steering
        self.referee = Referee(plan.steering.task.build())
        self._tree = DemandTree(plan.tree, self.referee.task)
        self._held: Sequence[Sequence[int]] | None = None
        self.work["scorer"]["program"]["tolerance"] = self.referee.tolerance

    @cached_property
    def _long(self) -> list[tuple[int, ...]]:
        return _long_inputs(self.referee.task)

    def demand(self, counterexamples: Sequence[Sequence[int]]) -> None:
        if counterexamples == self._held:
            return
        tree, plan, self._held = self._tree, self.plan, counterexamples
        task = self.referee.task
        can_leak = isinstance(task, Machine) and task.counters and not task.alphabet.numeric
        has_leaked = any(len(tokens) > _SHORT_INPUT for tokens in counterexamples)
        tree.hold([*counterexamples, *(self._long if can_leak or has_leaked else ())])
        alphabet, extra = plan.tree.alphabet, len(tree.parents) - len(plan.tree)
        counts = [*plan.tree.counts, *[{}] * extra]
        self.use(Blocks(alphabet, tree.parents, tree.tokens, counts, plan.columns))
        # A demand counts as a target to come, or a child would be given up on before it is met.
        beyond = LANES * np.arange(1, self.blocks.count + 1) - len(plan.tree)
        self.blocks.seen += np.clip(beyond, 0, extra)
        self._table = demand_table(alphabet, [*map(tuple, tree.legal())])
        self.work["scorer"]["program"]["demands"] = self._table.ctypes.data
