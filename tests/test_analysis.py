import csv
import io
import json
import random
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from typer.testing import CliRunner

from mdlang.analysis import linear, plots, probe, trace
from mdlang.analysis.hypotheses import built_in
from mdlang.analysis.probing import _split, untrained
from mdlang.analysis.units import choose_units
from mdlang.cli import app
from mdlang.config import tasks
from mdlang.config.problem import Problem
from mdlang.errors import InputError
from mdlang.interface.feeds import read_input
from mdlang.language import load, parse
from mdlang.pictures.plots import figure_bytes

EXAMPLES = Path(__file__).parents[1] / "examples"
ADDER, EXACT = load(EXAMPLES / "addition.mdl"), load(EXAMPLES / "arithmetic.mdl")
COUNTER_TEXT = """task counting(pattern = "a^n b^n")\ninput start "#"\ninput a\ninput b
output end "#" = sigmoid(-15)\noutput next_a "a" = 7/3 - 3*b\noutput next_b "b" = step(count)
unit count = relu(2*a + prev(count) - 1)\n"""
COUNTER = parse(COUNTER_TEXT)
SUMS = Problem(tasks.Arithmetic((2, 3, 5))).with_corpus(size=50, held_out_size=50)


def mdlang(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_trace_has_each_units_value_at_each_step():
    result = trace(COUNTER, "aabb", units="count, b")
    assert (result.tokens, result.units) == (tuple("#aabb"), ("count", "b"))
    assert result.values.tolist() == [[0, 0], [1, 0], [2, 0], [1, 1], [0, 1]]


def test_units_are_chosen_by_name_family_or_group():
    network = parse("input x\noutput y = prev(g2)\nunit g1 = x\nunit g2 = g1\nunit hidden = x")
    assert choose_units(network, "g") == [2, 3]
    assert choose_units(network, ["cells", "Inputs", "g2"]) == [3, 0]
    assert choose_units(network, "hidden") == [4]
    with pytest.raises(InputError, match="did you mean cells"):
        choose_units(network, "cell")


@pytest.mark.parametrize(
    ("task", "text", "hypothesis", "expected"),
    [
        (tasks.Counting("a^n b^n"), "aabb", "counter", [2, 1, 2, 1, 0]),
        (tasks.Counting("a^n b^2n c"), "abbc", "counter", [4, 3, 2, 1, 0]),
        (tasks.Counting("a^n b^n"), "abb", "phase", ["#", "a^k", "b^k", None]),
        (tasks.Dyck(("()",)), "(())", "depth", [0, 1, 2, 1, 0]),
        (tasks.Dyck(), "([])", "top", ["empty", "(", "[", "(", "empty"]),
        (tasks.Addition(), "110 100", "carry", ["carry 1", "carry 1", "carry 0"]),
        (tasks.Arithmetic(), "(5 - (2 + 6))", "cumulative", [0, 5, 5, 5, 3, 3, -3, -3, -3]),
        (tasks.Arithmetic(), "(5 - (2 + 6))", "recursive", [0, 5, 5, 0, 2, 2, 8, -3, -3]),
        (tasks.Arithmetic(), "(5 - (2 + 6))", "subtracting", [0, 0, 1, 1, 1, 1, 1, 1, 0]),
        (tasks.Arithmetic(), "(5 - (2 + 6))", "operator", list("++-++++-+")),
    ],
)
def test_what_the_hypotheses_say(task, text, hypothesis, expected):
    problem = Problem(task)
    assert list(built_in(problem)[hypothesis](read_input(text, problem.task.alphabet))) == expected


def test_a_probe_finds_the_counter():
    result = probe(COUNTER, "counter")
    assert result.score == pytest.approx(1) and result.control_score < 0.9
    assert max(result.units, key=lambda unit: abs(unit.weight)).name == "count"
    assert result.example.predicted == pytest.approx(result.example.true, abs=1e-5)


def test_a_probe_finds_the_carry_and_not_in_shuffled_targets():
    problem = Problem(tasks.Addition(8))
    result = probe(ADDER, "carry", problem, control="shuffled", test=Problem(tasks.Addition(20)))
    assert (result.measure, result.score) == ("accuracy", 1) and result.control_score < 0.85
    assert max(result.units, key=lambda unit: unit.alone).name == "carry"


def test_the_exact_network_is_cumulative_and_not_recursive():
    cumulative, recursive = (probe(EXACT, name, SUMS) for name in ("cumulative", "recursive"))
    assert [fit.length for fit in cumulative.by_length] == [2, 3, 5]
    assert [fit.score for fit in cumulative.by_length] == pytest.approx([1, 1, 1])
    assert recursive.score < 0.8


def test_a_users_function_is_a_hypothesis():
    def last_is_b(tokens):
        return [None if token == "#" else np.bool_(token == "b") for token in tokens]

    result = probe(COUNTER, last_is_b, units="inputs", example="ab")
    assert (result.hypothesis, result.classes, result.score) == ("last_is_b", ("False", "True"), 1)
    assert result.example.predicted[1:] == (0, 1)


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ("countr", "did you mean counter"),
        (lambda tokens: [1], "one value for each token"),
        (lambda tokens: 1, "one value for each token"),
        (lambda tokens: [1] * len(tokens), "does not vary"),
        (lambda tokens: [None] * len(tokens), "does not vary"),
        (lambda tokens: [1, *tokens[1:]], "both numbers and classes"),
        (lambda tokens: [[n, n] for n in range(len(tokens))], "gave a list"),
    ],
)
def test_a_bad_hypothesis_is_refused(hypothesis, message):
    with pytest.raises(InputError, match=message):
        probe(COUNTER, hypothesis)


def test_no_sequence_is_both_fitted_and_tested_on():
    problem = Problem(tasks.Counting("a^n b^n"))
    fit, test = _split(problem.corpus, problem.held_out, 10_000, random.Random(1))
    everything = {e.tokens for e in (*problem.corpus.examples, *problem.held_out.examples)}
    assert min(len(fit), len(test)) > 3
    assert sorted(fit + test) == sorted(everything)


def test_a_unit_that_blows_up_is_left_out_and_named():
    network = parse(COUNTER_TEXT + "unit boom = square(prev(boom) + 2)")
    result = probe(network, "counter")
    assert result.overflowed == ("boom",) and result.score == pytest.approx(1)
    assert figure_bytes(plots.heat_map(trace(network, "a" * 12)), "png").startswith(b"\x89PNG")


def test_the_untrained_control_keeps_the_wiring_of_gates_only():
    network = parse("input x\noutput y = prod(x, g)\nunit g = sigmoid(3*x + 2)")
    weights = {edge.key: edge.weight for edge in untrained(network, random.Random(1)).edges}
    assert [weights[edge.key] == edge.weight for edge in network.edges] == [True, False, True]
    assert not set(untrained(ADDER, random.Random(1)).edges) & set(ADDER.edges)


def test_a_class_in_the_middle_of_a_line_is_found():
    values = np.repeat(np.arange(4.0), 20)
    assert (linear.fit(values[:, None], values, 4).predict(values[:, None]) == values).all()


def test_users_symbols_stay_text(tmp_path):
    symbols = ["=1+1", "$x^$", "<script>", "[red]"]
    lines = [f'input i{n} "{s}"\noutput o{n} "{s}" = i{n}' for n, s in enumerate(["#", *symbols])]
    (path := tmp_path / "odd.mdl").write_text("\n".join(lines))
    text = " ".join(symbols)
    rows = list(csv.reader(io.StringIO(mdlang("trace", path, text, "--csv"))))
    assert [row[1] for row in rows] == ["token", "#", "'=1+1", *symbols[1:]]
    for style in ([], ["--lines"]):
        table = mdlang("trace", path, text, "--plot", tmp_path / "t.svg", "--force", *style)
        assert [line.split()[0] for line in table.splitlines()[2:]] == symbols
        assert set(symbols) <= set(ElementTree.parse(tmp_path / "t.svg").getroot().itertext())


def test_the_probe_command(tmp_path):
    (path := tmp_path / "counter.mdl").write_text(COUNTER_TEXT)
    probes = json.loads(mdlang("probe", path, "--json"))["probes"]
    assert [result["hypothesis"] for result in probes] == ["counter", "phase", "n", "k"]
    arguments = ("probe", path, "--hypothesis", "phase", "--plot", tmp_path / "p.svg")
    assert "phase       accuracy  1.000" in mdlang(*arguments)
    assert "What happens where" in (tmp_path / "p.svg").read_text()
    with pytest.raises(InputError, match="exists already"):
        mdlang(*arguments)
