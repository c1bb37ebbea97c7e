"""One stretch of annealing."""

import math

from mdlang.compiler.program import Array
from mdlang.search import tuning
from mdlang.search.native.evaluate import data_bits, free_columns, keep_columns
from mdlang.search.native.front import offer
from mdlang.search.native.genome import copy, load, prune, same, save
from mdlang.search.native.jit import entry, native
from mdlang.search.native.length import model_bits
from mdlang.search.native.mutations import mutate
from mdlang.search.native.records import SLACK_SLOTS, Workspace
from mdlang.search.native.rng import below, geometric, happens


@native
def _follow_parent(work: Workspace, forecasts: Array, margins: Array, data: float) -> None:
    """The parent was just scored: keep its values, and hold children to its pace."""
    keep_columns(work, work.parent)
    for block in range(work.scorer.program.blocks):
        forecast = forecasts[block]
        to_come = data - forecast.spent - forecast.floor
        margin = min(margins[block], tuning.MARGIN_SHARE * to_come)
        offset = data - forecast.spent * forecast.slope - margin
        forecast.pace = forecast.spent
        forecast.offset = offset if data < math.inf else -math.inf


@native
def _damping(work: Workspace, total: float) -> float:
    return math.pow(min(1.0, (total - work.scorer.floor) / work.moves.excess), tuning.DAMPING)


@native
def _make_child(work: Workspace) -> None:
    copy(work.parent, work.child)
    work.moves.focused = 0
    while True:
        if mutate(work, work.child):
            if not happens(work.rng, tuning.REPEAT):
                break
            work.moves.focused = happens(work.rng, tuning.FOCUS)
    if not work.space.frozen:
        prune(work, work.child)


@native
def _watch_for_twin(work: Workspace, forecasts: Array, growth: int) -> None:
    """Most edits change no prediction. Drop such a child early, unless it is smaller."""
    program, moves = work.scorer.program, work.moves
    program.stale_block = -1
    if moves.neutral_bits and growth >= 0 and (growth or happens(work.rng, tuning.SKIP_TWIN)):
        block = min((2 << geometric(work.rng)) - 1, program.blocks - 1)
        program.stale_block, program.stale_bits = block, forecasts[block].pace


@entry
def anneal(
    workspaces: Array,
    row: Array,
    best_row: Array,
    front_rows: Array,
    forecasts: Array,
    margins: Array,
    candidates: int,
    temperature: float,
    cooling: float,
) -> tuple[int, float, float]:
    """IslandSearch from the genes in `row`, and leave there those reached.

    Gives the model and data bits of the best child, left in `best_row`, and the temperature.
    """
    work: Workspace = workspaces[0]
    parent, child, moves = work.parent, work.child, work.moves
    load(row, parent)
    free_columns(work)
    work.scorer.program.stale_block = -1
    unseen = forecasts[work.scorer.program.blocks - 1].floor
    whole = work.scorer.program.blocks == len(forecasts)
    model, data = model_bits(work, parent), data_bits(work, parent, math.inf) + unseen
    _follow_parent(work, forecasts, margins, data)
    damping = _damping(work, model + data)
    best_model, best_data = 0, math.inf
    if whole and work.scorer.program.floored == 0 and data < math.inf:
        offer(work.front, front_rows, parent, model, data)
    for _ in range(candidates):
        temperature *= cooling
        _make_child(work)
        growth, heat = model_bits(work, child) - model, temperature * damping
        slack = heat * work.moves.slack[below(work.rng, SLACK_SLOTS)]
        budget = data + slack - growth * (moves.part + heat * moves.size_tax)
        if growth > 0 and happens(work.rng, moves.must_gain):
            budget = min(budget, data - moves.neutral_bits)
        if budget < work.scorer.floor or (growth == 0 and same(child, parent)):
            continue
        _watch_for_twin(work, forecasts, growth)
        child_data = data_bits(work, child, budget) + unseen
        if child_data == math.inf or (growth > 0 and abs(child_data - data) < moves.neutral_bits):
            continue
        model, data = model + growth, child_data
        copy(child, parent)
        _follow_parent(work, forecasts, margins, data)
        damping = _damping(work, model + data)
        if whole and work.scorer.program.floored == 0:
            offer(work.front, front_rows, parent, model, data)
        if model + data < best_model + best_data:
            best_model, best_data = model, data
            save(parent, best_row)
    save(parent, row)
    return best_model, best_data, temperature
