"""Networks to show while the annealer compiles. The search never sees them."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mdlang.codes import model_bits
from mdlang.corpus.data import Corpus
from mdlang.errors import InputError
from mdlang.runs.result import Progress, Scored
from mdlang.scoring.predictor import Predictor
from mdlang.search.plan import Plan, start_genes

_TURN_SECONDS = 0.5
_MOST_SECONDS = 5.0  # of processor time, which the compiler may need


class Preview:
    """The search's own proposals need no compiling, and are worked out a little at a time."""

    def __init__(self, plan: Plan, corpus: Corpus) -> None:
        self._scored = _proposals(plan, corpus)
        self._best: Scored | None = None
        self._spent: float | None = None

    def added_to(self, progress: Progress) -> Progress:
        if progress.waiting_for != "compiler" or progress.best:
            return progress
        if self._spent is None:  # first say what the wait is for
            self._spent = 0.0
            return progress
        began = time.thread_time()
        if self._spent < _MOST_SECONDS:
            for scored in self._scored:
                least = self._best.total_bits if self._best else float("inf")
                if scored and scored.total_bits < least:
                    self._best = scored
                if time.thread_time() > began + _TURN_SECONDS:
                    break
        self._spent += time.thread_time() - began
        return replace(progress, best=self._best)


def _proposals(plan: Plan, corpus: Corpus) -> Iterator[Scored | None]:
    from mdlang.search.proposals import PROPOSERS

    if plan.annealed is None or plan.starts:
        return
    prior = plan.priors[plan.annealed]
    for proposal in (network for propose in PROPOSERS for network in propose(plan, prior)):
        scored = None
        with suppress(InputError):  # the code has no place for it
            if proposal:
                genes = start_genes(proposal, corpus.alphabet, prior.code)
                network = plan.network(genes, plan.annealed)
                bits = Predictor(network, corpus.alphabet).bits(corpus.examples)
                scored = Scored(network, model_bits(network, prior.code), bits)
        yield scored
