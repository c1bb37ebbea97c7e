"""Parts of a prefix tree."""

from mdlang.corpus.tree import ROOT, PrefixTree


def path(tree: PrefixTree, node: int) -> list[int]:
    tokens = []
    while node != ROOT:
        tokens.append(tree.tokens[node])
        node = tree.parents[node]
    return tokens[::-1]


def shallow(tree: PrefixTree, most_nodes: int) -> PrefixTree:
    """The paths to the scored nodes nearest the root, as many as fit."""
    if len(tree) <= most_nodes:
        return tree
    depths = {ROOT: 0}
    for node, parent in enumerate(tree.parents):
        depths[node] = depths[parent] + 1
    kept = {ROOT}
    for node in sorted(
        (n for n, counts in enumerate(tree.counts) if counts), key=depths.__getitem__
    ):
        if len(kept) > most_nodes:
            break
        while node not in kept:
            kept.add(node)
            node = tree.parents[node]
    return part(tree, sorted(kept - {ROOT}))


def part(tree: PrefixTree, nodes: list[int]) -> PrefixTree:
    place = {node: index for index, node in enumerate(nodes)} | {ROOT: ROOT}
    return PrefixTree(
        tree.alphabet,
        [place[tree.parents[node]] for node in nodes],
        [tree.tokens[node] for node in nodes],
        [tree.counts[node] for node in nodes],
    )
