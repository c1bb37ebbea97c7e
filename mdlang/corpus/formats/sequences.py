"""JSON Lines of `{"input": [...], "target": [...]}`, whose steps are numbers or symbols."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from mdlang import limits
from mdlang.corpus.data import Corpus, Example, merged
from mdlang.corpus.formats.steps import Line, Numbers, Step, checked
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet, Number, require_visible
from mdlang.interface.numbers import Precision, channel_names, step_name, with_answers, with_steps
from mdlang.interface.symbols import listed, look_up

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
                before = f"those before it are each {_kind(self.width)}"
                raise InputError(f"one {self.name} here is {_kind(width)}, and {before}")
            self.width, self.steps[step] = width, None
            if isinstance(step, str):
                require_visible([step])
            limits.require_within(width or len(self.steps), limits.SYMBOLS, f"{self.name}s")

    @property
    def names(self) -> list[str]:
        """The steps as symbols, for a network that takes numbers as such."""
        return [_name(step) for step in self.steps]

    @property
    def numbers(self) -> list[Numbers]:
        return cast(list[Numbers], list(self.steps))

    def require(self, width: int, mend: str) -> None:
        if self.width != width:
            has = f"each {self.name} is {_kind(self.width)}"
            mend = mend if self.width == 0 else "give a number for each, in order"
            raise InputError(f"{has}, and the network or task has {_kind(width)}", mend=mend)


def _kind(width: int | None) -> str:
    return "a symbol" if not width else "a number" if width == 1 else f"{width} numbers"


def _name(step: Step) -> str:
    return step if isinstance(step, str) else step_name(n for n in step if n is not None)


class _Coder:
    """The alphabet of a file's steps, which fits `known` if there is one, and its examples."""

    def __init__(self, inputs: Side, targets: Side, known: Alphabet | None) -> None:
        alphabet = known or _own_alphabet(inputs, targets)
        if alphabet.feed == "words" and alphabet.added_steps > alphabet.lag:
            raise InputError(
                "this network rewrites words", mend="give a word, a tab and its result"
            )
        self.told = Precision("", ())
        self._tokens: dict[Step, int] = {}
        self._targets: dict[Step | None, int | None] = {None: None}
        if alphabet.feed == "numbers":
            inputs.require(len(alphabet.inputs), "add the line `inputs symbols` to the network")
            alphabet = with_steps(alphabet, cast(list[tuple[Number, ...]], inputs.numbers))
        if alphabet.feed == "bits":
            self._tokens = {vector: token for token, vector in enumerate(alphabet.vectors)}
        if alphabet.numeric:
            targets.require(len(alphabet.outputs), "write the numbers without quotes")
            alphabet, indices, self.told = with_answers(alphabet, targets.numbers)
            self._targets.update(zip(targets.numbers, indices, strict=True))
        self.alphabet = alphabet

    def example(self, line: Line) -> Example:
        for step in dict.fromkeys(line.inputs):
            if step not in self._tokens:
                (self._tokens[step],) = look_up([_name(step)], self.alphabet.token_of)
        for target in dict.fromkeys(line.targets):
            if target is not None and target not in self._targets:
                (self._targets[target],) = look_up([_name(target)], self.alphabet.class_of)
        before = (0,) * self.alphabet.labelled
        tokens = (*before, *map(self._tokens.__getitem__, line.inputs), *[0] * self.alphabet.lag)
        waits = (None,) * (len(tokens) - len(line.inputs))
        return Example(tokens, (*waits, *map(self._targets.__getitem__, line.targets)))


class Sequences(NamedTuple):
    """`examples` has one for each row, in order, and `notes` say how they were read."""

    alphabet: Alphabet
    examples: list[Example]
    notes: list[str]

    @property
    def corpus(self) -> Corpus:
        return merged([Corpus(self.alphabet, tuple(self.examples))])


def sequences_of(rows: Iterable[tuple[Place, Any, Any]], known: Alphabet | None) -> Sequences:
    """Read inputs and targets: those of `decoded`, or Python's lists, arrays and floats.

    The alphabet lists the numbers of these rows, so it is not `known` itself, but fits it.
    """
    lines: list[tuple[Place, Line]] = []
    inputs, targets, steps, place = Side("input"), Side("target"), 0, None
    try:
        for place, given, wanted in rows:
            lines.append((place, line := checked(given, wanted)))
            inputs.add(line.inputs)
            targets.add(line.targets)
            steps += len(line.inputs) * max(1, (inputs.width or 0) + (targets.width or 0))
            limits.require_within(steps, MOST_NUMBERS, "numbers and symbols in sequences")
        place = lines[0][0] if lines else None
        if not targets.steps:
            raise InputError("the corpus has no step to score")
        coder, examples = _Coder(inputs, targets, known), []
        for place, line in lines:  # noqa: B007 (an error names it)
            examples.append(coder.example(line))
    except InputError as error:
        raise (error.at(place) if place else error) from None
    return Sequences(coder.alphabet, examples, list(_notes(coder, len(examples))))


def _notes(coder: _Coder, count: int) -> Iterator[str]:
    alphabet = coder.alphabet
    given = f"the symbols {listed(alphabet.tokens)}"
    if alphabet.has_channels:
        given = f"numbers for {listed(alphabet.inputs)}"
    wanted = f"the symbols {listed(alphabet.classes)}"
    if alphabet.numeric:
        wanted = coder.told.summary
    yield f"read {count:,} sequences; the inputs are {given}, and the targets {wanted}"
    sides = alphabet.tokens * (not alphabet.has_channels), alphabet.classes * (not alphabet.numeric)
    if any(len(side) > _FEW_NUMERALS and all(map(_NUMERAL.fullmatch, side)) for side in sides):
        yield "numbers in quotes are symbols, with no order or size; remove the quotes for numbers"
    yield from coder.told.notes


def _own_alphabet(inputs: Side, targets: Side) -> Alphabet:
    if not targets.width and len(targets.steps) < 2:
        raise InputError("there is nothing to predict: every target is the same symbol")
    alphabet = Alphabet.one_hot(
        () if inputs.width else inputs.names, () if targets.width else targets.names
    )
    if inputs.width:
        alphabet = replace(alphabet, inputs=channel_names("x", inputs.width), feed="numbers")
    if targets.width:
        alphabet = replace(alphabet, outputs=channel_names("y", targets.width), targets="numbers")
    return alphabet


def needs_json(alphabet: Alphabet) -> bool:
    """Whether no other format can say a corpus."""
    return alphabet.feed == "numbers" or bool(alphabet.answers)


def line_of(example: Example, alphabet: Alphabet) -> str:
    def written(names: Sequence[str | None], are_numbers: bool) -> Iterator[str]:
        for name in names:
            if name is None or not are_numbers:
                yield json.dumps(name, ensure_ascii=False)
            else:
                yield f"[{name.replace(',', ', ')}]" if "," in name else name

    given = written([alphabet.tokens[t] for t in example.tokens], alphabet.feed == "numbers")
    names = [None if t is None else alphabet.target_name(t) for t in example.targets]
    wanted = written(names, alphabet.numeric)
    return f'{{"input": [{", ".join(given)}], "target": [{", ".join(wanted)}]}}'
