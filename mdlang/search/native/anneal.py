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
def _set_pace(shop: Workshop, forecasts: Array, margins: Array, data: float) -> None:
    for block in range(shop.program.blocks):
        forecast = forecasts[block]
        excess = data - forecast.spent - forecast.floor
        margin = min(margins[block], shop.knob[3] * excess)
        offset = data - forecast.spent * forecast.slope - margin
        forecast.pace = forecast.spent
        forecast.offset = offset if data < math.inf else -math.inf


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
    """Walk from the genes in `row`, and leave there those reached."""
    shop: Workshop = shops[0]
    parent, child = shop.parent, shop.child
    load(row, parent)
    free_columns(shop)
    shop.program.stale_block = -1
    unseen = forecasts[shop.program.blocks - 1].floor
    whole = shop.program.blocks == len(forecasts)
    model, data = model_bits(shop, parent), data_bits(shop, parent, math.inf) + unseen
    keep_columns(shop, parent)
    _set_pace(shop, forecasts, margins, data)
    damping = min(1.0, (model + data - shop.floor) / shop.knob[9]) ** shop.knob[4]
    best_model, best_data = 0, math.inf
    if whole and shop.program.floored == 0 and data < math.inf:
        offer(shop, front_rows, parent, model, data)
    for _ in range(candidates):
        temperature *= cooling
        copy(parent, child)
        shop.focused = 0
        while True:
            if mutate(shop, child):
                if not happens(shop, shop.knob[0]):
                    break
                shop.focused = happens(shop, shop.knob[7])
        if not shop.frozen:
            prune(shop, child)
        child_model = model_bits(shop, child)
        heat = temperature * damping
        slack = heat * shop.slack[below(shop, SLACK_SLOTS)]
        budget = data + (model - child_model) * (shop.knob[1] + heat * shop.knob[6]) + slack
        if child_model > model and happens(shop, shop.knob[5]):
            budget = min(budget, data - shop.knob[2])
        if budget < shop.floor:
            continue
        if child_model == model and same(child, parent):
            continue
        shop.program.stale_block = -1
        if child_model > model or (child_model == model and happens(shop, shop.knob[8])):
            block = min((2 << geometric(shop)) - 1, shop.program.blocks - 1)
            shop.program.stale_block, shop.program.stale_bits = block, forecasts[block].pace
        child_data = data_bits(shop, child, budget) + unseen
        if child_data == math.inf:
            continue
        if child_model > model and abs(child_data - data) < shop.knob[2]:
            continue
        damping = min(1.0, (child_model + child_data - shop.floor) / shop.knob[9]) ** shop.knob[4]
        model, data = child_model, child_data
        copy(child, parent)
        keep_columns(shop, parent)
        _set_pace(shop, forecasts, margins, data)
        if whole and shop.program.floored == 0:
            offer(shop, front_rows, parent, model, data)
        if model + data < best_model + best_data:
            best_model, best_data = model, data
            save(parent, best_row)
    save(parent, row)
    return best_model, best_data, temperature
