"""Red-blue state merging (Lang, Pearlmutter and Price), with bits saved as the evidence.

Red nodes of the prefix tree are states, and their other children are blue. A blue node is folded
into a red one, with all that lies beyond it, or becomes red itself. Each node's targets are coded
by Dirichlet's rule, and the evidence for a merge is how much shorter it makes that code.
"""

import math
from typing import NamedTuple

from mdlang.compiler.program import Array
from mdlang.search.native.jit import entry, native

NONE = -1
# A node's row. A node is also the move that leads to it, which has a KEY, a COUNT and a TARGET.
KEY, COUNT, TARGET, SCORED, FIRST_CHILD, SIBLING, STATE, FIELDS = range(8)
STATES, BLUES, GIVEN_BLUES, WORK, PAIRS, CHANGES, TALLIES = range(7)
REFUSED = -1e30


class Rules(NamedTuple):
    first_scored: int  # keys from this one on are targets
    window: int  # how many of the busiest blue nodes are weighed at each step
    most_loss: float  # a merge is refused once some stretch of it loses so many bits
    least_evidence: float  # with less than this for every merge, a node becomes a state


class Fold(NamedTuple):
    nodes: Array
    prior: Array  # each key's pseudocount, and last the sum of those of the targets
    tally: Array
    red: Array  # each state's node
    move: Array  # by state and key, a node
    given: Array  # by given state and key, the given state to go to without any trial
    given_of: Array  # by state
    state_of: Array  # by given state
    blue: Array  # rows of a state and a node; those whose move is given are kept from the end
    pairs: Array
    changes: Array


@native
def _rising(start: float, steps: int) -> float:
    """The natural logarithm of start * (start + 1) * ..., with so many factors."""
    if steps > 8:
        return math.lgamma(start + steps) - math.lgamma(start)
    product = start
    for step in range(1, steps):
        product *= start + step
    return math.log(product)


@native
def _pooled(prior: float, had: int, added: int) -> float:
    """What Dirichlet's rule gains in nats on one count, when two nodes share it."""
    if had == 0 or added == 0:
        return 0.0
    if added == 1:
        return math.log(1 + had / prior)
    return _rising(prior + had, added) - _rising(prior, added)


@native
def _fold(fold: Fold, first_scored: int, red: int, blue: int, most_loss: float) -> float:
    """Returns the evidence, and leaves in `pairs` and `changes` what it takes to undo the merge."""
    nodes, pairs, changes, move = fold.nodes, fold.pairs, fold.changes, fold.move
    nodes[blue, TARGET], pairs[0, 0], pairs[0, 1] = red, red, blue
    done, queued, changed, gain, peak = 0, 1, 0, 0.0, 0.0
    while done < queued and gain >= peak - most_loss:
        into, node = pairs[done, 0], pairs[done, 1]
        done += 1
        gain -= _pooled(fold.prior[-1], nodes[into, SCORED], nodes[node, SCORED])
        nodes[into, SCORED] += nodes[node, SCORED]
        child, state = nodes[node, FIRST_CHILD], nodes[into, STATE]
        while child != NONE:
            key, sibling = nodes[child, KEY], nodes[child, SIBLING]
            twin = nodes[into, FIRST_CHILD] if state == NONE else move[state, key]
            while twin != NONE and nodes[twin, KEY] != key:
                twin = nodes[twin, SIBLING]
            changes[changed, 0], changes[changed, 1] = into, child
            changes[changed, 2], changes[changed, 3] = twin, sibling
            changed += 1
            if twin == NONE:
                nodes[child, SIBLING], nodes[into, FIRST_CHILD] = nodes[into, FIRST_CHILD], child
                if state != NONE:
                    move[state, key] = child
            else:
                if key >= first_scored:
                    gain += _pooled(fold.prior[key], nodes[twin, COUNT], nodes[child, COUNT])
                nodes[twin, COUNT] += nodes[child, COUNT]
                if nodes[child, FIRST_CHILD] != NONE:
                    pairs[queued, 0], pairs[queued, 1] = nodes[twin, TARGET], child
                    queued += 1
            child = sibling
        peak = max(peak, gain)
    fold.tally[PAIRS], fold.tally[CHANGES] = done, changed
    fold.tally[WORK] += changed + 1
    return gain if gain >= peak - most_loss else REFUSED


@native
def _undo(fold: Fold, blue: int) -> None:
    nodes, changes = fold.nodes, fold.changes
    for n in range(fold.tally[CHANGES] - 1, -1, -1):
        into, child, twin = changes[n, 0], changes[n, 1], changes[n, 2]
        if twin == NONE:
            nodes[into, FIRST_CHILD], nodes[child, SIBLING] = nodes[child, SIBLING], changes[n, 3]
            if nodes[into, STATE] != NONE:
                fold.move[nodes[into, STATE], nodes[child, KEY]] = NONE
        else:
            nodes[twin, COUNT] -= nodes[child, COUNT]
    for n in range(fold.tally[PAIRS]):
        nodes[fold.pairs[n, 0], SCORED] -= nodes[fold.pairs[n, 1], SCORED]
    nodes[blue, TARGET] = blue


@native
def _add_blue(fold: Fold, state: int, node: int) -> None:
    if fold.nodes[node, FIRST_CHILD] == NONE:  # an end or a label
        return
    given = fold.given_of[state]
    if given != NONE and fold.given[given, fold.nodes[node, KEY]] != NONE:
        fold.tally[GIVEN_BLUES] += 1
        place = len(fold.blue) - fold.tally[GIVEN_BLUES]
    else:
        place = fold.tally[BLUES]
        fold.tally[BLUES] += 1
    fold.blue[place, 0], fold.blue[place, 1] = state, node


@native
def _promote(fold: Fold, node: int, given: int) -> None:
    nodes, state = fold.nodes, fold.tally[STATES]
    fold.tally[STATES] += 1
    fold.red[state], fold.given_of[state], nodes[node, STATE] = node, given, state
    if given != NONE:
        fold.state_of[given] = state
    for key in range(fold.move.shape[1]):
        fold.move[state, key] = NONE
    child = nodes[node, FIRST_CHILD]
    while child != NONE:
        fold.move[state, nodes[child, KEY]] = child
        _add_blue(fold, state, child)
        child = nodes[child, SIBLING]


@native
def _merge(fold: Fold, state: int, blue: int) -> None:
    _fold(fold, len(fold.prior), fold.red[state], blue, math.inf)
    for n in range(fold.tally[CHANGES]):
        source = fold.nodes[fold.changes[n, 0], STATE]
        if fold.changes[n, 2] == NONE and source != NONE:
            _add_blue(fold, source, fold.changes[n, 1])


@native
def _bring_forward(fold: Fold, place: int) -> None:
    """Put the busiest of the blue nodes from `place` on in that place."""
    blue, busiest = fold.blue, place
    for n in range(place + 1, fold.tally[BLUES]):
        if fold.nodes[blue[n, 1], COUNT] > fold.nodes[blue[busiest, 1], COUNT]:
            busiest = n
    fold.tally[WORK] += fold.tally[BLUES] // 16
    for column in range(2):
        blue[place, column], blue[busiest, column] = blue[busiest, column], blue[place, column]


@native
def _decide(fold: Fold, rules: Rules) -> tuple[int, int]:
    """The place of a blue node, and the state to merge it into or NONE."""
    chosen, target, most = 0, NONE, REFUSED
    for place in range(min(rules.window, fold.tally[BLUES])):
        _bring_forward(fold, place)
        blue, best, best_state = fold.blue[place, 1], REFUSED, NONE
        for state in range(fold.tally[STATES]):
            gain = _fold(fold, rules.first_scored, fold.red[state], blue, rules.most_loss)
            _undo(fold, blue)
            if gain > best:
                best, best_state = gain, state
        has_room = fold.tally[STATES] < len(fold.red)
        if best < rules.least_evidence and has_room:
            return place, NONE
        if best > most or place == 0:
            chosen, target, most = place, max(best_state, 0), best
    return chosen, target


@entry
def advance(fold: Fold, rules: Rules, work: int) -> bool:
    """Go on until the tally of work reaches `work`. Returns whether no blue node is left."""
    tally, blue = fold.tally, fold.blue
    while tally[WORK] < work:
        node, target, given = 0, NONE, 0
        if tally[GIVEN_BLUES]:
            place = len(blue) - tally[GIVEN_BLUES]
            tally[GIVEN_BLUES] -= 1
            node = blue[place, 1]
            given = fold.given[fold.given_of[blue[place, 0]], fold.nodes[node, KEY]]
            target = fold.state_of[given]
            if target == NONE and tally[STATES] == len(fold.red):
                target = 0
        elif tally[BLUES]:
            place, target = _decide(fold, rules)
            node, given = blue[place, 1], NONE
            tally[BLUES] -= 1
            blue[place, 0], blue[place, 1] = blue[tally[BLUES], 0], blue[tally[BLUES], 1]
        elif tally[STATES]:
            return True
        if target == NONE:
            _promote(fold, node, given)
        else:
            _merge(fold, target, node)
    return False
