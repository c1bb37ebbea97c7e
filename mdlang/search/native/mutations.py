"""The mutations. Each leaves a well-formed genome, and says whether it changed it."""

from mdlang.search.genes import BIAS, NEGATIVE, PRODUCT
from mdlang.search.menu import Mutation
from mdlang.search.native import weights
from mdlang.search.native.chance import below, draw_unit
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
from mdlang.search.native.records import MENU_SLOTS, STALE, Genome, Workshop


@native
def _draw_plain_unit(shop: Workshop) -> int:
    gene = draw_unit(shop)
    return gene if below(shop, 2) else gene & PRODUCT | int(shop.activation[0])


@native
def _draw_touched(shop: Workshop, genome: Genome) -> int:
    """A unit that an earlier mutation of this child touched, if there is one."""
    unit = below(shop, genome.units)
    for _ in range(genome.units):
        if genome.column[unit] == STALE:
            break
        unit = (unit or genome.units) - 1
    return unit


@native
def _draw_edge(shop: Workshop, genome: Genome) -> int:
    place = below(shop, genome.edges)
    if shop.focused:
        unit = _draw_touched(shop, genome)
        for _ in range(genome.edges):
            source, target, _recurrent = ends(genome.edge[place])
            if source == unit or target == unit:
                break
            place = (place or genome.edges) - 1
    return place


@native
def _draw_target(shop: Workshop, genome: Genome) -> int:
    """Any unit, but an input less often."""
    if shop.focused:
        return _draw_touched(shop, genome)
    least = shop.inputs if below(shop, 2) else 0
    return least + below(shop, genome.units - least)


@native
def change_activation(shop: Workshop, genome: Genome) -> bool:
    unit, gene = _draw_target(shop, genome), draw_unit(shop)
    if gene == genome.unit[unit]:
        return False
    genome.unit[unit], genome.column[unit] = gene, STALE
    return True


@native
def add_edge(shop: Workshop, genome: Genome) -> bool:
    source, target = below(shop, genome.units), _draw_target(shop, genome)
    if shop.focused and below(shop, 2):
        source, target = target, source
    return connect(shop, genome, source, target, below(shop, 3) >> 1, weights.short(shop))


@native
def add_bias(shop: Workshop, genome: Genome) -> bool:
    return connect(shop, genome, BIAS, _draw_target(shop, genome), 0, weights.short(shop))


@native
def add_loop(shop: Workshop, genome: Genome) -> bool:
    unit = _draw_target(shop, genome)
    return connect(shop, genome, unit, unit, 1, ONE if below(shop, 3) else weights.short(shop))


@native
def add_wired_unit(shop: Workshop, genome: Genome) -> bool:
    """A unit with one or two sources and a target; a sum has a memory half the time."""
    if genome.units == shop.most_units:
        return False
    target = _draw_target(shop, genome)
    unit = add_unit(genome, _draw_plain_unit(shop))
    connect(shop, genome, unit, target, below(shop, 5) >> 2, weights.short(shop))
    is_product = genome.unit[unit] & PRODUCT
    for _ in range(2 if is_product else 1 + below(shop, 2)):
        source, recurrent = below(shop, unit + 1), below(shop, 5) >> 2
        source = BIAS if source == unit else source
        connect(shop, genome, source, unit, recurrent, weights.short(shop))
    if not is_product and below(shop, 2):
        connect(shop, genome, unit, unit, 1, ONE)
    return True


@native
def add_memory(shop: Workshop, genome: Genome) -> bool:
    """Wire a unit that exists as `add_wired_unit` would a new one."""
    unit = below(shop, genome.units)
    if not connect(shop, genome, unit, unit, 1, ONE):
        return False
    source = below(shop, genome.units)
    connect(shop, genome, BIAS if source == unit else source, unit, 0, weights.short(shop))
    if below(shop, 2):
        connect(shop, genome, unit, _draw_target(shop, genome), 0, weights.short(shop))
    return True


@native
def bypass_unit(shop: Workshop, genome: Genome) -> bool:
    """Remove a hidden unit; one of its sources feeds its targets instead."""
    if genome.units == shop.fixed:
        return False
    unit, old = shop.fixed + below(shop, genome.units - shop.fixed), shop.other
    copy(genome, old)
    feed, feeds = 0, 0
    for place in range(old.edges):
        source, target, _ = ends(old.edge[place])
        if target == unit and source != unit:
            feeds += 1
            feed = old.edge[place] if below(shop, feeds) == 0 else feed
    for place in range(old.edges if feeds else 0):
        edge = old.edge[place]
        source, target, recurrent = ends(edge)
        if source == unit:
            weight = weights.times(edge, feed) if below(shop, 2) else edge
            connect(shop, genome, ends(feed)[0], target, recurrent | ends(feed)[2], weight)
    drop_unit(genome, unit)
    return True


@native
def _rename(shop: Workshop, genome: Genome, first: int, second: int, swap: bool) -> None:
    """Give `second` the edges of `first` and, in a swap, the other way too."""
    old = shop.other
    copy(genome, old)
    genome.edges = 0
    for place in range(old.edges):
        source, target, recurrent = ends(old.edge[place])
        source = second if source == first else first if swap and source == second else source
        target = second if target == first else first if swap and target == second else target
        connect(shop, genome, source, target, recurrent, old.edge[place])
    for unit in range(genome.units):
        genome.column[unit] = STALE


@native
def merge_units(shop: Workshop, genome: Genome) -> bool:
    """Let another unit, perhaps an input or an output, do a hidden unit's work as well."""
    if genome.units == shop.fixed:
        return False
    unit, heir = shop.fixed + below(shop, genome.units - shop.fixed), below(shop, genome.units)
    if unit == heir:
        return False
    if genome.unit[heir] == 0 or below(shop, 2):
        genome.unit[heir] = genome.unit[unit]
    _rename(shop, genome, unit, heir, bool(0))
    drop_unit(genome, unit)
    return True


@native
def swap_units(shop: Workshop, genome: Genome) -> bool:
    first, second = below(shop, genome.units), below(shop, genome.units)
    if first == second:
        return False
    genome.unit[first], genome.unit[second] = genome.unit[second], genome.unit[first]
    _rename(shop, genome, first, second, bool(1))
    return True


@native
def lift_unit(shop: Workshop, genome: Genome) -> bool:
    """The reverse of a merge: a new hidden unit takes over an input's or an output's work."""
    unit = below(shop, shop.fixed)
    if genome.units == shop.most_units or genome.edges == shop.most_edges:
        return False
    heir = add_unit(genome, genome.unit[unit])
    genome.unit[unit] = shop.activation[0]
    _rename(shop, genome, unit, heir, bool(0))
    if unit < shop.inputs:
        return connect(shop, genome, unit, heir, 0, weights.short(shop))
    genome.unit[unit] = _draw_plain_unit(shop)
    return connect(shop, genome, heir, unit, 0, ONE)


@native
def rescale_unit(shop: Workshop, genome: Genome) -> bool:
    """Multiply what a unit receives, and mostly divide what it sends, by one factor."""
    unit, factor = _draw_target(shop, genome), weights.from_prior(shop)
    undo = weights.inverse(factor) if below(shop, 4) else ONE
    changed = False
    for place in range(genome.edges):
        source, target, _ = ends(genome.edge[place])
        if (source == unit) != (target == unit):
            weight = weights.times(genome.edge[place], factor if target == unit else undo)
            changed |= reweigh(genome, place, weight)
    return changed


@native
def split_edge(shop: Workshop, genome: Genome, place: int) -> bool:
    if genome.units == shop.most_units or genome.edges == shop.most_edges:
        return False
    edge = genome.edge[place]
    source, target, recurrent = ends(edge)
    disconnect(genome, place)
    unit = add_unit(genome, draw_unit(shop))
    before, after = (edge, ONE) if below(shop, 2) else (ONE, edge)
    connect(shop, genome, source, unit, recurrent, before)
    return connect(shop, genome, unit, target, 0, after)


@native
def move_source(shop: Workshop, genome: Genome, place: int) -> bool:
    edge = genome.edge[place]
    _, target, recurrent = ends(edge)
    source = below(shop, genome.units + 1)
    recurrent ^= below(shop, 4) == 0
    disconnect(genome, place)
    connect(shop, genome, BIAS if source == genome.units else source, target, recurrent, edge)
    return True


@native
def move_target(shop: Workshop, genome: Genome, place: int) -> bool:
    edge = genome.edge[place]
    source, _, recurrent = ends(edge)
    disconnect(genome, place)
    connect(shop, genome, source, below(shop, genome.units), recurrent, edge)
    return True


@native
def echo_edge(shop: Workshop, genome: Genome, place: int) -> bool:
    """Another edge with one end and the size of this one."""
    edge = genome.edge[place]
    source, target, recurrent = ends(edge)
    if below(shop, 2):
        source = below(shop, genome.units + 1)
        source = BIAS if source == genome.units else source
    else:
        target = _draw_target(shop, genome)
    return connect(shop, genome, source, target, recurrent, edge ^ NEGATIVE * below(shop, 2))


@native
def mutate(shop: Workshop, genome: Genome) -> bool:
    """Apply one mutation from the menu."""
    kind = shop.menu[below(shop, MENU_SLOTS)]
    if kind == Mutation.CHANGE_ACTIVATION:
        return change_activation(shop, genome)
    if kind == Mutation.ADD_EDGE:
        return add_edge(shop, genome)
    if kind == Mutation.ADD_BIAS:
        return add_bias(shop, genome)
    if kind == Mutation.ADD_LOOP:
        return add_loop(shop, genome)
    if kind == Mutation.ADD_WIRED_UNIT:
        return add_wired_unit(shop, genome)
    if kind == Mutation.ADD_MEMORY:
        return add_memory(shop, genome)
    if kind == Mutation.BYPASS_UNIT:
        return bypass_unit(shop, genome)
    if kind == Mutation.MERGE_UNITS:
        return merge_units(shop, genome)
    if kind == Mutation.SWAP_UNITS:
        return swap_units(shop, genome)
    if kind == Mutation.LIFT_UNIT:
        return lift_unit(shop, genome)
    if kind == Mutation.RESCALE_UNIT:
        return rescale_unit(shop, genome)
    if genome.edges == 0:
        return False
    place = _draw_edge(shop, genome)
    if kind == Mutation.SPLIT_EDGE:
        return split_edge(shop, genome, place)
    if kind == Mutation.MOVE_SOURCE:
        return move_source(shop, genome, place)
    if kind == Mutation.MOVE_TARGET:
        return move_target(shop, genome, place)
    if kind == Mutation.ECHO_EDGE:
        return echo_edge(shop, genome, place)
    if kind == Mutation.REMOVE_EDGE:
        disconnect(genome, place)
        return True
    edge = genome.edge[place]
    if kind == Mutation.NUDGE_WEIGHT:
        return reweigh(genome, place, weights.nudged(shop, edge))
    if kind == Mutation.NEARBY_WEIGHT:
        return reweigh(genome, place, weights.nearby(shop, edge))
    if kind == Mutation.ANY_WEIGHT:
        return reweigh(genome, place, weights.any_size(shop, edge))
    return reweigh(genome, place, weights.short(shop))
