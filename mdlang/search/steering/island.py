"""An island that anneals under the task's demands, and puts what passes them to the verifier."""

import math
import random

from msgspec.structs import replace

from mdlang.scoring.exact_bits import exact_data_bits
from mdlang.search import tuning
from mdlang.search.confirmation import confirms
from mdlang.search.genes import Genes
from mdlang.search.plan import Plan
from mdlang.search.state import Entrant, Epoch, Findings, Found, Island
from mdlang.search.steering.demands import SteeredContext
from mdlang.search.steering.judged import JudgedAnnealing, can_demand
from mdlang.verifier.deadline import WORK_A_SECOND

_REFUTATIONS, _PROOFS = 6, 2  # tried in one epoch
_WORK, _HARD_WORK = 2 * WORK_A_SECOND, 8 * WORK_A_SECOND
_TRAILING = 1.2  # times the proved network's excess, past which an island starts afresh
_LEAST_GAIN = 0.5  # bits, that are worth another proof


class Steered(JudgedAnnealing):
    """It starts afresh only between epochs, so that all it finds in one has the same descent."""

    context_kind = SteeredContext

    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        assert plan.steering
        self._known = epoch.findings or Findings()
        self._judge = plan.kept(SteeredContext, epoch.island.prior)
        self._judge.demand(self._known.counterexamples)
        super().__init__(plan, epoch, rng)
        # The run's own front and best network know nothing of the task.
        self.front, self.least_total = list, lambda: math.inf
        self.findings = Findings()
        self._first, self._is_built = self._choose_origin(plan.steering.built)

    def _choose_origin(self, built: Genes | None) -> tuple[Genes, bool]:
        island, leader, best = self._island, self._known.leader, self._epoch.best
        proved = leader.found if leader and leader.proved else None
        if island.current and not (proved and self._trails(island.current, proved)):
            return island.current.genes, island.built
        if built and not island.age:
            return built, True
        origins = [(0.5, self._fresh(), False)]
        if best and self._can_hold(best):
            origins.append((2.0, best.genes, False))
        if built:
            origins.append((1.0, built, True))
        if leader and proved:
            origins.append((6.0, proved.genes, leader.built))
        return self._rng.choices(origins, [origin[0] for origin in origins])[0][1:]

    def _trails(self, current: Found, proved: Found) -> bool:
        floor = self._judge.blocks.floor
        return current.total_bits - floor > _TRAILING * (proved.total_bits - floor)

    def _excess(self) -> float:
        """Faults are no measure of how much there is to melt."""
        leader = self._known.leader
        others = [self._epoch.best, leader and leader.found]
        totals = [found.total_bits for found in others if found]
        return min(
            super()._excess(), 2 * (max(totals, default=math.inf) - self._judge.blocks.floor)
        )

    def leave(self, refused: set[Found]) -> tuple[Island, bytes]:
        goes_on = self._put_to_verifier() and self._island.stale < 2 * tuning.PATIENT_CYCLES
        island = replace(self._island, built=self._is_built) if goes_on else Island()
        return replace(island, method="steered", prior=self._context.prior), b""

    def _put_to_verifier(self) -> bool:
        """The shortest first. False if it came to a network that no new demand can rule out."""
        leader, plan = self._known.leader, self._context.plan
        bar = leader.found.total_bits - _LEAST_GAIN if leader and leader.proved else math.inf
        passing = sorted(self._context.front(), key=lambda found: found.total_bits)
        passing = [found for found in passing if found.total_bits < bar][:_REFUTATIONS]
        origin = [found for found in self._context.front() if found.genes == self._first]
        proofs, is_open = _PROOFS, True
        for found in dict.fromkeys(passing + origin * (bar == math.inf)):
            if found.total_bits in self._known.dead_ends or not confirms(plan, found):
                is_open = False
                continue
            network = plan.readable(found, None)
            if wrong := self._judge.referee.refute(network):
                is_open &= self._note(found, wrong.tokens, len(wrong.tokens) - 1)
            elif proofs or found in origin:
                proofs = max(0, proofs - 1)
                is_hard = bar == math.inf or plan.tree.alphabet.numeric
                verdict = self._judge.referee.prove(network, _HARD_WORK if is_hard else _WORK)
                if verdict.verdict == "proved":
                    self._add(Findings(Entrant(found, self._is_built, proved=True)))
                    break
                if example := verdict.counterexample:
                    # It may have millions of steps, so the task does not follow it here.
                    token_of = self._judge.referee.task.alphabet.token_of
                    tokens = tuple(token_of[spelt] for spelt in example.input)
                    is_open &= self._note(found, tokens, example.length - 1)
                else:
                    is_open &= self._note(found, (), None)
        if not passing and bar == math.inf:
            self._enter_faulty()
        return is_open

    def _note(self, found: Found, wrong_on: tuple[int, ...], right_for: int | None) -> bool:
        """Keep a network that was not proved, and say whether its fault is a new demand."""
        entrant = Entrant(found, self._is_built, right_for=right_for)
        is_new = wrong_on not in self._known.counterexamples
        if is_new and can_demand(self._judge.referee.task, wrong_on):
            self._add(Findings(entrant, counterexamples=(wrong_on,)))
            return True
        self._add(Findings(entrant, dead_ends=(found.total_bits,)))
        return False

    def _enter_faulty(self) -> None:
        """Nothing meets the demands yet, but the run may end with this as its nearest."""
        plan, current = self._context.plan, self._island.current
        if current:
            network = plan.readable(current, None)
            wrong, bits = self._judge.referee.refute(network), exact_data_bits(network, plan.tree)
            if wrong and bits is not None and bits < math.inf:
                found = replace(current, data_bits=bits)
                self._add(Findings(Entrant(found, self._is_built, right_for=len(wrong.tokens) - 1)))

    def _add(self, more: Findings) -> None:
        self.findings = (self.findings or Findings()).and_then(more)
