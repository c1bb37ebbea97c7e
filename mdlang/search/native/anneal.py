"""One stretch of annealing."""

import math

from mdlang.compiler.program import Array
from mdlang.search.native.chance import below, geometric, happens
from mdlang.search.native.evaluate import data_bits, free_columns, keep_columns
from mdlang.search.native.front import offer
from mdlang.search.native.genome import copy, load, prune, same, save
from mdlang.search.native.jit import entry, native
from mdlang.search.native.length import model_bits
from mdlang.search.native.mutations import mutate
from mdlang.search.native.records import SLACK_SLOTS, Workshop


@native
def _follow_parent(shop: Workshop, forecasts: Array, margins: Array, data: float) -> None:
    """The parent was just scored: keep its values, and hold children to its pace."""
    keep_columns(shop, shop.parent)
    for block in range(shop.program.blocks):
        forecast = forecasts[block]
        to_come = data - forecast.spent - forecast.floor
        margin = min(margins[block], shop.manner.margin_share * to_come)
        offset = data - forecast.spent * forecast.slope - margin
        forecast.pace = forecast.spent
        forecast.offset = offset if data < math.inf else -math.inf


@native
def _damping(shop: Workshop, total: float) -> float:
    return math.pow(min(1.0, (total - shop.floor) / shop.manner.excess), shop.manner.damping)


@native
def _make_child(shop: Workshop) -> None:
    copy(shop.parent, shop.child)
    shop.focused = 0
    while True:
        if mutate(shop, shop.child):
            if not happens(shop, shop.manner.repeat):
                break
            shop.focused = happens(shop, shop.manner.focus)
    if not shop.frozen:
        prune(shop, shop.child)


@native
def _watch_for_twin(shop: Workshop, forecasts: Array, growth: int) -> None:
    """Most edits change no prediction. Drop such a child early, unless it is smaller."""
    program, manner = shop.program, shop.manner
    program.stale_block = -1
    if manner.neutral_bits and growth >= 0 and (growth or happens(shop, manner.skip_twin)):
        block = min((2 << geometric(shop)) - 1, program.blocks - 1)
        program.stale_block, program.stale_bits = block, forecasts[block].pace


@entry
def anneal(
    shops: Array,
    row: Array,
    best_row: Array,
    front_rows: Array,
    forecasts: Array,
    margins: Array,
    candidates: int,
    temperature: float,
    cooling: float,
) -> tuple[int, float, float]:
    """Walk from the genes in `row`, and leave there those reached.

    Gives the model and data bits of the best child, left in `best_row`, and the temperature.
    """
    shop: Workshop = shops[0]
    parent, child, manner = shop.parent, shop.child, shop.manner
    load(row, parent)
    free_columns(shop)
    shop.program.stale_block = -1
    unseen = forecasts[shop.program.blocks - 1].floor
    whole = shop.program.blocks == len(forecasts)
    model, data = model_bits(shop, parent), data_bits(shop, parent, math.inf) + unseen
    _follow_parent(shop, forecasts, margins, data)
    damping = _damping(shop, model + data)
    best_model, best_data = 0, math.inf
    if whole and shop.program.floored == 0 and data < math.inf:
        offer(shop, front_rows, parent, model, data)
    for _ in range(candidates):
        temperature *= cooling
        _make_child(shop)
        growth, heat = model_bits(shop, child) - model, temperature * damping
        slack = heat * shop.slack[below(shop, SLACK_SLOTS)]
        budget = data + slack - growth * (manner.part + heat * manner.size_tax)
        if growth > 0 and happens(shop, manner.must_gain):
            budget = min(budget, data - manner.neutral_bits)
        if budget < shop.floor or (growth == 0 and same(child, parent)):
            continue
        _watch_for_twin(shop, forecasts, growth)
        child_data = data_bits(shop, child, budget) + unseen
        if child_data == math.inf or (growth > 0 and abs(child_data - data) < manner.neutral_bits):
            continue
        model, data = model + growth, child_data
        copy(child, parent)
        _follow_parent(shop, forecasts, margins, data)
        damping = _damping(shop, model + data)
        if whole and shop.program.floored == 0:
            offer(shop, front_rows, parent, model, data)
        if model + data < best_model + best_data:
            best_model, best_data = model, data
            save(parent, best_row)
    save(parent, row)
    return best_model, best_data, temperature
