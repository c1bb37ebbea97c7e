"""Parts of a prefix tree laid out in tiles, as the gradient kernel reads them.

The tree is cut into paths, and each lane runs through one path after another, a node in each tile.
So a node's parent is nearly always in the same lane of the tile before. Where it is not, a `COPY`
says where it is.
"""

import heapq
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler.tree import ROOT, Integers, PrefixTree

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
        self._classes = len(tree.alphabet.outputs)
        self._parents = np.array(tree.parents, np.int64)
        self._tokens = np.array([*tree.tokens, _NO_TOKEN])
        self._sizes = np.fromiter(map(len, tree.counts), np.int64)
        self._firsts = np.cumsum(self._sizes) - self._sizes
        self._outputs = np.fromiter(chain.from_iterable(tree.counts), np.int64)
        self._times = np.fromiter(chain.from_iterable(map(dict.values, tree.counts)), np.float64)
        self.leaves = np.flatnonzero(
            np.bincount(self._parents + 1, minlength=len(tree) + 1)[1:] == 0
        )
        self._leaves_under = _leaves_under(tree.parents, self.leaves)
        # `_ancestors[k]` is 2**k nodes up. The root is last, and stays where it is.
        self._ancestors = [np.append(self._parents, ROOT).astype(np.int32)]
        self._depths = np.append(np.ones(len(tree), np.int64), 0)
        while ((above := self._ancestors[-1]) != ROOT).any():
            self._depths += self._depths[above]
            self._ancestors.append(above[above])

    @cached_property
    def output_times(self) -> NDArray[np.float64]:
        return np.bincount(self._outputs, self._times, self._classes).astype(float)

    @cached_property
    def leaves_by_branch(self) -> Integers:
        """In an order in which neighbours share their beginnings."""
        siblings = np.argsort(self._parents, kind="stable")
        under, parents = self._leaves_under[siblings], self._parents[siblings]
        before, start = np.cumsum(under) - under, np.zeros(len(siblings) + 1, np.int64)
        start[siblings] = before - before[np.searchsorted(parents, parents)]
        for ancestors in self._ancestors:  # sum the leaves of elder siblings up each path
            start += start[ancestors]
        return self.leaves[np.argsort(start[self.leaves])]

    def batch(self, leaves: Integers) -> Batch:
        """These leaves, and all that lies above them."""
        longest_first = leaves[np.argsort(-self._depths[leaves], kind="stable")]
        paths, owners = self._paths(longest_first)
        distinct, firsts, here = np.unique(paths, return_index=True, return_counts=True)
        appearance = np.argsort(firsts)
        nodes, owners = distinct[appearance], owners[firsts[appearance]]
        above = self._parents[nodes]
        numbers = np.argsort(appearance)[np.searchsorted(distinct, above)]
        parents = np.where(above == ROOT, ROOT, numbers)
        slots = _slots(parents, owners)
        shares = here[appearance] / self._leaves_under[nodes]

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

    def _paths(self, leaves: Integers) -> tuple[Integers, Integers]:
        """The nodes from the root down to each leaf in turn, and the place of each one's leaf."""
        depths = self._depths[leaves]
        owners = np.repeat(np.arange(len(leaves)), depths)
        nodes, rise = leaves[owners], np.cumsum(depths)[owners] - 1 - np.arange(len(owners))
        for power, ancestors in enumerate(self._ancestors):
            nodes = np.where(rise >> power & 1, ancestors[nodes], nodes)
        return nodes, owners


def _slots(parents: Integers, owners: Integers) -> Integers:
    """Each node's tile times WIDTH plus its lane. The nodes of one owner are a path, top first."""
    lengths = np.bincount(owners)
    tops = np.cumsum(lengths) - lengths
    offsets = np.arange(len(owners)) - tops[owners]
    forks = parents[tops]
    columns = lengths, np.where(forks == ROOT, ROOT, owners[forks]), offsets[forks]
    free, firsts = list(range(WIDTH)), list[int]()
    for length, owner, offset in zip(*(column.tolist() for column in columns), strict=True):
        tile = 0 if owner == ROOT else firsts[owner] // WIDTH + offset + 1
        firsts.append(max(free[0], tile * WIDTH + free[0] % WIDTH))
        heapq.heapreplace(free, firsts[-1] + length * WIDTH)
    slots: Integers = np.array(firsts)[owners] + offsets * WIDTH
    return slots


def _leaves_under(parents: Sequence[int], leaves: Integers) -> Integers:
    under = np.bincount(leaves, minlength=len(parents) + 1).tolist()  # the root's is last
    for node in reversed(range(len(parents))):
        under[parents[node]] += under[node]
    return np.array(under[:-1])
