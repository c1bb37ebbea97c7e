"""Whether exact arithmetic gives the data bits that float64 gave."""

from mdlang.compiler.tree import ROOT, PrefixTree, prefix_tree
from mdlang.corpus.data import Corpus, Example
from mdlang.scoring.exact_bits import agree, exact_data_bits, float_data_bits
from mdlang.search.gradient.conversion import model_of
from mdlang.search.gradient.passes import Data, data_bits
from mdlang.search.plan import Plan
from mdlang.search.state import Found

# In steps times units and edges. A fitted network is continuous, so it cannot live off rounding.
_EFFORT, _FITTED_EFFORT = 3_000_000, 20_000
_GOLDEN = 0.6180339887


def confirms(plan: Plan, found: Found) -> bool:
    """On the whole corpus or, where that would take seconds, on sequences from all over it."""
    if found.text:  # its bits were exact from the start
        return True
    network, tree, rounded = plan.network(found.genes, found.prior), plan.tree, found.data_bits
    is_fitted = found.prior == plan.fitted and plan.can_fit(network)
    steps = (_FITTED_EFFORT if is_fitted else _EFFORT) // (len(network.units) + len(network.edges))
    if steps < len(tree):
        part = sample(tree, steps)
        tree = prefix_tree(part)
        if is_fitted:
            rounded = data_bits(Data(tree), model_of(network, tree.alphabet, ()))
        else:
            rounded = float_data_bits(network, part)
    bits = exact_data_bits(network, tree)
    return bits is not None and agree(bits, rounded)


def sample(tree: PrefixTree, steps: int) -> Corpus:
    """The ways to some nodes, of which the first is the deepest of the rarest."""
    examples: list[Example] = []
    left = max(1, steps)
    while left > 0:
        node, path = len(tree) - 1 - int(len(examples) * _GOLDEN % 1 * len(tree)), []
        while node != ROOT:
            path.append(node)
            node = tree.parents[node]
        path = path[::-1][: max(1, steps)]
        targets = tuple(next(iter(tree.counts[node]), None) for node in path)
        examples.append(Example(tuple(tree.tokens[node] for node in path), targets))
        left -= len(path)
    return Corpus(tree.alphabet, tuple(examples))
