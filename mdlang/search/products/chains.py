"""Small machines whose states stand in a row, and the random changes that are tried on them.

A chain may be in several states at once. Each state has a set of symbols that leads on to the next,
and a set that breaks off the attempt. It accepts in its last state. By the choice of those sets it
looks for a factor, a subsequence, either on a tier, a beginning, an end or a count, or for any mix.
"""

import math
import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

MOST_CHAINS, _MOST_STATES, _MOST_STATES_IN_ALL = 6, 15, 62
Set: TypeAlias = int  # a bit for each token


class Chain(NamedTuple):
    """In a ring the last state leads on to the first, and a state that leads on is left."""

    onward: tuple[Set, ...]
    breaks: tuple[Set, ...]
    start: int = 0

    @property
    def is_ring(self) -> bool:
        return len(self.onward) == len(self.breaks)


Chains: TypeAlias = tuple[Chain, ...]


def fits(chains: Chains) -> bool:
    """Whether the native passes have room for them, and no two are the same."""
    sizes = [len(chain.breaks) for chain in chains]
    if not 0 < len(sizes) <= MOST_CHAINS or len(set(chains)) < len(chains):
        return False
    return max(sizes) <= _MOST_STATES and sum(sizes) <= _MOST_STATES_IN_ALL


@lru_cache(2**14)
def _table_bits(chain: Chain, every: Set) -> tuple[float, frozenset[Set]]:
    sets = frozenset((*chain.onward, *chain.breaks)) - {0, every}
    inner = chain.breaks[1:-1]
    unusual = len(set(inner[1:]) - set(inner[:1])) + bool(chain.breaks[0]) + bool(chain.breaks[-1])
    return 12 + len(chain.breaks) * (3 + len(sets)) + 3 * unusual + 2 * len(sets), sets


def model_bits(chains: Chains, every: Set) -> float:
    """About what their tables cost, to steer by."""
    tables = [_table_bits(chain, every) for chain in chains]
    sets = frozenset[Set]().union(*(sets for _, sets in tables))
    spelt = math.prod(math.comb(every.bit_count(), each.bit_count()) for each in sets)
    return sum(bits for bits, _ in tables) + math.log2(spelt)


def _put(row: tuple[Set, ...], place: int, *sets: Set, instead: int = 0) -> tuple[Set, ...]:
    return (*row[:place], *sets, *row[place + instead :])


class Mutations:
    """New symbols are drawn from `strings`, at best those that are still labelled wrongly."""

    def __init__(self, rng: random.Random, tokens: int, strings: Sequence[Sequence[int]]) -> None:
        self._random, self._tokens, self.strings = rng.random, tokens, strings
        self.every = (1 << tokens) - 2
        self._chains: Chains = ()
        weights: dict[Callable[[Chain], Chain], int] = {
            self._longer: 8,
            self._shorter: 3,
            self._other_symbol: 3,
            self._wider_step: 1,
            self._other_break: 3,
            self._other_breaks: 2,
            self._renamed: 1,
            self._joined: 1,
        }
        self._edits = [edit for edit, weight in weights.items() for _ in range(weight)]

    def _below(self, bound: int) -> int:
        return int(self._random() * bound)

    def changed(self, chains: Chains) -> Chains:
        """Perhaps the same, or too large."""
        self._chains, draw = chains, self._random()
        if not chains or draw < 0.15:
            return (*chains, self._new())
        place = self._below(len(chains))
        chain, others = chains[place], (*chains[:place], *chains[place + 1 :])
        if draw < 0.2:
            return others
        if draw < 0.23:
            return (*others, self._new())
        if draw < 0.35:
            return self._other_tier(chain)
        edited = self._edits[self._below(len(self._edits))](chain)
        return (*chains, edited) if draw < 0.45 else (*others, edited)

    def _string(self) -> Sequence[int]:
        return self.strings[self._below(len(self.strings))] or [1]

    def _symbol(self) -> Set:
        """One that is used already, or one of a string."""
        if self._chains and self._random() < 0.6:
            onward = self._chains[self._below(len(self._chains))].onward
            return onward[self._below(len(onward))]
        string = self._string()
        return 1 << string[self._below(len(string))]

    def _break(self) -> Set:
        draw = self._random()
        if draw < 0.7 or not self._chains:
            return self.every if draw < 0.35 else 0
        breaks = self._chains[self._below(len(self._chains))].breaks
        return breaks[self._below(len(breaks))] if draw < 0.85 else self._symbol()

    def _new(self) -> Chain:
        string, length, draw = self._string(), 1 + self._below(4), self._random()
        if draw < 0.2:
            counted = self.every if draw < 0.01 else 1 << 1 + self._below(self._tokens - 1)
            period = 2 + self._below(1 + self._below(6))
            return Chain((counted,) * period, (0,) * period, self._below(period))
        begins, ends, first = draw < 0.27, draw > 0.93, self._below(len(string))
        piece = string[:length] if begins else string[-length:] if ends else string[first:][:length]
        onward = tuple(1 << token for token in piece)
        if 0.3 < draw < 0.55:
            onward = tuple(self._symbol() for _ in piece)
        inner = (self._break(),) * (len(piece) - 1)
        return Chain(onward, (self.every if begins else 0, *inner, self.every if ends else 0))

    def _longer(self, chain: Chain) -> Chain:
        onward, breaks, start = chain
        place = (0, len(onward), self._below(len(onward) + 1))[self._below(3)]
        inner = breaks[1 : len(onward)]
        gap = inner[self._below(len(inner))] if inner and self._random() < 0.8 else self._break()
        gap_place = min(max(place + self._below(2), 1), len(onward))
        return Chain(_put(onward, place, self._symbol()), _put(breaks, gap_place, gap), start)

    def _shorter(self, chain: Chain) -> Chain:
        onward, breaks, start = chain
        if len(breaks) < 3:
            return chain
        place = self._below(len(onward))
        gap_place = min(max(place + self._below(2), 1), len(onward) - 1)
        breaks = _put(breaks, gap_place, instead=1)
        return Chain(_put(onward, place, instead=1), breaks, start % len(breaks))

    def _other_symbol(self, chain: Chain) -> Chain:
        symbols = self.every if self._random() < 0.05 else self._symbol()
        onward = _put(chain.onward, self._below(len(chain.onward)), symbols, instead=1)
        return chain._replace(onward=onward)

    def _wider_step(self, chain: Chain) -> Chain:
        place = self._below(len(chain.onward))
        symbols = chain.onward[place] ^ self._symbol() or self.every
        return chain._replace(onward=_put(chain.onward, place, symbols, instead=1))

    def _other_break(self, chain: Chain) -> Chain:
        place = self._below(len(chain.breaks))
        return chain._replace(breaks=_put(chain.breaks, place, self._break(), instead=1))

    def _other_breaks(self, chain: Chain) -> Chain:
        first, *inner, last = chain.breaks
        return chain._replace(breaks=(first, *[self._break()] * len(inner), last))

    def _renamed(self, chain: Chain) -> Chain:
        old, new = chain.onward[self._below(len(chain.onward))], self._symbol()
        swapped = {old: new, new: old}
        return chain._replace(onward=tuple(swapped.get(each, each) for each in chain.onward))

    def _joined(self, chain: Chain) -> Chain:
        second = self._chains[self._below(len(self._chains))]
        if chain.is_ring or second.is_ring:
            return chain._replace(start=self._below(len(chain.breaks))) if chain.is_ring else chain
        return Chain(chain.onward + second.onward, (*chain.breaks[:-1], 0, *second.breaks[1:]))

    def _other_tier(self, chain: Chain) -> Chains:
        """A symbol joins or leaves a set of breaks, in one chain or in all that have that set."""
        old = chain.breaks[self._below(len(chain.breaks))]
        new, in_all = old ^ 1 << 1 + self._below(self._tokens - 1), self._random() < 0.6

        def changed(each: Chain) -> Chain:
            if old:
                return each._replace(breaks=tuple(new if b == old else b for b in each.breaks))
            first, *inner, last = each.breaks
            return each._replace(breaks=(first, *(b or new for b in inner), last))

        return tuple(changed(each) if in_all or each is chain else each for each in self._chains)
