"""The tasks that need no more than finite control: copying, quantifiers and addition."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from mdlang import limits
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet
from mdlang.specs.machine import Machine, Move

_ONE_BIT = Alphabet.of_bits(("x",), "y")
_TWO_BITS = Alphabet.of_bits(("x", "y"), "sum")
_HELD_OUT_BELOW = 250


def identity() -> Machine:
    moves = [Move("any", bit, Fraction(1, 2), "any", answer=bit) for bit in (0, 1)]
    return Machine(_ONE_BIT, moves, stream=True)


def previous() -> Machine:
    moves = [
        Move(f"last {last}", bit, Fraction(1, 2), f"last {bit}", answer=last)
        for last in (0, 1)
        for bit in (0, 1)
    ]
    return Machine(_ONE_BIT, moves, stream=True)


def between(least: int, most: int) -> Machine:
    """Strings of 0s and `least` to `most` 1s."""
    return _quantifier(least, most, lambda ones: ones + 1 if ones < most else None)


def at_least(least: int) -> Machine:
    return _quantifier(least, least, lambda ones: min(ones + 1, least))


def _quantifier(least: int, last: int, after_one: Callable[[int], int | None]) -> Machine:
    """A stream in which every legal symbol is as likely as the others."""
    limits.require_within(last, limits.TASK_STATES, "ones to count")
    boundary, zero, one = range(3)

    def name(ones: int) -> str:
        return f"{ones}{'+' if after_one(ones) == ones else ''} ones"

    def moves() -> Iterator[Move]:
        yield Move("start", boundary, Fraction(1), name(0))
        for ones in range(last + 1):
            ways = {boundary: 0 if ones >= least else None, zero: ones, one: after_one(ones)}
            legal = {token: count for token, count in ways.items() if count is not None}
            for token, count in legal.items():
                yield Move(name(ones), token, Fraction(1, len(legal)), name(count))

    return Machine(Alphabet.of_language("01"), moves(), stream=True)


class Addition(Machine):
    """Binary addition, least significant digit first. A corpus is every pair below a bound."""

    def __init__(self, below: int) -> None:
        self.below = below
        moves = []
        for carry in (0, 1):
            for token, digits in enumerate(_TWO_BITS.vectors):
                carried, digit = divmod(carry + sum(digits), 2)
                source, target = f"carry {carry}", f"carry {carried}"
                moves.append(Move(source, token, Fraction(1, 4), target, answer=digit))
        super().__init__(_TWO_BITS, moves)

    def sample(self, size: int, seed: int) -> Corpus:
        return self._pairs(self.below)

    def held_out(self, size: int, seed: int) -> Corpus:
        return self._pairs(max(_HELD_OUT_BELOW, self.below))

    def _pairs(self, below: int) -> Corpus:
        width = (2 * below - 3).bit_length() + 1
        limits.require_within(below**2 * width, limits.CORPUS_STEPS, "steps in a sampled corpus")
        taken = {(move.source, move.token): move for move in self.moves}
        examples = []
        for x in range(below):
            for y in range(below):
                tokens = tuple((x >> k & 1) + 2 * (y >> k & 1) for k in range(width))
                control, answers = self.start.control, []
                for token in tokens:
                    move = taken[control, token]
                    control = move.target or control
                    answers.append(move.answer)
                examples.append(Example(tokens, tuple(answers)))
        return Corpus(self.alphabet, tuple(examples))
