"""From PyTorch's recurrent layers to a `Network`, and from any `Network` to a module."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, get_args

from mdlang import limits
from mdlang.arguments import require_network
from mdlang.baselines.cells import Layer, WeightRow, fractions, rounded
from mdlang.baselines.extra import require_torch
from mdlang.baselines.recipes import Cell
from mdlang.circuits.circuit import Circuit, Source
from mdlang.config.reader import TaskLike, resolve
from mdlang.errors import InputError, did_you_mean
from mdlang.interface.alphabet import Alphabet
from mdlang.names import plain_units
from mdlang.network import Activation, Header, Network, Reading, TaskLine, Unit

if TYPE_CHECKING:
    from torch import Tensor, nn

    from mdlang.baselines.model import Recurrent
    from mdlang.baselines.module import NetworkModule

Read = Literal["softmax", "binary", "numeric"]
_CELLS: dict[str, Cell] = {"RNN_TANH": "elman", "RNN_RELU": "elman", "GRU": "gru", "LSTM": "lstm"}


def from_torch(
    layer: "nn.RNNBase",
    readout: "nn.Linear | None" = None,
    *,
    embedding: "nn.Embedding | nn.Linear | None" = None,
    task: TaskLike | None = None,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    reading: Read | None = None,
    denominator: int | None = None,
) -> Network:
    """A one-layer `torch.nn.RNN`, `GRU` or `LSTM`, with what comes before and after it.

    `inputs` and `outputs` name the modules' columns in order; they default to the task's, or
    else to numbers. `reading` defaults to the task's, or else to `softmax` after a read-out of
    several outputs and `numeric` otherwise; `binary` takes one logit or two. Weights become their
    exact fractions, or the nearest with at most the given `denominator`.
    """
    require_torch()
    from torch import nn

    _require_kind(layer, nn.RNN, nn.GRU, nn.LSTM)
    if readout is not None:
        _require_kind(readout, nn.Linear)
    if embedding is not None:
        _require_kind(embedding, nn.Embedding, nn.Linear)
    if reading and reading not in get_args(Read):
        raise InputError(f"no reading {reading!r}", mend=did_you_mean(reading, get_args(Read)))
    if layer.num_layers != 1 or layer.bidirectional or layer.proj_size:
        raise InputError("only one layer, in one direction and with no projection, converts")
    problem = None if task is None else resolve(task)
    logits = readout.out_features if readout else layer.hidden_size
    read: Reading = reading or ("softmax" if readout and logits > 1 else "numeric")
    if problem:
        alphabet = (problem.task or problem.corpus).alphabet
        inputs, outputs = inputs or alphabet.inputs, outputs or alphabet.outputs
        read = reading or _reading(alphabet)
    rows = _embedding_rows(embedding)
    inputs = inputs or _numbered("x", len(rows[0].weights) if rows else layer.input_size)
    outputs = outputs or _numbered("y", 1 if read == "binary" else logits)
    ends, line = plain_units(inputs, outputs, 0), problem.task_line if problem else None
    circuit = _circuit(ends, _CELLS[layer.mode], rows, layer, readout, read)
    return rounded(circuit, Header.of(line, None, read), denominator)


def from_trained(model: "Recurrent", task: TaskLine | None, denominator: int | None) -> Network:
    ends = plain_units(model.alphabet.inputs, model.alphabet.outputs, 0)
    rows, reading = _embedding_rows(model.embedding), _reading(model.alphabet)
    circuit = _circuit(ends, model.cell, rows, model.layer, model.readout, reading)
    return rounded(circuit, Header.of(task, None, reading), denominator)


def to_torch(network: Network) -> "NetworkModule":
    """The network as a `torch.nn.Module` whose weights and biases can be trained."""
    require_network(network)
    require_torch()
    from mdlang.baselines.module import NetworkModule

    return NetworkModule(network)


def _circuit(
    ends: Sequence[Unit],
    cell: Cell,
    embedding: Sequence[WeightRow],
    layer: "nn.RNNBase",
    readout: "nn.Linear | None",
    reading: Reading,
) -> Circuit:
    matrices = layer.get_parameter("weight_ih_l0"), layer.get_parameter("weight_hh_l0")
    limits.require_within(sum(matrix.numel() for matrix in matrices), limits.EDGES, "edges")
    circuit = Circuit(ends)
    fed = [Source(unit.name) for unit in ends if unit.role == "input"]
    outputs = [unit.name for unit in ends if unit.role == "output"]
    if embedding:
        _require_fit(len(fed), "inputs", len(embedding[0].weights), "the embedding takes")
        fed = [circuit.add(f"embed{k}", row.over(fed)) for k, row in enumerate(embedding, 1)]
    _require_fit(len(fed), "inputs", layer.input_size, "the layer takes")
    from_fed = _rows(matrices[0], getattr(layer, "bias_ih_l0", None))
    from_cells = _rows(matrices[1], getattr(layer, "bias_hh_l0", None))
    activation: Activation = "relu" if layer.mode == "RNN_RELU" else "tanh"
    cells = Layer(circuit, fed, from_fed, from_cells).build(cell, activation)

    if readout:
        _require_fit(len(cells), "cells", readout.in_features, "the read-out takes")
        rows = _rows(readout.weight, readout.bias)
    else:
        rows = [WeightRow([int(cell == other) for other in cells]) for cell in cells]
    if reading == "binary" and len(rows) == 2:  # a softmax of two is a sigmoid of the difference
        gaps = [one - zero for zero, one in zip(rows[0].weights, rows[1].weights, strict=True)]
        rows = [WeightRow(gaps, rows[1].bias - rows[0].bias)]
    _require_fit(len(outputs), "outputs", len(rows), "the modules give")
    for output, row in zip(outputs, rows, strict=True):
        circuit.feed(output, row.over(cells))
        circuit.formulas[output].activation = "sigmoid" if reading == "binary" else "linear"
    return circuit


def _reading(alphabet: Alphabet) -> Reading:
    return "softmax" if "softmax" in alphabet.readings else alphabet.readings[0]


def _numbered(prefix: str, count: int) -> list[str]:
    """Padded, because a network sorts its symbols."""
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _require_kind(module: object, *kinds: type) -> None:
    if not isinstance(module, kinds):
        mend = "pass a torch.nn." + " or ".join(kind.__name__ for kind in kinds)
        raise InputError(f"cannot convert a {type(module).__name__}", mend=mend)


def _require_fit(count: int, what: str, expected: int, by: str) -> None:
    if count != expected:
        raise InputError(f"there are {count} {what}, and {by} {expected}")


def _embedding_rows(embedding: "nn.Embedding | nn.Linear | None") -> list[WeightRow]:
    from torch import nn

    if isinstance(embedding, nn.Embedding):
        if embedding.max_norm is not None:
            raise InputError("an embedding with max_norm changes its weights as it runs")
        return _rows(embedding.weight.T, None)
    return _rows(embedding.weight, embedding.bias) if embedding else []


def _rows(matrix: "Tensor", bias: "Tensor | None") -> list[WeightRow]:
    biases = fractions(matrix.new_zeros(len(matrix)) if bias is None else bias)
    return [
        WeightRow(fractions(row), constant) for row, constant in zip(matrix, biases, strict=True)
    ]
