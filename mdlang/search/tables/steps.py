"""A corpus as the steps of a depth-first walk, whole and in smaller parts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler.tree import ROOT, PrefixTree
from mdlang.network import BOUNDARY
from mdlang.search.tables import tuning
from mdlang.search.tables.interface import LARGEST_NUMBER, Interface
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.records import NO_SYMBOL, STEP_WORDS, SYMBOL

_UNSCORED = 1e-12  # the weight of a symbol that is read, and so needs a move, but not predicted


class Steps(NamedTuple):
    rows: NDArray[np.int32]
    weights: NDArray[np.float64]


def accepted_strings(tree: PrefixTree) -> tuple[Interface, PrefixTree]:
    """The strings with the label 1, as a language. Its end is the target after the last token."""
    end, passing = len(tree.alphabet.tokens), [counts.get(1, 0) for counts in tree.counts]
    counts: list[dict[int, int | float]] = [{end: times} if times else {} for times in passing]
    for node in reversed(range(len(tree))):
        if passing[node] and (parent := tree.parents[node]) != ROOT:
            passing[parent] += passing[node]
            counts[parent][tree.tokens[node]] = passing[node]
    kept = sorted((node for node in range(len(tree)) if passing[node]), key=lambda n: -passing[n])
    numbers = {ROOT: ROOT} | {node: number for number, node in enumerate(kept)}
    parents, tokens = [numbers[tree.parents[n]] for n in kept], [tree.tokens[n] for n in kept]
    symbols = tuple((token,) for token in tree.alphabet.tokens)
    interface = Interface(genes.STRINGS, symbols, tuple(range(end + 1)))
    return interface, PrefixTree(tree.alphabet, parents, tokens, [counts[node] for node in kept])


@dataclass(frozen=True)
class Walks:
    """`levels` are parts of the corpus, each with the last within it. The last is all of it."""

    levels: tuple[Steps, ...]
    previews: tuple[Steps, ...]  # a small part of each, or none
    deepest: int


def walks_of(interface: Interface, tree: PrefixTree) -> Walks | None:
    """Strings are cut to their busiest beginnings, and other data to their shortest sequences."""
    alphabet, depths = tree.alphabet, list[int]()
    has_boundary = alphabet.tokens[:1] == (BOUNDARY,)
    children: list[list[int]] = [[] for _ in range(len(tree) + 1)]
    for node, (parent, token) in enumerate(zip(tree.parents, tree.tokens, strict=True)):
        only_starts = parent == ROOT and has_boundary and token == 0
        if only_starts and interface.kind == genes.ANSWERS and tree.counts[node]:
            return None
        if not only_starts and interface.of_token[token] < 0:
            return None
        depths.append(int(not only_starts) if parent == ROOT else depths[parent] + 1)
        children[parent].append(node)
    if interface.kind == genes.NUMBERS:
        numbers = (alphabet.row(target)[0] for counts in tree.counts for target in counts)
        if any(number is None or abs(number) > LARGEST_NUMBER for number in numbers):
            return None
    ranks = _ranks(interface, tree, depths)
    rows, weights, owners, also = [], [], [], []
    waiting = children[ROOT][::-1]
    while waiting:
        node = waiting.pop()
        waiting += children[node][::-1]
        for row, weight, rank, cut in _steps_at(
            interface, tree, node, depths[node], children[node]
        ):
            rows.append(row + (0,) * (STEP_WORDS - len(row)))
            weights.append(weight)
            owners.append(ranks[rank])
            also.append(ranks[node] if cut else -1)
    if not rows:
        return None
    table, times = np.array(rows, np.int32), np.array(weights, np.float64)
    needs, leads_to = np.array(owners), np.array(also)

    def part(size: int) -> Steps:
        kept = needs < size
        own = table[kept]
        own[leads_to[kept] >= size, SYMBOL] = NO_SYMBOL
        return Steps(own, times[kept])

    sizes = [tuning.SMALLEST_LEVEL]
    while sizes[-1] * 2 < len(tree):
        sizes.append(sizes[-1] * tuning.GROWTH)
    sizes[-1] = len(tree)
    previews = [int(size * tuning.PREVIEW) if size > tuning.PREVIEWED else 0 for size in sizes]
    return Walks(tuple(map(part, sizes)), tuple(map(part, previews)), max(depths))


def _ranks(interface: Interface, tree: PrefixTree, depths: list[int]) -> list[int]:
    """The order in which nodes join the parts. A parent comes before its children."""
    if interface.kind in (genes.STRINGS, genes.ANSWERS):
        return list(range(len(tree)))
    ranks, count = [-1] * len(tree), 0
    for last in sorted(range(len(tree)), key=lambda node: (not tree.counts[node], depths[node])):
        path, node = [], last
        while node != ROOT and ranks[node] < 0:
            path.append(node)
            node = tree.parents[node]
        for node in path:
            ranks[node] = count
        count += len(path)
    return ranks


def _steps_at(
    interface: Interface, tree: PrefixTree, node: int, depth: int, children: list[int]
) -> list[tuple[tuple[int, ...], float, int, bool]]:
    """Rows, each with its weight, the node that a part must have for it, and whether a part that
    lacks this node counts the row's symbol without moving on it."""
    alphabet, counts, token = tree.alphabet, tree.counts[node], tree.tokens[node]
    symbol, symbols, parent = interface.of_token[token], len(interface.symbols), tree.parents[node]
    steps: list[tuple[tuple[int, ...], float, int, bool]] = []
    if interface.kind == genes.STRINGS:
        if depth:
            times = tree.counts[parent].get(token) if parent != ROOT else None
            row = depth - 1, symbol, symbol
            steps.append((row, times or _UNSCORED, node if parent == ROOT else parent, True))
        read = {tree.tokens[child] for child in children}
        for target, times in counts.items():
            if target not in read:
                column = interface.of_token[target] % (symbols + 1)
                steps.append(((depth, NO_SYMBOL, column), times, node, False))
    elif interface.kind == genes.ANSWERS:
        classes = len(alphabet.classes)
        for answer, times in (counts or {classes: 1}).items() if depth else ():
            row = depth - 1, symbol, symbol * (classes + 1) + answer
            steps.append((row, times, node, False))
    else:
        if depth:
            amounts = (int(alphabet.vectors[token][place]) for place in interface.amounts)
            steps.append(((depth - 1, symbol, symbol, *amounts), 1, node, False))
        for target, times in counts.items():
            is_label = interface.kind == genes.LABELS
            tail = (symbols + target,) if is_label else (symbols, alphabet.row(target)[0] or 0)
            steps.append(((depth, NO_SYMBOL, *tail), times, node, False))
    return steps
