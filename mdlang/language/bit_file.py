"""A stored bit string: a text header with all that the decoder shares, then the bits."""

import os
import re
from dataclasses import replace
from pathlib import Path

from mdlang import limits
from mdlang.codes import decode, encode, fields, itemised
from mdlang.errors import InputError, Place
from mdlang.files import read_text
from mdlang.language.header import (
    Directive,
    by_keyword,
    check_version,
    directive_text,
    format_of,
    header_lines,
    read_directive,
    read_header,
)
from mdlang.language.lines import Line, check_sizes, is_remark, split_lines
from mdlang.language.reader import unknown_line
from mdlang.language.syntax import brief
from mdlang.language.words import check_symbols
from mdlang.network import Code, Network, Table

_KEYWORDS = ("bits", "symbols", "task", "code", "inputs", "outputs")
_ROW = 100
_STARTS_BITS = re.compile(r"\s*+[01]")
_NOT_A_BIT = re.compile(r"[^01\s]")


def to_bit_file(network: Network, code: Code, by_field: bool = False) -> str:
    """With `by_field`, each field has a line and a comment that says what it means."""
    bits = encode(network, code)
    if by_field:
        parts = itemised(network, code)
        rows = [f"{field.bits:15} # {field.meaning}" for field in fields(network, code)]
        rows += ["", "# " + ", ".join(f"{part} {count:,}" for part, count in parts.items())]
    else:
        rows = [bits[start : start + _ROW] for start in range(0, len(bits), _ROW)]
    symbols = Table((("inputs", network.inputs), ("outputs", network.outputs)))
    header = replace(network.header, code=code)
    lines = [
        f"bits {format_of(header)}",
        directive_text("symbols", "", symbols),
        *header_lines(header),
        "",
        *rows,
        f"# {len(bits):,} bits",
    ]
    return "".join(f"{line}\n" for line in lines)


def load_bit_file(path: str | os.PathLike[str]) -> Network:
    return parse_bit_file(read_text(Path(path), limits.NETWORK_BYTES), os.fspath(path))


def parse_bit_file(text: str, file: str = "<text>") -> Network:
    lines = [line for line in split_lines(text, file) if not is_remark(line)]
    start = next((n for n, line in enumerate(lines) if _STARTS_BITS.match(line.text)), len(lines))
    try:
        found = _directives(lines[:start])
        header, symbols = read_header(found.values()), found["symbols"]
        for key, _ in symbols.settings.entries:
            symbols.choose(key, ("inputs", "outputs"), "key")
        inputs, outputs = symbols.texts("inputs"), symbols.texts("outputs")
        check_symbols(inputs, outputs)
        bits = "".join(map(_bits, lines[start:]))
        return decode(bits, inputs, outputs, header.code or Code(), header)
    except InputError as error:
        raise error.at(Place(file)) from None


def _directives(lines: list[Line]) -> dict[str, Directive]:
    if not lines or lines[0].keyword != "bits":
        mend = "`mdlang encode` writes these files, which start with a line such as: bits 1"
        raise InputError("not a stored bit string", lines[0].place(1) if lines else None, mend)
    check_sizes(lines)
    check_version(read_directive(lines[0]))
    if stray := next((line for line in lines if line.keyword not in _KEYWORDS), None):
        raise unknown_line(stray, _KEYWORDS)
    found = by_keyword(map(read_directive, lines))
    for keyword in ("symbols", "code"):
        if keyword not in found:
            raise InputError(f"the header has no {keyword} line, and the bits need it")
    return found


def _bits(line: Line) -> str:
    digits = line.text.partition("#")[0]
    if stray := _NOT_A_BIT.search(digits):
        raise InputError(f"{brief(stray[0])} is not a bit", line.place(stray.start() + 1))
    return "".join(digits.split())
