"""Sequences with a target for each step, where a step is a symbol, a number or several."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, cast

from mdlang import limits
from mdlang.corpus.cells import Cell, Cells, composed, usable
from mdlang.corpus.data import Example
from mdlang.corpus.kinds.base import Kind
from mdlang.corpus.layout import Layout
from mdlang.corpus.options import FileOptions
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet, Number, require_visible
from mdlang.interface.numbers import (
    Precision,
    channel_names,
    read_number,
    step_name,
    with_answers,
    with_steps,
)
from mdlang.interface.symbols import listed, look_up

Values = tuple[Number | None, ...]
Step = str | Values
MOST_NUMBERS = 3_000_000
_SHAPE = 'write each line as {"input": [3, 1], "target": [null, 4]}'
_NUMERAL, _FEW_NUMERALS = re.compile(r"-?\d+(\.\d+)?"), 2
_read_number = lru_cache(maxsize=4096)(read_number)


class Steps(NamedTuple):
    inputs: tuple[Step, ...]
    targets: tuple[Step | None, ...]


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
        return [] if self.width else list(map(_name, self.steps))

    def numbers(self, width: int, mend: str) -> list[Values]:
        if self.width != width:
            has = f"each {self.name} is {_described(self.width)}"
            mend = mend if self.width == 0 else "give a number for each, in order"
            raise InputError(f"{has}, and the network or task has {_described(width)}", mend=mend)
        return cast(list[Values], list(self.steps))


class Numbers(Kind[Steps]):
    """Its alphabet lists the numbers in this corpus, so it is not `known` itself, but fits it."""

    title = "sequences"

    def __init__(self, layout: Layout, options: FileOptions, known: Alphabet | None) -> None:
        super().__init__(layout, options, known)
        self._inputs, self._targets, self._size = Side("input"), Side("target"), 0
        self._tokens: dict[Step, int] = {}
        self._answers: dict[Step | None, int | None] = {None: None}
        self._precision = Precision("", ())

    @staticmethod
    def fits(alphabet: Alphabet) -> bool:
        return alphabet.feed != "words" or alphabet.added_steps == alphabet.lag

    def _given(self, cells: Cells) -> tuple[Step, ...]:
        if not isinstance(given := usable(self.strings.of(cells)), tuple) or not given:
            raise InputError("the input is not a list of one or more steps", mend=_SHAPE)
        inputs = tuple(map(_step, given))
        if any(step is None or (isinstance(step, tuple) and None in step) for step in inputs):
            raise InputError("an input cannot be null")
        return cast(tuple[Step, ...], inputs)

    def source(self, cells: Cells) -> Sequence[str]:
        return list(map(_name, self._given(cells)))

    def item(self, cells: Cells) -> Steps:
        inputs, wanted = self._given(cells), usable(self.answer(cells))
        if isinstance(wanted, int | Decimal):
            wanted = (*[None] * (len(inputs) - 1), wanted)
        if not isinstance(wanted, tuple):
            raise InputError('this input has no "target" that is a list of steps', mend=_SHAPE)
        if len(wanted) != len(inputs):
            message = f"the input has {len(inputs)} steps, and the target {len(wanted)}"
            raise InputError(message, mend="give a target for each step, or null for none")
        return Steps(inputs, tuple(map(_step, wanted)))

    def meet(self, item: Steps) -> None:
        self._inputs.add(item.inputs)
        self._targets.add(item.targets)
        width = (self._inputs.width or 0) + (self._targets.width or 0)
        self._size += len(item.inputs) * max(1, width)
        limits.require_within(self._size, MOST_NUMBERS, "numbers and symbols in sequences")

    def alphabet(self) -> Alphabet:
        inputs, targets = self._inputs, self._targets
        if not targets.steps:
            raise InputError("the corpus has no step to score")
        alphabet = self.known or Alphabet.one_hot(inputs.symbols, targets.symbols)
        if inputs.width and not self.known:
            alphabet = replace(alphabet, inputs=channel_names("x", inputs.width), feed="numbers")
        if targets.width and not self.known:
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
            is_shared = self.options.precision == "shared"
            alphabet, indices, self._precision = with_answers(alphabet, wanted, is_shared)
            self._answers.update(zip(wanted, indices, strict=True))
        return alphabet

    def example(self, item: Steps, alphabet: Alphabet) -> Example:
        for step in dict.fromkeys(item.inputs):
            if step not in self._tokens:
                (self._tokens[step],) = look_up([_name(step)], alphabet.token_of)
        for target in dict.fromkeys(item.targets):
            if target is not None and target not in self._answers:
                (self._answers[target],) = look_up([_name(target)], alphabet.class_of)
        before = (0,) if alphabet.labelled else ()
        tokens = (*before, *map(self._tokens.__getitem__, item.inputs), *[0] * alphabet.lag)
        waits = (None,) * (len(tokens) - len(item.inputs))
        return Example(tokens, (*waits, *map(self._answers.__getitem__, item.targets)))

    def summary(self, alphabet: Alphabet) -> str:
        given = f"the symbols {listed(alphabet.tokens)}"
        if alphabet.has_channels:
            given = f"numbers for {listed(alphabet.inputs)}"
        wanted = self._precision.summary or f"the symbols {listed(alphabet.classes)}"
        return f"{self.title}; the inputs are {given}, and the targets {wanted}"

    def notes(self, alphabet: Alphabet) -> Iterator[str]:
        sides = self._inputs.symbols, self._targets.symbols
        if any(len(side) > _FEW_NUMERALS and all(map(_NUMERAL.fullmatch, side)) for side in sides):
            yield "numbers in quotes are symbols, with no order or size; unquote them for numbers"
        yield from self._precision.notes


def _described(width: int | None) -> str:
    return "a symbol" if not width else "a number" if width == 1 else f"{width} numbers"


def _name(step: Step) -> str:
    return step if isinstance(step, str) else step_name(n for n in step if n is not None)


def _step(cell: Cell) -> Step | None:
    if isinstance(cell, str) and cell:
        return composed(cell)
    values = tuple(map(_number, (cell or ("",)) if isinstance(cell, tuple) else (cell,)))
    return values if values.count(None) < len(values) else None


def _number(cell: Cell) -> Number | None:
    if type(cell) in (int, Decimal):
        return _read_number(str(cell))
    if usable(cell) is not None:
        mend = "write 1 and 0 for true and false" if isinstance(cell, bool) else None
        raise InputError("a step is a number, a list of numbers or a symbol in quotes", mend=mend)
    return None
