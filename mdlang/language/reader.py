"""Text to a network."""

import operator
import os
from collections.abc import Iterable
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mdlang import limits
from mdlang.errors import InputError, Place, did_you_mean
from mdlang.files import read_text
from mdlang.language.equations import OUTSIDE, Equation, read_equation
from mdlang.language.header import KEYWORDS, Directive, check_version, read_directive, read_header
from mdlang.language.lines import Line, check_sizes, split_lines
from mdlang.language.syntax import brief
from mdlang.language.words import quoted
from mdlang.network import ROLES, Edge, ForwardCycleError, Header, Network

# Text is a comment line, or empty for a blank one.
Statement: TypeAlias = Equation | Directive | str


class Document(NamedTuple):
    statements: list[Statement]
    network: Network


def parse(text: str, file: str = "<text>") -> Network:
    """The network that a text describes. `file` is the name that errors give."""
    return read_document(text, file).network


def load(path: str | os.PathLike[str]) -> Network:
    """The network in a .mdl file."""
    if Path(path).suffix.lower() == ".toml":
        raise InputError("this is a task file, where a network is due", Place(os.fspath(path)))
    return parse(read_text(Path(path), limits.NETWORK_BYTES), os.fspath(path))


def read_document(text: str, file: str) -> Document:
    lines = split_lines(text, file)
    check_sizes(lines)
    # A later format may have lines that this one cannot parse.
    if version := next((line for line in lines if line.keyword == "format"), None):
        check_version(read_directive(version))
    statements = [_statement(line) for line in lines]
    header = read_header(item for item in statements if isinstance(item, Directive))
    equations = [
        (line, item)
        for line, item in zip(lines, statements, strict=True)
        if isinstance(item, Equation)
    ]
    return Document(statements, _linked(equations, header, file))


def is_remark(line: Line) -> bool:
    return line.text.lstrip()[:1] in ("", "#")


def unknown_line(line: Line, keywords: tuple[str, ...]) -> InputError:
    start = len(line.text) - len(line.text.lstrip())
    word = line.text.split(maxsplit=1)[0]
    message = f"a line cannot start with {brief(word)}"
    return InputError(message, line.place(start + 1), did_you_mean(word, keywords))


def _statement(line: Line) -> Statement:
    if line.keyword in ROLES:
        return read_equation(line)
    if line.keyword in KEYWORDS:
        return read_directive(line)
    if is_remark(line):
        return line.text.strip()
    error = unknown_line(line, (*ROLES, *KEYWORDS))
    if line.text.lstrip()[0] in "+-":
        error = InputError(error.message, error.place, "keep a unit's expression on one line")
    elif line.text.lower().partition("=")[0].strip() == line.keyword and "=" in line.text:
        error = InputError(error.message, error.place, "put input, output or unit before it")
    raise error


def _linked(equations: list[tuple[Line, Equation]], header: Header, file: str) -> Network:
    numbers = _numbered(equations)
    edges = []
    for target, (line, equation) in enumerate(equations):
        for term in equation.terms:
            if term.source is None or term.source == OUTSIDE:
                continue
            if term.source not in numbers:
                mend = did_you_mean(term.source, _alike(term.source, numbers))
                raise InputError(f"unknown name {term.source}", line.place(term.column), mend)
            edges.append(Edge(numbers[term.source], target, term.recurrent, term.weight))
    try:
        return Network.build([equation.unit for _, equation in equations], edges, header)
    except ForwardCycleError as cycle:
        line, equation = equations[numbers[cycle.names[1]]]
        closing = next(t for t in equation.terms if t.source == cycle.names[0] and not t.recurrent)
        raise cycle.at(line.place(closing.column)) from None
    except InputError as error:
        raise error.at(Place(file)) from None


def _alike(word: str, names: Iterable[str]) -> list[str]:
    """A short list, since weighing every name of a large network as a mend would take long."""
    return nlargest(200, names, key=lambda name: sum(map(operator.eq, word, name)))


def _numbered(equations: list[tuple[Line, Equation]]) -> dict[str, int]:
    """Each name's place among the equations."""
    numbers: dict[str, int] = {}
    symbols: dict[tuple[str, str], int] = {}
    for number, (line, (unit, *_)) in enumerate(equations):
        first, repeated = numbers.setdefault(unit.name, number), f"the name {unit.name}"
        if first == number and unit.symbol:
            first = symbols.setdefault((unit.role, unit.symbol), number)
            repeated = f"the {unit.role} symbol {brief(quoted(unit.symbol))}"
        if first != number:
            column = len(line.text) - len(line.text.split(maxsplit=1)[1]) + 1
            mend = f"it is first used on line {equations[first][0].number}"
            raise InputError(f"{repeated} is repeated", line.place(column), mend)
    return numbers
