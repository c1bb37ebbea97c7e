"""An automaton that the corpus attests in full, as a machine that networks can be held to.

Where even the rarest move was seen many times, there is little chance of one that was not (Good,
1953). A counter or a stack seldom passes for that: its deepest states are rare, so that a keen test
and a cautious one disagree on them.
"""

import random
from fractions import Fraction

from mdlang.corpus.tree import PrefixTree
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import Machine, Move
from mdlang.search.automata.automaton import Automaton
from mdlang.search.automata.proposer import induced
from mdlang.specs.machine_task import MachineTask, states_of
from mdlang.specs.task import Task

_LEAST_TIMES, _LEAST_SHARE = 12, 2 * Task.tolerance
_WALKS = (200, 200, *[30] * 24)  # the steps of each that are drawn by odd chances
_LONGEST_WALK = 300
_SKEW = 6


def attested(tree: PrefixTree) -> Automaton | None:
    if not tree.alphabet.predicts:
        return None
    keen, cautious = induced(tree)
    return keen if keen and keen == cautious and _predicts(keen) and _is_well_seen(keen) else None


def _predicts(automaton: Automaton) -> bool:
    """Whether each token was the target before it. Pairs can have a language's alphabet too."""
    rest = zip(automaton.moves[1:], automaton.counts[1:], strict=True)
    return [*automaton.moves[0]] == [0] and all(moves.keys() <= due.keys() for moves, due in rest)


def _is_well_seen(automaton: Automaton) -> bool:
    return all(
        counts and min(counts.values()) >= max(_LEAST_TIMES, _LEAST_SHARE * sum(counts.values()))
        for counts in automaton.counts[1:]
    )


def machine_of(automaton: Automaton, alphabet: Alphabet) -> MachineTask:
    moves, first = [], automaton.moves[0][0]
    for state, counts in enumerate(automaton.counts[1:], 1):
        for token, times in counts.items():
            chance = Fraction(times) / Fraction(sum(counts.values()))
            target = automaton.moves[state].get(token, first)
            moves.append(Move(str(state), (alphabet.tokens[token],), str(target), chance))
    machine = Machine("attested", states_of(str(first), moves), tuple(moves))
    stream = any(0 in onward for onward in automaton.moves[1:])
    return MachineTask(alphabet, machine, stream)


def unlikely_walks(automaton: Automaton) -> list[list[int]]:
    """Inputs that keep to some loops for longer than the corpus does, and then end as usual."""
    rng, walks = random.Random(0), []
    for odd_steps in _WALKS:
        odd = [{token: rng.random() ** _SKEW for token in moves} for moves in automaton.moves]
        tries = (_walk(automaton, odd, odd_steps, rng) for _ in range(odd_steps))
        walks.append(max(tries, key=len))
    return walks


def _walk(
    automaton: Automaton, odd: list[dict[int, float]], odd_steps: int, rng: random.Random
) -> list[int]:
    tokens, state = [0], automaton.moves[0][0]
    while automaton.moves[state] and len(tokens) < _LONGEST_WALK:
        odds = odd[state] if len(tokens) < odd_steps else automaton.counts[state]
        token = rng.choices([*odds], [*odds.values()])[0]
        if token not in automaton.moves[state]:
            break
        tokens.append(token)
        state = automaton.moves[state][token]
    return tokens
