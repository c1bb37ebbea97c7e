"""A hidden register that foretells a string's last symbol, found by expectation maximisation.

A running sum or a position may bear on nothing else. Then no two prefixes look different, and no
one move of a table gains alone. Where moves have chances, all of them can gain together.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from mdlang.compiler.program import Array
from mdlang.search.automata.automaton import Automaton, minimal
from mdlang.search.native.jit import entry

_VALUES = (8, 6, 5, 10, 7)
_MOST_TOKENS, _MOST_STEPS = 24, 15_000
_STAGES = (0.12, 0.25, 0.4, 0.6, 1.0)  # the share of the strings that is fitted, shortest first
_ITERATIONS = 40
_HOPELESS_BITS, _SOLVED_BITS = 0.9, 0.4  # for a last symbol, as shares of what chance takes
_SMOOTHING, _STAYING = 0.025, 2.0
_UNSCORED = -1


class _Pace(NamedTuple):
    """The register reads `width` tokens at once, as an operator with its operand."""

    width: int
    phase: int


@entry
def _expect(
    steps: Array, model: tuple[Array, Array], sums: tuple[Array, Array], room: Array
) -> float:
    """Baum-Welch: add the expected use of each move and answer to `sums`, and give the bits.

    A step is what is read, and the answer that ends a string. Each string starts from the value 0.
    """
    (moves, answers), (moved, answered) = model, sums
    values, bits, first = len(answers), 0.0, 0
    for last in range(len(steps)):
        answer = steps[last, 1]
        if answer == _UNSCORED:
            continue
        room[: last - first + 2] = 0.0
        room[0, 0], total = 1.0, 0.0
        for at in range(last - first + 1):
            for old in range(values):
                for new in range(values):
                    room[at + 1, new] += room[at, old] * moves[steps[first + at, 0], old, new]
        reached, later, earlier = room[last - first + 1], room[-1], room[-2]
        for value in range(values):
            total += reached[value] * answers[value, answer]
        for value in range(values):
            later[value] = answers[value, answer] / total
            answered[value, answer] += reached[value] * later[value]
        for at in range(last - first, -1, -1):
            read = steps[first + at, 0]
            for old in range(values):
                earlier[old] = 0.0
                for new in range(values):
                    earlier[old] += moves[read, old, new] * later[new]
                    moved[read, old, new] += room[at, old] * moves[read, old, new] * later[new]
            later, earlier = earlier, later
        bits, first = bits - math.log2(total), last + 1
    return bits


def with_register(
    language: Automaton, strings: Sequence[Sequence[int]], end: int, rng: np.random.RandomState
) -> Iterator[Automaton | None]:
    """Narrower languages that still hold the strings. Tokens are under `end`, a string's end."""
    strings = sorted((string for string in strings if len(string) > 2), key=len)
    lasts = np.unique([string[-1] for string in strings], return_counts=True)[1]
    if end > _MOST_TOKENS or len(lasts) < 2:
        return
    chance_bits = float(lasts @ np.log2(len(strings) / lasts)) / len(strings)
    for values, pace in product(_VALUES, (_Pace(1, 0), _Pace(2, 0), _Pace(2, 1))):
        steps = _steps(strings, pace, end)
        ends = np.flatnonzero(steps[:, 1] != _UNSCORED) + 1
        moved = _STAYING * np.eye(values) + rng.exponential(1, (end**2, values, values))
        sums = moved, 1 + rng.random_sample((values, end))
        for share in _STAGES:
            count = math.ceil(share * len(ends))
            bits, sums = _fitted(steps[: ends[count - 1]], sums)
            yield None
            if bits > _HOPELESS_BITS * chance_bits * count:
                break
        if bits < _SOLVED_BITS * chance_bits * count:
            moves, answers = (each.argmax(-1).tolist() for each in sums)
            yield _narrowed(language, moves, answers, pace, end)


def _steps(strings: Sequence[Sequence[int]], pace: _Pace, end: int) -> Array:
    steps: list[list[int]] = []
    for string in strings:
        for at in range(pace.phase, len(string) - 1, pace.width):
            held = string[at - 1] if at and pace.width > 1 else 0
            steps.append([held * end + string[at], _UNSCORED])
        steps[-1][1] = string[-1]
        if len(steps) > _MOST_STEPS:
            break
    return np.array(steps)


def _fitted(steps: Array, sums: tuple[Array, Array]) -> tuple[float, tuple[Array, Array]]:
    room = np.zeros((len(steps) + 3, len(sums[1])))
    for _ in range(_ITERATIONS):
        moves, answers = (each + _SMOOTHING for each in sums)
        model = moves / moves.sum(2, keepdims=True), answers / answers.sum(1, keepdims=True)
        sums = np.zeros_like(moves), np.zeros_like(answers)
        bits = _expect(steps, model, sums, room)
    return bits, sums


class _Joint(NamedTuple):
    state: int
    value: int
    held: int | None  # the token that the register will read with the next; None if it waits
    accepts: bool


def _narrowed(
    language: Automaton, moves: list[list[int]], answers: list[int], pace: _Pace, end: int
) -> Automaton:
    """The register takes its likeliest moves, and a string must end as it foretells."""
    joints, table = [_Joint(0, 0, None if pace.phase else 0, False)], []
    for state, value, held, _ in joints:
        row = {}
        for token, target in language.moves[state].items():
            accepts = end in language.counts[target] and (not state or token == answers[value])
            if held is None:
                joint = _Joint(target, value, token, accepts)
            else:
                waits = None if pace.width > 1 else 0
                joint = _Joint(target, moves[held * end + token][value], waits, accepts)
            if accepts or language.moves[target]:
                joints += [joint] * (joint not in joints)
                row[token] = joints.index(joint)
        table.append(row)
    return minimal(Automaton(table, [{end: 1} if joint.accepts else {} for joint in joints]))
