"""JSON Lines of `{"input": [...], "target": [...]}`, whose steps are numbers or symbols."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn, cast

from mdlang import limits
from mdlang.corpus.data import Example
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet, Number, Row, require_visible
from mdlang.interface.numbers import as_decimal, channel_names, read_number, step_name, with_steps
from mdlang.interface.symbols import look_up

Numbers = tuple[Number | None, ...]
Step = str | Numbers
SHAPE = 'write each line as {"input": [3, 1], "target": [null, 4]}'
# Decimal targets are kept to this many digits of the largest, well above float64's noise.
SIGNIFICANT_DIGITS = 9
_read_number = lru_cache(maxsize=4096)(read_number)


class Line(NamedTuple):
    inputs: tuple[Step, ...]
    targets: tuple[Step | None, ...]


def read_line(text: str) -> Line:
    try:
        record = json.loads(
            text,
            parse_int=_read_number,
            parse_float=_read_number,
            parse_constant=_not_finite,
            object_pairs_hook=_folded,
        )
    except json.JSONDecodeError as error:
        message = f"this is not JSON: {error.msg}, at column {error.colno}"
        raise InputError(message, mend=SHAPE) from None
    except RecursionError:
        raise InputError("lists are nested too deeply", mend=SHAPE) from None
    for key in ("input", "target"):
        if not isinstance(record, dict) or key not in record:
            raise InputError(f'this line has no "{key}"', mend=SHAPE)
    given, wanted = record["input"], record["target"]
    if not isinstance(given, list) or not given:
        raise InputError("the input is not a list of one or more steps", mend=SHAPE)
    if type(wanted) in (int, Fraction):
        wanted = [*[None] * (len(given) - 1), wanted]
    if not isinstance(wanted, list):
        raise InputError("the target is not a list of steps", mend=SHAPE)
    if len(wanted) != len(given):
        message = f"the input has {len(given)} steps, and the target {len(wanted)}"
        raise InputError(message, mend="give a target for each step, or null for none")
    inputs = tuple(map(_step, given))
    if any(step is None or (isinstance(step, tuple) and None in step) for step in inputs):
        raise InputError("an input cannot be null")
    return Line(cast(tuple[Step, ...], inputs), tuple(map(_step, wanted)))


def _not_finite(word: str) -> NoReturn:
    raise InputError(f"{word} is not a number", mend="a target that is not known is null")


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = {key.strip().lower().removesuffix("s"): value for key, value in pairs}
    if len(record) < len(pairs):
        raise InputError("a key is given twice")
    return record


def _step(value: Any) -> Step | None:
    if value is None or (isinstance(value, str) and value):
        return value
    numbers = tuple(value) if isinstance(value, list) else (value,)
    if not numbers or any(n is not None and type(n) not in (int, Fraction) for n in numbers):
        raise InputError(
            "a step is a number, a list of numbers or a symbol in quotes",
            mend="write 1 and 0 for true and false" if bool in map(type, numbers) else None,
        )
    return numbers if numbers.count(None) < len(numbers) else None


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


class Coder:
    """The alphabet of a file's steps, which fits `known` if there is one, and its examples."""

    def __init__(self, inputs: Side, targets: Side, known: Alphabet | None) -> None:
        alphabet = known or _own_alphabet(inputs, targets)
        self.rounds = False
        self._tokens: dict[Step, int] = {}
        self._targets: dict[Step | None, int | None] = {None: None}
        if alphabet.feed == "numbers":
            inputs.require(len(alphabet.inputs), "add the line `inputs symbols` to the network")
            alphabet = with_steps(alphabet, cast(list[tuple[Number, ...]], inputs.numbers))
        if alphabet.has_channels:
            self._tokens = {vector: token for token, vector in enumerate(alphabet.vectors)}
        if alphabet.numeric:
            targets.require(len(alphabet.outputs), "write the numbers without quotes")
            decimals, self.rounds = _decimals(n for row in targets.numbers for n in row if n)
            rows = {step: _row(step, decimals) for step in targets.numbers}
            place = {row: index for index, row in enumerate(dict.fromkeys(rows.values()))}
            self._targets.update((step, place[row]) for step, row in rows.items())
            alphabet = replace(alphabet, rows=tuple(place), decimals=decimals)
        self.alphabet = alphabet

    def example(self, line: Line) -> Example:
        for step in dict.fromkeys(line.inputs):
            if step not in self._tokens:
                (self._tokens[step],) = look_up([_name(step)], self.alphabet.token_of)
        for target in dict.fromkeys(line.targets):
            if target is not None and target not in self._targets:
                (self._targets[target],) = look_up([_name(target)], self.alphabet.class_of)
        tokens = tuple(map(self._tokens.__getitem__, line.inputs))
        return Example(tokens, tuple(map(self._targets.__getitem__, line.targets)))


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


def _decimals(numbers: Iterable[Number]) -> tuple[int, bool]:
    """The decimal places that targets are kept to, and whether any has more."""
    written = [as_decimal(number) for number in set(numbers)]
    most = max((-int(number.as_tuple().exponent) for number in written), default=0)
    largest = max((number.adjusted() + 1 for number in written), default=0)
    kept = max(0, min(most, SIGNIFICANT_DIGITS - largest))
    return kept, kept < most


def _row(numbers: Numbers, decimals: int) -> Row:
    return tuple(None if n is None else (2 * n * 10**decimals + 1) // 2 for n in numbers)


def needs_json(alphabet: Alphabet) -> bool:
    """Whether no other format can say a corpus."""
    return alphabet.feed == "numbers" or bool(alphabet.rows)


def line_of(example: Example, alphabet: Alphabet) -> str:
    def listed(names: Sequence[str | None], are_numbers: bool) -> Iterator[str]:
        for name in names:
            if name is None or not are_numbers:
                yield json.dumps(name, ensure_ascii=False)
            else:
                yield f"[{name.replace(',', ', ')}]" if "," in name else name

    given = listed([alphabet.tokens[t] for t in example.tokens], alphabet.feed == "numbers")
    names = [None if t is None else alphabet.target_name(t) for t in example.targets]
    wanted = listed(names, alphabet.numeric)
    return f'{{"input": [{", ".join(given)}], "target": [{", ".join(wanted)}]}}'
