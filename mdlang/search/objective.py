"""Total bits, for a network that comes whole and not from an island's own scorer."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mdlang.codes import model_bits
from mdlang.compiler.tree import ROOT, PrefixTree
from mdlang.corpus.data import Example
from mdlang.interface.feeds import alphabet_for
from mdlang.names import plain_units
from mdlang.network import Network, Weight
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rewriter import Rewriter
from mdlang.search.plan import Plan
from mdlang.search.state import Found


def weighed(plan: Plan, network: Network, examples: Sequence[Example] = ()) -> Found | None:
    """None where the run's priors have no such reading, or some target has no chance.

    `examples` stand for the corpus, where this network gives them the same bits.
    """
    if plan.rewritings and network.header.inputs == "rewriting":
        predictor = Predictor(network, alphabet_for(network))
        data = predictor.bits(list(Rewriter(predictor).examples(plan.rewritings.pairs)))
        return plan.found(network, model_bits(network, plan.priors[0].code), data)
    if (prior := plan.prior_for(network.reading)) is None:
        return None
    model = model_bits(network, plan.priors[prior].code)
    data = Predictor(network, plan.tree.alphabet).bits(examples or plan.kept(_examples, 0))
    return plan.found(network, model, data) if data < math.inf else None


def guess(plan: Plan, prior: int) -> Found | None:
    """A network that reads nothing, and gives every target some chance."""
    tree, half = plan.tree, Weight(1, 1, 2)
    units = plain_units(tree.alphabet.inputs, tree.alphabet.outputs, 0)
    units = [replace(unit, bias=half) if unit.role == "output" else unit for unit in units]
    network = Network.build(units, [], plan.header(prior))
    if tree.alphabet.labelled:
        return weighed(plan, network)
    totals: dict[int, float] = defaultdict(float)
    for counts in tree.counts:
        for target, times in counts.items():
            totals[target] += times
    steps = [Example((tree.tokens[-1],), (target,), times) for target, times in totals.items()]
    return weighed(plan, network, steps)


def _examples(plan: Plan, _prior: int) -> list[Example]:
    if not plan.tree.alphabet.labelled:
        return examples_of(plan.tree)
    return [
        Example(path, (*[None] * (len(path) - 1), label), times)
        for path, counts in plan.labelled.items()
        for label, times in counts.items()
    ]


def examples_of(tree: PrefixTree) -> list[Example]:
    """Sequences with the tree's targets, each as often. Deep nodes take those above them along."""
    left = [dict(counts) for counts in tree.counts]
    examples = []
    for last in reversed(range(len(tree))):
        path, node = list[int](), last
        while left[last] and node != ROOT:
            path.append(node)
            node = tree.parents[node]
        path.reverse()
        while left[last]:
            times = next(iter(left[last].values()))
            onward = [*(tree.tokens[node] for node in path[1:]), None]
            targets = tuple(
                _take(left[n], times, token) for n, token in zip(path, onward, strict=True)
            )
            examples.append(Example(tuple(tree.tokens[node] for node in path), targets, times))
    return examples


def _take(counts: dict[int, int | float], times: float, likely: int | None) -> int | None:
    """A target that is owed that often, taken off the counts."""
    choices = [likely] if likely in counts else counts
    target = next((n for n in choices if n is not None and counts[n] >= times), None)
    if target is not None:
        counts[target] -= times
        if counts[target] <= 0:
            del counts[target]
    return target
