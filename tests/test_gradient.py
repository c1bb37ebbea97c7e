"""The gradient kernels against the exact evaluator, and fitting from end to end."""

import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlang
from mdlang import limits
from mdlang.codes import model_bits
from mdlang.compiler.smooth import SMOOTH
from mdlang.compiler.tree import prefix_tree
from mdlang.config.reader import resolve
from mdlang.corpus.data import Corpus, Example, merged
from mdlang.interface.alphabet import Alphabet
from mdlang.names import plain_units
from mdlang.network import CODES, Code, Edge, Header, Network, Weight
from mdlang.runs.planning import plan_for
from mdlang.scoring.exact_bits import exact_data_bits
from mdlang.scoring.ngram import ngrams
from mdlang.search.genes import to_genes, to_network
from mdlang.search.gradient.conversion import genes_of, model_of
from mdlang.search.gradient.grouping import grouped
from mdlang.search.gradient.model import Model
from mdlang.search.gradient.passes import Circuit, Data, data_bits
from mdlang.search.gradient.prices import weight_bits

ALPHABET = Alphabet.of_language("abc")
SOFTMAX = Header(outputs="softmax")


def corpus_of(words):
    examples = (Example((0, *word), (*word, 0)) for word in words)
    return merged([Corpus(ALPHABET, tuple(examples))])


trees = st.lists(st.lists(st.integers(1, 3), max_size=7), min_size=1, max_size=70).map(
    lambda words: prefix_tree(corpus_of(words))
)


@st.composite
def models(draw, activations=tuple(SMOOTH)):
    names = draw(st.lists(st.sampled_from(activations), max_size=4))
    model = Model.empty(4, 4).widened(names, ["free"] * len(names))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    present = model.open & (rng.random(model.weights.shape) < draw(st.sampled_from([0, 0.2, 0.6])))
    return model.with_weights(rng.integers(-6, 7, present.shape) / 7 * present)


@cache
def wide_data():
    rng = random.Random(1)
    words = [rng.choices([1, 2, 3], k=rng.randrange(16)) for _ in range(1200)]
    return Data(prefix_tree(corpus_of(words)))


@settings(max_examples=60)
@given(trees, models())
def test_the_kernel_gives_the_exact_bits(tree, model):
    network = to_network(genes_of(model), ALPHABET, SOFTMAX)
    exact = pytest.approx(exact_data_bits(network, tree), rel=1e-9)
    assert data_bits(Data(tree), model) == exact
    assert data_bits(Data(tree), model_of(network, ALPHABET, ())) == exact


@settings(max_examples=40)
@given(trees, models(("linear", "sigmoid", "tanh")))
def test_the_gradient_is_the_slope_of_the_bits(tree, model):
    circuit = Circuit(Data(tree), model, model.weights != 0)
    weights = model.weights.reshape(-1)[circuit.places] / 2
    nudges = np.eye(len(weights)) * 1e-5
    slopes = [(circuit.bits(weights + n) - circuit.bits(weights - n)) / 2e-5 for n in nudges]
    assert circuit.gradient(weights) == pytest.approx(slopes, rel=1e-3, abs=5e-3)


@settings(max_examples=10)
@given(models())
def test_batches_sum_to_the_corpus(model):
    data = wide_data()
    circuit = Circuit(data, model, model.weights != 0)
    weights = model.weights.reshape(-1)[circuit.places] / 3
    parts = [circuit.gradient(weights, turn, 1) for turn in range(data.parts)]
    assert data.parts > 1
    assert np.mean(parts, axis=0) == pytest.approx(circuit.gradient(weights), rel=1e-3, abs=0.1)


def test_the_curvature_is_near_the_second_derivative():
    model = Model.empty(4, 4)
    circuit = Circuit(wide_data(), model, model.open)
    weights = np.linspace(-1, 1, len(circuit.places))
    nudges = np.eye(len(weights)) * 1e-2
    middle = circuit.bits(weights)
    true = [
        (circuit.bits(weights + n) + circuit.bits(weights - n) - 2 * middle) / 1e-4 for n in nudges
    ]
    assert circuit.curvature(weights, 0, 200) == pytest.approx(true, rel=0.3)


def test_a_pass_computes_each_prefix_about_once():
    data = wide_data()
    assert sum(batch.tiles["token"].size for batch in data.whole) < 1.1 * data.nodes


@pytest.mark.parametrize("name", CODES)
def test_the_price_of_a_weight_is_what_its_code_charges(name):
    def length(weight):
        return model_bits(mdlang.parse(f"input x\noutput y = {weight}*x"), Code(name))

    prices = weight_bits(name, np.array([1, -3 / 2, 5 / 7, 40]))
    charged = [length(w) - length(1) for w in ("1", "-3/2", "5/7", "40")]
    assert [*(prices - prices[0])] == pytest.approx(charged, abs=name == "parts")  # which rounds


def test_leaving_a_step_out_is_training_without_it():
    words = [[1, 2, 2], [1, 2], [3, 1, 2], [1, 2]]
    whole = corpus_of(words)
    first, *others = whole.examples
    without = Corpus(ALPHABET, (first._replace(targets=(1, 2, None, 0)), *others))
    test = Corpus(ALPHABET, (first,))
    pairs = zip(range(4), ngrams(whole, test, leave_out=True), ngrams(without, test), strict=False)
    for _, left_out, plain in pairs:
        assert left_out[2] == pytest.approx(plain[2])


def harmonic_words(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        vowels = rng.choice(["aou", "eiy"])
        yield "".join(rng.choice("ptkmns") + rng.choice(vowels) for _ in range(rng.randint(2, 5)))


FITTED = {"code": "parts", "outputs": "softmax"}  # on these tidy words a machine is shorter


def test_a_word_list_is_fitted_alike_by_any_workers_and_on_resuming(tmp_path):
    words, unseen = [*harmonic_words(200, 1)], [*harmonic_words(100, 2)]
    whole = mdlang.evolve(words, held_out=unseen, candidates=60_000, workers=2, **FITTED)
    mdlang.evolve(words, out=tmp_path, candidates=21_000, workers=1, **FITTED)
    resumed = mdlang.evolve(
        words, out=tmp_path, resume=True, candidates=60_000, workers=1, **FITTED
    )
    assert (resumed.network, resumed.data_bits) == (whole.network, whole.data_bits)
    saved = mdlang.load(tmp_path / "best.mdl")
    assert (saved.reading, saved.header.code.name) == ("softmax", "parts")
    assert mdlang.score(saved, words).total_bits == pytest.approx(whole.total_bits)
    assert whole.bits_a_step.held_out
    assert whole.bits_a_step.network < min(whole.bits_a_step.baselines.values())
    good, bad = mdlang.surprisal(saved, ["patoku", "patoki"])
    assert bad > good + 3


def test_features_give_named_classes(tmp_path):
    rows = [
        f"{s},{'+' if s in 'aoueiy' else '-'},{'+' if s in 'aou' else '-' if s in 'eiy' else 0}"
        for s in "aoueiyptkmns"
    ]
    (table := tmp_path / "features.csv").write_text("\n".join([",syllabic,back", *rows]))
    words = [*harmonic_words(200, 1)]
    result = mdlang.evolve(words, features=table, candidates=60_000, workers=1, **FITTED)
    network = mdlang.parse(str(result.network))
    assert any(unit.name.endswith("_back") for unit in network.units)
    assert mdlang.score(network, words).model_bits == result.model_bits


def test_a_run_that_learned_nothing_says_what_to_try():
    result = mdlang.evolve([*harmonic_words(50, 1)], code="paper", candidates=10, workers=1)
    assert "beat no baseline" in result.warnings[0] and "outputs=softmax" in result.warnings[0]
    assert "still gaining" in result.warnings[1]


def test_the_limit_on_symbols_is_the_true_one():
    words = [[f"s{n}"] for n in range(1000)]
    alphabet = resolve(words).corpus.alphabet
    plan = plan_for(resolve(words), 1)
    units = plain_units(alphabet.inputs, alphabet.outputs, plan.most_units - plan.fixed_units)
    last, weight = len(units) - 1, Weight(-1, limits.SEARCH_WEIGHT, limits.SEARCH_WEIGHT - 1)
    network = Network.build(units, [Edge(last, last - 1, True, weight)])
    assert plan.network(to_genes(network, alphabet)).edges == network.edges
    with pytest.raises(mdlang.InputError, match="symbols: the limit is 1,000"):
        mdlang.evolve([*words, ["more"]], candidates=10)


@settings(max_examples=40)
@given(trees, models(), st.integers(0, 9))
def test_grouping_weights_into_classes_changes_no_chance(tree, model, seed):
    classes = (("+x", ("a", "b")), ("+y", ("a", "b", "c")), ("+z", ("b", "c")))
    model, rng = model.with_weights(np.sign(model.weights)), np.random.default_rng(seed)
    twice = grouped(grouped(model, ALPHABET, classes, rng), ALPHABET, classes, rng)
    assert data_bits(Data(tree), twice) == pytest.approx(data_bits(Data(tree), model))
