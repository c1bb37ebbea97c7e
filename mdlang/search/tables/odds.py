"""Whole-number odds for a state's moves, at which their price and the data bits are least."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from mdlang.codes import integer_bits
from mdlang.codes.parts.actions import NOVEL_ODDS, ODDS_SEEDS
from mdlang.codes.parts.urns import NOVELTY, STEP

_SCALES = (1, 1.3, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 28, 40, 60)  # for the least odds
_CLOSE_BITS = 1.5  # to the fitted odds, past which no finer scale can pay
_SPREAD = 9.0  # three standard deviations, squared
_WIDEST = 1e6  # between a state's odds


class Choice(NamedTuple):
    """Moves that compete in contexts of some `masses`. `open` has a bit for each context."""

    masses: Sequence[float]
    open: Sequence[int]
    times: Sequence[float]
    fitted: Sequence[float]

    def data_bits(self, odds: Sequence[float]) -> float:
        bits = -sum(n * math.log2(each) for n, each in zip(self.times, odds, strict=True))
        for place, mass in enumerate(self.masses):
            if mass:
                pairs = zip(self.open, odds, strict=True)
                bits += mass * math.log2(sum(each for own, each in pairs if own >> place & 1))
        return bits

    def rivalries(self) -> list[list[int]]:
        """The sets of moves that are linked by being open together."""
        groups: list[tuple[int, list[int]]] = []
        for move, own in enumerate(self.open):
            linked = [group for group in groups if group[0] & own]
            groups = [group for group in groups if not group[0] & own]
            for members, _ in linked:
                own |= members
            groups.append((own, [*(each for _, moves in linked for each in moves), move]))
        return [moves for _, moves in groups]

    def pooled(self, kinds: Sequence[Hashable]) -> "Choice":
        """Moves of one kind that were about as frequent get the same odds, and so may be one."""
        pools: list[list[int]] = []
        for move in sorted(range(len(kinds)), key=lambda move: -self.times[move]):
            pool = next((pool for pool in pools if self._belongs(move, pool, kinds)), None)
            if pool is None:
                pools.append(pool := [])
            pool.append(move)
        fitted = list(self.fitted)
        for pool in pools:
            exposure = sum(self.times[move] / self.fitted[move] for move in pool)
            for move in pool:
                fitted[move] = sum(self.times[each] for each in pool) / exposure
        return self._replace(fitted=fitted)

    def _belongs(self, move: int, pool: Sequence[int], kinds: Sequence[Hashable]) -> bool:
        other = pool[len(pool) // 2]
        error = math.log(self.fitted[move] / self.fitted[other]) ** 2
        variance = 1 / self.times[move] + 1 / self.times[other]
        return kinds[move] == kinds[other] and error < _SPREAD * variance

    def among(self, moves: Sequence[int]) -> "Choice":
        own, times, fitted = ([column[move] for move in moves] for column in self[1:])
        masses = [m * any(int(o) >> n & 1 for o in own) for n, m in enumerate(self.masses)]
        return Choice(masses, [int(each) for each in own], times, fitted)


class Rounder:
    """Follows the code's urn from state to state, so that odds which were used come again."""

    def __init__(self) -> None:
        self._weights = Counter({int(o): w for o, w in ODDS_SEEDS.items() if o.denominator == 1})
        self._novel = NOVEL_ODDS

    def rounded(self, choice: Choice) -> list[int]:
        odds = [1] * len(choice.open)
        for moves in choice.rivalries():
            best = self._best(choice.among(moves)) if len(moves) > 1 else [1]
            for move, each in zip(moves, best, strict=True):
                odds[move] = each
                self._novel += 0 if each in self._weights else NOVELTY
                self._weights[each] += STEP if each in self._weights else STEP - NOVELTY
        return odds

    def _price(self, odds: int, chosen: Sequence[int]) -> float:
        weight = self._weights.get(odds, 0) + STEP * chosen.count(odds)
        return -math.log2(weight) if weight else integer_bits(odds) - 1 - math.log2(self._novel)

    def _best(self, choice: Choice) -> list[int]:
        least = max(min(choice.fitted), max(choice.fitted) / _WIDEST)
        ideal, whole = choice.data_bits(choice.fitted), sum(choice.times)
        # The bits lost for a squared error in the log of each move's odds.
        stiffness = [n * (1 - n / whole) / math.log(4) for n in choice.times]
        best, fewest = [1] * len(choice.open), math.inf
        for scale in (0, *_SCALES):
            odds, price = list[int](), 0.0
            for fitted, stiff in zip(choice.fitted, stiffness, strict=True):
                if (first := choice.fitted.index(fitted)) < len(odds):
                    odds.append(odds[first])
                    continue
                each, bits = self._nearest(max(1.0, scale * fitted / least), stiff, odds)
                odds.append(each)
                price += bits
            lost = choice.data_bits(odds) - ideal
            if price + lost < fewest:
                best, fewest = odds, price + lost
            if lost < _CLOSE_BITS:
                break
        return best

    def _nearest(self, aim: float, stiffness: float, chosen: Sequence[int]) -> tuple[int, float]:
        best, best_price, fewest = 1, 0.0, math.inf
        shorter = max(1, (1 << int(aim).bit_length() - 1) - 1)
        for odds in (round(aim), shorter, *chosen, *self._weights):
            lost = stiffness * math.log(odds / aim) ** 2
            if lost < fewest + 8 and (price := self._price(odds, chosen)) + lost < fewest:
                best, best_price, fewest = odds, price, price + lost
        return best, best_price
