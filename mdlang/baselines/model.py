"""A conventional recurrent network: an optional embedding, one layer of cells and a read-out."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mdlang.baselines import kernels
from mdlang.baselines.recipes import CELLS, Cell
from mdlang.interface.alphabet import Alphabet

_LAYERS = {"elman": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM, "gru-cho": nn.GRU}


class Forest(NamedTuple):
    """Steps, each after its parent. `parents` counts from 1, and 0 starts a sequence."""

    tokens: kernels.Indices
    parents: kernels.Indices


class Recurrent(nn.Module):
    """`layer` holds the weights, initialised as PyTorch does; the kernels run them."""

    def __init__(self, alphabet: Alphabet, cell: Cell, cells: int, embedding: int = 0) -> None:
        super().__init__()
        self.alphabet = alphabet
        self.cell = cell
        self.vectors = torch.tensor(alphabet.vectors, dtype=torch.float32)
        width = len(alphabet.inputs)
        self.embedding = nn.Linear(width, embedding, bias=False) if embedding else None
        self.layer = _LAYERS[cell](embedding or width, cells)
        self.readout = nn.Linear(cells, len(alphabet.classes))

    def forward(self, forest: Forest, vectors: Tensor | None = None) -> Tensor:
        """The cells' values at each step. Another corpus of numbers has `vectors` of its own."""
        layer, fed = self.layer, self.vectors if vectors is None else vectors
        fed = self.embedding(fed) if self.embedding else fed
        drive = nn.functional.linear(fed, layer.weight_ih_l0, layer.bias_ih_l0)
        run: Callable[..., Tensor] = _Recurrence.apply
        return run(self.cell, forest, drive, layer.weight_hh_l0, layer.bias_hh_l0)


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, cell: Cell, forest: Forest, drive: Tensor, matrix: Tensor, bias: Tensor
    ) -> Tensor:
        steps, (width, size) = len(forest.tokens), matrix.shape
        weights = matrix.detach().T.contiguous().numpy()
        hidden, inner = np.zeros((2, steps + 1, size), np.float32)
        gates = np.empty((steps, width), np.float32)
        given = drive.detach().numpy(), weights, bias.detach().numpy()
        kernels.forward(CELLS.index(cell), *forest, *given, hidden, inner, gates)
        ctx.kept = cell, forest, drive.shape, matrix.detach().numpy(), hidden, inner, gates
        return torch.from_numpy(hidden[1:])

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        cell, forest, drive_shape, matrix, hidden, inner, gates = ctx.kept
        d_hidden, d_inner = np.zeros((2, *hidden.shape), np.float32)
        d_hidden[1:] = gradients[0].numpy()
        d_drive, errors = torch.zeros(drive_shape), torch.empty(gates.shape)
        filled = d_hidden, d_inner, d_drive.numpy(), errors.numpy()
        given = forest.tokens, forest.parents, matrix, hidden, inner, gates
        kernels.backward(CELLS.index(cell), *given, *filled)
        d_matrix = errors.T @ torch.from_numpy(hidden[forest.parents])
        if cell == "gru-cho":
            third = slice(2 * hidden.shape[1], None)
            d_matrix[third] = errors[:, third].T @ torch.from_numpy(inner[1:])
        return None, None, d_drive, d_matrix, errors.sum(0)
