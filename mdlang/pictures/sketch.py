"""What a drawing shows: each unit and edge or, for a large network, groups of like units."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mdlang.language.syntax import brief
from mdlang.language.words import quoted
from mdlang.network import Network, Role, Unit, Weight
from mdlang.pictures.states import Diagram

_LONGEST_WEIGHT = 9
_LONGEST_NAME = 24


class Node(NamedTuple):
    """A machine has a `diagram`. A class or a family `is_many`."""

    role: Role
    depth: int
    lines: list[str]
    diagram: Diagram | None = None
    is_many: bool = False


class Arrow(NamedTuple):
    source: int
    target: int
    recurrent: bool
    label: str


class Sketch(NamedTuple):
    nodes: list[Node]
    arrows: list[Arrow]
    caption: Sequence[str] = ()


def unit_by_unit(network: Network) -> Sketch:
    arrows = [Arrow(*edge.key, weight_label(edge.weight)) for edge in network.edges]
    depths = _depths(network)
    nodes = [Node(unit.role, depths[n], unit_lines(unit)) for n, unit in enumerate(network.units)]
    return Sketch(nodes, arrows)


def _depths(network: Network) -> dict[int, int]:
    """How far along the forward edges each unit lies."""
    depths: dict[int, int] = {}
    for number in network.order:
        feeding = (depths[edge.source] for edge in network.incoming[number] if not edge.recurrent)
        depths[number] = 1 + max(feeding, default=0)
    return depths


def in_groups(network: Network) -> Sketch:
    """Units of one role, function and depth are one node."""
    depths = _depths(network)
    groups: defaultdict[tuple[Role, str, int], list[int]] = defaultdict(list)
    for number, unit in enumerate(network.units):
        groups[unit.role, function_of(unit), depths[number]].append(number)
    group_of = {member: n for n, members in enumerate(groups.values()) for member in members}
    counts = Counter((group_of[e.source], group_of[e.target], e.recurrent) for e in network.edges)
    nodes = [
        Node(role, depth, [*_member_lines([network.units[member] for member in members]), function])
        for (role, function, depth), members in groups.items()
    ]
    caption = (
        f"{len(network.units):,} units in groups of like units; "
        f"the numbers count the {len(network.edges):,} edges"
    )
    return Sketch(nodes, [Arrow(*key, f"{count:,}") for key, count in counts.items()], [caption])


def _member_lines(members: list[Unit]) -> list[str]:
    first, last = (brief(members[end].name, _LONGEST_NAME) for end in (0, -1))
    return [first] if len(members) == 1 else [f"{first} \u2026 {last}", f"{len(members):,} units"]


def unit_lines(unit: Unit) -> list[str]:
    title = brief(unit.name, _LONGEST_NAME)
    if unit.symbol is not None and unit.symbol != unit.name:
        title += " " + brief(quoted(unit.symbol[: 2 * _LONGEST_NAME]), _LONGEST_NAME)
    bias = f"bias {weight_label(unit.bias)}" if unit.bias else ""
    return [title, function_of(unit), bias]


def function_of(unit: Unit) -> str:
    if unit.activation == "linear":
        return "prod" if unit.product else ""
    return f"{unit.activation}(prod)" if unit.product else unit.activation


def weight_label(weight: Weight) -> str:
    text = str(weight)
    return text if len(text) <= _LONGEST_WEIGHT else f"\u2248{float(weight):.3g}"
