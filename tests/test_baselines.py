import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from mdlang.baselines import extra
from mdlang.baselines.recipes import CELLS, Recipe, recipes_for
from mdlang.cli import app
from mdlang.config.reader import load_task
from mdlang.corpus.data import Corpus, Example
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.language import load
from mdlang.scoring import score
from mdlang.scoring.ngram import ngram_predictions

ROOT = Path(__file__).parents[1]
AN_BN = '[task]\nname = "counting"\npattern = "a^n b^n"\n[corpus]\nsize = 30\nheld_out_size = 30\n'
ARITHMETIC = """[task]\nname = "arithmetic"\nlengths = [1, 2]\nnumerals = "tokens"
[corpus]\nsize = 40\nheld_out_size = 10\n"""
COUNTER = """input start "#"\ninput a\ninput b
output end "#" = sigmoid(-15)\noutput next_a "a" = 7/3 - 3*b\noutput next_b "b" = step(count)
unit count = relu(2*a + prev(count) - 1)
code paper(activations = ["linear", "relu", "sigmoid", "step"])"""


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="PyTorch (the torch extra) is not installed")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("an_bn.toml").write_text(AN_BN)
    Path("sums.toml").write_text(ARITHMETIC)
    Path("counter.mdl").write_text(COUNTER)


def baseline(arguments):
    return CliRunner().invoke(app, ["baseline", *arguments.split()], catch_exceptions=False)


def stepped(torch, model, tokens):
    """The cells' values by PyTorch's own layer, or for gru-cho by its published equations."""
    fed, layer = model.vectors[list(tokens)], model.layer
    if model.cell != "gru-cho":
        return layer(fed)[0]
    matrices, biases = layer.weight_hh_l0.chunk(3), layer.bias_hh_l0.chunk(3)
    states = [torch.zeros(layer.hidden_size)]
    for x in fed:
        h, drives = states[-1], (layer.weight_ih_l0 @ x + layer.bias_ih_l0).chunk(3)
        r, z = (torch.sigmoid(drives[k] + matrices[k] @ h + biases[k]) for k in (0, 1))
        states.append((1 - z) * h + z * torch.tanh(drives[2] + matrices[2] @ (r * h) + biases[2]))
    return torch.stack(states[1:])


@pytest.mark.parametrize("cell", CELLS)
def test_the_kernels_give_the_values_and_gradients_of_torch(torch, cell):
    from mdlang.baselines.model import Forest, Recurrent

    torch.manual_seed(1)
    model = Recurrent(Alphabet.of_language("ab"), cell, 7)
    model.layer.weight_ih_l0.data *= 30  # into saturation too
    forked = Forest(np.array([0, 1, 1, 2, 2, 0]), np.array([0, 1, 2, 2, 4, 0]))
    paths = [stepped(torch, model, tokens) for tokens in ([0, 1, 1], [0, 1, 2, 2], [0])]
    fast, slow = model(forked), torch.cat([paths[0], paths[1][2:], paths[2]])
    assert torch.allclose(fast, slow, atol=1e-6)
    upstream, weights = torch.randn(6, 7), list(model.layer.parameters())
    gradients = (torch.autograd.grad(values, weights, upstream) for values in (fast, slow))
    for ours, theirs in zip(*gradients, strict=True):
        assert torch.allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("cell", ["elman", "gru", "lstm"])
def test_training_on_prefix_trees_is_plain_full_batch_adam(torch, monkeypatch, cell):
    from mdlang.baselines import training
    from mdlang.baselines.model import Recurrent

    monkeypatch.setattr(training, "_PIECE_STEPS", 40)
    corpus = load_task("an_bn.toml").with_corpus(size=12).corpus
    trained = training.train(corpus, Recipe(cell, 3, epochs=5))
    torch.manual_seed(1)
    plain = Recurrent(corpus.alphabet, cell, 3)
    adam = torch.optim.Adam(plain.parameters(), 0.01)
    targets = torch.tensor([target for example in corpus.examples for target in example.targets])
    for _ in range(5):
        adam.zero_grad()
        hidden = torch.cat([stepped(torch, plain, example.tokens) for example in corpus.examples])
        torch.nn.functional.cross_entropy(plain.readout(hidden), targets).backward()
        adam.step()
    for ours, theirs in zip(trained.parameters(), plain.parameters(), strict=True):
        assert torch.allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("task", ["an_bn.toml", "sums.toml", ROOT / "examples/addition.toml"])
def test_a_trained_network_converts_to_one_that_says_the_same(torch, cell, task):
    from mdlang.baselines.comparison import predictions_of
    from mdlang.baselines.convert import from_trained
    from mdlang.baselines.training import predict, train

    corpus = load_task(task).corpus
    model = train(corpus, Recipe(cell, 3, epochs=3, rate=0.1, batch=200, embedding=2))
    said = predictions_of(from_trained(model, None, None))(corpus).read()
    assert np.abs(said - predict(model, corpus)).max() < 1e-5


def test_the_published_gru_is_seven_units_a_cell(torch):
    baseline("sums.toml --cell gru-cho --epochs 1 --out saved")
    network = load("saved/gru-cho-15-seed1.mdl")
    assert len(network.units) == 25 + 1 + 2 + 7 * 15


def test_guidance_makes_a_hypothesis_readable(torch):
    from mdlang.analysis import probe
    from mdlang.baselines.comparison import Comparison

    problem = load_task("an_bn.toml").with_corpus(size=300)

    def fit(*guides):
        _, network = Comparison(problem).trained(
            Recipe("gru", 2, epochs=100, rate=0.05, guides=guides)
        )
        return probe(network, "n", problem, units="cells").score

    assert fit("n") > max(0.9, fit())


def test_the_default_recipes_are_the_papers():
    recipes = recipes_for(numeric=False)
    assert {(r.cell, r.cells) for r in recipes} == {
        (cell, cells) for cell in ("elman", "gru", "lstm") for cells in (2, 4, 32, 128)
    }
    assert {(r.epochs, r.rate, r.batch, r.cosine) for r in recipes} == {(1000, 0.01, None, False)}


def test_ngrams_follow_witten_and_bell():
    corpus = Corpus(Alphabet.of_language("a"), (Example((0, 1, 1), (1, 1, 0), times=2),))
    unigram = np.array([2 + 1, 4 + 1]) / 8
    bigram = [np.add([0, 2], unigram) / 3, *[([2, 2] + 2 * unigram) / 6] * 2]
    assert np.allclose(ngram_predictions(corpus, corpus, 1), [unigram] * 3)
    assert np.allclose(ngram_predictions(corpus, corpus, 2), bigram)


def test_a_network_is_ranked_and_the_saved_rnns_score_and_verify(torch):
    arguments = "an_bn.toml counter.mdl --cells 2 --cells 33 --epochs 20 --out saved --verify"
    result = json.loads(baseline(f"{arguments} --json").stdout)
    entries = {entry["name"]: entry for entry in result["entries"]}
    assert result["ranks"] == {"counter.mdl": 1}
    assert len(entries) == 1 + 6 + 6
    assert entries["optimal"]["held_out"]["over_optimum"] == 1
    uniform = entries["uniform"]["held_out"]
    assert uniform["bits"] == pytest.approx(uniform["steps"] * math.log2(3))
    assert result["verdicts"]["counter.mdl"]["verdict"] == "checked"
    assert result["verdicts"]["lstm-2-seed1"]["verdict"] == "refuted"
    assert sorted(path.stem for path in Path("saved").iterdir()) == [
        f"{cell}-2-seed1" for cell in ("elman", "gru", "lstm")
    ]
    scored, entry = score(load("saved/gru-2-seed1.mdl"), "an_bn.toml"), entries["gru-2-seed1"]
    assert scored.model_bits == entry["model_bits"]
    assert scored.data_bits == pytest.approx(entry["data_bits"], rel=1e-5)
    assert scored.held_out.bits == pytest.approx(entry["held_out"]["bits"], rel=1e-5)
    with pytest.raises(InputError, match="exists already"):
        baseline(arguments)


def test_rounded_rnns_are_measured_as_rounded(torch):
    output = baseline("an_bn.toml --cell GRU --cells 2 --epochs 9 --denominator 4 --out s").stdout
    network = load("s/gru-2-seed1.mdl")
    row = next(line.split() for line in output.splitlines() if line.startswith("gru"))
    assert max(edge.weight.denominator for edge in network.edges) <= 4
    assert row[1] == f"{score(network, 'an_bn.toml').held_out.bits:,.1f}"


def test_arithmetic_is_reported_by_length_whatever_the_numerals(torch):
    exact = ROOT / "examples" / "arithmetic.mdl"
    heading, best, *_ = baseline(f"sums.toml {exact} --epochs 1").stdout.splitlines()
    assert "L1" in heading and "L9 left" in heading and "L9 right" in heading
    assert best.split()[:12] == [str(exact), *["0.0"] * 11]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("an_bn.toml --cell lsmt", "did you mean lstm"),
        ("an_bn.toml --guide countr", "did you mean counter"),
        ("strings.txt", "no held-out data"),
        ("strings.txt --verify", "needs a known task"),
        ("sums.toml counter.mdl", "outputs"),
        ("an_bn.toml --out counter.mdl", "cannot make this folder"),
    ],
)
def test_bad_input_is_refused_before_training(torch, arguments, message):
    Path("strings.txt").write_text("ab\naabb\n")
    with pytest.raises(InputError, match=message):
        baseline(arguments)


def test_without_torch_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install torch"):
        baseline("an_bn.toml")


def test_the_grid_runs_its_search_half_and_keeps_what_it_found():
    command = [sys.executable, ROOT / "tools/paper_grid.py", "--rows", "identity-100"]
    command += ["--only", "search", "--seeds", "1", "--seconds", "1", "--workers", "1"]
    first, again = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert "| identity-100 | 1 (chosen) |" in first.stdout
    assert "computing" in first.stderr and "computing" not in again.stderr
    assert again.stdout == Path("runs/paper-grid/results.md").read_text() + "\n" == first.stdout
