"""Numeric sequences: reading them, the code for their errors, and accuracy."""

import json
import random
from functools import cache
from itertools import accumulate, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from native import score_genes
from strategies import networks

import mdlang
from mdlang.compiler.tree import prefix_tree
from mdlang.config.reader import resolve
from mdlang.corpus.writing import line_of
from mdlang.errors import InputError
from mdlang.exports.python import to_python
from mdlang.interface.numbers import read_steps
from mdlang.language.bit_file import parse_bit_file, to_bit_file
from mdlang.network import Code
from mdlang.runs.planning import plan_for
from mdlang.scoring.exact_bits import exact_data_bits, float_data_bits
from mdlang.scoring.running import Runner
from mdlang.search.context import Context
from mdlang.search.genes import to_genes
from mdlang.search.programs import proposer as programs
from mdlang.search.proposals import Round

SUMS = "outputs numeric\ninput x\noutput y = x + prev(y)\n"


def written(tmp_path, *lines, name="data.jsonl"):
    path = tmp_path / name
    texts = (
        line if isinstance(line, str) else json.dumps({"input": line[0], "target": line[1]})
        for line in lines
    )
    path.write_text("\n".join(texts) + "\n", encoding="utf-8")
    return path


def read(path):
    return resolve(path).corpus


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"input": [[1, 2]], "target": [1]}', "one input here is 2 numbers"),
        ('{"input": [1], "target": [[1, 2]]}', "one target here is 2 numbers"),
        ('{"input": ["1"], "target": [1]}', "one input here is a symbol"),
        ('{"input": [1], "target": [NaN]}', "NaN is not text or a number"),
        ('{"input": [1], "target": [1e999999999999999999999]}', "too many digits"),
        ('{"input": [1, 2], "target": [1]}', "the input has 2 steps, and the target 1"),
        ('{"input": [null], "target": [1]}', "cannot be null"),
        ('{"input": [true], "target": [1]}', "1 and 0 for true and false"),
        ('{"input": [[[1]]], "target": [1]}', "a step is a number"),
        ('{"input": [], "target": []}', "one or more steps"),
        ('{"input": [1]}', 'no "target"'),
        ('{"input": [1], "Input": [2], "target": [1]}', "given twice"),
        ('{"input": [1], "target": [1]', "not JSON"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, complaint):
    with pytest.raises(InputError, match=complaint) as caught:
        read(written(tmp_path, ([1], [2]), "", line))
    assert caught.value.place.line == 3


def test_one_class_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"jsonl: there is nothing to predict"):
        read(written(tmp_path, ([1, 2], ["a", "a"])))


def test_spellings_of_one_sequence_agree(tmp_path):
    untidy = '\ufeff { "Inputs": [[1.0], 2e0], "TARGET": 3, "id": 7 }\r'
    assert read(written(tmp_path, untidy)) == read(written(tmp_path, ([1, 2], [None, 3])))


@pytest.mark.parametrize(
    ("targets", "kept"),
    [
        ([[0.25, None], [-1, 3]], ("0.25,null", "-1.00,3")),
        ([[1.8e8, 0.018], [2e7, 0.5]], ("180000000,0.018", "20000000,0.500")),
        ([0.25, 1.5, 250_000_000], ("0.25", "1.50", "250000000")),
        ([0.1 + 0.2, 12.5, 0.1 + 0.2 - 0.3], ("0.300000000", "12.5000000", "0.000000000000")),
        ([1 / 3, 2 / 3, 10**20 + 1], ("0.333333333", "0.666666667", "100000000000000000001")),
    ],
)
def test_each_target_keeps_its_own_digits(tmp_path, targets, kept):
    assert read(written(tmp_path, ([1] * len(targets), targets))).alphabet.answers == kept


def test_a_large_target_rounds_no_other_away(tmp_path):
    file = written(tmp_path, ([1, 5], [0.25, 1.25]), ([10**9], [250_000_000]))
    text = "outputs numeric\ncode compact\ninput x\noutput y = "
    assert mdlang.score(mdlang.parse(text + "1/4*x"), file).exact_fit
    assert mdlang.score(mdlang.parse(text + "floor(1/4*x)"), file).accuracy == 1 / 3


def smoothed(inputs):
    values = accumulate([0, *inputs[:-1]], lambda y, x: 0.98 * y + 0.02 * x)
    return [round(value, 4) for value in values]


@pytest.mark.parametrize(
    ("idle", "rule"),
    [
        (0, lambda xs: [10**7 * x for x in xs]),
        (0, lambda xs: [10**9 * x + 3 for x in xs]),
        (0, lambda xs: [float(f"{16 * x}e-20") for x in xs]),
        (0, lambda xs: [[float(f"{6626 * x}e-37"), 6022 * 10**20 * x] for x in xs]),
        (300, smoothed),
    ],
)
def test_a_rule_is_proposed_at_any_scale_and_after_idling(idle, rule):
    inputs = [0] * idle + random.Random(1).choices(range(100), k=150)
    problem = resolve([inputs], targets=[rule(inputs)])
    plan = plan_for(problem, 1)
    proposals = islice(programs.propose(plan, Round(0, random.Random(1), None, None)), 8)
    assert any(mdlang.score(network, problem).exact_fit for network in proposals)


NUMBERS = st.integers(-9, 9) | st.integers(-999, 999).map(lambda n: n / 100)
PAIRS = st.lists(NUMBERS, min_size=2, max_size=2)


@settings(max_examples=25)
@given(st.lists(st.tuples(PAIRS, PAIRS | st.none()), max_size=4), st.booleans())
def test_a_printed_corpus_reads_back(tmp_path_factory, steps, symbols):
    inputs, targets = map(list, zip(([0, 1], [1, None]), *steps, strict=True))
    folder = tmp_path_factory.mktemp("printed")
    corpus = read(written(folder, (list(map(str, inputs)) if symbols else inputs, targets)))
    assert read(written(folder, line_of(corpus.examples[0], corpus.alphabet))) == corpus


@pytest.mark.parametrize(
    "text",
    ["3,0 -1,2", "3, 0  -1, 2", "[[3, 0], [-1, 2]]", "3 0; \N{MINUS SIGN}1 2;", "(3,0) (-1,2)"],
)
def test_typed_steps(text):
    assert read_steps(text, 2) == [(3, 0), (-1, 2)]
    if text[0] in "[(":
        with pytest.raises(InputError, match="step 1 has 2 numbers"):
            read_steps(text, 1)
    else:
        assert read_steps(text, 1) == [(3,), (0,), (-1,), (2,)]


def test_errors_are_coded_at_the_last_decimal_place(tmp_path):
    # The outputs are 1, 3 and 6, so the errors are 0, 1 and 5 tenths.
    path = written(tmp_path, ([1, 2, 3, 4], [1, 3.1, 5.5, None]))
    score = mdlang.score(mdlang.parse(SUMS), path)
    assert (score.data_bits, score.exact.outcome) == (1 + 4 + 8, "agrees")
    assert (score.accuracy, score.sequence_accuracy, score.exact_fit) == (1 / 3, 0, False)


def test_held_out_numbers_may_be_new_and_too_long_for_floats(tmp_path):
    large = 2**60
    lines = ([large, 1], [large, large + 1]), ([large, 1, 1], [None, None, large + 3])
    test = written(tmp_path, *lines, name="test.jsonl")
    score = mdlang.score(mdlang.parse(SUMS), written(tmp_path, ([1, 2], [1, 3])), held_out=test)
    assert "the fit is exact" in str(score)
    assert (score.held_out.accuracy, score.held_out.sequence_accuracy) == (2 / 3, 1 / 2)
    assert [(row.length, row.accuracy) for row in score.held_out.by_length] == [(2, 1), (3, 0)]


def test_confusions_count_ties_apart():
    network = mdlang.parse(
        'format 2\ninputs strings\ninput s "#"\ninput a\ninput b\noutput x = a\noutput y = b'
    )
    score = mdlang.score(network, ["", "a", "ba", "ab", "b"], labels=list("xxyyy"))
    assert (score.accuracy, [row.length for row in score.by_length]) == (3 / 5, [0, 1, 2])
    assert {(c.target, c.said, c.times) for c in score.confusions} == {
        ("x", None, 1),
        ("y", "x", 1),
    }


@cache
def two_by_two():
    rng = random.Random(1)
    inputs = [[[rng.randint(-3, 3), rng.randint(0, 9) / 4] for _ in range(4)] for _ in range(9)]
    choices = [None, [1.5, None], [None, -2], [0.3, 7]]
    targets = [[rng.choice(choices) for _ in sequence] for sequence in inputs]
    problem = resolve(inputs + inputs[:3], targets=targets + targets[-3:])
    return problem.corpus, plan_for(problem, 1).kept(Context, 0)


@settings(max_examples=25)
@given(networks(("x1", "x2"), ("y1", "y2")))
def test_both_tiers_code_several_decimal_outputs_alike(drawn):
    corpus, context = two_by_two()
    network = mdlang.parse(f"outputs numeric\n{drawn}")
    folded = float_data_bits(network, corpus)
    assert score_genes(context, to_genes(network, corpus.alphabet))[1] == folded
    assert folded >= context.blocks.floor == context.blocks.seen[-1]


@settings(max_examples=25)
@given(st.lists(st.integers(-9, 9), min_size=4, max_size=4))
def test_exact_arithmetic_codes_several_decimal_outputs_alike(weights):
    corpus, (a, b, c, d) = two_by_two()[0], (f"{n:+}/8".replace("+0", "+1") for n in weights)
    network = mdlang.parse(
        f"outputs numeric\ninput x1\ninput x2\noutput y1 = {a}*x1 {b}*x2\n"
        f"output y2 = relu({c}*prev(y1) {d})"
    )
    folded = float_data_bits(network, corpus)
    assert exact_data_bits(network, prefix_tree(corpus)) == folded


def test_stated_channels_keep_their_order_in_every_form():
    text = "format 2\ninputs numbers\noutputs numeric\ninput z\ninput a\n"
    network = mdlang.parse(text + "output v = z - a\noutput p = v + prev(p)")
    stored = parse_bit_file(to_bit_file(network, Code()))
    for form in (network, mdlang.parse(str(network)), stored):
        assert Runner(form).predict("5,1 2,0").predictions == [[4, 4], [2, 6]]


def test_exported_python_takes_bare_numbers():
    module = {}
    exec(to_python(mdlang.parse(SUMS)), module)
    assert module["run"]([1, 2.5]) == [{"y": 1}, {"y": 3.5}]


def test_a_run_keeps_a_weight_that_is_too_long_to_mutate():
    inputs = [[3, 1, 4, 15, 9, 26, 5, 35, 8, 97, 93, 2]]
    targets = [[float(f"{16 * x}e-20") for x in inputs[0]]]
    result = mdlang.evolve(inputs, targets=targets, candidates=20, workers=1)
    assert "y = 1/6250000000000000000*x" in str(result.network)
