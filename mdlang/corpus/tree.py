"""A corpus as a prefix tree, so that a shared beginning is computed once."""

from dataclasses import dataclass

from mdlang import limits
from mdlang.corpus.data import Corpus
from mdlang.interface.alphabet import Alphabet

ROOT = -1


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


def prefix_tree(corpus: Corpus, most_nodes: int = limits.CORPUS_STEPS) -> PrefixTree:
    nodes: dict[tuple[int, int], int] = {}
    visits: list[float] = []
    depths: list[int] = []
    counts: list[dict[int, int | float]] = []
    for example in corpus.examples:
        node = ROOT
        for depth, (token, target) in enumerate(zip(example.tokens, example.targets, strict=True)):
            node = nodes.setdefault((node, token), len(nodes))
            if node == len(visits):
                limits.require_within(node + 1, most_nodes, "distinct prefixes in the corpus")
                visits.append(0)
                depths.append(depth)
                counts.append({})
            visits[node] += example.times
            if target is not None:
                counts[node][target] = counts[node].get(target, 0) + example.times
    links = list(nodes)
    order = sorted(range(len(links)), key=lambda node: (-visits[node], depths[node]))
    place = {node: index for index, node in enumerate(order)} | {ROOT: ROOT}
    return PrefixTree(
        corpus.alphabet,
        [place[links[node][0]] for node in order],
        [links[node][1] for node in order],
        [counts[node] for node in order],
    )
