"""What a predictor says at many steps: its chances, their bits, and its likeliest classes."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlang.compiler.arithmetic import EPSILON
from mdlang.compiler.readings import (
    Floats,
    Indices,
    error_bits,
    read_outputs,
    scale_rows,
    step_bits,
    wanted_rows,
)
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Reading
from mdlang.scoring.questions import TIE, Questions
from mdlang.scoring.rerun import Question, Rerun

Flags = NDArray[np.bool_]
# Float64's chance is taken if it is known to this share of itself, and its number likewise.
TOLERANCES: dict[Reading, float] = {
    "normalised": 1e-9,
    "softmax": 1e-7,
    "binary": 1e-9,
    "numeric": 1e-12,
}
NEGLIGIBLE_CHANCE = 1e-12  # an error that matters neither to a draw nor to what is shown
_WIDEST_SOFTMAX = 300.0  # among outputs no larger, no chance underflows
_LEAST_CHANCE = 1e-300
_LARGEST_DISTINCT = 1024.0  # up to which the fractions of two scaled units are two floats


class Answers:
    """`read` has a row for each step: the chance of each class, or the numbers."""

    def __init__(self, read: Floats, alphabet: Alphabet) -> None:
        self._read, self.alphabet = read, alphabet

    def __getitem__(self, rows: Indices) -> "Answers":
        return Answers(self._read[rows], self.alphabet)

    def read(self, negligible: float = 0.0) -> Floats:
        """A chance or a number may be off by what is `negligible`, where that saves time."""
        return self._read

    def bits(self, targets: Indices) -> Floats:
        return step_bits(self._read, targets, self.alphabet)

    def expected_bits(self, truth: Floats) -> Floats:
        """With each class as the target, weighed by its chance in `truth`."""
        with np.errstate(all="ignore"):
            surprisals = np.where(self._read > 0, 0.0 - np.log2(self._read), np.inf)
            weighed: Floats = np.where(truth > 0, truth * surprisals, 0).sum(axis=1)
        return weighed

    def likeliest(self) -> Indices:
        """`TIE` where several classes share the highest chance."""
        alone = (self._read == self._read.max(axis=1, keepdims=True)).sum(axis=1) == 1
        return np.where(alone, self._read.argmax(axis=1), TIE)

    def right(self, targets: Indices) -> Flags:
        """Whether the target alone is the likeliest, or every scored output rounds to its own."""
        if not self.alphabet.numeric:
            return np.asarray(self.likeliest() == targets)
        scored = (~np.isnan(wanted_rows(targets, self.alphabet))).sum(axis=1)
        return np.asarray(self.bits(targets) == scored)  # only an error of 0 takes one bit


def _share_radii(outputs: Floats, radii: Floats, read: Floats) -> Floats:
    radii = np.where(outputs + radii <= 0, 0, radii) + 0 * radii  # a NaN stays
    spread, total = radii.sum(axis=1, keepdims=True), np.maximum(outputs, 0).sum(1, keepdims=True)
    return np.where(spread == 0, 0, (radii + read * spread) / np.maximum(total - spread, 0))


def _softmax_radii(outputs: Floats, radii: Floats, read: Floats) -> Floats:
    radii = radii + EPSILON * abs(outputs).max(axis=1, keepdims=True)
    return np.where(radii < 1, 8 * radii * read + _LEAST_CHANCE, np.inf)


def _binary_radii(outputs: Floats, radii: Floats, _: Floats) -> Floats:
    is_clipped = (outputs + radii <= 0) | (radii <= outputs - 1)
    return np.where(is_clipped, 0, radii + EPSILON * outputs).repeat(2, axis=1)


def _is_tight_binary(outputs: Floats, radii: Floats) -> Flags:
    inside = np.minimum(outputs, 1 - outputs)
    return (radii <= inside) | (radii * TOLERANCES["binary"] < -inside)  # or surely clipped


# From outputs, their radii and their reading: how far each chance or number may be off.
_RADII: dict[Reading, Callable[[Floats, Floats, Floats], Floats]] = {
    "normalised": _share_radii,
    "softmax": _softmax_radii,
    "binary": _binary_radii,
    "numeric": lambda outputs, radii, _: np.broadcast_to(radii, outputs.shape),
}
# From outputs, and their radii over the tolerance: a quick test that all is well within it.
_IS_TIGHT: dict[Reading, Callable[[Floats, Floats], Flags]] = {
    "normalised": lambda outputs, radii: radii <= abs(outputs),
    "softmax": lambda outputs, radii: (radii <= 0.1) & (abs(outputs) < _WIDEST_SOFTMAX),
    "binary": _is_tight_binary,
    "numeric": lambda outputs, radii: radii <= abs(outputs),
}


def _has_ample_mass(outputs: Floats, widest: float, targets: Indices, _: Floats) -> Flags:
    if widest == 0:
        return np.ones(len(targets), np.bool_)
    classes = outputs.shape[1]
    masses = outputs.ravel()[np.arange(0, outputs.size, classes) + targets]
    return np.asarray(masses >= (classes + 2) * widest)


def _is_ample_softmax(outputs: Floats, widest: float, _: Indices, bits: Floats) -> Flags:
    largest = np.maximum(outputs.max(initial=0), -outputs.min(initial=0))
    return np.full(len(bits), widest <= 0.1 and largest < _WIDEST_SOFTMAX)


# From outputs, the widest of all radii over the tolerance, targets and their bits: the quickest
# test, which most rows pass, that the target's chance is well within the tolerance.
_IS_AMPLE: dict[Reading, Callable[[Floats, float, Indices, Floats], Flags]] = {
    "normalised": _has_ample_mass,
    "softmax": _is_ample_softmax,
    "binary": lambda _, widest, __, bits: (
        bits <= -np.log2(widest + 2 * EPSILON / TOLERANCES["binary"])
    ),
}


class ExactAnswers(Answers):
    """A network's. Where float64 leaves an answer in doubt, the sequence is run again exactly.

    `outputs` and `radii` have a `CheckedNetwork`'s row for each step, `steps` numbers those, and
    `find` gives for such a number its sequence, and its place in that.
    """

    def __init__(
        self,
        outputs: Floats,
        radii: Floats,
        questions: Questions,
        find: Callable[[int], tuple[Rerun, int]],
        steps: Indices | None = None,
    ) -> None:
        self._outputs, self._radii = outputs, radii
        self._questions, self._find, self._steps = questions, find, steps
        self.alphabet, self._reading = questions.alphabet, questions.reading
        self._tolerance = TOLERANCES[self._reading]

    @cached_property
    def _read(self) -> Floats:  # type: ignore[override]
        return read_outputs(self._outputs, self._reading)

    def __getitem__(self, rows: Indices) -> "ExactAnswers":
        if len(rows) == len(self._outputs) and (rows[1:] > rows[:-1]).all():
            return self
        steps = rows if self._steps is None else self._steps[rows]
        outputs, radii = self._outputs.take(rows, axis=0), self._radii.T.take(rows, axis=1).T
        return ExactAnswers(outputs, radii, self._questions, self._find, steps)

    @cached_property
    @np.errstate(all="ignore")
    def _loose(self) -> tuple[Indices, Floats]:
        """The rows that may be outside the tolerance, and the radii of what is read there."""
        if self._reading != "softmax" and not self._radii.any():
            rows = np.zeros(0, np.int64)
        else:
            is_tight = _IS_TIGHT[self._reading](self._outputs, self._radii / self._tolerance)
            rows = (
                np.zeros(0, np.int64) if is_tight.all() else np.flatnonzero(~is_tight.all(axis=1))
            )
        return rows, self._radii_at(rows)

    @np.errstate(all="ignore")
    def _radii_at(self, rows: Indices) -> Floats:
        return _RADII[self._reading](self._outputs[rows], self._radii[rows], self._read[rows])

    def _settle(
        self,
        result: NDArray[Any],
        rows: Indices,
        question: Question[Any],
        targets: Indices | None = None,
    ) -> None:
        """Put exact answers in `result`. One that cannot be decided stays as float64 gave it."""
        steps = rows if self._steps is None else self._steps[rows]
        asked = [0] * len(rows) if targets is None else targets[rows].tolist()
        for row, step, target in zip(rows.tolist(), steps.tolist(), asked, strict=True):
            rerun, place = self._find(step)
            if (answer := rerun.ask(place, question, target)) is not None:
                result[row] = answer

    def read(self, negligible: float = 0.0) -> Floats:
        rows, radii = self._loose
        is_sure = radii <= self._tolerance * abs(self._read[rows]) + negligible
        rows = rows[~(is_sure & np.isfinite(radii)).all(axis=1)]
        read = self._read.copy() if len(rows) else self._read
        self._settle(read, rows, self._questions.read)
        return read

    def bits(self, targets: Indices) -> Floats:
        bits = super().bits(targets)
        if self.alphabet.numeric:
            self._settle(bits, self._near_a_half(targets), self._questions.error_bits, targets)
            return bits
        with np.errstate(all="ignore"):
            widest = self._radii.max(initial=0) / self._tolerance
            rows = np.flatnonzero(~_IS_AMPLE[self._reading](self._outputs, widest, targets, bits))
        loose, radii = self[rows]._loose
        rows = rows[loose]
        due = np.arange(len(rows)), targets[rows]
        is_sure = radii[due] <= self._tolerance * self._read[rows, due[1]]
        self._settle(bits, rows[~is_sure], self._questions.surprisal, targets)
        return bits

    @np.errstate(all="ignore")
    def _near_a_half(self, targets: Indices) -> Indices:
        """The rows where an output may round another way, and so take other bits."""
        scale, wanted = scale_rows(targets, self.alphabet), wanted_rows(targets, self.alphabet)
        scaled = self._outputs * scale + 0.5
        reach = 4 * (self._radii * scale + EPSILON * (abs(scaled) + abs(wanted)))
        low, high = np.floor(scaled - reach) - wanted, np.floor(scaled + reach) - wanted
        rows = np.flatnonzero(~((low == high) | np.isnan(wanted)).all(axis=1))
        low, high, wanted = low[rows], high[rows], wanted[rows]
        is_alike = (low * high > 0) & (error_bits(low) == error_bits(high)) & np.isfinite(low)
        is_sure = is_alike | (low == high) & np.isfinite(low) | np.isnan(wanted)
        return np.asarray(rows[~is_sure.all(axis=1)])

    def expected_bits(self, truth: Floats) -> Floats:
        bits, (rows, _) = super().expected_bits(truth), self._loose
        which, targets = np.nonzero(truth[rows])
        weighed = self[rows[which]].bits(targets) * truth[rows[which], targets]
        bits[rows] = np.bincount(which, weighed, len(rows))
        return bits

    @np.errstate(all="ignore")
    def likeliest(self) -> Indices:
        read = self._read
        said: Indices = read.argmax(axis=1)
        top = np.take_along_axis(read, said[:, None], axis=1)
        is_close = (read >= top * (1 - 100 * self._tolerance)).sum(axis=1) != 1
        said[is_close] = Answers(read[is_close], self.alphabet).likeliest()
        loose, radii = self._loose
        is_vague = ~(radii <= self._tolerance).all(axis=1)
        close = np.flatnonzero(is_close)
        is_true_tie = (said[close] == TIE) & self._is_exact(close)
        self._settle(
            said, np.union1d(loose[is_vague], close[~is_true_tie]), self._questions.likeliest
        )
        return said

    def _is_exact(self, rows: Indices) -> Flags:
        is_short = (abs(self._outputs[rows]) <= _LARGEST_DISTINCT).all(axis=1)
        return np.asarray(is_short & (self._radii[rows] == 0).all(axis=1))
