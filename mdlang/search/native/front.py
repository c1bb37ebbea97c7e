"""The networks of an epoch that no other beats in both model and data bits."""

from mdlang.compiler.program import Array
from mdlang.search.native.genome import save
from mdlang.search.native.jit import native
from mdlang.search.native.records import FRONT_SLOTS, Front, Genome

EMPTY = 1 << 60  # the model bits of a slot whose network was beaten


@native
def offer(front: Front, rows: Array, genome: Genome, model: int, data: float) -> None:
    models, datas = front.model, front.bits
    for slot in range(front.count):
        if models[slot] <= model and datas[slot] <= data + 1e-9:
            return
    worst = 0
    for slot in range(front.count):
        if models[slot] >= model and datas[slot] >= data:
            models[slot] = EMPTY
        if models[slot] + datas[slot] > models[worst] + datas[worst]:
            worst = slot
    if front.count < FRONT_SLOTS and (front.count == 0 or models[worst] != EMPTY):
        worst = front.count
        front.count += 1
    models[worst], datas[worst] = model, data
    save(genome, rows[worst])
