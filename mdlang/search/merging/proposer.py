"""Rounds of state merging and local search, each of which goes on from the best table so far."""

from collections.abc import Iterator

import numpy as np

from mdlang.compiler.program import Array
from mdlang.compiler.tree import prefix_tree
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Network
from mdlang.parts import parts_of
from mdlang.search.merging import writing
from mdlang.search.merging.estimates import entropy_bits
from mdlang.search.merging.folding import COUNT, KEY
from mdlang.search.merging.learning import Learning
from mdlang.search.merging.sample import Sample
from mdlang.search.plan import Plan
from mdlang.search.proposals import Round

# A second has about 20,000,000 of work.
_LEAST_WORK, _WORK_A_NODE, _MOST_WORK = 3_000_000, 150, 150_000_000
_LOSING_ROUNDS = 2
_UNEXPLAINED = 0.9  # the share of the labels' bits above which nothing has been learned


def _new_sample(plan: Plan, _prior: int) -> Sample:
    return Sample(plan.tree)


def sample_of(plan: Plan) -> Sample:
    return plan.kept(_new_sample, 0)


def warm_up(_: Plan) -> None:
    corpus = Corpus(Alphabet.of_language("a"), (Example((0, 1), (1, 0)),))
    list(Learning(Sample(prefix_tree(corpus)), np.random.default_rng(0), 1_000).first_tables())


def propose(plan: Plan, round_: Round) -> Iterator[Network | None]:
    sample = sample_of(plan)
    if not (work := _work(sample, round_)):
        return
    learning = Learning(sample, np.random.default_rng(round_.rng.getrandbits(64)), work)
    last, written_at = None, sample.work
    start = _start(round_.own, sample)
    for table in learning.tables(start) if round_.number else learning.first_tables():
        last = table or last
        # Weighing a network takes far longer than a step, so most steps are passed over.
        if last and sample.work - written_at > _MOST_WORK / 4:
            yield writing.written(sample, last)
            last, written_at = None, sample.work
        yield None
    yield writing.written(sample, last) if last else round_.own


def _work(sample: Sample, round_: Round) -> int:
    """It grows while a table of its own leads or nothing is learned, and is soon 0 otherwise."""
    first = max(_LEAST_WORK, _WORK_A_NODE * len(sample.nodes))
    best, own = round_.best_bits, round_.own_bits
    if not (best and own):
        return first
    counts = np.bincount(sample.nodes[sample.inner :, KEY], sample.nodes[sample.inner :, COUNT])
    is_open = sample.labelled and best.total_bits > _UNEXPLAINED * entropy_bits(counts)
    if is_open or own.total_bits <= best.total_bits:
        return min(first << min(round_.number, 8), max(first, _MOST_WORK if is_open else 2 * first))
    return first if round_.number < _LOSING_ROUNDS and sample.labelled else 0


def _start(own: Network | None, sample: Sample) -> Array | None:
    return writing.table_of(parts_of(own).machines[0], sample.alphabet) if own else None
