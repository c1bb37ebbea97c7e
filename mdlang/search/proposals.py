"""Starts that are worked out from the corpus, where mutation would take long to reach them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from mdlang.errors import InputError
from mdlang.network import Network
from mdlang.search.annealing import Annealing
from mdlang.search.plan import Plan, Prior, start_genes
from mdlang.search.state import Island

# A proposer is deterministic, and its work is bounded. It yields None now and then while it works,
# so that the run can look at the clock.
Proposer = Callable[[Plan, Prior], Iterator[Network | None]]
PROPOSERS: tuple[Proposer, ...] = ()


class Proposing(Annealing):
    """Each proposal counts as a candidate, and annealing goes on from the best."""

    def run(self, candidates: int) -> Iterator[int]:
        plan, tried = self._context.plan, 0
        prior = plan.priors[self._context.prior]
        self._island = Island()
        proposals = (network for propose in PROPOSERS for network in propose(plan, prior))
        for tried, network in enumerate(islice(proposals, candidates), 1):
            with suppress(InputError):  # the code or the genes have no place for it
                genes = network and start_genes(network, plan.tree.alphabet, prior.code)
                if genes and plan.has_room(genes):
                    self._score(genes)
            yield tried
        if best := min(self.front(), key=lambda found: found.total_bits, default=None):
            self._island = Island(current=best, record=best.total_bits, stale=1)
        for more in super().run(candidates - tried):
            yield tried + more
