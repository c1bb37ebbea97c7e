"""A prefix tree cut into blocks of one node a lane, as the general scorer reads it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mdlang.compiler.llvm import LANES
from mdlang.compiler.memory import aligned_zeros
from mdlang.interface.alphabet import Alphabet

# A block's head: where each lane's parent lies, then three counts. `passes` is the longest chain
# of parents within the block: running the core that many times settles every lane.
HEAD = np.dtype(
    [("parents", np.int64, LANES), *((name, np.int64) for name in ("passes", "first", "stop"))]
)
# A round scores one target in each lane; `times` is 0 in a lane that has none left. A numeric
# target takes a round for each output, and `scales` turn that into a count of its last place.
ROUND = np.dtype([(name, np.float64, LANES) for name in ("targets", "times", "scales")])
# After a block the scorer writes the bits so far to `spent`, and estimates the total twice.
# `spent + floor` is a true lower bound. `spent*slope + offset` is the caller's to set, and
# `pace` is where the caller keeps what the network to beat had spent.
FORECAST = np.dtype([(name, np.float64) for name in ("spent", "floor", "slope", "offset", "pace")])


class Blocks:
    """`values[1 + block, column, lane]`: block 0 is the zero state, the first columns the inputs.

    `floor` is the fewest bits in which any model codes the corpus, and `seen[block]` the number of
    targets scored by the end of a block.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        parents: Sequence[int],
        tokens: Sequence[int],
        counts: Sequence[Mapping[int, float]],
        columns: int,
    ) -> None:
        self.count = -(-len(parents) // LANES)
        columns |= 1  # an odd stride spreads blocks over the cache's sets
        self.values = aligned_zeros((1 + self.count, columns, LANES))
        block, lane = np.divmod(np.arange(len(parents)), LANES)
        vectors = np.array(alphabet.vectors, dtype=np.float64)
        self.values[1 + block, : len(alphabet.inputs), lane] = vectors[tokens]
        self.heads = np.zeros(self.count, HEAD)
        # The root's number, -1, falls in the last lane of the zero block.
        parent_block, parent_lane = np.divmod(np.array(parents) + LANES, LANES)
        self.heads["parents"][block, lane] = 8 * (parent_block * columns * LANES + parent_lane)

        depths: list[int] = []
        for node, parent in enumerate(parents):
            depths.append(depths[parent] + 1 if parent // LANES == node // LANES else 1)
        np.maximum.at(self.heads["passes"], block, depths)

        turns = [_turns(targets, alphabet) for targets in counts]
        rounds = np.zeros(self.count, np.int64)
        np.maximum.at(rounds, block, list(map(len, turns)))
        self.heads["stop"] = np.cumsum(rounds)
        self.heads["first"] = self.heads["stop"] - rounds
        self.rounds = np.zeros(rounds.sum(), ROUND)
        firsts = self.heads["first"].tolist()
        scored = np.array(
            [
                (firsts[node // LANES] + turn, node % LANES, *fields)
                for node, targets in enumerate(turns)
                for turn, fields in enumerate(targets)
            ],
            np.float64,
        ).reshape(-1, 5)
        places = tuple(scored[:, :2].astype(np.int64).T)
        for name, column in zip(("targets", "times", "scales"), scored[:, 2:].T, strict=True):
            self.rounds[name][places] = column

        least = [_least_bits([times for _, times, _ in targets], alphabet) for targets in turns]
        floors = np.append(np.bincount(block, least)[::-1].cumsum()[::-1], 0.0)
        self.floor = float(floors[0])
        self.forecasts = np.zeros(self.count, FORECAST)
        self.forecasts["floor"] = floors[1:]
        self.seen = np.bincount(
            block, [sum(times for _, times, _ in each) for each in turns]
        ).cumsum()


def _turns(targets: Mapping[int, float], alphabet: Alphabet) -> list[tuple[int, float, int]]:
    """What a node puts in each of its rounds, how many times, and at what scale."""
    if not alphabet.numeric:
        return [(target, times, 1) for target, times in targets.items()]
    return [
        (0, 0, 1) if wanted is None else (wanted, times, scale)
        for target, times in targets.items()
        for wanted, scale in zip(alphabet.row(target), alphabet.scales(target), strict=True)
    ]


def _least_bits(counts: Sequence[float], alphabet: Alphabet) -> float:
    total = sum(counts)
    if alphabet.numeric:
        return total  # an error of 0 takes one bit
    return sum(times * math.log2(total / times) for times in counts)
