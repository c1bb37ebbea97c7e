"""Scoring a genome: only the units that an edit can have changed are computed again."""

import math

from mdlang.compiler.program import ACTIVATE, ADD, MULTIPLY, STOP
from mdlang.search.genes import ACTIVATION_MASK, BIAS, NEGATIVE, PRODUCT_FLAG
from mdlang.search.native.genome import ends, parts
from mdlang.search.native.jit import call, native
from mdlang.search.native.records import STALE, Genome, Workspace

_WAITING, _OPEN, _DONE = 0, 1, 2


@native
def data_bits(work: Workspace, genome: Genome, budget: float) -> float:
    """Infinite for a forward cycle, or once the scorer sees the budget being passed.

    Only spare columns are written, so the parent's values stay as they are.
    """
    if not _write_program(work, genome):
        return math.inf
    program = work.scorer.program
    program.budget = budget
    call(work.scorer.address, program)
    return program.bits if program.blocks_passed == program.blocks else math.inf


@native
def free_columns(work: Workspace) -> None:
    """Keep no genome's values."""
    for unit in range(work.space.most_units):
        work.scorer.spare[unit] = work.space.inputs + unit


@native
def keep_columns(work: Workspace, genome: Genome) -> None:
    """Make a genome that was just scored in full the one whose values are kept."""
    spare = work.scorer.spare
    columns = work.space.inputs + 2 * work.space.most_units
    for column in range(columns):
        spare[column] = 1
    for unit in range(genome.units):
        spare[genome.column[unit]] = 0
    count = 0
    for column in range(work.space.inputs, columns):
        free = spare[column]
        spare[count] = column
        count += free


@native
def _write_program(work: Workspace, genome: Genome) -> bool:
    first, state, column = work.scratch.first, work.scratch.mark, genome.column
    for unit in range(genome.units + 1):
        first[unit] = 0
    spread = 1
    while spread:
        spread = 0
        for place in range(genome.edges):
            source, target, _ = ends(genome.edge[place])
            first[target + 1] = place + 1
            stale = column[target if source == BIAS else source] >> 63  # all ones or none
            spread |= stale & ~column[target] >> 63
            column[target] |= stale
    taken = 0
    for unit in range(genome.units):
        first[unit + 1] = max(first[unit], first[unit + 1])
        is_stale = column[unit] == STALE
        state[unit] = _WAITING if is_stale else _DONE
        column[unit] = work.scorer.spare[taken] if is_stale else column[unit]
        taken += is_stale
    written = 0
    for place in range(genome.edges):
        source, _, recurrent = ends(genome.edge[place])
        if recurrent and state[source] == _WAITING and written >= 0:
            written = _write_with_sources(work, genome, source, written)
    if written < 0:
        return False
    work.scorer.program.operation[written] = STOP
    written += 1
    work.scorer.program.tail = written
    for unit in range(genome.units):
        if state[unit] == _WAITING:
            written = _write_with_sources(work, genome, unit, written)
            if written < 0:
                return False
    work.scorer.program.operation[written] = STOP
    for unit in range(work.space.inputs, work.space.fixed):
        work.scorer.program.outputs[unit - work.space.inputs] = column[unit]
    return True


@native
def _write_with_sources(work: Workspace, genome: Genome, root: int, written: int) -> int:
    """Depth first along forward edges. Gives the new instruction count, or -1 at a cycle."""
    state, cursor, stack, first = (
        work.scratch.mark,
        work.scratch.cursor,
        work.scratch.stack,
        work.scratch.first,
    )
    stack[0], cursor[root], state[root] = root, first[root], _OPEN
    depth = 0
    while depth >= 0:
        unit = stack[depth]
        if cursor[unit] == first[unit + 1]:
            written = _write_unit(work, genome, unit, written)
            state[unit] = _DONE
            depth -= 1
            continue
        source, _, recurrent = ends(genome.edge[cursor[unit]])
        cursor[unit] += 1
        if recurrent or source == BIAS or state[source] == _DONE:
            continue
        if state[source] == _OPEN:
            return -1
        depth += 1
        stack[depth], cursor[source], state[source] = source, first[source], _OPEN
    return written


@native
def _write_unit(work: Workspace, genome: Genome, unit: int, written: int) -> int:
    program, start, bias = work.scorer.program, written, 0.0
    if unit < work.space.inputs:
        program.operation[written], program.column[written] = ADD, unit
        program.weight[written] = 1.0
        written += 1
    combine = MULTIPLY if genome.unit[unit] & PRODUCT_FLAG else ADD
    for place in range(work.scratch.first[unit], work.scratch.first[unit + 1]):
        edge = genome.edge[place]
        source, _, recurrent = ends(edge)
        numerator, denominator = parts(edge)
        weight = (-numerator if edge & NEGATIVE else numerator) / denominator
        if source == BIAS:
            bias = weight
        else:
            program.operation[written] = (combine if written > start else ADD) + recurrent
            program.column[written], program.weight[written] = genome.column[source], weight
            written += 1
    program.operation[written] = ACTIVATE + (genome.unit[unit] & ACTIVATION_MASK)
    program.column[written], program.weight[written] = genome.column[unit], bias
    return written + 1
