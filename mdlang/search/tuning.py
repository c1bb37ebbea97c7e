"""The constants of annealing. They are the same for every corpus."""

ISLANDS = 16
FIRST_ISLANDS = 4
PATIENT_EPOCHS = 32

CYCLE = 40_000
COLD_SHARE = 0.15
CYCLES = 12
HEAT = 55.0
HEAT_SPREAD = 2.2
HEAT_EXPONENT = 0.65
WARM = 0.2
COLD = 1.6
LEAST_CHANCE = 0.0008
LEAST_CHANCE_SPREAD = 4.0
HOT_BLOCKS = 15
DRIFT = 0.05
PATIENT_CYCLES = 10
ADOPT = 0.0
REPEAT = 0.32
NEUTRAL = 0.5
MARGIN_SHARE = 0.065
MARGIN_NOISE = 1.0
SLOPE = 0.15
RATE = 1.0
K4 = 0.3
K5 = 0.5
K6 = 0.01
K7 = 0.6
K8 = 0.5
COLD_BITS = 80.0
MENU = {
    "change_activation": 7,
    "add_edge": 11,
    "add_bias": 3,
    "add_loop": 2,
    "add_wired_unit": 6,
    "add_memory": 3,
    "bypass_unit": 4,
    "merge_units": 2,
    "swap_units": 1,
    "lift_unit": 1,
    "rescale_unit": 3,
    "split_edge": 3,
    "move_source": 12,
    "move_target": 8,
    "echo_edge": 3,
    "remove_edge": 11,
    "nudge_weight": 10,
    "nearby_weight": 5,
    "any_weight": 4,
    "short_weight": 3,
}


def cycles_an_epoch(nodes: int) -> int:
    return max(1, min(CYCLES, CYCLES * 2_000 // nodes))
