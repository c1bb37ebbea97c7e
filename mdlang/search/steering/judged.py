"""What a machine demands of a network, as nodes that follow the corpus's own.

They add no data bits, so they do not bend the chances. At a node, a network gives the legal
targets their due within the machine's tolerance, or has a fault.
"""

import math
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from mdlang.codes import model_bits
from mdlang.compiler.blocks import Blocks
from mdlang.compiler.demands import demand_table
from mdlang.compiler.llvm import LANES
from mdlang.compiler.tree import ROOT, PrefixTree
from mdlang.search.annealing import Annealing, Phase
from mdlang.search.context import Context, Rows
from mdlang.search.genes import Genes
from mdlang.search.plan import Plan
from mdlang.search.state import Found, Island
from mdlang.specs.task import StateTooLargeError, Step, Task

LONGEST_INPUT = 2_500
DEEPEST_STACK = 16  # float64 holds this many digits of any usual base
_NEAREST_STATES, _MOST_NEAREST = 60, 400  # states to take every step from, and steps at most
# What a fault costs, in bits: little while the network is molten, and much once it sets.
_HOT_FAULT, _GENTLE_FAULT, _COLD_FAULT, _FAULT_SPREAD = 2.0, 60.0, 300.0, 4.0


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
        if (node != ROOT and not step) or self._task.size_of(state) > DEEPEST_STACK:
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
    return 0 < len(tokens) <= LONGEST_INPUT and all(
        task.size_of(step.state) <= DEEPEST_STACK for step in task.follow(tokens)
    )


class JudgedContext(Context):
    judged = True

    def __init__(self, plan: Plan, prior: int, task: Task) -> None:
        super().__init__(plan, prior)
        self._tree = DemandTree(plan.tree, task)
        self.work["scorer"]["program"]["tolerance"] = task.tolerance

    def hold(self, inputs: Sequence[Sequence[int]]) -> None:
        tree, plan = self._tree, self.plan
        tree.hold(inputs)
        alphabet, extra = plan.tree.alphabet, len(tree.parents) - len(plan.tree)
        counts = [*plan.tree.counts, *[{}] * extra]
        self.use(Blocks(alphabet, tree.parents, tree.tokens, counts, plan.columns))
        # A demand counts as a target to come, or a child would be given up on before it is met.
        beyond = LANES * np.arange(1, self.blocks.count + 1) - len(plan.tree)
        self.blocks.seen += np.clip(beyond, 0, extra)
        self._table = demand_table(alphabet, [*map(tuple, tree.legal())])
        self.work["scorer"]["program"]["demands"] = self._table.ctypes.data


class JudgedAnnealing(Annealing):
    """Its context's front holds only networks without a fault. It starts from `_first`."""

    gentle_share = 0.6
    _first: Genes

    def _origin(self) -> Genes:
        return self._island.current.genes if self._island.current else self._first

    def run(self, candidates: int) -> Iterator[int]:
        """The origin is scored anew, since there may be more demands than it last met."""
        old, found = self._island.current, self._priced(self._first)
        if not (old and found and math.isclose(old.total_bits, found.total_bits)):
            self._island = Island(current=found, record=found.total_bits if found else 0, stale=1)
        yield from super().run(candidates)

    def _priced(self, genes: Genes) -> Found | None:
        self.score(genes)
        context = self._context
        program, code = context.work["scorer"]["program"], context.plan.priors[context.prior].code
        if program["blocks_passed"] < context.blocks.count or not program["bits"] < math.inf:
            return None
        model = model_bits(context.plan.network(genes, context.prior), code)
        return Found(model, float(program["bits"]), genes, context.prior)

    def _cool(self, row: Rows, phase: Phase, most: int) -> Iterator[tuple[int, Found | None]]:
        bits = _COLD_FAULT
        if phase.size_tax or not phase.strict:
            bits = (_HOT_FAULT if phase.strict else _GENTLE_FAULT) * self._spread(_FAULT_SPREAD)
        self._context.work["scorer"]["program"]["fault_bits"] = bits
        return super()._cool(row, phase, most)

    def _settle(self, reached: Found | None) -> None:
        self._island = self._after(reached)
