"""Parts of a prefix tree laid out in tiles, as the gradient kernel reads them.

The tree is cut into paths, and each lane runs through one path after another, a node in each tile.
So a node's parent is nearly always in the same lane of the tile before. Where it is not, a `COPY`
says where it is.
"""

import heapq
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.corpus.tree import ROOT, PrefixTree

WIDTH = 32
_NO_TOKEN = -1
TILE = np.dtype(
    [
        *((name, np.int32, WIDTH) for name in ("token", "parent_token", "goes_on")),
        ("times", np.float32, WIDTH),
        *((name, np.int64) for name in ("first_copy", "stop_copy", "first_target", "stop_target")),
    ]
)
COPY = np.dtype([(name, np.int64) for name in ("lane", "from_tile", "from_lane")])
TARGET = np.dtype(
    [("lane", np.int64), ("output", np.int64), ("times", np.float64), ("rough_times", np.float32)],
    align=True,
)


class Batch(NamedTuple):
    tiles: NDArray[np.void]
    copies: NDArray[np.void]
    targets: NDArray[np.void]


class Tiling:
    """A node's targets are shared equally among the leaves under it, so batches sum to the tree."""

    def __init__(self, tree: PrefixTree) -> None:
        self._tree = tree
        self._parents = np.array(tree.parents, np.int64)
        self._tokens = np.array([*tree.tokens, _NO_TOKEN])
        self._sizes = np.fromiter(map(len, tree.counts), np.int64)
        self._firsts = np.cumsum(self._sizes) - self._sizes
        self._outputs = np.array([target for counts in tree.counts for target in counts], np.int64)
        self._times = np.array([t for counts in tree.counts for t in counts.values()], np.float64)
        self.leaves = np.flatnonzero(
            np.bincount(self._parents + 1, minlength=len(tree) + 1)[1:] == 0
        )
        self._leaves_under = _leaves_under(tree.parents, self.leaves)
        depths = [0] * (len(tree) + 1)
        for node, parent in enumerate(tree.parents):
            depths[node] = depths[parent] + 1
        self._depths = np.array(depths)

    @cached_property
    def output_times(self) -> NDArray[np.float64]:
        return np.bincount(self._outputs, self._times, len(self._tree.alphabet.outputs)).astype(
            float
        )

    @cached_property
    def leaves_by_branch(self) -> NDArray[np.int64]:
        """In an order in which neighbours share their beginnings."""
        under, start, taken = self._leaves_under.tolist(), [], [0] * (len(self._tree) + 1)
        for node, parent in enumerate(self._tree.parents):
            start.append(taken[parent])
            taken[node] = taken[parent]
            taken[parent] += under[node]
        return self.leaves[np.argsort(np.array(start)[self.leaves])]

    def batch(self, leaves: NDArray[np.int64]) -> Batch:
        """These leaves, and all that lies above them."""
        longest_first = leaves[np.argsort(-self._depths[leaves], kind="stable")]
        slot_of = self._slots(longest_first.tolist())
        nodes, slots = (np.fromiter(side, np.int64) for side in (slot_of, slot_of.values()))
        number = dict(zip(slot_of, range(len(nodes)), strict=True)) | {ROOT: ROOT}
        parents = np.array([number[parent] for parent in self._parents[nodes].tolist()])
        here = _leaves_under(parents.tolist(), np.array([number[n] for n in leaves.tolist()]))
        shares = here / self._leaves_under[nodes]

        tile, lane = np.divmod(slots, WIDTH)
        tiles = np.zeros(tile.max() + 1, TILE)
        tiles["token"] = tiles["parent_token"] = _NO_TOKEN
        tiles["token"][tile, lane] = self._tokens[nodes]
        tiles["parent_token"][tile, lane] = self._tokens[self._parents[nodes]]
        follows = (parents != ROOT) & (slots[parents] + WIDTH == slots)
        tiles["goes_on"][tile, lane] = follows

        order = np.argsort(slots)
        branching = order[((parents != ROOT) & ~follows)[order]]
        copies = np.zeros(len(branching), COPY)
        copies["lane"] = lane[branching]
        copies["from_tile"], copies["from_lane"] = np.divmod(slots[parents[branching]], WIDTH)

        sizes = self._sizes[nodes[order]]
        scored = np.repeat(order, sizes)
        places = np.arange(len(scored)) + np.repeat(
            self._firsts[nodes[order]] + sizes - np.cumsum(sizes), sizes
        )
        targets = np.zeros(len(scored), TARGET)
        targets["lane"], targets["output"] = lane[scored], self._outputs[places]
        targets["times"] = targets["rough_times"] = self._times[places] * shares[scored]
        tiles["times"][tile, lane] = np.bincount(scored, targets["times"], len(nodes))
        for name, members in (("copy", branching), ("target", scored)):
            ends = np.searchsorted(tile[members], np.arange(len(tiles) + 1))
            tiles[f"first_{name}"], tiles[f"stop_{name}"] = ends[:-1], ends[1:]
        return Batch(tiles, copies, targets)

    def _slots(self, leaves: Sequence[int]) -> dict[int, int]:
        """Each node's tile times WIDTH plus its lane, parents first."""
        parents, free = self._tree.parents, list(range(WIDTH))
        slots = {ROOT: -1}
        for node in leaves:
            path = []
            while node not in slots:
                path.append(node)
                node = parents[node]
            first = max(free[0], (slots[node] // WIDTH + 1) * WIDTH + free[0] % WIDTH)
            stop = first + len(path) * WIDTH
            slots.update(zip(reversed(path), range(first, stop, WIDTH), strict=True))
            heapq.heapreplace(free, stop)
        del slots[ROOT]
        return slots


def _leaves_under(parents: Sequence[int], leaves: NDArray[np.int64]) -> NDArray[np.int64]:
    under = np.bincount(leaves, minlength=len(parents) + 1).tolist()  # the root's is last
    for node in reversed(range(len(parents))):
        under[parents[node]] += under[node]
    return np.array(under[:-1])
