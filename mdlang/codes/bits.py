"""The fields that the codes are made of, written and read."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from mdlang import limits
from mdlang.errors import InputError
from mdlang.network import Activation, Edge, Unit, Weight

Part = Literal["counts", "activations", "wiring", "weights", "biases"]
WEIGHT_CEILING = 10**limits.WEIGHT_DIGITS


class Field(NamedTuple):
    """A run of bits, the part of the description that it pays for, and what it says."""

    bits: str
    part: Part
    meaning: str


def integer(n: int) -> str:
    """E(n): as many ones as n has binary digits, a zero, then the digits."""
    return "1" * n.bit_length() + "0" + (f"{n:b}" if n else "")


def integer_bits(n: int) -> int:
    return 2 * n.bit_length() + 1


def index_width(choices: int) -> int:
    return (choices - 1).bit_length()


def index(n: int, choices: int) -> str:
    return f"{n:0{index_width(choices)}b}" if choices > 1 else ""


def flag(is_set: bool) -> str:
    return "1" if is_set else "0"


def combine_field(unit: Unit) -> Field:
    meaning = f"{unit.name}: {'product' if unit.product else 'sum'}"
    return Field(flag(not unit.product), "activations", meaning)


def kind_field(edge: Edge, part: Part, owner: str) -> Field:
    meaning = f"{owner}: {'recurrent' if edge.recurrent else 'forward'}"
    return Field(flag(edge.recurrent), part, meaning)


def weight_field(weight: Weight, part: Part, owner: str) -> Field:
    bits = flag(weight.sign > 0) + integer(weight.numerator) + integer(weight.denominator)
    return Field(bits, part, f"{owner}: {'bias' if part == 'biases' else 'weight'} {weight}")


class BitReader:
    """Reads fields in order, and refuses any that an encoder would not have written."""

    def __init__(self, bits: str, position: int = 0) -> None:
        self._bits, self._position = bits, position

    def refuse(self, fault: str) -> InputError:
        return InputError(
            f"not a network's code: {fault} (after bit {self._position:,})",
            mend="check that the bits are whole, and the symbols and the code line are theirs",
        )

    def _take(self, count: int) -> str:
        if count > len(self._bits) - self._position:
            self._position = len(self._bits)
            raise self.refuse("the bits end too soon")
        self._position += count
        return self._bits[self._position - count : self._position]

    def skip(self, word: str) -> bool:
        """Pass over a word if it comes next."""
        found = self._bits.startswith(word, self._position)
        self._position += len(word) * found
        return found

    def flag(self) -> bool:
        return self._take(1) == "1"

    @property
    def taken(self) -> str:
        return self._bits[: self._position]

    def unary(self) -> int:
        zero = self._bits.find("0", self._position)
        ones = (len(self._bits) if zero < 0 else zero) - self._position
        self._take(ones + 1)
        return ones

    def integer(self) -> int:
        digits = self._take(self.unary())
        if digits.startswith("0"):
            raise self.refuse("a number has a leading zero")
        return int(digits or "0", 2)

    def count(self, limit: int, what: str) -> int:
        amount = self.integer()
        limits.require_within(amount, limit, what)
        return amount

    def unit(self, number: int, units: int) -> int:
        if number >= units:
            raise self.refuse("an edge names a unit that does not exist")
        return number

    def index(self, choices: int) -> int:
        return int(self._take(index_width(choices)) or "0", 2)

    def activation(self, words: Mapping[Activation, str]) -> Activation:
        for activation, word in words.items():
            if self.skip(word):
                return activation
        raise self.refuse("no allowed activation comes next")

    def weight(self) -> Weight:
        return self.checked_weight(1 if self.flag() else -1, self.integer(), self.integer())

    def checked_weight(self, sign: int, numerator: int, denominator: int) -> Weight:
        if not numerator or not denominator:
            raise self.refuse("a weight has a numerator or denominator of 0")
        check_digits(numerator, denominator)
        return Weight(sign, numerator, denominator)

    def add_in_order(self, edges: list[Edge], edge: Edge) -> None:
        if edges and edge.key <= edges[-1].key:
            raise self.refuse("an edge is repeated or out of order")
        edges.append(edge)

    def finish(self) -> None:
        if left := len(self._bits) - self._position:
            raise self.refuse(f"the network ends with {left:,} of the bits left over")


def check_digits(numerator: int, denominator: int) -> None:
    if max(numerator, denominator) >= WEIGHT_CEILING:
        raise InputError(f"too many digits in a weight: the limit is {limits.WEIGHT_DIGITS}")
