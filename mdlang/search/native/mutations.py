"""The mutations. Each leaves a well-formed genome, and says whether it changed it."""

from mdlang.search.genes import BIAS, NEGATIVE, PRODUCT_FLAG
from mdlang.search.menu import Mutation
from mdlang.search.native import weights
from mdlang.search.native.genome import (
    ONE,
    add_unit,
    connect,
    copy,
    disconnect,
    drop_unit,
    ends,
    reweigh,
)
from mdlang.search.native.jit import native
from mdlang.search.native.records import MENU_SLOTS, STALE, Genome, Workspace
from mdlang.search.native.rng import below, draw_unit, one_in


@native
def _draw_plain_unit(work: Workspace) -> int:
    gene = draw_unit(work)
    return gene if below(work.rng, 2) else gene & PRODUCT_FLAG | int(work.space.activation[0])


@native
def _draw_touched(work: Workspace, genome: Genome) -> int:
    """A unit that an earlier mutation of this child touched, if there is one."""
    unit = below(work.rng, genome.units)
    for _ in range(genome.units):
        if genome.column[unit] == STALE:
            break
        unit = (unit or genome.units) - 1
    return unit


@native
def _draw_edge(work: Workspace, genome: Genome) -> int:
    place = below(work.rng, genome.edges)
    if work.moves.focused:
        unit = _draw_touched(work, genome)
        for _ in range(genome.edges):
            source, target, _recurrent = ends(genome.edge[place])
            if source == unit or target == unit:
                break
            place = (place or genome.edges) - 1
    return place


@native
def _draw_target(work: Workspace, genome: Genome) -> int:
    """Any unit, but an input less often."""
    if work.moves.focused:
        return _draw_touched(work, genome)
    least = work.space.inputs if below(work.rng, 2) else 0
    return least + below(work.rng, genome.units - least)


@native
def change_activation(work: Workspace, genome: Genome) -> bool:
    unit, gene = _draw_target(work, genome), draw_unit(work)
    if gene == genome.unit[unit]:
        return False
    genome.unit[unit], genome.column[unit] = gene, STALE
    return True


@native
def add_edge(work: Workspace, genome: Genome) -> bool:
    source, target = below(work.rng, genome.units), _draw_target(work, genome)
    if work.moves.focused and below(work.rng, 2):
        source, target = target, source
    return connect(work, genome, source, target, one_in(work.rng, 3), weights.short(work.rng))


@native
def add_bias(work: Workspace, genome: Genome) -> bool:
    return connect(work, genome, BIAS, _draw_target(work, genome), 0, weights.short(work.rng))


@native
def add_loop(work: Workspace, genome: Genome) -> bool:
    unit = _draw_target(work, genome)
    return connect(
        work, genome, unit, unit, 1, ONE if below(work.rng, 3) else weights.short(work.rng)
    )


@native
def add_wired_unit(work: Workspace, genome: Genome) -> bool:
    """A unit with one or two sources and a target; a sum has a memory half the time."""
    if genome.units == work.space.most_units:
        return False
    target = _draw_target(work, genome)
    unit = add_unit(genome, _draw_plain_unit(work))
    connect(work, genome, unit, target, one_in(work.rng, 5), weights.short(work.rng))
    is_product = genome.unit[unit] & PRODUCT_FLAG
    for _ in range(2 if is_product else 1 + below(work.rng, 2)):
        source, recurrent = below(work.rng, unit + 1), one_in(work.rng, 5)
        source = BIAS if source == unit else source
        connect(work, genome, source, unit, recurrent, weights.short(work.rng))
    if not is_product and below(work.rng, 2):
        connect(work, genome, unit, unit, 1, ONE)
    return True


@native
def add_memory(work: Workspace, genome: Genome) -> bool:
    """Wire a unit that exists as `add_wired_unit` would a new one."""
    unit = below(work.rng, genome.units)
    if not connect(work, genome, unit, unit, 1, ONE):
        return False
    source = below(work.rng, genome.units)
    connect(work, genome, BIAS if source == unit else source, unit, 0, weights.short(work.rng))
    if below(work.rng, 2):
        connect(work, genome, unit, _draw_target(work, genome), 0, weights.short(work.rng))
    return True


@native
def bypass_unit(work: Workspace, genome: Genome) -> bool:
    """Remove a hidden unit; one of its sources feeds its targets instead."""
    if genome.units == work.space.fixed:
        return False
    unit, old = work.space.fixed + below(work.rng, genome.units - work.space.fixed), work.other
    copy(genome, old)
    feed, feeds = 0, 0
    for place in range(old.edges):
        source, target, _ = ends(old.edge[place])
        if target == unit and source != unit:
            feeds += 1
            feed = old.edge[place] if below(work.rng, feeds) == 0 else feed
    for place in range(old.edges if feeds else 0):
        edge = old.edge[place]
        source, target, recurrent = ends(edge)
        if source == unit:
            weight = weights.times(edge, feed) if below(work.rng, 2) else edge
            connect(work, genome, ends(feed)[0], target, recurrent | ends(feed)[2], weight)
    drop_unit(genome, unit)
    return True


@native
def _rename(work: Workspace, genome: Genome, first: int, second: int, swap: bool) -> None:
    """Give `second` the edges of `first` and, in a swap, the other way too."""
    old = work.other
    copy(genome, old)
    genome.edges = 0
    for place in range(old.edges):
        source, target, recurrent = ends(old.edge[place])
        source = second if source == first else first if swap and source == second else source
        target = second if target == first else first if swap and target == second else target
        connect(work, genome, source, target, recurrent, old.edge[place])
    for unit in range(genome.units):
        genome.column[unit] = STALE


@native
def merge_units(work: Workspace, genome: Genome) -> bool:
    """Let another unit, perhaps an input or an output, do a hidden unit's work as well."""
    if genome.units == work.space.fixed:
        return False
    unit, heir = (
        work.space.fixed + below(work.rng, genome.units - work.space.fixed),
        below(work.rng, genome.units),
    )
    if unit == heir:
        return False
    if genome.unit[heir] == 0 or below(work.rng, 2):
        genome.unit[heir] = genome.unit[unit]
    _rename(work, genome, unit, heir, bool(0))
    drop_unit(genome, unit)
    return True


@native
def swap_units(work: Workspace, genome: Genome) -> bool:
    first, second = below(work.rng, genome.units), below(work.rng, genome.units)
    if first == second:
        return False
    genome.unit[first], genome.unit[second] = genome.unit[second], genome.unit[first]
    _rename(work, genome, first, second, bool(1))
    return True


@native
def lift_unit(work: Workspace, genome: Genome) -> bool:
    """The reverse of a merge: a new hidden unit takes over an input's or an output's work."""
    unit = below(work.rng, work.space.fixed)
    if genome.units == work.space.most_units or genome.edges == work.space.most_edges:
        return False
    heir = add_unit(genome, genome.unit[unit])
    genome.unit[unit] = work.space.activation[0]
    _rename(work, genome, unit, heir, bool(0))
    if unit < work.space.inputs:
        return connect(work, genome, unit, heir, 0, weights.short(work.rng))
    genome.unit[unit] = _draw_plain_unit(work)
    return connect(work, genome, heir, unit, 0, ONE)


@native
def rescale_unit(work: Workspace, genome: Genome) -> bool:
    """Multiply what a unit receives, and mostly divide what it sends, by one factor."""
    unit, factor = _draw_target(work, genome), weights.from_prior(work.rng)
    undo = weights.inverse(factor) if below(work.rng, 4) else ONE
    changed = False
    for place in range(genome.edges):
        source, target, _ = ends(genome.edge[place])
        if (source == unit) != (target == unit):
            weight = weights.times(genome.edge[place], factor if target == unit else undo)
            changed |= reweigh(genome, place, weight)
    return changed


@native
def split_edge(work: Workspace, genome: Genome, place: int) -> bool:
    if genome.units == work.space.most_units or genome.edges == work.space.most_edges:
        return False
    edge = genome.edge[place]
    source, target, recurrent = ends(edge)
    disconnect(genome, place)
    unit = add_unit(genome, draw_unit(work))
    before, after = (edge, ONE) if below(work.rng, 2) else (ONE, edge)
    connect(work, genome, source, unit, recurrent, before)
    return connect(work, genome, unit, target, 0, after)


@native
def move_source(work: Workspace, genome: Genome, place: int) -> bool:
    edge = genome.edge[place]
    _, target, recurrent = ends(edge)
    source = below(work.rng, genome.units + 1)
    recurrent ^= below(work.rng, 4) == 0
    disconnect(genome, place)
    connect(work, genome, BIAS if source == genome.units else source, target, recurrent, edge)
    return True


@native
def move_target(work: Workspace, genome: Genome, place: int) -> bool:
    edge = genome.edge[place]
    source, _, recurrent = ends(edge)
    disconnect(genome, place)
    connect(work, genome, source, below(work.rng, genome.units), recurrent, edge)
    return True


@native
def echo_edge(work: Workspace, genome: Genome, place: int) -> bool:
    """Another edge with one end and the size of this one."""
    edge = genome.edge[place]
    source, target, recurrent = ends(edge)
    if below(work.rng, 2):
        source = below(work.rng, genome.units + 1)
        source = BIAS if source == genome.units else source
    else:
        target = _draw_target(work, genome)
    return connect(work, genome, source, target, recurrent, edge ^ NEGATIVE * below(work.rng, 2))


@native
def mutate(work: Workspace, genome: Genome) -> bool:
    """Apply one mutation from the menu."""
    kind = work.moves.menu[below(work.rng, MENU_SLOTS)]
    if kind == Mutation.CHANGE_ACTIVATION:
        return change_activation(work, genome)
    if kind == Mutation.ADD_EDGE:
        return add_edge(work, genome)
    if kind == Mutation.ADD_BIAS:
        return add_bias(work, genome)
    if kind == Mutation.ADD_LOOP:
        return add_loop(work, genome)
    if kind == Mutation.ADD_WIRED_UNIT:
        return add_wired_unit(work, genome)
    if kind == Mutation.ADD_MEMORY:
        return add_memory(work, genome)
    if kind == Mutation.BYPASS_UNIT:
        return bypass_unit(work, genome)
    if kind == Mutation.MERGE_UNITS:
        return merge_units(work, genome)
    if kind == Mutation.SWAP_UNITS:
        return swap_units(work, genome)
    if kind == Mutation.LIFT_UNIT:
        return lift_unit(work, genome)
    if kind == Mutation.RESCALE_UNIT:
        return rescale_unit(work, genome)
    if genome.edges == 0:
        return False
    place = _draw_edge(work, genome)
    if kind == Mutation.SPLIT_EDGE:
        return split_edge(work, genome, place)
    if kind == Mutation.MOVE_SOURCE:
        return move_source(work, genome, place)
    if kind == Mutation.MOVE_TARGET:
        return move_target(work, genome, place)
    if kind == Mutation.ECHO_EDGE:
        return echo_edge(work, genome, place)
    if kind == Mutation.REMOVE_EDGE:
        disconnect(genome, place)
        return True
    edge = genome.edge[place]
    if kind == Mutation.NUDGE_WEIGHT:
        return reweigh(genome, place, weights.nudged(work.rng, edge))
    if kind == Mutation.NEARBY_WEIGHT:
        return reweigh(genome, place, weights.nearby(work.rng, edge))
    if kind == Mutation.ANY_WEIGHT:
        return reweigh(genome, place, weights.any_size(work.rng, edge))
    return reweigh(genome, place, weights.short(work.rng))
