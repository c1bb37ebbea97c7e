"""An island on which each epoch is one round of a proposer."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from mdlang.errors import InputError
from mdlang.network import Network
from mdlang.parts import Composed
from mdlang.search.annealing import Annealing
from mdlang.search.genes import has_long_weight
from mdlang.search.objective import guess, weighed
from mdlang.search.plan import Plan, start_genes
from mdlang.search.proposals import PROPOSERS, Round
from mdlang.search.state import Epoch, Found, Island, pareto

_KEPT = 0.55  # the share of a proposal's model bits that polishing may leave


def _promise(found: Found) -> float:
    return _KEPT * found.model_bits + found.data_bits


class Proposing:
    """Each proposal, and each look at the clock, counts as a candidate."""

    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        self._plan, self._epoch, self._rng = plan, epoch, rng
        self._proposer = PROPOSERS[epoch.island.proposer]
        self._found: list[Found] = []
        self._has_annealable = self._has_ended = False

    @cached_property
    def _annealer(self) -> Annealing:
        """Its scorer is far the quickest for small networks of plain units."""
        return Annealing(self._plan, self._epoch, self._rng)

    def run(self, candidates: int) -> Iterator[int]:
        plan, island, length = self._plan, self._epoch.island, self._epoch.length
        bits = self._epoch.best, island.current
        networks = {found: plan.network_of(found) for found in set(bits) if found}
        best, own = (networks[found] if found else None for found in bits)
        round_ = Round(island.age, self._rng, best, own, *bits, island.stale)
        proposals = self._proposer.propose(plan, round_)
        tried = 0
        for tried, network in enumerate(islice(proposals, min(candidates, length - 1)), 1):
            with suppress(InputError):  # the code or the genes have no place for it
                if island.current and network is own:
                    self._found.append(island.current)
                elif network:
                    self._take(network)
            yield tried
        self._has_ended = candidates == length
        yield candidates

    def _take(self, network: Network) -> None:
        plan, prior = self._plan, self._epoch.island.prior
        is_plain = not isinstance(network, Composed) and prior == plan.annealed
        if (
            is_plain
            and network.reading == plan.priors[prior].reading
            and not has_long_weight(network)
        ):
            genes = start_genes(network, plan.tree.alphabet, plan.priors[prior].code)
            if plan.has_room(genes):
                self._has_annealable = True
                return self._annealer.score(genes)
        if found := weighed(plan, network):
            self._found.append(found)
        return None

    def _annealable(self) -> list[Found]:
        return self._annealer.front() if self._has_annealable else []

    def front(self) -> list[Found]:
        """A run that ends within its first round still has a network to show."""
        plan, found = self._plan, [*self._found, *self._annealable()]
        if not (found or self._epoch.best or self._has_ended or plan.rewritings):
            found = [*filter(None, [plan.kept(guess, self._epoch.island.prior)])]
        return [*pareto(found)]

    def least_total(self) -> float:
        return min((f.total_bits for f in [*self._found, *self._annealable()]), default=math.inf)

    def leave(self, refused: set[Found]) -> tuple[Island | None, bytes]:
        island, rival = self._epoch.island, self._epoch.best
        if self._proposer.is_polished:
            best = min(set(self._annealable()) - refused, key=_promise, default=None)
            if best is None or (rival and _promise(best) >= rival.total_bits):
                return None, b""
            return Island(0, best, best.total_bits, 1, method="polished", prior=best.prior), b""
        kept = [found for found in self.front() if found not in refused]
        if (best := min(kept, key=lambda found: found.total_bits, default=None)) is None:
            return None, b""
        if best.beats(island.current):
            return replace(island, current=best, stale=0), b""
        return replace(island, stale=island.stale + 1), b""
