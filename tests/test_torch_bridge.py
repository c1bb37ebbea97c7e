from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from strategies import networks

from mdlang.baselines import from_torch, to_torch
from mdlang.codes import model_bits
from mdlang.compiler import CompiledNetwork, read_outputs
from mdlang.errors import InputError
from mdlang.exact import Evaluator
from mdlang.language import load, parse, to_text
from mdlang.network import Header

torch = pytest.importorskip("torch", reason="PyTorch (the torch extra) is not installed")
nn = torch.nn
EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(1)


def said(network, vectors):
    """The network's reading of a sequence of input vectors."""
    compiled = CompiledNetwork(network, vectors.tolist(), network.output_units)
    return read_outputs(compiled.run([range(len(vectors))]), network.reading)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("RNN", {}), ("RNN", {"nonlinearity": "relu"}), ("GRU", {}), ("LSTM", {})],
)
def test_a_converted_layer_agrees_with_torch(kind, options, bias):
    layer, readout = getattr(nn, kind)(11, 3, bias=bias, **options), nn.Linear(3, 12, bias=bias)
    vectors = torch.randn(30, 11)
    network = parse(to_text(from_torch(layer, readout)))
    expected = readout(layer(vectors)[0]).softmax(1).detach()
    assert network.reading == "softmax"
    assert np.abs(said(network, vectors) - expected.numpy()).max() < 1e-5
    assert model_bits(network, network.header.code) > 0


def test_an_lstm_of_32_cells_survives_its_file():
    layer, readout, vectors = nn.LSTM(3, 32), nn.Linear(32, 3), torch.randn(20, 3)
    network = parse(to_text(from_torch(layer, readout)))
    expected = readout(layer(vectors)[0]).softmax(1).detach()
    assert np.abs(said(network, vectors) - expected.numpy()).max() < 1e-5


def test_columns_follow_their_symbols_through_an_embedding():
    embedding, layer, readout = nn.Embedding(3, 2), nn.GRU(2, 3), nn.Linear(3, 3)
    symbols = ["h1", "#", "a"]
    network = from_torch(layer, readout, embedding=embedding, inputs=symbols, outputs=symbols)
    tokens = torch.tensor([1, 0, 2, 2, 0])
    order = [symbols.index(symbol) for symbol in network.inputs]
    expected = readout(layer(embedding(tokens))[0]).softmax(1).detach()[:, order]
    assert np.abs(said(network, torch.eye(3)[tokens][:, order]) - expected.numpy()).max() < 1e-5


def test_without_a_readout_the_cells_are_the_outputs():
    layer, vectors = nn.LSTM(2, 3), torch.randn(9, 2)
    expected = layer(vectors)[0].detach().numpy()
    assert np.abs(said(from_torch(layer), vectors) - expected).max() < 1e-5


@pytest.mark.parametrize("logits", [1, 2])
def test_a_binary_task_takes_one_logit_or_two(logits):
    layer, readout, vectors = nn.RNN(2, 3), nn.Linear(3, logits), torch.randn(9, 2)
    network = from_torch(layer, readout, task=EXAMPLES / "addition.toml")
    outputs = readout(layer(vectors)[0]).detach()
    expected = outputs.sigmoid() if logits == 1 else outputs.softmax(1)
    assert network.header.task.name == "addition"
    assert np.abs(said(network, vectors)[:, 1] - expected[:, -1].numpy()).max() < 1e-5


def test_a_bounded_denominator_gives_the_nearest_fraction_and_drops_zeros():
    layer = nn.RNN(2, 1, bias=False)
    layer.weight_ih_l0.data = torch.tensor([[3.14159, 0.01]])
    layer.weight_hh_l0.data = torch.tensor([[-0.5]])
    assert "tanh(22/7*x1 - 1/2*prev(h1))" in to_text(from_torch(layer, denominator=10))


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda: from_torch(nn.GRU(2, 2, num_layers=2)), "only one layer"),
        (lambda: from_torch(nn.GRU(2, 2, bidirectional=True)), "only one layer"),
        (lambda: from_torch(nn.LSTM(2, 3, proj_size=2)), "only one layer"),
        (lambda: from_torch(nn.Linear(2, 2)), "cannot convert a Linear"),
        (lambda: from_torch(nn.GRU(2, 2), nn.Linear(3, 2)), "2 cells"),
        (lambda: from_torch(nn.GRU(2, 2), inputs="abc"), "3 inputs"),
        (lambda: from_torch(nn.GRU(2, 2), outputs="abc"), "3 outputs"),
        (lambda: from_torch(nn.GRU(2, 2), denominator=0), "at least 1"),
        (lambda: from_torch(nn.LSTM(2, 200)), "too many edges"),
        (lambda: from_torch(nn.GRU(2, 2), reading="normalised"), "no reading"),
        (lambda: from_torch(nn.GRU(2, 2), nn.Sequential(nn.Linear(2, 2))), "a Sequential"),
    ],
)
def test_what_cannot_convert_is_refused(convert, message):
    with pytest.raises(InputError, match=message):
        convert()


def test_a_diverged_weight_is_refused():
    layer = nn.GRU(2, 2)
    layer.bias_hh_l0.data[0] = torch.nan
    with pytest.raises(InputError, match="not finite"):
        from_torch(layer)


@settings(max_examples=60)
@given(networks(activations=("linear", "relu", "sigmoid", "square", "tanh", "abs")))
def test_a_module_computes_what_the_exact_evaluator_does(network):
    inputs = torch.eye(3)[[0, 1, 1, 2]]
    evaluator, expected = Evaluator(network), []
    state = evaluator.start
    for vector in inputs.int().tolist():
        values = evaluator.step(state, vector)
        state = evaluator.state(values)
        expected.append([float(value) for value in values])
    assume(np.abs(expected).max() < 1e6)
    module = to_torch(network)
    assert np.allclose(module.values(inputs).detach(), expected, atol=1e-7)
    assert module.to_network() == network


@pytest.mark.parametrize("outputs", [None, "softmax", "numeric"])
def test_a_module_jumps_and_reads_as_the_compiler_does(outputs):
    jumps = ("step", "floor", "mod2", "mod3")
    text = "input x\n" + "".join(f"output y_{name} = {name}(x)\n" for name in jumps)
    network = replace(parse(text), header=Header(outputs=outputs))
    inputs = torch.arange(-7, 7)[:, None] / 2
    assert np.allclose(to_torch(network)(inputs).detach(), said(network, inputs))


def test_fine_tuning_lowers_the_loss_and_comes_back_as_a_network():
    module = to_torch(load(EXAMPLES / "addition.mdl"))
    inputs = torch.tensor([[[1, 1], [0, 0], [1, 0]], [[0, 1], [1, 1], [0, 0]]])
    targets = torch.tensor([[0, 1, 1], [1, 0, 1]])

    def loss(of):
        return -of(inputs).gather(2, targets[..., None]).log2().sum()

    before, optimiser = loss(module).item(), torch.optim.Adam(module.parameters(), 1e-4)
    for _ in range(10):
        optimiser.zero_grad()
        loss(module).backward()
        optimiser.step()
    assert loss(to_torch(module.to_network())).item() == loss(module).item() < before
    assert module.to_network(denominator=10) == module.network


def test_a_factor_rounded_to_zero_empties_its_product():
    network = parse("input x\noutput y = prod(1/100*x, prev(x)) + 1")
    assert to_torch(network).to_network(denominator=5) == parse("input x\noutput y = prod() + 1")
