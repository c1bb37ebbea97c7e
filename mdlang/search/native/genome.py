"""Reading and editing a genome. Every edit keeps the edges sorted and marks what it touched."""

from mdlang.compiler.program import Array
from mdlang.search.genes import (
    BIAS,
    NUMERATOR_SHIFT,
    PART_MASK,
    RECURRENT_SHIFT,
    SOURCE_SHIFT,
    TARGET_SHIFT,
    WEIGHT_MASK,
)
from mdlang.search.native.jit import native
from mdlang.search.native.records import STALE, Genome, Workspace

ONE = 1 << NUMERATOR_SHIFT | 1


@native
def ends(edge: int) -> tuple[int, int, int]:
    """Source, target, and 1 if recurrent."""
    return edge >> SOURCE_SHIFT & BIAS, edge >> TARGET_SHIFT & BIAS, edge >> RECURRENT_SHIFT & 1


@native
def parts(weight: int) -> tuple[int, int]:
    return weight >> NUMERATOR_SHIFT & PART_MASK, weight & PART_MASK


@native
def copy(source: Genome, target: Genome) -> None:
    target.units, target.edges = source.units, source.edges
    for unit in range(source.units):
        target.unit[unit] = source.unit[unit]
        target.column[unit] = source.column[unit]
    for place in range(source.edges):
        target.edge[place] = source.edge[place]


@native
def same(first: Genome, second: Genome) -> bool:
    if first.units != second.units or first.edges != second.edges:
        return False
    differences = 0
    for unit in range(first.units):
        differences |= first.unit[unit] ^ second.unit[unit]
    for place in range(first.edges):
        differences |= first.edge[place] ^ second.edge[place]
    return differences == 0


@native
def load(row: Array, genome: Genome) -> None:
    genome.units, genome.edges = row[0], row[1]
    for unit in range(genome.units):
        genome.unit[unit] = row[2 + unit]
        genome.column[unit] = STALE
    for place in range(genome.edges):
        genome.edge[place] = row[2 + genome.units + place]


@native
def save(genome: Genome, row: Array) -> None:
    row[0], row[1] = genome.units, genome.edges
    for unit in range(genome.units):
        row[2 + unit] = genome.unit[unit]
    for place in range(genome.edges):
        row[2 + genome.units + place] = genome.edge[place]


@native
def connect(
    work: Workspace, genome: Genome, source: int, target: int, recurrent: int, weight: int
) -> bool:
    """False, with nothing changed, if the edge exists, loops forward or has no room."""
    if genome.edges == work.space.most_edges or (source == target and not recurrent):
        return False
    link = target << TARGET_SHIFT | source << SOURCE_SHIFT
    link |= (recurrent & (source != BIAS)) << RECURRENT_SHIFT
    place = genome.edges
    while place and genome.edge[place - 1] > link:
        place -= 1
    if place < genome.edges and genome.edge[place] & ~WEIGHT_MASK == link:
        return False
    moving = link | weight & WEIGHT_MASK
    genome.edges += 1
    for later in range(place, genome.edges):
        genome.edge[later], moving = moving, genome.edge[later]
    genome.column[target] = STALE
    return True


@native
def disconnect(genome: Genome, place: int) -> None:
    genome.column[genome.edge[place] >> TARGET_SHIFT] = STALE
    genome.edges -= 1
    for later in range(place, genome.edges):
        genome.edge[later] = genome.edge[later + 1]


@native
def reweigh(genome: Genome, place: int, weight: int) -> bool:
    old = genome.edge[place]
    genome.edge[place] = old & ~WEIGHT_MASK | weight & WEIGHT_MASK
    genome.column[old >> TARGET_SHIFT] = STALE
    return bool(genome.edge[place] != old)


@native
def add_unit(genome: Genome, gene: int) -> int:
    genome.unit[genome.units] = gene
    genome.column[genome.units] = STALE
    genome.units += 1
    return genome.units - 1


@native
def drop_unit(genome: Genome, unit: int) -> None:
    """Remove a hidden unit and its edges; later units move down."""
    kept = 0
    for place in range(genome.edges):
        edge = genome.edge[place]
        source, target, _ = ends(edge)
        if source == unit:
            genome.column[target] = STALE
        elif target != unit:
            edge -= (unit < source < BIAS) << SOURCE_SHIFT | (unit < target) << TARGET_SHIFT
            genome.edge[kept] = edge
            kept += 1
    genome.edges = kept
    genome.units -= 1
    for later in range(unit, genome.units):
        genome.unit[later] = genome.unit[later + 1]
        genome.column[later] = genome.column[later + 1]


@native
def prune(work: Workspace, genome: Genome) -> None:
    """Remove whatever reaches no output."""
    live = work.scratch.mark
    for unit in range(genome.units):
        live[unit] = work.space.inputs <= unit < work.space.fixed
    grew = 1
    while grew:
        grew = 0
        for place in range(genome.edges):
            source, target, _ = ends(genome.edge[place])
            source = target if source == BIAS else source
            grew |= live[target] & ~live[source]
            live[source] |= live[target]
    kept = 0
    for place in range(genome.edges):
        edge = genome.edge[place]
        genome.edge[kept] = edge
        target = edge >> TARGET_SHIFT
        kept += live[target]
        genome.column[target] |= live[target] - 1  # STALE where dead
    genome.edges = kept
    for unit in range(work.space.inputs):
        if not live[unit] and genome.unit[unit] != work.space.activation[0]:
            genome.unit[unit], genome.column[unit] = work.space.activation[0], STALE
    for unit in range(genome.units - 1, work.space.fixed - 1, -1):
        if not live[unit]:
            drop_unit(genome, unit)
