"""Annealing a table of moves for the description length of its targets, in native code.

State merging needs many strings that share a beginning. Where they are long and few, and only
their last step is scored, a table is better judged as a whole (Lucas and Reynolds, 2005).
"""

import math

import numpy as np

from mdlang.compiler.program import Array
from mdlang.corpus.tree import PrefixTree
from mdlang.search.automata.automaton import Automaton
from mdlang.search.automata.merging import MOST_STATES
from mdlang.search.native.jit import entry, native

START, SINK = 0, 1  # no move enters the first, or leaves the second
_STATES = MOST_STATES + 1
_MOVE_BITS = 1.0  # besides the number of the state that it enters
_CLONE, _MERGE, _AGAIN = 0.2, 0.1, 0.3  # the chances of each kind of change, and of one more
_DRAWS = 12  # for one candidate


@native
def _bits(links: Array, scored: Array, table: Array, room: tuple[Array, ...]) -> float:
    """The table's and the targets'. Leaves the moves that were `used`, and the `counts`."""
    states, used, counts, _ = room
    used[:] = 0
    counts[:] = 0
    for node in range(len(links)):
        state, token = states[links[node, 0] + 1], links[node, 1]
        states[node + 1] = table[state, token]
        used[state, token] = 1
    for row in range(len(scored)):
        counts[states[scored[row, 0] + 1], scored[row, 1]] += scored[row, 2]
    live, moves, nats, prior = 0, 0, 0.0, 0.5 * counts.shape[1]
    for state in range(_STATES):
        leaving = total = 0
        for token in range(table.shape[1]):
            leaving += used[state, token]
            moves += used[state, token] * (table[state, token] != SINK)
        for times in counts[state]:
            if times:
                total += times
                nats -= math.lgamma(times + 0.5) - math.lgamma(0.5)
        if total:
            nats += math.lgamma(total + prior) - math.lgamma(prior)
        live += leaving + total > 0
    entries: int = live * table.shape[1]  # a bit each, for whether it is the sink
    return nats / math.log(2) + moves * (_MOVE_BITS + math.log2(live)) + entries


@native
def _list_moves(room: tuple[Array, ...]) -> int:
    _, used, _, listed = room
    count = 0
    for state in range(_STATES):
        for token in range(used.shape[1]):
            if used[state, token] and state != SINK:
                listed[count, 0], listed[count, 1] = state, token
                count += 1
    return count


@native
def _copy(source: Array, target: Array) -> None:
    for state in range(_STATES):
        for token in range(source.shape[1]):
            target[state, token] = source[state, token]


@native
def _unentered(table: Array, listed: Array, count: int) -> int:
    taken = 1 << START | 1 << SINK
    for move in range(count):
        taken |= 1 << table[listed[move, 0], listed[move, 1]]
    for state in range(_STATES):
        if not taken >> state & 1:
            return state
    return SINK


@native
def _change(table: Array, listed: Array, count: int, draws: Array) -> None:
    """Lead one move to another state or to a clone of its own, or lead all that go with it."""
    move, other = int(draws[0] * count), int(draws[1] * (count + 1))
    state, token = listed[move, 0], listed[move, 1]
    old = table[state, token]
    new = SINK if other == count else table[listed[other, 0], listed[other, 1]]
    if draws[2] < _CLONE:
        new = _unentered(table, listed, count)
        for each in range(table.shape[1] * (new != SINK)):
            table[new, each] = table[old, each]
    elif draws[2] < _CLONE + _MERGE:
        for move in range(count):
            if table[listed[move, 0], listed[move, 1]] == old:
                table[listed[move, 0], listed[move, 1]] = new
    table[state, token] = new


@entry
def _anneal(
    links: Array, scored: Array, tables: Array, room: tuple[Array, ...], draws: Array, heat: float
) -> float:
    """From `tables[0]`, where the best is left, with its use in `room`."""
    best, parent, child = tables[0], tables[1], tables[2]
    _copy(best, parent)
    least = bits = _bits(links, scored, parent, room)
    count = _list_moves(room)
    for step in range(len(draws)):
        _copy(parent, child)
        for first in range(0, _DRAWS, 4):
            _change(child, room[3], count, draws[step, first:])
            if draws[step, first + 3] > _AGAIN:
                break
        slack = -heat * (1 - step / len(draws)) * math.log(1 - draws[step, _DRAWS - 1])
        tried = _bits(links, scored, child, room)
        if tried < bits + slack:
            bits, count = tried, _list_moves(room)
            _copy(child, parent)
            if bits < least:
                least = bits
                _copy(child, best)
    return _bits(links, scored, best, room)


class Tables:
    """Tables of moves over one tree. A table is an array, of the next state by state and token."""

    def __init__(self, tree: PrefixTree, rng: np.random.RandomState) -> None:
        self._rng, self._tokens = rng, len(tree.alphabet.tokens)
        self._links = np.array([*zip(tree.parents, tree.tokens, strict=True)])
        self._scored = np.array(
            [
                (node, target, math.ceil(times))
                for node, counts in enumerate(tree.counts)
                for target, times in counts.items()
            ]
        )
        self._room = (
            np.zeros(len(tree) + 1, np.int64),
            np.zeros((_STATES, self._tokens), np.int64),
            np.zeros((_STATES, len(tree.alphabet.classes)), np.int64),
            np.zeros((_STATES * self._tokens, 2), np.int64),
        )

    def random(self, states: int) -> Array:
        table = self._rng.randint(SINK + 1, SINK + 1 + states, (_STATES, self._tokens))
        table[SINK] = SINK
        return table

    def of(self, automaton: Automaton) -> Array:
        """Moves that it lacks lead to the sink. None of its own may enter its start."""
        table = np.full((_STATES, self._tokens), SINK)
        for state, moves in enumerate(automaton.moves):
            for token, target in moves.items():
                table[state + (state > 0), token] = target + 1
        return table

    def bits(self, table: Array) -> float:
        draws = np.zeros((0, _DRAWS))
        return _anneal(self._links, self._scored, np.stack([table] * 3), self._room, draws, 0.0)

    def errors(self, table: Array) -> int:
        """The targets that are not the commonest of their state."""
        self.bits(table)
        return int(self._room[2].sum() - self._room[2].max(axis=1).sum())

    def annealed(self, table: Array, steps: int, heat: float) -> Array:
        tables, draws = np.stack([table] * 3), self._rng.random_sample((steps, _DRAWS))
        _anneal(self._links, self._scored, tables, self._room, draws, heat)
        return tables[0]

    def automaton(self, table: Array) -> Automaton:
        """A move that no string takes leads to the sink, if any other does."""
        self.bits(table)
        _, used, counts, _ = self._room
        has_sink = (table[used > 0] == SINK).any()
        table = np.where(used | (not has_sink), table, SINK)
        live = sorted({START, *table[used > 0].tolist()})
        moves = [
            {
                token: live.index(target)
                for token, target in enumerate(table[state].tolist())
                if used[state, token] or (has_sink and state != START and used[1:, token].any())
            }
            for state in live
        ]
        return Automaton(
            moves, [{c: n for c, n in enumerate(counts[s].tolist()) if n} for s in live]
        )
