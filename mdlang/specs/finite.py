"""The tasks that need no more than finite control: copying, quantifiers and addition."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from mdlang import limits
from mdlang.corpus.data import Corpus, Example
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import Affine, Machine, Move
from mdlang.network import BOUNDARY
from mdlang.specs.machine_task import MachineTask

_ONE_BIT = Alphabet.of_bits(("x",), "y")
_TWO_BITS = Alphabet.of_bits(("x", "y"), "sum")
_HELD_OUT_BELOW = 250


def _answering(source: str, row: str, target: str, bit: int) -> Move:
    return Move(source, (row,), target, answer=Affine((), bit))


def identity() -> MachineTask:
    moves = tuple(_answering("any", str(bit), "any", bit) for bit in (0, 1))
    return MachineTask(_ONE_BIT, Machine("identity", ("any",), moves), stream=True)


def previous() -> MachineTask:
    states = "last 0", "last 1"
    moves = (_answering(states[was], str(b), states[b], was) for was in (0, 1) for b in (0, 1))
    return MachineTask(_ONE_BIT, Machine("previous", states, tuple(moves)), stream=True)


def between(least: int, most: int) -> MachineTask:
    """Strings of 0s and `least` to `most` 1s."""
    return _quantifier(least, most, lambda ones: ones + 1 if ones < most else None)


def at_least(least: int) -> MachineTask:
    return _quantifier(least, least, lambda ones: min(ones + 1, least))


def _quantifier(least: int, last: int, after_one: Callable[[int], int | None]) -> MachineTask:
    """A stream in which every legal symbol is as likely as the others."""
    limits.require_within(last, limits.TASK_STATES, "ones to count")

    def name(ones: int) -> str:
        return f"{ones}{'+' if after_one(ones) == ones else ''} ones"

    def moves() -> Iterator[Move]:
        for ones in range(last + 1):
            ways = {BOUNDARY: 0 if ones >= least else None, "0": ones, "1": after_one(ones)}
            legal = {symbol: count for symbol, count in ways.items() if count is not None}
            for symbol, count in legal.items():
                yield Move(name(ones), (symbol,), name(count), Fraction(1, len(legal)))

    machine = Machine("quantifier", tuple(map(name, range(last + 1))), tuple(moves()))
    return MachineTask(Alphabet.of_language("01"), machine, stream=True)


class Addition(MachineTask):
    """Binary addition, least significant digit first. A corpus is every pair below a bound."""

    def __init__(self, below: int) -> None:
        self.below = below
        states, moves = ("carry 0", "carry 1"), []
        for carry in (0, 1):
            for row, digits in zip(_TWO_BITS.tokens, _TWO_BITS.vectors, strict=True):
                carried, digit = divmod(carry + sum(digits), 2)
                moves.append(_answering(states[carry], row, states[carried], digit))
        super().__init__(_TWO_BITS, Machine("adder", states, tuple(moves)))

    def sample(self, size: int, seed: int) -> Corpus:
        return self._pairs(self.below)

    def held_out(self, size: int, seed: int) -> Corpus:
        return self._pairs(max(_HELD_OUT_BELOW, self.below))

    def _pairs(self, below: int) -> Corpus:
        width = (2 * below - 3).bit_length() + 1
        limits.require_within(below**2 * width, limits.CORPUS_STEPS, "steps in a sampled corpus")
        examples = []
        for x in range(below):
            for y in range(below):
                tokens = tuple((x >> k & 1) + 2 * (y >> k & 1) for k in range(width))
                state, answers = self.start.state, []
                for token in tokens:
                    _, move, answer = self.ways[state][token]
                    state = move.target
                    answers.append(answer)
                examples.append(Example(tokens, tuple(answers)))
        return Corpus(self.alphabet, tuple(examples))
