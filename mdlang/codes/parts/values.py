"""What all parts are made of: weights, activations and sets of symbols."""

from collections.abc import Sequence
from dataclasses import replace

from mdlang import limits
from mdlang.codes import compact
from mdlang.codes.bits import check_digits
from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import Memo, Naturals, Urn, one_of, place_of
from mdlang.machines.machine import Symbols
from mdlang.network import Activation, Code, Weight, symbol_order

# At first, the sizes of weights and the activations have about the compact code's chances.
WEIGHT_SEEDS = {weight: 64 >> len(word) for weight, word in compact.COMMON_WEIGHTS.items()}
NOVEL_WEIGHT = 6
SUM_OR_PRODUCT = (6, 2)


def activation_seeds(code: Code) -> list[int]:
    words = compact.activation_words(replace(code, costs=()))
    return [32 >> len(words[name]) for name in code.activations]


def ordered(symbols: Sequence[str]) -> Symbols:
    return tuple(sorted(symbols, key=symbol_order))


class Values:
    """`known` are sets that are cheap from the start."""

    def __init__(self, tape: Tape, code: Code, known: Sequence[Symbols]) -> None:
        self._tape, self._code = tape, code
        self._sizes = Memo(tape, WEIGHT_SEEDS, NOVEL_WEIGHT)
        self._activations = Urn(tape, activation_seeds(code))
        self._is_product = Urn(tape, SUM_OR_PRODUCT)
        self._sets = Memo(tape, {ordered(symbols): 4 for symbols in known if symbols})
        self._set_sizes, self._is_class = Naturals(tape), Urn(tape, (7, 1))
        self._classes = [ordered(members) for _, members in code.classes]

    def weight(self, weight: Weight) -> Weight:
        sign = 1 if self._tape.flag(weight.sign > 0) else -1
        size = self._sizes.code(Weight(1, weight.numerator, weight.denominator), self._size)
        return Weight(sign, size.numerator, size.denominator)

    def _size(self, size: Weight) -> Weight:
        halves = self._tape.natural(size.numerator), self._tape.natural(size.denominator)
        check_digits(*halves)
        return Weight(1, *halves)

    def is_free(self, activation: Activation) -> bool:
        """Whether the code allows it, at no extra cost."""
        return activation in self._code.activations and activation not in dict(self._code.costs)

    def shape(self, activation: Activation, product: bool) -> tuple[Activation, bool]:
        allowed = self._code.activations
        activation = allowed[self._activations.choose(place_of(activation, allowed))]
        self._tape.digits(0, dict(self._code.costs).get(activation, 0))
        return activation, self._is_product.flag(product)

    def symbols(self, symbols: Sequence[str], among: Sequence[str]) -> Symbols:
        """A set that is not empty. `among` is in order."""
        return self._sets.code(ordered(symbols), lambda new: self._new_set(new, among))

    def knows(self, symbols: Symbols) -> bool:
        """Whether it is a class of the code line."""
        return symbols in self._classes

    def _new_set(self, symbols: Symbols, among: Sequence[str]) -> Symbols:
        tape, classes = self._tape, self._classes
        if self._is_class.flag(symbols in classes):
            number = tape.uniform(place_of(symbols, classes), limits.CLASSES)
            if number >= len(classes) or not classes[number]:
                raise tape.refuse("a set names a class that the code line lacks")
            return classes[number]
        return self.drawn(symbols, self._set_sizes.code(len(symbols)), among)

    def drawn(self, symbols: Sequence[str], count: int, among: Sequence[str]) -> Symbols:
        members = set(symbols)
        places = [place for place, symbol in enumerate(among) if symbol in members]
        if len(places) < len(members):
            raise self._tape.refuse("a symbol is used where it has no unit")
        return tuple(among[place] for place in self._tape.places(places, count, len(among)))

    def paired(self, symbols: Symbols, count: int, among: Sequence[str]) -> Symbols:
        """A list of a known length, in any order, perhaps with repeats."""
        return self.arranged(symbols, count, self.symbols([*set(symbols)], among))

    def arranged(self, symbols: Symbols, count: int, members: Symbols) -> Symbols:
        """The same, once its members are known."""
        tape = self._tape
        blank = symbols or members[:1] * count
        if len(members) != count:
            return tuple(one_of(tape, symbol, members) for symbol in blank)
        if count == 1 or tape.flag(symbols == members):
            return members
        left, listed = list(members), []
        for symbol in blank:
            listed.append(one_of(tape, symbol, left))
            left.remove(listed[-1])
        return tuple(listed)
