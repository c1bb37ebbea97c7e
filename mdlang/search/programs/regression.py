"""Choosing a few signals whose weighted sum fits a target, and rounding their weights."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.search.programs.signals import Signal, bits_of, total

# A signal adds nothing if the chosen ones leave less than this share of its square.
DEPENDENT = 1e-9
_EXACT = 1e-13  # and a fit that leaves this share of the target's square is as good as any
_TERM_BITS = 14
_MOST_TERMS = 40
_MOST_SOLVES = 1_200
_TRIED = 3
_LONGEST_PART = 100_000
_FAR, _FEW_DIGITS = 1e6, 7


class Regression:
    """`table` has a row of values for each signal. A choice is a list of their numbers."""

    def __init__(self, signals: Sequence[Signal], table: Floats, target: Floats) -> None:
        self.signals, self._target, self.solves = signals, target, 0
        self._scales = np.sqrt(np.einsum("ij,ij->i", table, table))
        self._table = table / self._scales[:, None]
        self._gram, self._moments = self._table @ self._table.T, self._table @ target
        self._square = float(target @ target) or 1.0
        self._prices = np.array([bits_of([signal]) for signal in signals])

    def _left(self, choice: list[int]) -> tuple[float, Floats]:
        """The squared error of a choice, and what it would be with each signal added."""
        solved = np.linalg.solve(self._gram[np.ix_(choice, choice)], self._gram[choice])
        error = self._square - self._weights(choice) @ self._moments[choice]
        fresh = 1 - np.einsum("ij,ij->j", solved, self._gram[choice])
        gains = (self._moments - self._moments[choice] @ solved) ** 2 / fresh
        return float(error), np.where(fresh > DEPENDENT, error - gains, np.inf)

    def _weights(self, choice: list[int]) -> Floats:
        self.solves += 1
        return np.linalg.solve(self._gram[np.ix_(choice, choice)], self._moments[choice])

    def _data_bits(self, error: Floats | float) -> Floats:
        """As if errors were Gaussian, up to a constant."""
        return len(self._target) / 2 * np.log2(np.maximum(error / self._square, _EXACT))

    def bits(self, choice: list[int]) -> float:
        error = self._square - self._weights(choice) @ self._moments[choice]
        model = bits_of(self.signals[n] for n in choice) + _TERM_BITS * len(choice)
        return model + float(self._data_bits(error))

    def is_saturated(self, choice: list[int]) -> bool:
        """Whether what a choice leaves is too small a share of the target to be seen."""
        return self._left(choice)[0] < 100 * _EXACT * self._square

    def independent(self, choice: Sequence[int]) -> list[int]:
        """Those of a choice that add something to the ones before them."""
        kept: list[int] = []
        for number in choice:
            if self._left(kept)[1][number] < np.inf:
                kept.append(number)
        return kept

    def _additions(self, choice: list[int], under: float) -> Iterator[list[int]]:
        """The likeliest few, of those whose data bits are under a bound."""
        data_bits = self._data_bits(self._left(choice)[1])
        bits = np.where(data_bits < under, np.round(data_bits + self._prices, 2), np.inf)
        for number in np.argsort(bits, kind="stable")[:_TRIED].tolist():
            if bits[number] < np.inf:
                yield [*choice, number]

    def _moves(self, choice: list[int]) -> Iterator[Iterator[list[int]]]:
        """Choices with a signal more, one less, and one swapped, but not those that cannot pay."""
        now = float(self._data_bits(self._left(choice)[0]))
        if len(choice) < _MOST_TERMS:
            yield self._additions(choice, now - _TERM_BITS)
        rests = [(choice[:n] + choice[n + 1 :], self._prices[at]) for n, at in enumerate(choice)]
        spared = self._weights(choice) ** 2 / np.diag(np.linalg.inv(self._gram[choice][:, choice]))
        losses = self._data_bits(self._left(choice)[0] + spared) - now
        savings = self._prices[choice] + _TERM_BITS - losses
        yield (rests[n][0] for n in np.argsort(-savings.round(2), kind="stable") if savings[n] > 0)
        yield (other for rest, price in rests for other in self._additions(rest, now + price))

    def improved(self, choice: list[int]) -> list[int]:
        """Add, drop and swap signals while that saves bits."""
        bits, last = self.bits(choice), self.solves + _MOST_SOLVES
        while self.solves < last:
            for others in self._moves(choice):
                better = next((other for other in others if self.bits(other) < bits - 0.5), None)
                if better is not None:
                    bits, choice = self.bits(better), better
                    break
            else:
                break
        return choice

    def rounded(self, choice: list[int], slack: float) -> Signal:
        """Each weight in turn becomes the simplest fraction within `slack` standard errors of it,
        and the others make up for the change."""
        free, left, terms = list(choice), self._target, []
        while free:
            inverse = np.linalg.inv(self._gram[np.ix_(free, free)])
            weights = inverse @ (self._table[free] @ left)
            weights += inverse @ (self._table[free] @ (left - weights @ self._table[free]))
            noise = float(np.sqrt(np.mean((left - weights @ self._table[free]) ** 2)))
            errors = noise * np.sqrt(np.abs(np.diag(inverse))) / self._scales[free]
            place = int(np.argmin(errors))
            number = free.pop(place)
            value = weights[place] / self._scales[number]
            usual = min(1, math.sqrt(self._square) / self._scales[number])
            weight = simplest_near(value, slack * errors[place] + 1e-9 * (abs(value) + usual))
            left = left - float(weight) * self._scales[number] * self._table[number]
            terms.append((self.signals[number], weight))
        return total(terms)


def simplest_near(value: float, slack: float) -> Fraction:
    """The first convergent of a value's continued fraction that is near enough.

    A value that is far from 1 is first tried with a few decimal digits, as in 1.6e-19.
    """
    if abs(value) > slack and not 1 / _FAR < abs(value) < _FAR:
        for places in range(_FEW_DIGITS):
            if abs(float(text := f"{value:.{places}e}") - value) <= slack:
                return Fraction(text)
    if abs(value - round(value)) <= slack:
        return Fraction(round(value))
    before, now, rest = (1, 0), (math.floor(value), 1), Fraction(value) % 1
    while rest and abs(now[0] / now[1] - value) > slack:
        whole, rest = divmod(1 / rest, 1)
        before, now = now, (whole * now[0] + before[0], whole * now[1] + before[1])
        if min(abs(now[0]), now[1]) > _LONGEST_PART:
            return Fraction(*before)
    return Fraction(*now)
