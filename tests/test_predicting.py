"""A network on new data: `predict`, accuracy beside a baseline, and `Learner`."""

import csv
import json
import random
from itertools import accumulate, product
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

import mdlang
from mdlang import InputError, load, parse
from mdlang.cli import app
from mdlang.config.reader import resolve
from mdlang.runs.advice import _on_targets
from mdlang.scoring.marking import Mistake, marked

EXAMPLES = Path(__file__).parents[1] / "examples"
EVOLVED = EXAMPLES / "evolved"
ODD = """inputs strings
input start "#"
input o "0"
input i "1"
output accept = mod2(i + prev(accept))"""
SUMS = "outputs numeric\ninput x\noutput y = x + prev(y)"
STRINGS = ["".join(bits) for size in range(1, 8) for bits in product("01", repeat=size)]
random.Random(1).shuffle(STRINGS)


@pytest.fixture
def predicted(tmp_path):
    def rows(network, text, *flags, name="new.txt"):
        if isinstance(network, str):
            (tmp_path / "net.mdl").write_text(network)
            network = tmp_path / "net.mdl"
        (tmp_path / name).write_text(text)
        arguments = ["predict", str(network), str(tmp_path / name), *flags]
        ran = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return list(csv.reader(ran.stdout.splitlines())), ran.stderr

    return rows


@pytest.mark.parametrize(
    ("network", "text", "said"),
    [
        (ODD, "1\n011\n1\n0010\n", ["1", "0", "1", "1"]),
        (ODD, "1 0\n0 1 1\n1 1\n", ["1", "0", "0"]),
        (ODD, "3 2\n? 2 0 1\n-1 0\n-1 3 1 1 0\n", ["1", "0", "0"]),
        (EVOLVED / "devoicing.mdl", "badag\nab\n", ["badak", "ap"]),
        (EVOLVED / "an_bn.mdl", "aab\naabb\n", ["b", "#"]),
        (SUMS, "1 2 3\n-4 0.5\n", ["1 3 6", "-4 -3.5"]),
        (EXAMPLES / "addition.mdl", "1010 1100\n", ["0001"]),
        (EXAMPLES / "arithmetic.mdl", "(5 - (2 + 6))\n", ["-3"]),
        (Path(__file__).parent / "rounding/asb.mdl", "a" * 500 + "b" * 501, ["1"]),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_each_row_gets_its_prediction(predicted, network, text, said):
    (heading, *rows), _ = predicted(network, text)
    assert heading[-2:] == ["prediction", "chance"]
    assert [row[-2] for row in rows] == said


def test_a_table_keeps_its_columns_and_its_rows_of_unknown_symbols(predicted):
    text = "id,word,chance\n7,01,=x\n8,02,\n9,,y\n"
    rows, told = predicted(ODD, text, name="new.csv")
    assert rows == [
        ["id", "word", "chance_", "prediction", "chance"],
        ["7", "01", "'=x", "1", "1.0"],
        ["8", "02", "", "", ""],
        ["9", "", "y", "0", "1.0"],
    ]
    assert "new.csv:3: no prediction, since the network has no symbol '2'" in told


def test_a_log_keeps_the_names_of_its_columns_and_its_events_apart(predicted):
    network = """symbols pay check_in
machine trace
  state first
    check_in -> paying
  state paying
    pay -> paid
  state paid
    end"""
    log = "Case ID,Activity\n7,check in\n8,check in\n8,pay\n"
    rows, _ = predicted(network, log, name="log.csv")
    assert [row[:3] for row in rows] == [
        ["Case ID", "Activity", "prediction"],
        ["7", "check_in", "pay"],
        ["8", "check_in pay", "#"],
    ]


def test_a_step_of_the_wrong_width_names_its_line(predicted):
    with pytest.raises(InputError, match=r"new\.txt:2: a step has 2 numbers"):
        predicted(SUMS, "1 2\n3,4 5,6\n")


def test_surprisal_takes_no_symbol_for_a_label_that_is_said_to_be_missing():
    with pytest.raises(InputError, match="use mdlang predict"):
        mdlang.surprisal(parse(ODD), ["1 0 1"], labels="none")


def test_accuracy_counts_whole_sequences_and_unknown_symbols():
    held_out = {"held_out": ["1", "11", "111", "12"], "held_out_labels": [1, 1, 1, 0]}
    problem = resolve(["1", "0", "00"], labels=[1, 0, 0], counts=[1, 2, 1], **held_out)
    marks = marked(parse(ODD), problem.corpus, problem.held_out, problem.held_out_unscorable)
    assert (marks.training, marks.held_out, marks.mistakes) == (1, 0.5, (Mistake("11", "0", "1"),))
    assert "training data: 100%; always 0: 75.0%" in str(marks)
    (advice,) = _on_targets(marks, problem.corpus.alphabet)
    assert "far worse on the held-out data" in advice and "labelled strings" in advice


def test_numbers_and_words_have_their_own_baselines_and_mistakes():
    corpus = resolve([[1, 2, 3], [0, 0]], targets=[[1, 4, 6], [0, 0]]).corpus
    marks = marked(parse(SUMS), corpus, None)
    assert (marks.training, marks.baseline.training, marks.baseline.name) == (0.5, 0.5, "always 0")
    assert marks.mistakes == (Mistake("1 2", "3", "4"),)
    network = load(EVOLVED / "devoicing.mdl")
    corpus = resolve(["bad", "bat", "dab"], network, targets=["bat", "bat", "dab"]).corpus
    marks = marked(network, corpus, None)
    assert (marks.baseline.name, marks.baseline.training) == ("the input unchanged", 2 / 3)
    assert marks.mistakes == (Mistake("dab", "dap", "dab"),)


def test_a_run_and_its_report_end_with_accuracy(tmp_path):
    (tmp_path / "held.csv").write_text("string,label\nab,0\nabc,0\n")
    arguments = ["evolve", EXAMPLES / "thirds.csv", "--held-out", tmp_path / "held.csv", "--json"]
    arguments += ["--out", tmp_path / "run", "--workers", 1, "--candidates", 2000]
    found = json.loads(CliRunner().invoke(app, list(map(str, arguments))).stdout)
    own = mdlang.score(load(found["best"]), EXAMPLES / "thirds.csv", held_out=tmp_path / "held.csv")
    assert found["accuracy"]["training"] == own.sequence_accuracy
    assert found["accuracy"]["held_out"] == own.held_out.sequence_accuracy / 2
    assert "always 0" in (tmp_path / "run/report.html").read_text()


def learner(monkeypatch, network, **settings):
    """One whose search gives this network."""
    pytest.importorskip("sklearn", reason="needs the sklearn extra")
    result = SimpleNamespace(network=network)
    monkeypatch.setattr("mdlang.runs.learner.evolve", lambda *_, **__: result)
    return mdlang.Learner(**settings)


@pytest.mark.parametrize("names", [(0, 1), (False, True), ("no", "yes"), (0.0, 1.0)])
def test_a_learner_gives_back_the_callers_labels(monkeypatch, names):
    labels = [names[string.count("1") % 2] for string in STRINGS]
    fitted = learner(monkeypatch, parse(ODD)).fit(STRINGS, labels)
    assert repr(fitted.predict(STRINGS).tolist()) == repr(labels)
    assert fitted.score(["1", "11", "2"], [names[1]] * 3) == 1 / 3
    with pytest.warns(match="no symbol '2'"):
        assert fitted.predict(["2"])[0] in names


def test_a_learner_takes_words_numbers_and_languages(monkeypatch):
    words, results = ["bad", "dab", "tak"], ["bat", "dap", "tak"]
    fitted = learner(monkeypatch, load(EVOLVED / "devoicing.mdl")).fit(words, results)
    assert (fitted.predict(words).tolist(), fitted.score(words, results)) == (results, 1)
    inputs = [[1, 2, 3], [4, 5], [7]]
    sums = [list(accumulate(steps)) for steps in inputs]
    fitted = learner(monkeypatch, parse(SUMS)).fit(inputs, sums)
    assert (fitted.predict(inputs).tolist(), fitted.score(inputs, sums)) == (sums, 1)
    halves = learner(monkeypatch, parse("outputs numeric\ninput x\noutput y = 1/2*x"))
    assert halves.fit([[1, 4], [5, 2]], [[1, 2], [3, 1]]).predict([[3, 6]]).tolist() == [[2, 3]]
    monkeypatch.setattr("mdlang.runs.learner.evolve", lambda *_, **__: fitted.result_)
    with pytest.raises(InputError, match="classes, or numbers"):
        fitted.fit(inputs, [6, 9, 7])
    fitted.set_params(format="sequences").fit(inputs, [6, 9, 7])
    assert fitted.predict(inputs).tolist() == [6, 9, 7]
    network = load(EVOLVED / "an_bn.mdl")
    fitted = learner(monkeypatch, network).fit(["ab", "aabb"])
    assert fitted.predict(["aab"]).tolist() == ["b"]
    assert fitted.score(["ab"]) == pytest.approx(-mdlang.surprisal(network, ["ab"])[0] / 3)


def test_a_learner_works_in_model_selection(monkeypatch):
    selection = pytest.importorskip("sklearn.model_selection", reason="needs the sklearn extra")
    labels = [string.count("1") % 2 for string in STRINGS]
    real = mdlang.Learner(candidates=50_000, workers=1)
    scores = selection.cross_val_score(real, STRINGS, labels, cv=2, scoring="accuracy")
    assert scores.tolist() == [1, 1]
    given = learner(monkeypatch, parse(ODD), seconds=1)
    _, _, scores = selection.learning_curve(given, STRINGS, labels, cv=2, train_sizes=[20, 30])
    assert scores.min() == 1 and repr(given) == "Learner(seconds=1)"
