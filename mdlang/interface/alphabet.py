"""What a network is fed, and what kind of target it is scored on."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from mdlang import limits
from mdlang.errors import InputError
from mdlang.network import BOUNDARY, Header, Network, Reading, symbol_order

# How a step is given: as a symbol, a bit or a number on each channel, a word of an arithmetic
# expression, a symbol of a string that is read after # and labelled at its end, or a symbol of a
# word that is rewritten: under a fixed alignment, or under the network's own (`Layout`).
Feed = Literal["symbols", "bits", "numbers", "expression", "strings", "words", "rewriting"]
Number = int | Fraction
Vector = tuple[Any, ...]  # whole numbers, unless the feed is of numbers
# A numeric target: for each output a whole number of its last decimal place, or None if unscored.
Row = tuple[int | None, ...]
Targets = Literal["symbols", "bit", "numbers"]
TARGETS: dict[Reading, Targets] = {
    "normalised": "symbols",
    "softmax": "symbols",
    "binary": "bit",
    "numeric": "numbers",
}
ACCEPT = "accept"
NOTHING = "\N{EMPTY SET}"  # the piece of a rewritten word that has no symbols
_INVISIBLE = "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{SOFT HYPHEN}"


@dataclass(frozen=True)
class Alphabet:
    """The tokens of a task, the values that each puts on the inputs, and what is predicted.

    `vectors[token]` has one number for each of `inputs`. Channels match a network's by position,
    symbols by name. `aliases` pair another name that a network may use with that of an input.

    Numbers have no end, so numeric sequences list those that one corpus holds: `tokens` spell its
    distinct steps, and `answers` its distinct targets, each number to the places that count.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    tokens: tuple[str, ...]
    vectors: tuple[Vector, ...]
    targets: Targets = "symbols"
    feed: Feed = "symbols"
    aliases: tuple[tuple[str, str], ...] = ()
    answers: tuple[str, ...] = ()
    lag: int = 0
    backwards: bool = False
    spaced: bool = False

    @staticmethod
    def one_hot(inputs: Iterable[str], outputs: Iterable[str]) -> "Alphabet":
        tokens = tuple(sorted(set(inputs), key=symbol_order))
        vectors = tuple(tuple(int(token == other) for other in tokens) for token in tokens)
        return Alphabet(tokens, tuple(sorted(set(outputs), key=symbol_order)), tokens, vectors)

    @staticmethod
    def of_language(symbols: Iterable[str]) -> "Alphabet":
        """Each symbol, and the boundary, is both read and predicted."""
        every = {BOUNDARY, *symbols}
        require_visible(every)
        return Alphabet.one_hot(every, every)

    @staticmethod
    def of_labels(symbols: Iterable[str], labels: Iterable[str] = ("0", "1")) -> "Alphabet":
        """For labelled strings. The labels 0 and 1 share one output, the chance of accepting."""
        every, classes = {BOUNDARY, *symbols}, set(labels)
        require_visible(every | classes)
        if classes == {"0", "1"}:
            return replace(Alphabet.one_hot(every, [ACCEPT]), targets="bit", feed="strings")
        return replace(Alphabet.one_hot(every, classes), feed="strings")

    @staticmethod
    def of_bits(inputs: tuple[str, ...], output: str) -> "Alphabet":
        """Binary channels. Token number n has bit k of n on channel k, and is spelt that way."""
        width = range(len(inputs))
        vectors = tuple(tuple(n >> k & 1 for k in width) for n in range(2 ** len(inputs)))
        tokens = tuple("".join(map(str, vector)) for vector in vectors)
        return Alphabet(inputs, (output,), tokens, vectors, "bit", "bits")

    @property
    def numeric(self) -> bool:
        return self.targets == "numbers"

    @property
    def has_channels(self) -> bool:
        return self.feed in ("bits", "numbers")

    @property
    def labelled(self) -> bool:
        """Whether each string is read after token 0, which is #, and scored at its last step."""
        return self.feed == "strings"

    @property
    def recognises(self) -> bool:
        """Whether its one output is the chance of accepting the string."""
        return self.labelled and self.targets == "bit"

    @property
    def added_steps(self) -> int:
        """How many steps of an example are not the sequence's own."""
        if self.feed == "words":
            return self.lag + (NOTHING in self.outputs)
        return int(self.labelled or self.predicts)

    @property
    def readings(self) -> list[Reading]:
        """Those that fit the targets; the first is the default."""
        if self.feed == "rewriting":
            return ["softmax", "normalised"]
        return [reading for reading, targets in TARGETS.items() if targets == self.targets]

    @property
    def classes(self) -> tuple[str, ...]:
        """What a target indexes, unless the output is numeric."""
        return ("0", "1") if self.targets == "bit" else self.outputs

    @cached_property
    def predicts(self) -> bool:
        """Whether this is a language, in which the target is the next token and token 0 is #."""
        is_symbolic = self.feed == "symbols" and not self.numeric
        return is_symbolic and self.tokens == self.outputs and self.tokens[0] == BOUNDARY

    @cached_property
    def token_of(self) -> dict[str, int]:
        """Each token by its spelling. A channel's name spells the token that sets it alone."""
        named = {name: 2**k for k, name in enumerate(self.inputs)} if self.feed == "bits" else {}
        return _numbered(self.tokens) | named

    @cached_property
    def class_of(self) -> dict[str, int]:
        return _numbered(self.classes)

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        return tuple(
            tuple(None if n == "null" else int(n.replace(".", "")) for n in answer.split(","))
            for answer in self.answers
        )

    @cached_property
    def places(self) -> tuple[tuple[int, ...], ...]:
        """The decimal places of each number of `rows`."""
        return tuple(tuple(map(places_of, answer.split(","))) for answer in self.answers)

    @cached_property
    def decimals(self) -> int:
        """The most places of any target."""
        return max(map(max, self.places), default=0)

    def scales(self, target: int) -> tuple[int, ...]:
        """What each output is multiplied by, to be rounded and compared with `row`."""
        return tuple([10**n for n in self.places[target]]) if self.answers else (1,)

    def row(self, target: int) -> Row:
        """What a numeric target stands for. In arithmetic it is the number itself."""
        return self.rows[target] if self.answers else (target,)

    def target_name(self, target: int) -> str:
        if self.answers:
            return self.answers[target]
        return str(target) if self.numeric else self.classes[target]

    def stated(self, header: Header) -> Header:
        """A header with the `inputs` line that a network for this alphabet needs, if any."""
        implied = "numbers" if self.numeric else "symbols"
        if self.feed == "bits" or self.feed == "expression" or self.feed == implied:
            return header
        return replace(
            header, inputs=self.feed, lag=self.lag, backwards=self.backwards, spaced=self.spaced
        )

    def vectors_for(self, network: Network) -> tuple[Vector, ...]:
        """`vectors` in the order of a network's inputs. Refuses a network that does not fit."""
        if (TARGETS[network.reading] == "numbers") != self.numeric:
            verb = "add" if self.numeric else "remove"
            raise InputError(
                f"the network's outputs are {network.reading}, and the task's {self.readings[0]}",
                mend=f"{verb} the line `outputs numeric`",
            )
        inputs = tuple(dict(self.aliases).get(symbol, symbol) for symbol in network.inputs)
        _require_match("input", inputs, self.inputs, self.has_channels)
        by_place = self.numeric or len(self.outputs) == 1
        _require_match("output", network.outputs, self.outputs, by_place)
        if self.feed == "numbers":  # exactly, where `vectors` has them rounded to float64
            return tuple(tuple(map(_exactly, token.split(","))) for token in self.tokens)
        if self.feed == "bits":
            return self.vectors
        order = [self.inputs.index(symbol) for symbol in inputs]
        return tuple(tuple(vector[place] for place in order) for vector in self.vectors)


def require_visible(symbols: Iterable[str]) -> None:
    for letter in sorted(set("".join(symbols))):
        if letter in _INVISIBLE or unicodedata.category(letter) == "Cc":
            message = f"the invisible character U+{ord(letter):04X} cannot be in a symbol"
            raise InputError(message, mend="remove it, and save the file as UTF-8")


def gather(seen: set[str], symbols: Sequence[str]) -> None:
    """Add the symbols of some data to those that were seen before."""
    if not seen.issuperset(symbols):
        require_visible(symbols)
        seen.update(symbols)
        limits.require_within(len(seen), limits.SYMBOLS, "symbols")


def places_of(numeral: str) -> int:
    return len(numeral.partition(".")[2])


def _exactly(numeral: str) -> Number:
    return Fraction(numeral) if "." in numeral else int(numeral)


def _numbered(symbols: Iterable[str]) -> dict[str, int]:
    return {unicodedata.normalize("NFC", symbol): n for n, symbol in enumerate(symbols)}


def _require_match(role: str, has: tuple[str, ...], needs: tuple[str, ...], by_place: bool) -> None:
    if by_place:
        if len(has) != len(needs):
            raise InputError(f"the task has {len(needs)} {role}s, and the network {len(has)}")
    elif missing := [symbol for symbol in needs if symbol not in has]:
        raise InputError(f"the network has no {role} for the symbol {missing[0]!r}")
    elif extra := [symbol for symbol in has if symbol not in needs]:
        raise InputError(f"the network's {role} {extra[0]!r} is not a symbol of the task")
