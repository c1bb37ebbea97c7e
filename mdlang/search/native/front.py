"""The networks of an epoch that no other beats in both model and data bits."""

from mdlang.compiler.program import Array
from mdlang.search.native.genome import save
from mdlang.search.native.jit import native
from mdlang.search.native.records import FRONT_SLOTS, Genome, Workshop

EMPTY = 1 << 60  # the model bits of a slot whose network was beaten


@native
def offer(shop: Workshop, rows: Array, genome: Genome, model: int, data: float) -> None:
    models, datas = shop.front_model, shop.front_data
    for slot in range(shop.front_size):
        if models[slot] <= model and datas[slot] <= data + 1e-9:
            return
    worst = 0
    for slot in range(shop.front_size):
        if models[slot] >= model and datas[slot] >= data:
            models[slot] = EMPTY
        if models[slot] + datas[slot] > models[worst] + datas[worst]:
            worst = slot
    if shop.front_size < FRONT_SLOTS and (shop.front_size == 0 or models[worst] != EMPTY):
        worst = shop.front_size
        shop.front_size += 1
    models[worst], datas[worst] = model, data
    save(genome, rows[worst])
