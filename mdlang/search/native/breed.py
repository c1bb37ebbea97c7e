"""One generation of the genetic algorithm in Appendix B of the paper."""

import math

import numpy as np

from mdlang.compiler.program import Array
from mdlang.search.genes import BIAS, NUMERATOR_SHIFT
from mdlang.search.native import weights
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
from mdlang.search.native.records import STALE, Genome, Workspace
from mdlang.search.native.rng import below, draw_unit, geometric, happens

_HALF = 1 << NUMERATOR_SHIFT | 2


@native
def _add_connection(work: Workspace, genome: Genome, source: int, target: int) -> bool:
    """Forward or recurrent. A forward connection from a unit to itself is its bias."""
    recurrent = below(work.rng, 2)
    source = BIAS if source == target and not recurrent else source
    return connect(work, genome, source, target, recurrent, weights.from_prior(work.rng))


@native
def randomise(work: Workspace, genome: Genome) -> None:
    genome.units = genome.edges = 0
    for _ in range(min(work.space.fixed + geometric(work.rng), work.space.most_units)):
        add_unit(genome, draw_unit(work))
    # Inputs, hidden units, outputs: each draws from those before it, so no forward cycle arises.
    hidden = genome.units - work.space.fixed
    for target in range(genome.units):
        is_output = work.space.inputs <= target < work.space.fixed
        earlier = work.space.inputs + hidden if is_output else target
        earlier -= (work.space.fixed - work.space.inputs) * (target >= work.space.fixed)
        for number in range(geometric(work.rng) + is_output):
            source = below(work.rng, earlier + 1 - (is_output and number == 0))
            if source == earlier:
                source = target
            elif source >= work.space.inputs:
                source += work.space.fixed - work.space.inputs
            _add_connection(work, genome, source, target)


@native
def _mutate(work: Workspace, genome: Genome) -> bool:
    kind, adding = 2 if work.space.frozen else below(work.rng, 4), below(work.rng, 2)
    unit, place = below(work.rng, genome.units), below(work.rng, genome.edges)
    if kind == 0 and adding:
        if genome.units == work.space.most_units:
            return False
        added = add_unit(genome, draw_unit(work))
        if genome.edges:  # the new unit is put into a connection
            edge = genome.edge[place]
            source, target, recurrent = ends(edge)
            disconnect(genome, place)
            connect(work, genome, source, added, recurrent, edge)
            connect(work, genome, added, target, 0, ONE)
        return True
    if kind == 0:
        if unit >= work.space.fixed:
            drop_unit(genome, unit)
        return unit >= work.space.fixed
    if kind == 1 and adding:
        return _add_connection(work, genome, below(work.rng, genome.units), unit)
    if kind == 3:
        old, genome.unit[unit] = genome.unit[unit], draw_unit(work)
        return bool(old != genome.unit[unit])
    if genome.edges == 0:
        return False
    if kind == 1:
        disconnect(genome, place)
        return True
    return reweigh(genome, place, weights.nudged(work.rng, genome.edge[place]))


@native
def _graft(work: Workspace, parent: Genome, child: Genome) -> bool:
    """Copy a parent into hidden units, fed by the child's inputs, giving half of each output."""
    copy_of, touched = work.scratch.first, work.scratch.mark
    for unit in range(parent.units):
        touched[unit] = unit >= work.space.inputs or parent.unit[unit] != 0
    for place in range(parent.edges):
        touched[ends(parent.edge[place])[1]] = 1
    fits = True
    for unit in range(parent.units):
        copy_of[unit] = unit  # an input that only passes its value on is shared
        if touched[unit]:
            if child.units == work.space.most_units:
                return False
            copy_of[unit] = add_unit(child, parent.unit[unit])
            if unit < work.space.inputs:
                fits &= connect(work, child, unit, copy_of[unit], 0, ONE)
            elif unit < work.space.fixed:
                fits &= connect(work, child, copy_of[unit], unit, 0, _HALF)
    for place in range(parent.edges):
        source, target, recurrent = ends(parent.edge[place])
        source = BIAS if source == BIAS else copy_of[source]
        fits &= connect(work, child, source, copy_of[target], recurrent, parent.edge[place])
    return fits


@native
def cross(work: Workspace, first: Genome, second: Genome, child: Genome) -> bool:
    """Both parents in parallel, with their outputs averaged. False if there is no room."""
    child.units = child.edges = 0
    for _ in range(work.space.fixed):
        add_unit(child, work.space.activation[0])
    return _graft(work, first, child) and _graft(work, second, child)


@native
def _tournament(work: Workspace, members: Array, size: int) -> int:
    # Doubles that are not negative are in the same order as their bits.
    winner = below(work.rng, len(members))
    for _ in range(size - 1):
        rival = below(work.rng, len(members))
        winner = rival if members[rival, -1] < members[winner, -1] else winner
    return winner


@entry
def breed(
    workspaces: Array,
    members: Array,
    offspring: Array,
    starts: Array,
    front_rows: Array,
    tournament: int,
    crossover: float,
    mutation: float,
) -> None:
    """Fill `offspring` from `members`; with no members, from `starts` and then at random."""
    work: Workspace = workspaces[0]
    child = work.child
    free_columns(work)
    for slot in range(len(offspring)):
        if len(members):
            winner = members[_tournament(work, members, tournament)]
            crossed = not work.space.frozen and happens(work.rng, crossover)
            if crossed:
                load(winner, work.parent)
                load(members[_tournament(work, members, tournament)], work.other)
            if not (crossed and cross(work, work.parent, work.other, child)):
                load(winner, child)
            if not crossed and happens(work.rng, mutation / (1 - crossover)):
                while not _mutate(work, child):
                    pass
        elif slot < len(starts) or work.space.frozen:
            load(starts[slot % len(starts)], child)
        else:
            randomise(work, child)
        for unit in range(child.units):
            child.column[unit] = STALE
        model, data = model_bits(work, child), data_bits(work, child, math.inf)
        save(child, offspring[slot])
        offspring[slot, -1] = np.float64(model + data).view(np.int64)
        if data < math.inf:
            offer(work.front, front_rows, child, model, data)
