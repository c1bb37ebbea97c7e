"""Text to a network."""

import os
import re
import warnings
from pathlib import Path
from typing import NamedTuple

from mdlang import limits
from mdlang.errors import InputError, Place, did_you_mean
from mdlang.files import read_text
from mdlang.garbage import uncollected
from mdlang.language.clauses import FILE_KEYWORDS, MACHINE_KEYWORDS, read_clause
from mdlang.language.equations import read_equation
from mdlang.language.families import is_family, read_family
from mdlang.language.header import Directive, check_version, read_directive, read_header
from mdlang.language.lines import HEADER_KEYWORDS, Line, check_sizes, is_remark, split_lines
from mdlang.language.linker import Statement, linked
from mdlang.language.syntax import brief
from mdlang.network import ROLES, Network
from mdlang.parts import Composed

_MOVE_ON_EVERY_SYMBOL = re.compile(r"\s*+symbols\b\s*+($|[#:]|->|(if|end)\b)", re.IGNORECASE)
_MOVE_ON_BARE_BOUNDARY = re.compile(r"\s*+#\s*+(:\s*+odds\b|->\s*+\w++\s*+$)", re.IGNORECASE)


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
    network = parse(read_text(Path(path), limits.NETWORK_BYTES), os.fspath(path))
    for name in network.parts.idle_machines() if isinstance(network, Composed) else ():
        message = f"{name} predicts nothing, says nothing and is not read"
        warnings.warn(f"{path}: {message}; write `end`, odds, `accept` or `say`", stacklevel=2)
    return network


@uncollected()
def read_document(text: str, file: str) -> Document:
    lines = split_lines(text, file)
    check_sizes(lines)
    # A later format may have lines that this one cannot parse.
    if version := next((line for line in lines if line.keyword == "format"), None):
        check_version(read_directive(version))
    statements = _statements(lines)
    header = read_header(item for item in statements if isinstance(item, Directive))
    try:
        return Document(statements, linked(zip(lines, statements, strict=True), header))
    except InputError as error:
        raise error.at(Place(file)) from None


def unknown_line(line: Line, keywords: tuple[str, ...]) -> InputError:
    start = len(line.text) - len(line.text.lstrip())
    word = line.text.split(maxsplit=1)[0]
    message = f"a line cannot start with {brief(word)}"
    return InputError(message, line.place(start + 1), did_you_mean(word, keywords))


def _statements(lines: list[Line]) -> list[Statement]:
    """A machine runs to the next line that starts with a keyword from outside machines."""
    statements: list[Statement] = []
    in_machine = False
    for line in lines:
        if in_machine and _MOVE_ON_EVERY_SYMBOL.match(line.text):
            statements.append(read_clause(line._replace(keyword="")))
            continue
        if line.keyword in FILE_KEYWORDS:
            in_machine = line.keyword == "machine"
        statements.append(_statement(line, in_machine))
    return statements


def _statement(line: Line, in_machine: bool) -> Statement:
    if line.keyword in ROLES:
        return read_family(line) if is_family(line) else read_equation(line)
    if line.keyword in HEADER_KEYWORDS:
        return read_directive(line)
    if in_machine and _MOVE_ON_BARE_BOUNDARY.match(line.text):
        mend = "write `end` for the end of a string"
        raise InputError("# starts a comment, so this would be no move", line.place(), mend)
    if is_remark(line):
        return line.text.strip()
    if in_machine or line.keyword in FILE_KEYWORDS:
        return read_clause(line)
    error = unknown_line(line, FILE_KEYWORDS)
    if line.text.lstrip()[0] in "+-":
        error = InputError(error.message, error.place, "keep a unit's expression on one line")
    elif line.text.lower().partition("=")[0].strip() == line.keyword and "=" in line.text:
        error = InputError(error.message, error.place, "put input, output or unit before it")
    elif line.keyword in MACHINE_KEYWORDS or "->" in line.text:
        mend = "it belongs under a line `machine NAME`, with only that machine's lines between"
        error = InputError(error.message, error.place, mend)
    raise error
