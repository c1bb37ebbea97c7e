"""How far ahead a transducer has to see, chosen by the description length of its targets.

Targets are coded one by one, each from the counts so far in a context of nearby symbols. A lag
lets that context reach so many symbols ahead, and has to pay for the network's memory of them.
"""

import math
import random
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from mdlang.network import BOUNDARY

MOST_CHOSEN_LAG = 3
_MOST_STEPS = 4_000
_CONTEXT = 4  # symbols
_ESCAPE = 0.5  # the weight of a shorter context, as a count
_LAG_BITS = 16
_DELAY_BITS = 12  # for a unit that holds a symbol one step longer
# The most that a lag may leave of the bits of the later targets. It is less where no two words
# that begin alike are answered differently, since memory alone might then do.
_LEFT_IF_CONFLICTS, _LEFT_OTHERWISE = 0.8, 0.5
# What a context may hold: the symbol, the target and two symbols before, whether this is the first,
# and for each step ahead its symbol and whether the word has ended.
_Nearby = list[str | bool]
_BEHIND = 5


class Aligned(NamedTuple):
    """A target for each symbol of a word."""

    word: Sequence[str]
    targets: Sequence[str]


def choose_lag(rewritings: Sequence[Aligned]) -> int:
    if all(tuple(word[1:]) == tuple(targets[:-1]) for word, targets in rewritings):
        return 0  # the task is to predict the next symbol, which a lag would give away
    rng = random.Random(0)  # a list in alphabetical order would be learnt letter by letter
    shuffled = sorted(rewritings, key=lambda _: rng.random())
    steps = list(islice(chain.from_iterable(map(_steps, shuffled)), _MOST_STEPS))
    symbols, half = len({nearby[0] for nearby, _ in steps}), len(steps) // 2
    best, chances = 0, _chances(steps, 0)
    for lag in range(1, MOST_CHOSEN_LAG + 1):
        other = _chances(steps, lag)
        price = _LAG_BITS + (lag - max(best, 1)) * _DELAY_BITS * symbols
        share = _LEFT_OTHERWISE
        if _conflicts(rewritings, best):
            share = _LEFT_IF_CONFLICTS if _conflicts(rewritings, lag) else 1
        pays = _bits(other) + price < _bits(chances)
        if pays and _bits(other[half:]) < share * _bits(chances[half:]):
            best, chances = lag, other
    return best


def _steps(rewriting: Aligned) -> list[tuple[_Nearby, str]]:
    """A target that copies its symbol is the empty text, so that copying is learnt once."""
    word, targets = rewriting
    padded, steps = [BOUNDARY, BOUNDARY, *word, *[BOUNDARY] * MOST_CHOSEN_LAG], []
    for at, target in enumerate(targets):
        nearby: _Nearby = [word[at], targets[at - 1] if at else "", *padded[at : at + 2], not at]
        for symbol in padded[at + 3 : at + 3 + MOST_CHOSEN_LAG]:
            nearby += [symbol, symbol == BOUNDARY]
        steps.append((nearby, "" if target == word[at] else target))
    return steps


def _chances(steps: Sequence[tuple[_Nearby, str]], lag: int) -> list[float]:
    """Of each target, in the best context that is found by adding one nearby symbol at a time."""
    contexts: list[Hashable] = [()] * len(steps)
    targets = [target for _, target in steps]
    chances = _refined(contexts, targets, [1 / len(set(targets))] * len(steps))
    for _ in range(_CONTEXT):
        options = []
        for part in range(_BEHIND + 2 * lag):
            longer: list[Hashable] = [(c, s[0][part]) for c, s in zip(contexts, steps, strict=True)]
            options.append((_refined(longer, targets, chances), longer))
        options.append((chances, contexts))
        chances, contexts = min(options, key=lambda option: _bits(option[0]))
    return chances


def _refined(contexts: list[Hashable], targets: list[str], shorter: list[float]) -> list[float]:
    seen: Counter[Hashable] = Counter()
    together: Counter[tuple[Hashable, str]] = Counter()
    chances = []
    for context, target, chance in zip(contexts, targets, shorter, strict=True):
        chances.append((together[context, target] + _ESCAPE * chance) / (seen[context] + _ESCAPE))
        seen[context] += 1
        together[context, target] += 1
    return chances


def _bits(chances: list[float]) -> float:
    return -sum(map(math.log2, chances))


def _conflicts(rewritings: Sequence[Aligned], lag: int) -> bool:
    """Whether two words that look alike, with this lag, are answered differently."""
    nodes: dict[tuple[int, str], int] = {}
    answers: dict[int, str] = {}
    for word, targets in rewritings:
        node = -1
        for at, symbol in enumerate([*word, *[BOUNDARY] * lag], -lag):
            node = nodes.setdefault((node, symbol), len(nodes))
            if at >= 0 and answers.setdefault(node, targets[at]) != targets[at]:
                return True
    return False
