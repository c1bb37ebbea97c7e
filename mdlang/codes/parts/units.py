"""Free units: which are not linear or have a bias, and their edges, block by block.

A block is all the possible edges of one kind from one group of sources to the units of one role.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TypeVar

from mdlang import limits
from mdlang.codes.classes import ClassUnit, class_units
from mdlang.codes.parts.tape import Tape
from mdlang.codes.parts.urns import padded
from mdlang.codes.parts.values import Values
from mdlang.network import ROLES, Classes, Edge, Network, Unit, Weight
from mdlang.parts import Equation, Member, Term

Item = TypeVar("Item")
# The weights of a list's having entries, and of its having none. Few networks do anything to an
# input, or read an output.
COMMON_LIST, RARE_LIST = (1, 1), (1, 7)


def list_weights(source: int | None, target: int) -> tuple[int, int]:
    """By the numbers of the roles. A list of units has no source."""
    return RARE_LIST if target == 0 or source == 1 else COMMON_LIST


def _listed(
    tape: Tape, given: Mapping[int, Item], slots: int, weights: tuple[int, int], blank: Item
) -> list[tuple[int, Item]]:
    """Some places among `slots`, each with what it was given."""
    if not slots or not tape.flag(given, *weights):
        return []
    count = 1 + tape.count(len(given) - 1, limits.EDGES, "edges")
    return [(n, given.get(n, blank)) for n in tape.places(sorted(given), count, slots)]


def describe_units(
    tape: Tape,
    values: Values,
    given: Sequence[Equation],
    bare: Sequence[Unit],
    others: Sequence[str | Member],
    classes: Classes,
) -> list[Equation]:
    """`given` have the names of `bare`, and may read `others`: sums, and what machines offer."""
    units, sources = list(bare), [*(unit.name for unit in bare), *others]
    inputs, outputs = (sum(unit.role == role for unit in bare) for role in ROLES[:2])
    ends = 0, inputs, inputs + outputs, len(bare), len(sources)
    spans = [range(ends[n], ends[n + 1]) for n in range(4)]
    old = [equation.unit for equation in padded(given, len(bare), Equation(Unit("")))]
    for role, span in enumerate(spans[:3]):
        own, weights = [*enumerate(old[span.start : span.stop])], list_weights(None, role)
        marked = {n: unit for n, unit in own if unit.activation != "linear" or unit.product}
        for n, unit in _listed(tape, marked, len(span), weights, Unit("")):
            activation, is_product = values.shape(unit.activation, unit.product)
            units[span[n]] = replace(units[span[n]], activation=activation, product=is_product)
        tape.note("activations", f"the {ROLES[role]}s that are not linear")
        biases = {n: unit.bias for n, unit in own if unit.bias}
        for n, bias in _listed(tape, biases, len(span), weights, Weight()):
            units[span[n]] = replace(units[span[n]], bias=values.weight(bias))
        tape.note("biases", f"the {ROLES[role]}s with a bias")

    numbers = {source: n for n, source in enumerate(sources)}
    written = [
        Edge(numbers[term.source], target, term.recurrent, term.weight)
        for target, (_, terms) in enumerate(given)
        for term in terms
    ]
    if len({edge.key for edge in written}) < len(written):
        raise tape.refuse("a unit has the same term twice")
    edges = _class_edges(tape, written, bare, spans[2], classes)
    blocks: dict[tuple[int, int, bool], dict[int, Weight]] = {
        block: {} for block in product(range(4), range(3), (False, True))
    }
    group = [n for n, span in enumerate(spans) for _ in span]
    for edge in set(written) - set(edges):
        columns, rows = spans[group[edge.source]], spans[group[edge.target]]
        place = (edge.target - rows.start) * len(columns) + edge.source - columns.start
        blocks[group[edge.source], group[edge.target], edge.recurrent][place] = edge.weight
    for (source, target, recurrent), block in blocks.items():
        columns, rows = spans[source], spans[target]
        slots, weights = len(columns) * len(rows), list_weights(source, target)
        listed = _listed(tape, block, slots, weights, Weight())
        kind, origin = "recurrent" if recurrent else "forward", (*ROLES, "part")[source]
        tape.note("wiring", f"{kind} edges from {origin}s to {ROLES[target]}s: {len(listed)}")
        for place, weight in listed:
            row, column = divmod(place, len(columns))
            edges.append(Edge(columns[column], rows[row], recurrent, values.weight(weight)))
            tape.note("weights", f"an edge to {bare[rows[row]].name}: {weight}")
        limits.require_within(len(edges), limits.EDGES, "edges")
    terms: list[list[Term]] = [[] for _ in units]
    for edge in sorted(edges, key=lambda edge: edge.key):
        terms[edge.target].append(Term(sources[edge.source], edge.weight, edge.recurrent))
    return [Equation(unit, tuple(own)) for unit, own in zip(units, terms, strict=True)]


def _class_edges(
    tape: Tape, written: Sequence[Edge], bare: Sequence[Unit], hidden: range, classes: Classes
) -> list[Edge]:
    """Those of the hidden units that stand for a class of the code line."""
    network = Network(tuple(bare), tuple(edge for edge in written if edge.source < len(bare)))
    given = {each.unit - hidden.start: each for each in class_units(network, classes)}
    edges = []
    for n, each in _listed(tape, given, len(hidden), RARE_LIST, ClassUnit(0, False, 0)):
        predicts, number = tape.flag(each.predicts), tape.uniform(each.number, limits.CLASSES)
        if number >= len(classes):
            raise tape.refuse("a unit names a class that the code line lacks")
        edges += ClassUnit(hidden[n], predicts, number).edges(network, classes)
        limits.require_within(len(edges), limits.EDGES, "edges")
    tape.note("wiring", f"units that stand for a class: {len(given)}")
    return edges
