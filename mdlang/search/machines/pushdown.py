"""Inducing a pushdown automaton from labelled strings.

Each token pushes itself, pops or leaves the stack alone, as in a visibly pushdown language (Alur
and Madhusudan, 2004), but may change its part once some marker has been read. Every accepted
string ends on an empty stack, so those parts are solved for. Nothing here bears noise.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, islice, product
from typing import cast

from flint import fmpq_mat

from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import END, Change, Configuration, Machine, Move, Peek
from mdlang.network import Network
from mdlang.search.automata.automaton import Automaton, minimal
from mdlang.search.automata.trees import path, shallow
from mdlang.search.machines.building import built
from mdlang.search.plan import Plan, Prior
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.recognition import ACCEPT, Recogniser

Read = tuple[bool, int]  # whether the marker came before it, and a token
Heights = Mapping[Read, int]  # what each does to the height of the stack
_END, _MARKED = 0, -1
_INNER_HASH = chr(0x10FFFF)  # which sorts last
_MOST_NODES, _MOST_TOKENS, _MOST_EQUATIONS = 30_000, 16, 400
_LEAST_ACCEPTED, _MOST_FREE, _MOST_SOLUTIONS = 20, 7, 12
_MEMORIES = (0, 1, 2)  # the steps that the control may remember


class _Language(MachineTask):
    def validate(self, at: Configuration) -> None:
        """It is only recognised, never sampled, so its moves need be no distribution."""


def propose(plan: Plan, prior: Prior) -> Iterator[Network | None]:
    alphabet = plan.tree.alphabet
    if not alphabet.labelled or alphabet.targets != "bit" or len(alphabet.tokens) > _MOST_TOKENS:
        return
    tree = shallow(plan.tree, _MOST_NODES)
    paths = [(path(tree, n)[1:], labels) for n, labels in enumerate(tree.counts) if labels]
    strings = [([t or len(alphabet.tokens) for t in string], labels) for string, labels in paths]
    if any(_END in string for string, _ in paths):
        # A # inside a string does not end it, so it is a token of its own with the same input.
        tokens, vectors = (*alphabet.tokens, _INNER_HASH), (*alphabet.vectors, alphabet.vectors[0])
        alphabet = replace(alphabet, tokens=tokens, vectors=vectors)
    accepted = [string for string, labels in strings if ACCEPT in labels]
    rejected = [string for string, labels in strings if set(labels) != {ACCEPT}]
    for language in _languages(accepted, alphabet) if len(accepted) >= _LEAST_ACCEPTED else ():
        if language and not any(_accepts(language, string) for string in rejected):
            recogniser = Recogniser(language)
            recogniser.alphabet = alphabet
            yield built(recogniser, prior.code, prior.reading)
            return
        yield None


def _languages(
    accepted: Sequence[Sequence[int]], alphabet: Alphabet
) -> Iterator[MachineTask | None]:
    """Each holds every accepted string. None now and then, while it works."""
    for marker in (None, *range(len(alphabet.tokens))):
        readings = [_readings(string, marker) for string in accepted]
        yield None
        for heights in islice(_balancing(readings), _MOST_SOLUTIONS):
            for memory in _MEMORIES:
                yield _machine(readings, heights, memory, marker, alphabet)


def _readings(string: Sequence[int], marker: int | None) -> list[Read]:
    at = string.index(marker) if marker in string else len(string)
    return [(place > at, token) for place, token in enumerate(string)]


def _balancing(strings: Sequence[Sequence[Read]]) -> Iterator[Heights]:
    """Ways for every string to end at the height 0 and never go under it, the fullest first."""
    columns = sorted({reading for string in strings for reading in string})
    rows = dict.fromkeys(tuple(map(Counter(string).__getitem__, columns)) for string in strings)
    if not columns:
        return
    reduced, rank = fmpq_mat([*map(list, rows)][:_MOST_EQUATIONS]).rref()
    pivots = [next(n for n in range(len(columns)) if reduced[row, n]) for row in range(rank)]
    free = [n for n in range(len(columns)) if n not in pivots]
    for chosen in product((-1, 1, 0), repeat=len(free)) if len(free) <= _MOST_FREE else ():
        values = dict(zip(free, chosen, strict=True))
        solved = [-sum(reduced[row, n] * values[n] for n in free) for row in range(rank)]
        if any(chosen) and all(value in (0, 1, -1) for value in solved):
            values.update(zip(pivots, map(int, solved), strict=True))
            heights = {columns[n]: value for n, value in values.items()}
            courses = ([0, *accumulate(map(heights.__getitem__, string))] for string in strings)
            if all(min(course) == 0 == course[-1] for course in courses):
                yield heights


def _machine(
    strings: Sequence[Sequence[Read]],
    heights: Heights,
    memory: int,
    marker: int | None,
    alphabet: Alphabet,
) -> MachineTask:
    """It allows the moves that were seen, and lets a pop take only what it was seen to take."""
    numbers: dict[Hashable, int] = {None: 0, (False, ()): 1}
    table: dict[int, dict[int, int]] = defaultdict(dict, {0: {_END: 1}})
    marks: dict[int, dict[int, int]] = defaultdict(dict)
    popped: dict[Read, set[int]] = defaultdict(set)
    for string in strings:
        state, stack, recent = 1, list[int](), list[Hashable]()
        for reading in string:
            is_marked, token = reading
            if heights[reading] > 0:
                stack.append(token)
            elif heights[reading]:
                popped[reading].add(stack.pop())
            recent.append(heights[reading] or reading)
            context = is_marked or token == marker, tuple(recent[::-1][:memory])
            state = table[state].setdefault(token, numbers.setdefault(context, len(numbers)))
            if context[0]:
                marks[state][_MARKED] = 1
        marks[state][_END] = 1
    states = range(len(numbers))
    control = minimal(Automaton([table[n] for n in states], [marks[n] for n in states]))
    return _Language(alphabet, _written(control, heights, popped, alphabet.tokens))


def _written(
    control: Automaton, heights: Heights, popped: Mapping[Read, set[int]], tokens: Sequence[str]
) -> Machine:
    sure, moves = Fraction(1), []
    states = tuple(map(str, dict.fromkeys([control.moves[0][_END], *range(1, len(control))])))
    for state in range(1, len(control)):
        marks = control.counts[state]
        if _END in marks:
            moves.append(Move(str(state), END, states[0], sure, (Peek(),)))
        for token, target in control.moves[state].items():
            way = str(state), (tokens[token],), str(target), sure
            if heights[reading := (_MARKED in marks, token)] < 0:
                tops = (Peek((tokens[top],)) for top in sorted(popped[reading]))
                moves += [Move(*way, (top,), stack=Change(pop=True)) for top in tops]
            else:
                moves.append(Move(*way, stack=Change(push=way[1] if heights[reading] else ())))
    return Machine("induced", states, tuple(moves), stack="pending")


def _accepts(language: MachineTask, string: Sequence[int]) -> bool:
    steps = list(language.follow([_END, *string]))
    at = cast(Configuration, steps[-1].state)
    return len(steps) > len(string) and bool(language.machine.odds(at, END))
