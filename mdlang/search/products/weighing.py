"""About what the objective will make of some chains, under the best decision tree over them."""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from mdlang.compiler.program import Array
from mdlang.scoring.tails import Tails
from mdlang.search.products import kernels
from mdlang.search.products.chains import MOST_CHAINS, Chain, Chains, Set, model_bits
from mdlang.search.products.kernels import ANY, LEAF

_KEPT_BYTES = 16_000_000
_MOST_COUNTED, _MOST_STATES, _MOST_KINDS = 160, 2_048, 64
_PSEUDOCOUNT = 0.3
_NEAR = 16  # errors, within which the size principle begins to guide
Labels: TypeAlias = Mapping[tuple[int, ...], int]


class Split(NamedTuple):
    chain: int
    rejected: "Tree"
    accepted: "Tree"


Tree: TypeAlias = Split | int


class Weight(NamedTuple):
    """`guides` give each leaf its own chances, and so reward a chain that is only partly right.

    The second also counts what is saved on the strings where a bigram would still save more.
    Neither has the `model_bits` in it.
    """

    guides: tuple[float, float]
    model_bits: float
    bits: float
    errors: int


class Scales:
    def __init__(self, labels: Labels, tails: Tails, tokens: int) -> None:
        self.strings = strings = sorted(labels, key=len, reverse=True)
        self._labels = np.array([labels[string] for string in strings], np.uint8)
        self._every, self._tails, self.work = (1 << tokens) - 2, tails, 0
        lengths = np.array([len(string) for string in strings])
        places = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        text = np.array([token for string in strings for token in string], np.uint16)
        self._text, self._active = text[np.argsort(places, kind="stable")], np.bincount(places)
        room = _KEPT_BYTES // (len(strings) + 4 * tokens)
        self._accepted = np.zeros((room, len(strings)), np.uint8)
        self._rows = np.zeros((room, tokens), np.uint32)
        self._shapes = np.zeros((room, kernels.SHAPE_FIELDS), np.int64)
        self._sets = np.zeros((4_096, tokens), np.uint8)
        self._numbers: dict[Chain, int] = {}
        self._set_numbers: dict[Set, int] = {}
        self._weights: dict[frozenset[Chain], Weight] = {}
        self._words, self._cells = np.zeros((2, len(strings)), np.uint32)
        self._cubes = np.zeros((3**MOST_CHAINS, kernels.CUBE_FIELDS))
        counts = np.arange(len(strings))
        steps = np.log2([counts + _PSEUDOCOUNT, counts + 2 * _PSEUDOCOUNT])
        self._costs = np.hstack([np.zeros((2, 1)), steps.cumsum(axis=1)])
        self._kinds = np.zeros((2, tokens), np.int64)
        self._moves = np.zeros((_MOST_STATES, _MOST_KINDS), np.uint32)
        self._joint = np.zeros((_MOST_STATES, 2), np.int64)
        self._slots = np.zeros(2 * _MOST_STATES, np.int64)
        longest = max((len(tail.tokens) for tail in tails.tails), default=0)
        self._masses = np.zeros((longest + 1, _MOST_COUNTED, 2))
        self._tail_rows = np.zeros((len(tails.tails), 3 + longest), np.int64)
        for row, (string, length, label) in zip(self._tail_rows, tails.tails, strict=True):
            row[: 3 + len(string)] = len(string), length, label, *string

    def _set(self, members: Set) -> int:
        if (number := self._set_numbers.get(members)) is None:
            number = self._set_numbers[members] = len(self._set_numbers)
            tokens = self._sets.shape[1]
            packed = np.frombuffer(members.to_bytes(tokens // 8 + 1, "little"), np.uint8)
            self._sets[number] = np.unpackbits(packed, count=tokens, bitorder="little")
        return number

    def _number(self, chain: Chain) -> int:
        if (number := self._numbers.get(chain)) is None:
            number = self._numbers[chain] = len(self._numbers)
            given = np.array([*map(self._set, (*chain.breaks, *chain.onward, 0))])
            lasting = sum(1 << n for n, row in enumerate(chain.breaks) if not row)
            lasting = 0 if chain.is_ring else lasting
            shape, row = self._shapes[number], self._rows[number]
            shape[:] = len(chain.breaks), 1 << chain.start, chain.is_ring, lasting
            kernels.run_chain(self._sets, given, row, shape, self._text, self._active, self._words)
            self._accepted[number] = self._words
            self.work += 1 + len(self._text) // 20_000
        return number

    def _chosen(self, chains: Chains) -> Array:
        is_full = len(self._numbers) + len(chains) > len(self._rows)
        if is_full or len(self._set_numbers) > len(self._sets) // 2:
            self._numbers.clear()
            self._set_numbers.clear()
        return np.array([*map(self._number, chains)], np.int64)

    def _fit(self, chosen: Array) -> tuple[float, int]:
        arrays = self._accepted, chosen, self._labels, self._costs, self._cells, self._cubes
        return kernels.fit_tree(*arrays)

    def _multiply(self, chosen: Array, most: int) -> tuple[int, int]:
        room = self._moves, self._joint[:most], self._slots[: 2 << (most - 1).bit_length()]
        return kernels.multiply(self._rows, self._shapes, chosen, self._cubes, self._kinds, *room)

    def weigh(self, chains: Chains) -> Weight:
        self.work += 1
        if (weight := self._weights.get(key := frozenset(chains))) is None:
            chosen, model = self._chosen(chains), model_bits(chains, self._every)
            guide, errors = self._fit(chosen)
            saved = self._saving(chosen) if errors < _NEAR and len(self._tail_rows) else 0.0
            beyond_bigram = max(0, saved - self._tails.bigram_saving)
            bits = guide - beyond_bigram
            if errors:
                share, count = errors / len(self.strings), len(self.strings)
                bits = 8 * len(chains) + 8 - errors * math.log2(share)
                bits -= (count - errors) * math.log2(1 - share)
            trust = 1 - errors / _NEAR
            guides = guide - trust * beyond_bigram, guide - trust * saved
            weight = self._weights[key] = Weight(guides, model, model + bits, errors)
        return weight

    def saving(self, chains: Chains) -> float:
        """On the strings, by the size principle, before the bigram's is taken off."""
        self._fit(chosen := self._chosen(chains))
        return self._saving(chosen)

    def _saving(self, chosen: Array) -> float:
        states, _ = self._multiply(chosen, _MOST_COUNTED)
        self.work += 1 + (states or _MOST_COUNTED) // 16
        if not states:
            return 0.0
        tails, kind_of = self._tails, self._kinds[0]
        shares = np.concatenate([tails.label_shares, np.bincount(kind_of, tails.shares)])
        table = self._moves[:states], self._joint, kind_of
        return max(0.0, kernels.saving(*table, self._tail_rows, shares, self._masses))

    def tree(self, chains: Chains) -> Tree:
        self._fit(self._chosen(chains))

        def branch(cube: int) -> Tree:
            zeros, ones, _, _, chain, _ = map(int, self._cubes[cube])
            if chain == LEAF:
                return int(ones > zeros)
            no, yes = (branch(cube - (ANY - answer) * 3**chain) for answer in (0, 1))
            return no if no == yes else Split(chain, no, yes)

        return branch(3 ** len(chains) - 1)

    def answers(self, chains: Chains) -> Array:
        """For each of `strings`, the cube that says which chains accept it."""
        self._fit(self._chosen(chains))
        return self._cells.copy()

    def mislabelled(self, chains: Chains) -> list[tuple[int, ...]]:
        given = _labels_by(self.tree(chains), self.answers(chains))
        return [self.strings[n] for n in np.flatnonzero(given != self._labels)]

    def table(self, chains: Chains, alone: bool = False) -> tuple[Array, Array] | None:
        """The product's moves by token, and its labels. A chain that is `alone` has its own."""
        self._fit(chosen := self._chosen(chains))
        if alone:
            self._cubes[:3, :2], self._cubes[:3, kernels.SPLIT] = np.eye(3, 2), (LEAF, LEAF, 0)
        states, _ = self._multiply(chosen, _MOST_STATES)
        moves = self._moves[:states, self._kinds[0]].astype(np.int64)
        return (moves, self._joint[:states, 1].copy()) if states else None


def _labels_by(tree: Tree, cubes: Array) -> Array:
    if not isinstance(tree, Split):
        return np.full(len(cubes), tree)
    is_accepted = cubes // 3**tree.chain % 3
    return np.where(is_accepted, _labels_by(tree.accepted, cubes), _labels_by(tree.rejected, cubes))
