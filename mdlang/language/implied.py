"""The bare inputs and outputs that the lines `symbols`, `reads` and `writes` stand for."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from mdlang.machines.machine import Symbols
from mdlang.names import plain_units
from mdlang.network import BOUNDARY, Header, Network, Role, Unit

ROLES_OF: dict[str, tuple[Role, ...]] = {
    "symbols": ("input", "output"),
    "reads": ("input",),
    "writes": ("output",),
}


class Listing(NamedTuple):
    keyword: str
    symbols: Symbols


def boundary_roles(keyword: str, header: Header) -> tuple[Role, ...]:
    """The units for # that a line brings with it."""
    if header.inputs in ("strings", "words", "rewriting"):
        return () if keyword == "writes" else ("input",)
    is_language = header.inputs is None and header.outputs != "numeric"
    return ROLES_OF[keyword] if is_language and keyword == "symbols" else ()


def with_implied(
    written: Sequence[Unit | Listing], other_names: Collection[str], header: Header
) -> list[Unit]:
    """All inputs and outputs, in the network's order. A unit's own line wins over a listing."""
    own = {(unit.role, unit.symbol): unit for unit in written if isinstance(unit, Unit)}
    keys = dict.fromkeys(key for item in written for key in _keys(item, header))
    unnamed = [Unit(str(number), role, symbol) for number, (role, symbol) in enumerate(keys)]
    ordered = Network.build(unnamed, [], header)

    def named(avoid: Iterable[str]) -> list[Unit]:
        plain = plain_units(ordered.inputs, ordered.outputs, 0, avoid)
        return [own.get((unit.role, unit.symbol), unit) for unit in plain]

    units = named(other_names)
    if len({unit.name for unit in units}) == len(units):
        return units
    return named([*other_names, *(unit.name for unit in own.values())])


def _keys(item: Unit | Listing, header: Header) -> list[tuple[Role, str | None]]:
    if isinstance(item, Unit):
        return [(item.role, item.symbol)]
    listed = [(role, symbol) for role in ROLES_OF[item.keyword] for symbol in item.symbols]
    return [*((role, BOUNDARY) for role in boundary_roles(item.keyword, header)), *listed]
