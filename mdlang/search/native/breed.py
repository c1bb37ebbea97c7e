"""One generation of the genetic algorithm in Appendix B of the paper."""

import math

import numpy as np

from mdlang.compiler.program import Array
from mdlang.search.genes import BIAS, NUMERATOR_SHIFT
from mdlang.search.native import weights
from mdlang.search.native.chance import below, draw_unit, geometric, happens
from mdlang.search.native.evaluate import data_bits, free_columns
from mdlang.search.native.front import offer
from mdlang.search.native.genome import (
    ONE,
    add_unit,
    connect,
    disconnect,
    drop_unit,
    ends,
    load,
    reweigh,
    save,
)
from mdlang.search.native.jit import entry, native
from mdlang.search.native.length import model_bits
from mdlang.search.native.records import STALE, Genome, Workshop

_HALF = 1 << NUMERATOR_SHIFT | 2


@native
def _add_connection(shop: Workshop, genome: Genome, source: int, target: int) -> bool:
    """Forward or recurrent. A forward connection from a unit to itself is its bias."""
    recurrent = below(shop, 2)
    source = BIAS if source == target and not recurrent else source
    return connect(shop, genome, source, target, recurrent, weights.from_prior(shop))


@native
def randomise(shop: Workshop, genome: Genome) -> None:
    genome.units = genome.edges = 0
    for _ in range(min(shop.fixed + geometric(shop), shop.most_units)):
        add_unit(genome, draw_unit(shop))
    # Inputs, hidden units, outputs: each draws from those before it, so no forward cycle arises.
    hidden = genome.units - shop.fixed
    for target in range(genome.units):
        is_output = shop.inputs <= target < shop.fixed
        earlier = shop.inputs + hidden if is_output else target
        earlier -= (shop.fixed - shop.inputs) * (target >= shop.fixed)
        for number in range(geometric(shop) + is_output):
            source = below(shop, earlier + 1 - (is_output and number == 0))
            if source == earlier:
                source = target
            elif source >= shop.inputs:
                source += shop.fixed - shop.inputs
            _add_connection(shop, genome, source, target)


@native
def _mutate(shop: Workshop, genome: Genome) -> bool:
    kind, adding = 2 if shop.frozen else below(shop, 4), below(shop, 2)
    unit, place = below(shop, genome.units), below(shop, genome.edges)
    if kind == 0 and adding:
        if genome.units == shop.most_units:
            return False
        added = add_unit(genome, draw_unit(shop))
        if genome.edges:  # the new unit is put into a connection
            edge = genome.edge[place]
            source, target, recurrent = ends(edge)
            disconnect(genome, place)
            connect(shop, genome, source, added, recurrent, edge)
            connect(shop, genome, added, target, 0, ONE)
        return True
    if kind == 0:
        if unit >= shop.fixed:
            drop_unit(genome, unit)
        return unit >= shop.fixed
    if kind == 1 and adding:
        return _add_connection(shop, genome, below(shop, genome.units), unit)
    if kind == 3:
        old, genome.unit[unit] = genome.unit[unit], draw_unit(shop)
        return bool(old != genome.unit[unit])
    if genome.edges == 0:
        return False
    if kind == 1:
        disconnect(genome, place)
        return True
    return reweigh(genome, place, weights.nudged(shop, genome.edge[place]))


@native
def _graft(shop: Workshop, parent: Genome, child: Genome) -> bool:
    """Copy a parent into hidden units, fed by the child's inputs, giving half of each output."""
    copy_of, touched = shop.first, shop.mark
    for unit in range(parent.units):
        touched[unit] = unit >= shop.inputs or parent.unit[unit] != 0
    for place in range(parent.edges):
        touched[ends(parent.edge[place])[1]] = 1
    fits = True
    for unit in range(parent.units):
        copy_of[unit] = unit  # an input that only passes its value on is shared
        if touched[unit]:
            if child.units == shop.most_units:
                return False
            copy_of[unit] = add_unit(child, parent.unit[unit])
            if unit < shop.inputs:
                fits &= connect(shop, child, unit, copy_of[unit], 0, ONE)
            elif unit < shop.fixed:
                fits &= connect(shop, child, copy_of[unit], unit, 0, _HALF)
    for place in range(parent.edges):
        source, target, recurrent = ends(parent.edge[place])
        source = BIAS if source == BIAS else copy_of[source]
        fits &= connect(shop, child, source, copy_of[target], recurrent, parent.edge[place])
    return fits


@native
def cross(shop: Workshop, first: Genome, second: Genome, child: Genome) -> bool:
    """Both parents in parallel, with their outputs averaged. False if there is no room."""
    child.units = child.edges = 0
    for _ in range(shop.fixed):
        add_unit(child, shop.activation[0])
    return _graft(shop, first, child) and _graft(shop, second, child)


@native
def _tournament(shop: Workshop, members: Array, size: int) -> int:
    # Doubles that are not negative are in the same order as their bits.
    winner = below(shop, len(members))
    for _ in range(size - 1):
        rival = below(shop, len(members))
        winner = rival if members[rival, -1] < members[winner, -1] else winner
    return winner


@entry
def breed(
    shops: Array,
    members: Array,
    offspring: Array,
    starts: Array,
    front_rows: Array,
    tournament: int,
    crossover: float,
    mutation: float,
) -> None:
    """Fill `offspring` from `members`; with no members, from `starts` and then at random."""
    shop: Workshop = shops[0]
    child = shop.child
    free_columns(shop)
    for slot in range(len(offspring)):
        if len(members):
            winner = members[_tournament(shop, members, tournament)]
            crossed = not shop.frozen and happens(shop, crossover)
            if crossed:
                load(winner, shop.parent)
                load(members[_tournament(shop, members, tournament)], shop.other)
            if not (crossed and cross(shop, shop.parent, shop.other, child)):
                load(winner, child)
            if not crossed and happens(shop, mutation / (1 - crossover)):
                while not _mutate(shop, child):
                    pass
        elif slot < len(starts) or shop.frozen:
            load(starts[slot % len(starts)], child)
        else:
            randomise(shop, child)
        for unit in range(child.units):
            child.column[unit] = STALE
        model, data = model_bits(shop, child), data_bits(shop, child, math.inf)
        save(child, offspring[slot])
        offspring[slot, -1] = np.float64(model + data).view(np.int64)
        if data < math.inf:
            offer(shop, front_rows, child, model, data)
