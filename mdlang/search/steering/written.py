"""An island of one epoch, which writes the task's own machine as a network and prunes it."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from mdlang.building.own import own_machine
from mdlang.errors import InputError
from mdlang.machines.checks import check_machine
from mdlang.machines.machine import Machine
from mdlang.machines.pruning import lesser
from mdlang.network import Network
from mdlang.parts import compose
from mdlang.search.objective import weighed
from mdlang.search.plan import Plan
from mdlang.search.state import Entrant, Epoch, Findings, Found
from mdlang.search.steering.counting import counted_odds
from mdlang.search.tables.finishing import shortest_writing
from mdlang.specs.machine_task import MachineTask
from mdlang.verifier.deadline import WORK_A_SECOND, Deadline
from mdlang.verifier.referee import Referee

_PROOF_WORK, _PRUNING_WORK = 20 * WORK_A_SECOND, WORK_A_SECOND
_WORK_TO_WRITE = 3  # for each move
# Where the corpus has mistakes. The larger rates are past the tolerance of most tasks.
_RATES = tuple(Fraction(1, 2**halvings) for halvings in (2, 3, 4, 6, 8, 12))


class Writing:
    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        assert plan.steering
        task = plan.steering.task.build()
        assert isinstance(task, MachineTask)
        self._plan, self._task, self._referee = plan, task, Referee(task)
        self.findings = Findings()

    def run(self, candidates: int) -> Iterator[int]:
        yield candidates

    def front(self) -> list[Found]:
        """The run's own front knows nothing of the task."""
        return []

    def least_total(self) -> float:
        return math.inf

    def leave(self, refused: set[Found]) -> tuple[None, bytes]:
        proved = (each for each in self._with_odds() if self._is_proved(self._network(each)[0]))
        if machine := next(proved, None):
            found = [*self._weighed(machine), *self._weighed(self._pruned(machine))]
            if best := min(found, key=lambda each: each.total_bits, default=None):
                self.findings = Findings(Entrant(best, built=True, proved=True))
        return None, b""

    def _with_odds(self) -> Iterator[Machine]:
        """The corpus's odds or, should those starve a legal symbol, even ones."""
        machine = own_machine(self._task)
        if not machine.predicts:
            yield machine
            return
        for odds in (counted_odds(self._task, self._plan.tree), [Fraction(1)] * len(machine.moves)):
            moves = (
                replace(move, odds=each) for move, each in zip(machine.moves, odds, strict=True)
            )
            yield replace(machine, moves=tuple(moves))

    def _network(self, machine: Machine, rate: Fraction = Fraction(0)) -> tuple[Network, int]:
        """With its model bits."""
        plan = self._plan
        parts, bits = shortest_writing(machine, rate, plan.tree.alphabet, plan.priors[0].code)
        return compose(parts, plan.header(0)), bits

    def _is_proved(self, network: Network) -> bool:
        return self._referee.proves_machines(network, Deadline.after_work(_PROOF_WORK))

    def _pruned(self, machine: Machine) -> Machine:
        """Take away whatever the proof can do without, while the work allowed lasts."""
        deadline, fewest = Deadline.after_work(_PRUNING_WORK), self._network(machine)[1]
        candidates = lesser(machine)
        while deadline.left and (candidate := next(candidates, None)):
            deadline.spend()
            with suppress(InputError):  # two of its moves are open at once
                check_machine(candidate)
                deadline.spend(_WORK_TO_WRITE * len(machine.moves))
                network, bits = self._network(candidate)
                if bits < fewest and self._referee.proves_machines(network, deadline):
                    machine, fewest, candidates = candidate, bits, lesser(candidate)
        return machine

    def _weighed(self, machine: Machine) -> list[Found]:
        """As it is or, if some target of the corpus would have no chance, with exceptions."""
        if found := weighed(self._plan, self._network(machine)[0]):
            return [found]
        networks = (self._network(machine, rate)[0] for rate in _RATES)
        return [*filter(None, (weighed(self._plan, n) for n in networks if self._is_proved(n)))]
