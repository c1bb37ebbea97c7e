"""The alphabet of sequences with a target for each step: a symbol, a number or several."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.alignment import Steps
from mdlang.interface.alphabet import Alphabet, Number, require_visible
from mdlang.interface.numbers import Precision, channel_names, step_name, with_answers, with_steps
from mdlang.interface.symbols import listed, look_up

Values = tuple[Number | None, ...]
Step = str | Values
MOST_NUMBERS = 3_000_000
_NUMERAL, _FEW_NUMERALS = re.compile(r"-?\d+(\.\d+)?"), 2


@dataclass
class Side:
    """The distinct inputs, or targets, of a file. `width` is 0 for symbols."""

    name: str
    width: int | None = None
    steps: dict[Step, None] = field(default_factory=dict)

    def add(self, steps: Iterable[Step | None]) -> None:
        for step in steps:
            if step is None or step in self.steps:
                continue
            width = 0 if isinstance(step, str) else len(step)
            if self.width not in (None, width):
                before = f"those before it are each {_described(self.width)}"
                raise InputError(f"one {self.name} here is {_described(width)}, and {before}")
            self.width, self.steps[step] = width, None
            if isinstance(step, str):
                require_visible([step])
            limits.require_within(width or len(self.steps), limits.SYMBOLS, f"{self.name}s")

    @property
    def symbols(self) -> list[str]:
        return [] if self.width else list(map(name_of, self.steps))

    def numbers(self, width: int, mend: str) -> list[Values]:
        if self.width != width:
            has = f"each {self.name} is {_described(self.width)}"
            mend = mend if self.width == 0 else "give a number for each, in order"
            raise InputError(f"{has}, and the network or task has {_described(width)}", mend=mend)
        return cast(list[Values], list(self.steps))


class Inventory:
    """It meets every sequence of a corpus, then gives their alphabet, and then their tokens."""

    def __init__(self) -> None:
        self._inputs, self._targets, self._size = Side("input"), Side("target"), 0
        self._tokens: dict[Step, int] = {}
        self._answers: dict[Step | None, int | None] = {None: None}
        self._precision = Precision("", ())

    def meet(self, inputs: Sequence[Step], targets: Sequence[Step | None]) -> None:
        self._inputs.add(inputs)
        self._targets.add(targets)
        width = (self._inputs.width or 0) + (self._targets.width or 0)
        self._size += len(inputs) * max(1, width)
        limits.require_within(self._size, MOST_NUMBERS, "numbers and symbols in sequences")

    def alphabet(self, known: Alphabet | None, shares_precision: bool) -> Alphabet:
        inputs, targets = self._inputs, self._targets
        if not targets.steps:
            raise InputError("the corpus has no step to score")
        alphabet = known or Alphabet.one_hot(inputs.symbols, targets.symbols)
        if inputs.width and not known:
            alphabet = replace(alphabet, inputs=channel_names("x", inputs.width), feed="numbers")
        if targets.width and not known:
            outputs = channel_names("y", targets.width)
            alphabet = replace(alphabet, outputs=outputs, targets="numbers")
        if alphabet.feed == "numbers":
            mend = "add the line `inputs symbols` to the network"
            steps = inputs.numbers(len(alphabet.inputs), mend)
            alphabet = with_steps(alphabet, cast(list[tuple[Number, ...]], steps))
        if alphabet.feed == "bits":
            self._tokens = {vector: token for token, vector in enumerate(alphabet.vectors)}
        if alphabet.numeric:
            wanted = targets.numbers(len(alphabet.outputs), "write the numbers without quotes")
            alphabet, indices, self._precision = with_answers(alphabet, wanted, shares_precision)
            self._answers.update(zip(wanted, indices, strict=True))
        return alphabet

    def steps(
        self, inputs: Sequence[Step], targets: Sequence[Step | None], alphabet: Alphabet
    ) -> Steps:
        for step in dict.fromkeys(inputs):
            if step not in self._tokens:
                (self._tokens[step],) = look_up([name_of(step)], alphabet.token_of)
        for target in dict.fromkeys(targets):
            if target is not None and target not in self._answers:
                (self._answers[target],) = look_up([name_of(target)], alphabet.class_of)
        before = (0,) if alphabet.labelled else ()
        tokens = (*before, *map(self._tokens.__getitem__, inputs), *[0] * alphabet.lag)
        waits = (None,) * (len(tokens) - len(inputs))
        return tokens, (*waits, *map(self._answers.__getitem__, targets))

    def summary(self, alphabet: Alphabet) -> str:
        given = f"the symbols {listed(alphabet.tokens)}"
        if alphabet.has_channels:
            given = f"numbers for {listed(alphabet.inputs)}"
        wanted = self._precision.summary or f"the symbols {listed(alphabet.classes)}"
        return f"the inputs are {given}, and the targets {wanted}"

    def notes(self) -> Iterator[str]:
        sides = self._inputs.symbols, self._targets.symbols
        if any(len(side) > _FEW_NUMERALS and all(map(_NUMERAL.fullmatch, side)) for side in sides):
            yield "numbers in quotes are symbols, with no order or size; unquote them for numbers"
        yield from self._precision.notes


def _described(width: int | None) -> str:
    return "a symbol" if not width else "a number" if width == 1 else f"{width} numbers"


def name_of(step: Step) -> str:
    return step if isinstance(step, str) else step_name(n for n in step if n is not None)
