"""A corpus as a prefix tree, so that a shared beginning is computed once."""

from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from mdlang import limits
from mdlang.compiler.scored import ScoredSteps
from mdlang.corpus.data import Corpus
from mdlang.interface.alphabet import Alphabet

ROOT = -1
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class PrefixTree:
    """Busiest nodes first, so a parent comes before its children.

    A node reads `tokens[node]` in the state of `parents[node]`, and is scored on each target of
    `counts[node]` that many times.
    """

    alphabet: Alphabet
    parents: list[int]
    tokens: list[int]
    counts: list[dict[int, int | float]]

    def __len__(self) -> int:
        return len(self.parents)

    def path(self, node: int) -> tuple[int, ...]:
        """The tokens that lead to a node, its own included."""
        tokens = []
        while node != ROOT:
            tokens.append(self.tokens[node])
            node = self.parents[node]
        return tuple(reversed(tokens))


def prefix_tree(corpus: Corpus, most_nodes: int = limits.CORPUS_STEPS) -> PrefixTree:
    """Nodes that are as busy and as deep stand in order of first appearance."""
    examples = corpus.examples
    lengths = np.array([len(example.tokens) for example in examples], np.int64)
    if not lengths.sum():
        return PrefixTree(corpus.alphabet, [], [], [])
    tokens = np.fromiter(chain.from_iterable(example.tokens for example in examples), np.int64)
    depths = np.arange(len(tokens)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    ranked = np.array(sorted(range(len(examples)), key=lambda n: examples[n].tokens))
    nodes = _prefixes(tokens, lengths, ranked)
    count = int(nodes.max()) + 1
    limits.require_within(count, most_nodes, "distinct prefixes in the corpus")
    times = np.repeat([example.times for example in examples], lengths)
    first = np.full(count, len(nodes))
    np.minimum.at(first, nodes, np.arange(len(nodes)))
    first = first[np.lexsort((first, depths[first], -np.bincount(nodes, times)))]
    nodes = np.argsort(nodes[first])[nodes]
    parents = np.where(depths[first] > 0, nodes[first - 1], ROOT)
    scored = ScoredSteps.of(examples)
    counts = _counts(count, nodes[scored.rows], scored.targets, times[scored.rows])
    return PrefixTree(corpus.alphabet, parents.tolist(), tokens[first].tolist(), counts)


def _prefixes(tokens: Integers, lengths: Integers, ranked: Integers) -> Integers:
    """A number for each step, the same where the tokens up to it are.

    In `ranked` order, the sequences that share a beginning stand together.
    """
    starts, lengths = (np.cumsum(lengths) - lengths)[ranked], lengths[ranked]
    own_start = np.repeat(np.cumsum(lengths) - lengths, lengths)
    places = np.arange(len(tokens))
    depths = places - own_start
    steps = np.repeat(starts, lengths) + depths
    above = np.repeat(np.append(0, lengths[:-1]), lengths)  # the length of the sequence before
    differs = (depths >= above) | (tokens[steps] != tokens[steps[places - above]])
    is_new = np.maximum.accumulate(np.where(differs, places, -1)) >= own_start
    by_depth, numbers = np.argsort(depths, kind="stable"), np.empty_like(tokens)
    numbers[steps[by_depth]] = np.cumsum(is_new[by_depth]) - 1
    return numbers


def _counts(
    count: int, nodes: Integers, targets: Integers, times: NDArray[np.number]
) -> list[dict[int, int | float]]:
    """Most nodes have one target, and those that are alike share a dict."""
    kinds, kind = np.unique(targets, return_inverse=True)
    _, first, pair = np.unique(nodes * len(kinds) + kind, return_index=True, return_inverse=True)
    sums, order = np.zeros(len(first), times.dtype), np.argsort(first)
    np.add.at(sums, pair, times)
    none: dict[int, int | float] = {}
    counts, alone = [none] * count, cache(lambda target, total: {target: total})
    columns = nodes[first[order]], targets[first[order]], sums[order]
    is_alone = np.bincount(columns[0], minlength=1)[columns[0]] == 1
    for node, target, total in zip(*(column[is_alone].tolist() for column in columns), strict=True):
        counts[node] = alone(target, total)
    for node, target, total in zip(
        *(column[~is_alone].tolist() for column in columns), strict=True
    ):
        counts[node] = counts[node] or {}
        counts[node][target] = total
    return counts
