"""Networks as JSON, in the shape of the published records."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from mdlang import limits
from mdlang.codes import check_code, check_digits
from mdlang.errors import InputError, Place, did_you_mean
from mdlang.files import read_text
from mdlang.language.header import header_lines, read_directive, read_header
from mdlang.language.lines import HEADER_KEYWORDS, MOST_PIECES, check_sizes, is_remark, split_lines
from mdlang.language.reader import unknown_line
from mdlang.language.syntax import brief
from mdlang.language.words import check_name, check_symbols, one_of, quoted
from mdlang.names import plain_units
from mdlang.network import ACTIVATIONS, Code, Edge, Header, Network, Unit, Weight
from mdlang.parts import expanded

_Positive = Annotated[int, msgspec.Meta(ge=1)]
_Triple = tuple[Literal[1, -1], _Positive, _Positive]


class _Unit(msgspec.Struct, forbid_unknown_fields=True):
    id: int
    activation: str
    combine: str
    bias: _Triple | None


class _Edge(msgspec.Struct, forbid_unknown_fields=True, rename={"source": "from", "target": "to"}):
    source: int
    target: int
    recurrent: bool
    weight: _Triple


class _Case(msgspec.Struct):
    """Other keys, such as a record's bits and corpus, say nothing of the network."""

    inputs: list[str]
    outputs: list[str]
    units: list[_Unit]
    edges: list[_Edge]
    names: list[str] | None = None
    header: list[str] = []
    allowed_activations: list[str] | None = None


def to_json(network: Network) -> dict[str, Any]:
    return {
        "inputs": list(network.inputs),
        "outputs": list(network.outputs),
        "units": [
            {
                "id": number,
                "activation": unit.activation,
                "combine": "product" if unit.product else "sum",
                "bias": _triple(unit.bias) if unit.bias else None,
            }
            for number, unit in enumerate(network.units)
        ],
        "edges": [
            {
                "from": e.source,
                "to": e.target,
                "recurrent": e.recurrent,
                "weight": _triple(e.weight),
            }
            for e in network.edges
        ],
        "names": [unit.name for unit in network.units],
        "header": header_lines(expanded(network).header),
    }


def _triple(weight: Weight) -> list[int]:
    return [weight.sign, weight.numerator, weight.denominator]


def _weight(triple: _Triple) -> Weight:
    check_digits(*triple[1:])
    return Weight(*triple)


def from_json(case: dict[str, Any]) -> Network:
    """A record's `allowed_activations` become its code line, in the `tacl` code."""
    try:
        checked = msgspec.convert(case, _Case)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InputError(f"not a network: {brief(str(error), 200)}") from None
    limits.require_within(len(checked.units), limits.UNITS, "units")
    limits.require_within(len(checked.edges), limits.EDGES, "edges")
    units = _units(checked)
    edges = [Edge(e.source, e.target, e.recurrent, _weight(e.weight)) for e in checked.edges]
    header = _header(checked.header)
    if header.code is None and checked.allowed_activations is not None:
        products = any(unit.product for unit in units)
        allowed = [one_of(word, ACTIVATIONS, "activation") for word in checked.allowed_activations]
        code = Code("tacl", tuple(allowed), products)
        check_code(code)
        header = replace(header, code=code)
    return Network.build(units, edges, header)


def _units(case: _Case) -> list[Unit]:
    listed = sorted(case.units, key=lambda unit: unit.id)
    if [unit.id for unit in listed] != list(range(len(listed))):
        raise InputError("the units' ids must be 0, 1, 2, ...: inputs, outputs, then hidden units")
    hidden = len(listed) - len(case.inputs) - len(case.outputs)
    if hidden < 0:
        raise InputError("there are fewer units than inputs and outputs")
    check_symbols(case.inputs, case.outputs)
    bare = plain_units(case.inputs, case.outputs, hidden)
    for name in case.names or ():
        check_name(name)
    names = [unit.name for unit in bare] if case.names is None else case.names
    if len(names) != len(bare):
        raise InputError("`names` must have one name for each unit")
    return [
        replace(
            unit,
            name=name,
            activation=one_of(given.activation, ACTIVATIONS, "activation"),
            product=one_of(given.combine, ("sum", "product"), "combine") == "product",
            bias=_weight(given.bias) if given.bias else None,
        )
        for unit, name, given in zip(bare, names, listed, strict=True)
    ]


def _header(texts: list[str]) -> Header:
    lines = [line for line in split_lines("\n".join(texts), "header") if not is_remark(line)]
    try:
        check_sizes(lines)
        if stray := next((line for line in lines if line.keyword not in HEADER_KEYWORDS), None):
            raise unknown_line(stray, HEADER_KEYWORDS)
        return read_header(map(read_directive, lines))
    except InputError as error:
        raise InputError(f"in `header`: {error.message}", mend=error.mend) from None


def load_json(path: str | os.PathLike[str], name: str | None = None) -> Network:
    return parse_json(read_text(Path(path), limits.NETWORK_BYTES), os.fspath(path), name)


def parse_json(text: str, file: str = "<text>", name: str | None = None) -> Network:
    """The network in a JSON text, or, from a list of cases, the one with this name."""
    limits.require_within(sum(map(text.count, "[{,")), 2 * MOST_PIECES, "values", Place(file))
    try:
        return from_json(_chosen(_decoded(text, file), name))
    except InputError as error:
        raise error.at(Place(file)) from None


def _decoded(text: str, file: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        line = text.split("\n", error.lineno)[error.lineno - 1]
        place = Place(file, error.lineno, error.colno, line)
        raise InputError(f"not JSON: {error.msg}", place) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError:
        raise InputError(f"too many digits: the limit is {limits.WEIGHT_DIGITS}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise InputError(f"the key {brief(quoted(key))} is given twice")
        entries[key] = value
    return entries


def _chosen(value: Any, name: str | None) -> Any:
    cases = value if isinstance(value, list) else [value]
    if name is None and len(cases) == 1:
        return cases[0]
    named = [c for c in cases if isinstance(c, dict) and isinstance(c.get("name"), str)]
    names = [brief(case["name"]) for case in named[:1000]]
    if name is None:
        mend = f"pick one, as in --name {names[0]}" if names else None
        raise InputError(f"this is a list of {len(cases):,} cases", mend=mend)
    matches = [case for case in named if case["name"] == name]
    if len(matches) != 1:
        mend = did_you_mean(name, names) if names and not matches else None
        raise InputError(f"{len(matches) or 'no'} cases are named {brief(name)}", mend=mend)
    return matches[0]
