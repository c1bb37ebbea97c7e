"""Rounds of annealing over chains, whose results are written as machines and as their product."""

import random
from collections.abc import Iterator

import numpy as np

from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import Machine
from mdlang.network import Network, Unit, Weight
from mdlang.parts import Equation, Term
from mdlang.scoring.tails import tails_of
from mdlang.search.merging import writing
from mdlang.search.merging.proposer import sample_of
from mdlang.search.plan import Plan
from mdlang.search.products.annealing import annealed
from mdlang.search.products.chains import Chain, Chains
from mdlang.search.products.weighing import Labels, Scales, Split, Tree
from mdlang.search.proposals import Round

_WORK, _DOUBLINGS = 20_000, 2  # about half a second at first
_PATIENCE, _LEAST_PATIENCE = 8, 2  # rounds without a gain
_MOST_STEPS = 60_000
_MOST_STATES_AS_ONE = 64
Literals = tuple[tuple[int, int], ...]  # chains, each with the answer that it must give


def warm_up(plan: Plan) -> None:
    labels = {(1,) * length: length % 2 for length in range(4)} | {(1, 1, 1, 1, 1, 1): 0}
    Scales(labels, tails_of(labels, 2), 2).weigh((Chain((2,), (0, 0)),))
    sample_of(plan).counted(np.zeros((1, len(plan.tree.alphabet.tokens)), int))


def propose(plan: Plan, round_: Round) -> Iterator[Network | None]:
    """It stops sooner where some network has every label right, or is well ahead of its own."""
    best, own = round_.best_bits, round_.own_bits
    is_behind = best and own and own.total_bits > best.total_bits + best.model_bits / 2
    is_solved = best and best.data_bits <= 0
    patience = 1 if is_behind and is_solved else _LEAST_PATIENCE
    if round_.stale >= (patience if is_behind or is_solved else _PATIENCE):
        return
    tokens = len(plan.tree.alphabet.tokens)
    scales = Scales(_part_of(plan.labels, round_.rng), plan.tails, tokens)
    found: list[Chains] = []
    for chains in annealed(scales, tokens, round_.rng, _WORK << min(round_.number, _DOUBLINGS)):
        if chains and not found:
            yield from networks(plan, scales, chains)
        found += [chains] if chains else []
        yield None
    for chains in sorted(found[1:], key=lambda chains: scales.weigh(chains).bits)[:3]:
        yield from networks(plan, scales, chains)
    yield round_.own


def _part_of(labels: Labels, rng: random.Random) -> Labels:
    """As many strings as are quick to run, half of them with each label if there are so many."""
    if sum(map(len, labels)) <= _MOST_STEPS:
        return labels
    part, room = {}, [_MOST_STEPS // 2] * 2
    for string in sorted(labels, key=lambda _: rng.random()):
        if room[labels[string]] > 0:
            room[labels[string]] -= len(string) + 1
            part[string] = labels[string]
    return part


def networks(plan: Plan, scales: Scales, chains: Chains) -> Iterator[Network]:
    alphabet, tree = plan.tree.alphabet, scales.tree(chains)
    if not isinstance(tree, Split) or (product := scales.table(chains)) is None:
        return
    product = writing.minimal(*product)
    rate = writing.rate_of_exceptions(sample_of(plan), *product)
    is_one = not isinstance(tree.accepted, Split) and not isinstance(tree.rejected, Split)
    if is_one or len(product[0]) <= _MOST_STATES_AS_ONE:
        yield writing.network(alphabet, [writing.classifier(alphabet, *product)], rate)
    if not is_one:
        label = min((1, 0), key=lambda label: sum(map(len, _paths(tree, label))))
        machines, formula = _formula(alphabet, scales, chains, [*_paths(tree, label)], label)
        if machines:
            yield writing.network(alphabet, machines, rate, formula)


def _paths(tree: Tree, label: int, above: Literals = ()) -> Iterator[Literals]:
    if isinstance(tree, Split):
        yield from _paths(tree.rejected, label, (*above, (tree.chain, 0)))
        yield from _paths(tree.accepted, label, (*above, (tree.chain, 1)))
    elif tree == label:
        yield above


def _formula(
    alphabet: Alphabet, scales: Scales, chains: Chains, paths: list[Literals], label: int
) -> tuple[list[Machine], list[Equation]]:
    """A sum of products, one for each path to the label. It is taken from 1 if the label is 0."""
    literals = sorted({literal for path in paths for literal in path}, reverse=True)
    machines, equations, names = list[Machine](), list[Equation](), dict[tuple[int, int], str]()
    for chain, answer in sorted(literals, key=lambda literal: literal[0]):
        if other := names.get((chain, 1 - answer)):
            names[chain, answer] = f"not_{other}"
            unit = Unit(f"not_{other}", bias=Weight())
            equations.append(Equation(unit, (Term(other, Weight(-1)),)))
        elif table := scales.table(chains[chain : chain + 1], alone=True):
            names[chain, answer] = name = f"rule{len(machines) + 1}"
            machines.append(writing.classifier(alphabet, table[0], table[1] == answer, name))
        else:
            return [], []
    products = [tuple(Term(names[literal]) for literal in path) for path in paths]
    if label and len(products) == 1:
        return machines, [*equations, Equation(Unit("", product=True), products[0])]
    sign, terms = Weight(1 if label else -1), list[Term]()
    for factors in products:
        if len(factors) > 1:
            equations.append(Equation(Unit(f"case{len(terms) + 1}", product=True), factors))
        source = equations[-1].unit.name if len(factors) > 1 else factors[0].source
        terms.append(Term(source, sign))
    return machines, [*equations, Equation(Unit("", bias=None if label else Weight()), (*terms,))]
