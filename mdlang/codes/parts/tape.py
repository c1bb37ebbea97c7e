"""A range coder: choices with whole-number weights to bits, and back."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from mdlang import limits
from mdlang.codes.bits import BitReader, Field, Part
from mdlang.errors import InputError

_WORD, _PRECISION = 64, 192
_NARROW = 1 << _PRECISION - _WORD
_LONGEST_NUMBER = 4 * limits.WEIGHT_DIGITS  # in bits
_MODE_WEIGHT = float(1 << 40)


class Tape(ABC):
    """The interval that the choices so far leave has `width` units of 2**-`_shifted`."""

    def __init__(self) -> None:
        self._width, self._shifted = 1 << _PRECISION, _PRECISION

    @property
    def spent(self) -> int:
        """-log2 of the chance of the choices so far, rounded up."""
        return self._shifted + 1 - self._width.bit_length()

    @abstractmethod
    def choose(self, choice: int, weights: Sequence[int]) -> int:
        """A place among `weights`, with a chance in proportion to its weight."""

    @abstractmethod
    def _evenly(self, choice: int, choices: int) -> int: ...

    @abstractmethod
    def refuse(self, fault: str) -> InputError: ...

    def note(self, part: Part, meaning: str) -> None:  # noqa: B027 (only a writer keeps notes)
        """Say what the choices since the last note were about."""

    def flag(self, is_set: object, set_weight: int = 1, unset_weight: int = 1) -> bool:
        return bool(self.choose(bool(is_set), (unset_weight, set_weight)))

    def uniform(self, choice: int, choices: int) -> int:
        if choices < 1:
            raise self.refuse("there is nothing to choose from")
        return self._evenly(choice, choices) if choices > 1 else 0

    def digits(self, number: int, count: int) -> int:
        """The low binary digits of a number."""
        read = 0
        for shift in range(0, count, _WORD // 2):
            span = 1 << min(_WORD // 2, count - shift)
            read |= self.uniform(number >> shift & span - 1, span) << shift
        return read

    def unary(self, count: int, limit: int, what: str, more: int = 1, stop: int = 1) -> int:
        read = 0
        while self.flag(count > read, more, stop):
            read += 1
            limits.require_within(read, limit, what)
        return read

    def natural(self, number: int) -> int:
        """At least 1, at the price of Elias's gamma code."""
        width = self.unary(number.bit_length() - 1, _LONGEST_NUMBER, "binary digits in a number")
        return 1 << width | self.digits(number, width)

    def count(self, count: int, limit: int, what: str) -> int:
        count = self.natural(count + 1) - 1
        limits.require_within(count, limit, what)
        return count

    def nonzero(self, number: int) -> int:
        return (1 if self.flag(number > 0) else -1) * self.natural(abs(number))

    def integer(self, number: int) -> int:
        return self.nonzero(number) if self.flag(number) else 0

    def places(self, places: Sequence[int], count: int, slots: int, first: int = 0) -> list[int]:
        """`count` sorted places among `slots`, in about log2 C(slots, count) bits, by halving."""
        if count > slots:
            raise self.refuse("a list is longer than what it is drawn from")
        if count in (0, slots):
            return list(range(first, first + count))
        if count == 1:
            return [first + self.uniform(places[0] - first if places else 0, slots)]
        half = slots // 2
        least, weights = _hypergeometric(half, slots - half, count)
        cut = bisect_right(places, first + half - 1)
        left = least + self.choose(cut - least, weights)
        return self.places(places[:cut], left, half, first) + self.places(
            places[cut:], count - left, slots - half, first + half
        )


def _hypergeometric(left: int, right: int, count: int) -> tuple[int, list[int]]:
    """The fewest of `count` places that can be on the left, and a weight for each number from it.

    Only + - * / are used, which every machine rounds alike.
    """
    least, most = max(0, count - right), min(count, left)
    mode = min(max((count + 1) * (left + 1) // (left + right + 2), least), most)
    weights = [_MODE_WEIGHT] * (most - least + 1)

    def rise(n: int) -> float:
        return (left - n) * (count - n) / ((n + 1) * (right - count + n + 1))

    for n in range(mode, most):
        weights[n + 1 - least] = weights[n - least] * rise(n)
    for n in range(mode - 1, least - 1, -1):
        weights[n - least] = weights[n + 1 - least] / rise(n)
    return least, [int(weight) + 1 for weight in weights]


class Writer(Tape):
    def __init__(self) -> None:
        super().__init__()
        self._low = 0
        self._words: list[int] = []  # each may hold a carry for the one before
        self._notes: list[tuple[int, Part, str]] = []

    def _narrow(self, below: int, weight: int, total: int) -> None:
        unit = self._width // total
        self._low += below * unit
        self._width = weight * unit
        if self._width < _NARROW:
            self._words.append(self._low >> _PRECISION - _WORD)
            self._low = (self._low & _NARROW - 1) << _WORD
            self._width <<= _WORD
            self._shifted += _WORD

    def choose(self, choice: int, weights: Sequence[int]) -> int:
        self._narrow(sum(weights[:choice]), weights[choice], sum(weights))
        return choice

    def _evenly(self, choice: int, choices: int) -> int:
        self._narrow(choice, 1, choices)
        return choice

    def refuse(self, fault: str) -> InputError:
        return InputError(f"the parts code cannot say this network: {fault}")

    def note(self, part: Part, meaning: str) -> None:
        self._notes.append((self.spent, part, meaning))

    @property
    def chance(self) -> float:
        return self._width / (1 << self._shifted)

    @property
    def length(self) -> int:
        """One bit more than `spent`, so that whatever follows stays inside the interval."""
        return self.spent + 1

    def bits(self) -> str:
        spare = self._shifted - self.length
        carry, last = divmod(self._low + (1 << spare) - 1, 1 << _PRECISION)
        pieces = [f"{last:0{_PRECISION}b}"]
        for word in reversed(self._words):
            carry, word = divmod(word + carry, 1 << _WORD)
            pieces.append(f"{word:0{_WORD}b}")
        return "".join(reversed(pieces))[: self.length]

    def fields(self) -> list[Field]:
        """An arithmetic code has no seams, so a field is given the bits that its choices cost."""
        bits, start, fields = self.bits(), 0, []
        for end, part, meaning in [*self._notes, (len(bits), "counts", "the end")]:
            fields.append(Field(bits[start:end], part, meaning))
            start = end
        return [field for field in fields if field.bits]


class Reader(Tape):
    def __init__(self, bits: str) -> None:
        super().__init__()
        self._bits = bits
        self._offset = int(bits[:_PRECISION].ljust(_PRECISION, "0"), 2)  # from the interval's start

    def _narrow(self, below: int, weight: int, unit: int) -> None:
        self._offset -= below * unit
        self._width = weight * unit
        if self._width < _NARROW:
            word = self._bits[self._shifted : self._shifted + _WORD].ljust(_WORD, "0")
            self._offset = self._offset << _WORD | int(word, 2)
            self._width <<= _WORD
            self._shifted += _WORD
        if self.spent >= len(self._bits):
            raise self.refuse("the bits end too soon")

    def _point(self, total: int) -> tuple[int, int]:
        unit = self._width // total
        if self._offset >= unit * total:
            raise self.refuse("no choice has these bits")
        return self._offset // unit, unit

    def choose(self, choice: int, weights: Sequence[int]) -> int:
        ends = list(accumulate(weights))
        point, unit = self._point(ends[-1])
        choice = bisect_right(ends, point)
        self._narrow(ends[choice] - weights[choice], weights[choice], unit)
        return choice

    def _evenly(self, choice: int, choices: int) -> int:
        choice, unit = self._point(choices)
        self._narrow(choice, 1, unit)
        return choice

    def refuse(self, fault: str) -> InputError:
        return BitReader(self._bits, min(self.spent, len(self._bits))).refuse(fault)
