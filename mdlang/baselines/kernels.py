"""The recurrence of each cell, forward and backward, over a forest of steps.

PyTorch spends tens of microseconds on a step whatever its size, and cannot share a prefix between
strings. Here a step names the row of its parent, and row 0 is the zero state, so step n's state is
row n + 1. `drive[token]` is all that the input adds to the gates, and `weights[k]` is what cell k
adds to them at the next step; `matrix` is its transpose.
"""

from typing import TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from mdlang.baselines.recipes import CELLS
from mdlang.search.native.cache import cached

Function = TypeVar("Function")
Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
ELMAN, GRU, LSTM, GRU_CHO = range(len(CELLS))
HALF, ONE, SATURATED = np.float32(0.5), np.float32(1), np.float32(9.9)
_ODD = tuple(np.array([135135, 17325, 378, 1], np.float32))
_EVEN = tuple(np.array([135135, 62370, 3150, 28], np.float32))


def _native(function: Function) -> Function:
    # Nothing here allocates, so slices need no reference counts, which cost more than the sums.
    options = {"error_model": "numpy", "forceinline": True, "_nrt": False}
    compiled = njit(function, fastmath={"reassoc", "contract"}, **options)
    return cast(Function, cached(compiled, ["baselines/kernels.py", "baselines/recipes.py"]))


@_native
def _tanh(x: np.float32) -> np.float32:
    """Lambert's fraction at x/2, doubled: right to float32, and unlike libm's it vectorises."""
    x = HALF * min(max(x, -SATURATED), SATURATED)
    square = x * x
    p = x * (_ODD[0] + square * (_ODD[1] + square * (_ODD[2] + square * _ODD[3])))
    q = _EVEN[0] + square * (_EVEN[1] + square * (_EVEN[2] + square * _EVEN[3]))
    return np.float32((p + p) * q / (p * p + q * q))


@_native
def _sigmoid(x: np.float32) -> np.float32:
    return np.float32(HALF + HALF * _tanh(HALF * x))


@_native
def _spread(state: Floats, weights: Floats, first: int, into: Floats) -> None:
    """Add `state @ weights[:, first:]`, four rows at a pass."""
    blocked = len(state) // 4 * 4
    for k in range(0, blocked, 4):
        a, b, c, d = state[k], state[k + 1], state[k + 2], state[k + 3]
        w, x, y, z = _four_rows(weights, k, first)
        for j in range(len(into)):
            into[j] += a * w[j] + b * x[j] + c * y[j] + d * z[j]
    for k in range(blocked, len(state)):
        a, w = state[k], weights[k, first:]
        for j in range(len(into)):
            into[j] += a * w[j]


@_native
def _four_rows(weights: Floats, k: int, first: int) -> tuple[Floats, Floats, Floats, Floats]:
    return (
        weights[k, first:],
        weights[k + 1, first:],
        weights[k + 2, first:],
        weights[k + 3, first:],
    )


@_native
def forward(
    cell: int,
    tokens: Indices,
    parents: Indices,
    drive: Floats,
    weights: Floats,
    bias: Floats,
    hidden: Floats,
    inner: Floats,
    gates: Floats,
) -> None:
    """Fill `hidden`, `gates` and `inner`: an LSTM's memory, or what a reset gate meets or makes."""
    size = hidden.shape[1]
    for n in range(len(tokens)):
        old, new, own = hidden[parents[n]], hidden[n + 1], inner[n + 1]
        gate, fed = gates[n], drive[tokens[n]]
        second, third = gate[size:], gate[2 * size :]
        for j in range(len(gate)):
            gate[j] = bias[j]
        _spread(old, weights, 0, gate[: 2 * size] if cell == GRU_CHO else gate)
        if cell == ELMAN:
            for j in range(size):
                new[j] = gate[j] = _tanh(gate[j] + fed[j])
            continue
        for j in range(2 * size):
            gate[j] = _sigmoid(gate[j] + fed[j])
        fed = fed[2 * size :]
        if cell == GRU:
            for j in range(size):
                own[j] = third[j]
                third[j] = _tanh(fed[j] + gate[j] * own[j])
                new[j] = third[j] + second[j] * (old[j] - third[j])
        elif cell == GRU_CHO:
            for j in range(size):
                own[j] = gate[j] * old[j]
            _spread(own, weights, 2 * size, third)
            for j in range(size):
                third[j] = _tanh(third[j] + fed[j])
                new[j] = old[j] + second[j] * (third[j] - old[j])
        else:
            memory, fourth = inner[parents[n]], gate[3 * size :]
            for j in range(size):
                third[j] = _tanh(third[j] + fed[j])
                fourth[j] = _sigmoid(fourth[j] + fed[size + j])
                own[j] = second[j] * memory[j] + gate[j] * third[j]
                new[j] = fourth[j] * _tanh(own[j])


@_native
def backward(
    cell: int,
    tokens: Indices,
    parents: Indices,
    matrix: Floats,
    hidden: Floats,
    inner: Floats,
    gates: Floats,
    d_hidden: Floats,
    d_inner: Floats,
    d_drive: Floats,
    errors: Floats,
) -> None:
    """Carry `d_hidden` back, into `d_drive` and `errors`: the gradient of each step's `bias`."""
    size = hidden.shape[1]
    for n in range(len(tokens) - 1, -1, -1):
        old, own, gate, error = hidden[parents[n]], inner[n + 1], gates[n], errors[n]
        d_new, d_old, d_own = d_hidden[n + 1], d_hidden[parents[n]], d_inner[n + 1]
        second, third = gate[size:], gate[2 * size :]
        e_second, e_third = error[size:], error[2 * size :]
        if cell == ELMAN:
            for j in range(size):
                error[j] = d_new[j] * (ONE - gate[j] * gate[j])
        elif cell == GRU:
            for j in range(size):
                e_third[j] = d_new[j] * (ONE - second[j]) * (ONE - third[j] * third[j])
                e_second[j] = d_new[j] * (old[j] - third[j]) * second[j] * (ONE - second[j])
                error[j] = e_third[j] * own[j] * gate[j] * (ONE - gate[j])
                d_old[j] += d_new[j] * second[j]
        elif cell == GRU_CHO:
            for j in range(size):
                e_third[j] = d_new[j] * second[j] * (ONE - third[j] * third[j])
                e_second[j] = d_new[j] * (third[j] - old[j]) * second[j] * (ONE - second[j])
            _spread(e_third, matrix[2 * size :], 0, d_own)
            for j in range(size):
                error[j] = d_own[j] * own[j] * (ONE - gate[j])
                d_old[j] += d_new[j] * (ONE - second[j]) + d_own[j] * gate[j]
        else:
            memory, d_memory = inner[parents[n]], d_inner[parents[n]]
            fourth, e_fourth = gate[3 * size :], error[3 * size :]
            for j in range(size):
                squashed = _tanh(own[j])
                total = d_own[j] + d_new[j] * fourth[j] * (ONE - squashed * squashed)
                error[j] = total * third[j] * gate[j] * (ONE - gate[j])
                e_second[j] = total * memory[j] * second[j] * (ONE - second[j])
                e_third[j] = total * gate[j] * (ONE - third[j] * third[j])
                e_fourth[j] = d_new[j] * squashed * fourth[j] * (ONE - fourth[j])
                d_memory[j] += total * second[j]
        d_fed = d_drive[tokens[n]]
        for j in range(len(error)):
            d_fed[j] += error[j]
        if cell == GRU:
            for j in range(size):
                e_third[j] *= gate[j]
        _spread(error[: 2 * size] if cell == GRU_CHO else error, matrix, 0, d_old)
