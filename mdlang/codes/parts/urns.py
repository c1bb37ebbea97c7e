"""Chances that learn, so that what was used before is cheap."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Generic, TypeVar

from mdlang import limits
from mdlang.codes.parts.tape import Tape

Item = TypeVar("Item")
Value = TypeVar("Value", bound=Hashable)
STEP = 8  # the weight that each use adds
NOVELTY = 2  # of that, what a new value leaves to the next new one
EVEN = (4, 4)  # the Krichevsky-Trofimov estimator
USUAL, UNUSUAL = 8, 8  # the first weights of a memo's default, and of all else
MEMO_VALUES = 256
_SHARED_STEP, _OWN_STEP = 3, 16


def padded(items: Sequence[Item], count: int, blank: Item) -> Iterator[Item]:
    """The items when writing, and as many blanks when reading."""
    return islice(chain(items, repeat(blank)), count)


def place_of(item: object, items: Sequence[object]) -> int:
    """0 for a blank."""
    return items.index(item) if item in items else 0


def one_of(tape: Tape, item: Item, items: Sequence[Item]) -> Item:
    return items[tape.uniform(place_of(item, items), len(items))]


class Urn:
    """Pólya's: each choice makes itself likelier."""

    def __init__(self, tape: Tape, weights: Sequence[int] = EVEN) -> None:
        self._tape, self._weights = tape, list(weights)

    def choose(self, choice: int) -> int:
        choice = self._tape.choose(choice, self._weights)
        self._weights[choice] += STEP
        return choice

    def flag(self, is_set: object) -> bool:
        return bool(self.choose(bool(is_set)))


class Memo(Generic[Value]):
    """An urn of the values so far, with a ball for a new one, which is then spelt out."""

    def __init__(self, tape: Tape, seeds: Mapping[Value, int], novel: int = UNUSUAL) -> None:
        self._tape, self._values, self._weights = tape, list(seeds), [novel, *seeds.values()]
        self._places = {value: place for place, value in enumerate(seeds, 1)}

    def code(self, value: Value, spell: Callable[[Value], Value]) -> Value:
        if place := self._tape.choose(self._places.get(value, 0), self._weights):
            self._weights[place] += STEP
            return self._values[place - 1]
        value = spell(value)
        if len(self._values) < MEMO_VALUES:
            self._places[value] = len(self._weights)
            self._values.append(value)
            self._weights.append(STEP - NOVELTY)
            self._weights[0] += NOVELTY
        else:
            self._weights[0] += STEP
        return value


class Habits(Generic[Value]):
    """An urn over options that vary. A use counts everywhere, and more in its own context."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._uses: Counter[Value] = Counter()
        self._own: defaultdict[Hashable, Counter[Value]] = defaultdict(Counter)

    def choose(
        self, value: Value, options: Sequence[Value], context: Hashable, seeds: Sequence[int] | int
    ) -> Value:
        if not options:
            raise self._tape.refuse("there is nothing to choose from")
        uses, own = self._uses, self._own[context]
        first = [seeds] * len(options) if isinstance(seeds, int) else seeds
        weights = [
            seed + _SHARED_STEP * uses.get(option, 0) + _OWN_STEP * own.get(option, 0)
            for option, seed in zip(options, first, strict=True)
        ]
        value = options[self._tape.choose(place_of(value, options), weights)]
        uses[value] += 1
        own[value] += 1
        return value


class Naturals:
    """Elias's gamma code, learning how long its numbers tend to be."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._longer: defaultdict[int, Urn] = defaultdict(lambda: Urn(tape))

    def code(self, number: int) -> int:
        width = 0
        while self._longer[width].flag(number >> width + 1):
            width += 1
            limits.require_within(width, 4 * limits.WEIGHT_DIGITS, "binary digits in a number")
        return 1 << width | self._tape.digits(number, width)
