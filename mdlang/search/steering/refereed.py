"""An island that anneals machines on the corpus alone, and puts its best to the verifier."""

import random

from msgspec.structs import replace

from mdlang.search.machine_annealing import MachineAnnealing
from mdlang.search.plan import Plan
from mdlang.search.state import Entrant, Epoch, Findings, Found, Island
from mdlang.verifier.deadline import WORK_A_SECOND
from mdlang.verifier.referee import Referee

_WORK = WORK_A_SECOND


def _referee(plan: Plan, _prior: int) -> Referee:
    assert plan.steering
    return Referee(plan.steering.task.build())


class Refereed:
    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        self._plan, self._known = plan, epoch.findings or Findings()
        self._annealing = annealing = MachineAnnealing(plan, epoch, rng)
        self.run, self.front, self.least_total = (
            annealing.run,
            annealing.front,
            annealing.least_total,
        )
        self.findings = Findings()

    def leave(self, refused: set[Found]) -> tuple[Island | None, bytes]:
        leader = self._known.leader
        proved = leader.found if leader and leader.proved else None
        for found in sorted(self.front(), key=lambda found: found.total_bits):
            is_news = found.beats(proved) and found.total_bits not in self._known.dead_ends
            if is_news and self._judge(found):
                break
        island, emigrants = self._annealing.leave(refused)
        return island and replace(island, method="refereed"), emigrants

    def _judge(self, found: Found) -> bool:
        verdict = self._plan.kept(_referee, 0).prove(self._plan.network_of(found), _WORK)
        is_proved, wrong = verdict.verdict == "proved", verdict.counterexample
        entrant = Entrant(found, False, is_proved, wrong.length - 1 if wrong else None)
        dead_ends = () if is_proved else (found.total_bits,)
        self.findings = self.findings.and_then(Findings(entrant, dead_ends=dead_ends))
        return is_proved
