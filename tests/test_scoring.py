"""Description lengths, held-out figures, and the commands that show them."""

import csv
import io
import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from records import RECORDS, cases, needs_records
from typer.testing import CliRunner

from mdlang import exact
from mdlang.cli import app
from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.network import NetworkSettings
from mdlang.config.problem import Problem
from mdlang.config.reader import load_task
from mdlang.errors import InputError
from mdlang.interface.feeds import read_input
from mdlang.language import from_json, load, parse
from mdlang.network import ACTIVATIONS
from mdlang.scoring import score
from mdlang.scoring.held_out import Measurer
from mdlang.scoring.running import Runner
from mdlang.tables import write_csv

EXAMPLES = Path(__file__).parents[1] / "examples"
CASES = cases()
# Exactly the true distribution of a^n b^n with stop = 0.25.
COUNTER = """task counting(pattern = "a^n b^n", stop = 0.25)
code paper(activations = ["linear", "step"])
input start "#"
input a
input b
unit count = prev(count) + a - b
output end "#" = step(b - count)
output next_a "a" = start + 3*a
output next_b "b" = step(count)
"""


def small(task, **keys):
    corpus = CorpusSettings(**{"size": 30, "held_out_size": 30, **keys})
    return Problem(task, corpus, NetworkSettings(activations=ACTIVATIONS))


def command(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.mdl").write_text(COUNTER)
    return tmp_path


@needs_records
@pytest.mark.parametrize("name", CASES)
def test_a_record_has_its_published_bits_and_probabilities(name):
    case = CASES[name]
    network = from_json(case)
    code = NetworkSettings(code="tacl")
    file = CorpusSettings(file=str(RECORDS / "corpora" / case["corpus"]))
    result = score(network, Problem(None, file, code))
    published = pytest.approx(float(case["data_bits"]), rel=1e-6, abs=1e-9)
    if name == "mut_addition_0_20_18":  # published as infinite, since float64 rounds a sigmoid to 1
        published = pytest.approx(35_323.7136)
    assert (result.model_bits, result.data_bits) == (case["model_bits"], published)
    assert result.exact.outcome == "agrees"

    runner = Runner(network)
    text = " ".join(case["probe"]["string"].split()[:2])
    chances = np.array(case["probe"]["probabilities"])
    last = slice(-chances.shape[1], None)
    assert np.array(runner.predict(text).predictions)[:, last] == pytest.approx(chances, abs=1e-6)
    evaluator, vectors = exact.Evaluator(network), runner.alphabet.vectors_for(network)
    state = evaluator.start
    with exact.precision(256):
        for token, row in zip(read_input(text, runner.alphabet), chances, strict=True):
            values = evaluator.step(state, vectors[token])
            state = evaluator.state(values)
            said = [float(exact.ball(x)) for x in evaluator.read(values)[last]]
            assert said == pytest.approx(row, abs=1e-6)


def test_the_papers_adder_has_the_papers_bits():
    result = score(load(EXAMPLES / "addition.mdl"))
    assert (result.model_bits, round(result.data_bits, 3)) == (134, 0.666)
    assert (round(result.held_out.bits), result.held_out.accuracy) == (173, 1)


def test_the_true_distribution_is_optimal():
    held = score(parse(COUNTER), small(None)).held_out
    assert held.bits == pytest.approx(held.optimal_bits)
    assert held.over_optimum == pytest.approx(1)
    assert held.uniform_bits == pytest.approx(held.steps * math.log2(3))
    assert (held.accuracy, held.deterministic_steps) == (1, (held.steps - 30) / 2 + 30)


def test_expected_bits_weigh_each_step_by_the_true_distribution():
    held = score(parse(COUNTER.replace("3*a", "a")), small(None)).held_out
    entropy = -(0.25 * math.log2(0.25) + 0.75 * math.log2(0.75))
    assert held.over_optimum == pytest.approx(1 / entropy)


def test_a_tie_is_not_accurate_and_repeats_count(tmp_path):
    (tmp_path / "test.txt").write_text("ab\t3\n")
    problem = small(tasks.Counting("a^n b^n"), held_out=str(tmp_path / "test.txt"))
    held = Measurer(problem.held_out, problem.task).measure(
        np.array([[0, 0.5, 0.5], [0, 0.5, 0.5], [1, 0, 0]])
    )
    assert (held.steps, held.bits, held.deterministic_steps, held.accuracy) == (9, 6, 6, 0.5)


def test_steps_of_probability_zero_are_counted_and_shown(folder):
    Path("c.txt").write_text("ab\naab\naab\n")
    Path("t.toml").write_text('[corpus]\nfile = "c.txt"\nheld_out = "c.txt"')
    result = json.loads(command("score", "net.mdl", "t.toml", "--json"))
    assert (result["data_bits"], result["total_bits"], result["zero_steps"]) == (None, None, 2)
    assert result["zero_examples"] == [{"input": "#aab", "step": 4, "target": "#"}]
    assert (result["held_out"]["zero_steps"], result["held_out"]["optimal_bits"]) == (2, None)
    assert "'#' after '#aab' (step 4)" in command("score", "net.mdl", "t.toml")


def test_rounding_does_not_pass_for_knowledge():
    network = parse(
        "input x\nunit a = 1/10\nunit b = 2/10\nunit c = step(a + b - 3/10)\n"
        "output y = 1/2*x + 1/4*c + 1/4"
    )
    result = score(network, small(tasks.Identity()))
    assert (result.data_bits, result.warnings) == (pytest.approx(30 * math.log2(4 / 3)), ())


def test_an_undecided_figure_is_warned_of():
    network = parse(
        "input x\nunit a = sigmoid(1)\nunit b = sigmoid(-1)\nunit c = step(a + b - 1)\n"
        "output y = 1/4*c + 1/4"
    )
    assert "undecided" in score(network, small(tasks.Identity())).warnings[0]


@pytest.mark.parametrize("branching", ["random", "left", "right"])
def test_the_arithmetic_network_is_exact(branching):
    task = tasks.Arithmetic((1, 2, 9, 30), branching)
    result = score(load(EXAMPLES / "arithmetic.mdl"), small(task, size=5))
    assert (result.data_bits, result.exact.outcome) == (20, "agrees")
    assert (result.held_out.mean_squared_error, result.held_out.accuracy) == (0, 1)


def test_arithmetic_inputs_match_by_name_or_by_symbol():
    network = parse(
        'task arithmetic\noutputs numeric\ninput digit\ninput m "-"\ninput p "+"\n'
        'input c ")"\ninput open\noutput value = digit + 100*m'
    )
    assert Runner(network).predict("(7 - 2)").predictions == [[0], [7], [100], [2], [0]]


def test_run_shows_predictions_and_code(folder):
    result = json.loads(command("run", "net.mdl", "ab", "--json"))
    assert result["predictions"] == [[0, 1, 0], [0, 0.75, 0.25], [1, 0, 0]]
    assert command("run", "net.mdl", "#ab#").splitlines()[2].split() == [
        "2",
        "a",
        "0",
        "0.75",
        "0.25",
    ]
    assert "define" in command("run", "net.mdl", "--emit", "llvm")


def test_drawn_strings_follow_the_network(folder):
    strings = command("run", "net.mdl", "--sample", 2000, "--prefix", "aa").split()
    assert all(s == f"#{'a' * (len(s) // 2 - 1)}{'b' * (len(s) // 2 - 1)}#" for s in strings)
    assert strings.count("#aabb#") / 2000 == pytest.approx(0.25, abs=0.03)
    assert "#ab#" not in strings
    assert command("run", "net.mdl", "--sample", 1, "--max-steps", 1) == "#a\n"


def test_surprisal_has_a_row_for_each_line_or_token(folder):
    Path("pairs.txt").write_text("ab\n\naab\nab\n")
    rows = list(csv.reader(io.StringIO(command("run", "net.mdl", "--surprisal", "pairs.txt"))))
    assert rows[1:] == [["1", "ab", "3", "2.0"], ["3", "aab", "4", "inf"], ["4", "ab", "3", "2.0"]]
    tokens = command("run", "net.mdl", "--surprisal", "pairs.txt", "--per", "token").splitlines()
    assert tokens[1:4] == ["1,ab,1,a,0.0", "1,ab,2,b,2.0", "1,ab,3,#,0.0"]


def test_csv_keeps_text_as_text():
    file = io.StringIO()
    write_csv([["=1+1", "-a", -1.5, 'x,"', "\x1b[31m"]], file)
    assert file.getvalue() == '\'=1+1,\'-a,-1.5,"x,""",\\x1b[31m\n'


def test_init_then_sample_then_score(folder):
    command("init", "counting")
    Path("strings.txt").write_text(command("sample", "counting.toml"))
    starter = replace(load_task("counting.toml"), network_settings=NetworkSettings())
    sampled, read = (score(parse(COUNTER), task) for task in (starter, "strings.txt"))
    assert read.data_bits == pytest.approx(sampled.data_bits)
    assert len(command("sample", "counting.toml", "--size", 3, "--held-out").split()) == 3
    with pytest.raises(InputError, match="exists already"):
        command("init", "counting")


def test_examples_are_copied_but_never_over_a_changed_file(folder):
    assert "addition.mdl" in command("examples")
    command("examples", "mine")
    assert load_task("mine/words.toml").corpus == load_task(EXAMPLES / "words.toml").corpus
    shutil.copy("net.mdl", "mine/addition.mdl")
    with pytest.raises(InputError, match="exists already"):
        command("examples", "mine")
    assert Path("mine/addition.mdl").read_text() == COUNTER
