"""Recognisers from the accepted strings alone, whose every symbol is evidence, as a label is not.

An automaton that predicts those strings accepts where one ended, and rejects where none went on.
"""

from collections.abc import Iterator

import numpy as np

from mdlang.compiler.tree import prefix_tree
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Network
from mdlang.parts import parts_of
from mdlang.search.merging import proposer, splitting, writing
from mdlang.search.merging.folding import NONE
from mdlang.search.merging.learning import Learning
from mdlang.search.merging.refining import Survey, completed, refined
from mdlang.search.merging.sample import Sample, Table
from mdlang.search.plan import Plan
from mdlang.search.proposals import Round

_WORK = 20_000_000
_SPLITS = 12  # rounds, of which about half succeed where any can
_PRICES = (0.25, 0.5)  # a recogniser has no odds to write, so its states cost less


def warm_up(plan: Plan) -> None:
    proposer.warm_up(plan)
    table = Table(np.array([[NONE, 0]]), np.ones((1, 2)), np.ones((1, 2)))
    next(splitting.split(table, [[1]] * 10, 0, np.random.default_rng(0)))


def propose(plan: Plan, round_: Round) -> Iterator[Network | None]:
    """The best automaton without the moves that no accepted string takes, and one by merging.

    Later, while labels are wrong, it splits the states of a small one.
    """
    strings = [string for string, label in plan.labels.items() if label]
    is_solved = round_.best_bits and round_.best_bits.data_bits <= 0
    if not any(strings) or round_.number > _SPLITS or (is_solved and round_.stale > 1):
        return
    examples = tuple(Example((0, *string), (*string, 0)) for string in strings)
    sample = Sample(prefix_tree(Corpus(Alphabet.of_language(plan.tree.alphabet.tokens), examples)))
    machines = parts_of(round_.best).machines if round_.best else ()
    if len(machines) == 1 and not (machines[0].counters or machines[0].stores):
        yield _recogniser(
            plan, Survey(sample, writing.table_of(machines[0], sample.alphabet)).table
        )
    yield round_.own
    if is_solved and round_.number:
        return
    rng, table = np.random.default_rng(round_.rng.getrandbits(64)), None
    for shorter in Learning(sample, rng, _WORK + 100 * len(sample.nodes)).first_tables():
        table = shorter or table
        yield None
    if table and round_.number == 0:
        yield _recogniser(plan, table)
    elif table and len(table.moves) <= splitting.MOST_STATES:
        # A choice that is made at most once in a string is the one that merging cannot explain.
        visits = np.where((table.counts > 0).sum(axis=1) > 1, table.counts.sum(axis=1), np.inf)
        if visits.min() <= len(strings):
            moves = yield from splitting.split(table, strings, int(visits.argmin()), rng)
            for price in _PRICES:
                sample.price = price
                table = (yield from refined(sample, moves, sample.work + _WORK)).table
                moves = completed(table)
                yield _recogniser(plan, table)


def _recogniser(plan: Plan, table: Table) -> Network:
    dead = len(table.moves)
    moves = np.vstack([table.moves, np.full(table.moves.shape[1], NONE)])
    labels = np.append(table.counts[:, 0] > 0, False).astype(int)
    return writing.labeller(proposer.sample_of(plan), np.where(moves == NONE, dead, moves), labels)
