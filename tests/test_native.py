"""The search's native code against the folded tier, the real codes and the exact evaluator."""

import math
import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from native import mutate_row, score_genes
from strategies import networks

from mdlang import parse
from mdlang.codes import encode
from mdlang.compiler import CompiledNetwork, read_outputs, step_bits
from mdlang.compiler.llvm import LANES
from mdlang.config import tasks
from mdlang.config.search import SearchSettings
from mdlang.network import ACTIVATIONS, CODES, Code, ForwardCycleError
from mdlang.search.annealing import Annealing
from mdlang.search.confirmation import confirms
from mdlang.search.context import Context, genes_of
from mdlang.search.genes import to_genes
from mdlang.search.genetic import Breeding
from mdlang.search.menu import Mutation
from mdlang.search.native.breed import cross
from mdlang.search.native.genome import load, save
from mdlang.search.native.jit import entry
from mdlang.search.plan import Prior, make_plan
from mdlang.search.state import Epoch, Found, Island

TASKS = {
    "tree": (tasks.Counting("a^n b^n"), 30),
    "stream": (tasks.Exactly(1), 70),
    "binary": (tasks.Addition(4), 1),
    "wide": (tasks.Dyck(("()", "[]", "{}", "<>", "ab")), 30),
    "numeric": (tasks.Arithmetic((1, 2, 3)), 8),
}


@entry
def cross_rows(workspaces, first, second, row):
    work = workspaces[0]
    load(first, work.parent)
    load(second, work.other)
    fits = cross(work, work.parent, work.other, work.child)
    save(work.child, row)
    return fits


@cache
def corpus_of(kind):
    task, size = TASKS[kind]
    return task.build().sample(size, 1)


def new_context(kind, name="paper", products=True, costs=(), reading=None):
    code = Code(name, ACTIVATIONS, products, costs)
    prior = Prior(code, reading or corpus_of(kind).alphabet.readings[0])
    search = SearchSettings(hidden_units=30, population=100)
    return make_plan(corpus_of(kind), [prior], search, 1).kept(Context, 0)


context_of = cache(new_context)


def networks_for(kind, products=True):
    alphabet = corpus_of(kind).alphabet
    numeric = "outputs numeric\n" if alphabet.numeric else ""
    drawn = networks(alphabet.inputs, alphabet.outputs, products=products)
    return drawn.map(lambda network: parse(numeric + str(network)))


def native_score(context, network, budget=math.inf):
    return score_genes(context, to_genes(network, context.plan.tree.alphabet), budget)


def folded_bits(network, corpus):
    vectors = corpus.alphabet.vectors_for(network)
    outputs = CompiledNetwork(network, vectors, network.output_units).run(
        [example.tokens for example in corpus.examples]
    )
    targets = [target for example in corpus.examples for target in example.targets]
    scored = np.array([target is not None for target in targets])
    read = read_outputs(outputs[scored], network.reading)
    return step_bits(read, np.array([t for t in targets if t is not None]), corpus.alphabet).sum()


def assert_tiers_agree(context, kind, network):
    _, bits = native_score(context, network)
    assert bits == pytest.approx(folded_bits(network, corpus_of(kind)), rel=1e-12, abs=1e-12)
    if bits == math.inf:
        return  # the scorer may have left before the last block
    tree, paths = context.plan.tree, []
    for parent, token in zip(tree.parents, tree.tokens, strict=True):
        paths.append([*(paths[parent] if parent >= 0 else []), token])
    folded = CompiledNetwork(network, tree.alphabet.vectors_for(network)).run(paths)
    columns = context.work["child"]["column"][: len(network.units)]
    general = context.blocks.values[1:, columns].transpose(0, 2, 1).reshape(-1, len(columns))
    assert len(general) == context.blocks.count * LANES
    np.testing.assert_array_equal(general[: len(tree)], folded[np.cumsum([*map(len, paths)]) - 1])


@pytest.mark.parametrize("kind", TASKS)
@settings(max_examples=40)
@given(data=st.data())
def test_the_tiers_agree_bit_for_bit(kind, data):
    assert_tiers_agree(context_of(kind), kind, data.draw(networks_for(kind)))


@pytest.mark.parametrize("cpu", ["x86-64", "haswell"])
@pytest.mark.parametrize("kind", ["tree", "wide"])
def test_a_search_takes_the_same_course_on_a_narrower_processor(cpu, kind, runnable):
    with runnable(cpu):
        narrow = new_context(kind)
    assert walked(narrow, "annealed") == walked(context_of(kind), "annealed")


@settings(max_examples=150)
@given(networks_for("tree"), st.floats(-50, 50))
def test_bounded_scoring_gives_the_full_score_or_rightly_gives_up(network, margin):
    _, full = native_score(context_of("tree"), network)
    budget = min(full, 500.0) + margin + math.copysign(1e-6, margin)
    _, bounded = native_score(context_of("tree"), network, budget)
    assert bounded == (full if full <= budget else math.inf)


@pytest.mark.parametrize("name", CODES)
@pytest.mark.parametrize(("products", "costs"), [(False, ()), (True, (("relu", 3), ("abs", 1)))])
@settings(max_examples=60)
@given(data=st.data())
def test_the_fast_length_is_the_length_of_the_string(name, products, costs, data):
    context = context_of("tree", name, products, costs)
    network = data.draw(networks_for("tree", products))
    assert native_score(context, network)[0] == len(encode(network, context.plan.priors[0].code))


@settings(max_examples=50)
@given(networks_for("tree"))
def test_genes_keep_the_network(network):
    plan = context_of("tree").plan
    again = plan.network(to_genes(network, plan.tree.alphabet))
    assert (again.units, again.edges) == (network.units, network.edges)


def walked(context, strategy, candidates=60_000):
    epoch = Epoch(0, 0, candidates, Island())
    if strategy == "paper":
        walk = Breeding(context.plan, epoch, random.Random(7))
    else:
        walk = Annealing(context.plan, epoch, random.Random(7))
    context.reset(7)
    assert max(walk.run(candidates)) == candidates
    return walk.front()


@pytest.mark.parametrize("strategy", ["annealed", "paper"])
@pytest.mark.parametrize("name", CODES)
@pytest.mark.parametrize("kind", TASKS)
def test_networks_reached_by_many_edits_have_the_bits_claimed(kind, name, strategy):
    context = context_of(kind, name)
    front = walked(context, strategy)
    assert front
    for found in front:
        network = context.plan.network(found.genes)
        assert found.model_bits == len(encode(network, context.plan.priors[0].code))
        assert found.data_bits == pytest.approx(folded_bits(network, corpus_of(kind)), abs=1e-9)


@settings(max_examples=30)
@given(networks(activations=("linear", "sigmoid")), networks(activations=("relu", "tanh")))
def test_crossover_averages_its_parents(first, second):
    context = context_of("tree")
    alphabet, row = context.plan.tree.alphabet, context.row(())
    parents = [context.row(to_genes(parent, alphabet)) for parent in (first, second)]
    assert cross_rows(context.workspaces, *parents, row)
    one, other, child = (
        CompiledNetwork(network, alphabet.vectors, network.output_units).run([[0, 1, 1, 2]])
        for network in (first, second, context.plan.network(genes_of(row)))
    )
    np.testing.assert_allclose(child, (one + other) / 2, rtol=1e-6, atol=1e-6)


def test_a_network_that_leans_on_rounding_is_not_confirmed():
    context = context_of("binary")
    lines = "input x\ninput y\noutput sum = 1/2 + 1/4*trick\nunit p = 1/10\nunit q = 1/5\n"
    for trick, is_sound in (("step(p + q - 3/10)", False), ("step(p + q - 1/4)", True)):
        network = parse(f"{lines}unit trick = {trick}")
        genes = to_genes(network, context.plan.tree.alphabet)
        assert confirms(context.plan, Found(*native_score(context, network), genes)) is is_sound


@pytest.mark.parametrize("mutation", Mutation, ids=lambda mutation: mutation.name.lower())
def test_a_mutation_leaves_a_valid_genome_whose_bits_are_those_of_a_fresh_count(mutation):
    context, changes = context_of("tree", reading="softmax"), []

    @settings(max_examples=25)
    @given(networks_for("tree"), st.integers(0, 2**32))
    def check(network, seed):
        context.reset(seed)
        context.work["moves"]["menu"] = mutation
        row = context.row(to_genes(network, context.plan.tree.alphabet))
        changed, model, data = mutate_row(context.workspaces, row)
        if not changed:
            return
        genes = genes_of(row)
        changes.append(genes)
        assert (model, data) == score_genes(context, genes)
        try:
            child = context.plan.network(genes)
        except ForwardCycleError:
            assert data == math.inf
            return
        assert to_genes(child, context.plan.tree.alphabet) == genes
        assert model == len(encode(child, context.plan.priors[0].code))

    check()
    assert changes
