"""The plots of a search, as coordinates for SVG. matplotlib would add a second to every run."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

Point = tuple[float, float]
_LEFT, _RIGHT, _TOP, _BOTTOM = 90, 680, 12, 190
_TICKS = 5


class Curve(NamedTuple):
    """In the picture's own coordinates. A tick is a place and its text."""

    across: str
    up: str
    line: list[Point]
    dots: list[Point]
    chosen: Point
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def progress_curve(points: Sequence[Point]) -> Curve:
    """From (seconds, total bits)."""
    steps = [corner for (x, y), (later, _) in pairwise(points) for corner in ((x, y), (later, y))]
    return _curve("seconds", "best total bits", [*steps, points[-1]], [], points[-1], 0)


def front_curve(points: Sequence[Point], chosen: Point) -> Curve:
    """From (model bits, total bits)."""
    chosen = chosen if math.isfinite(chosen[1]) else points[-1]
    return _curve("model bits", "total bits", points, points, chosen, chosen[0])


def _curve(
    across: str, up: str, line: Sequence[Point], dots: Sequence[Point], chosen: Point, also: float
) -> Curve:
    xs, ys = zip(*line, chosen, strict=True)
    x, x_ticks = _axis([*xs, also], _LEFT, _RIGHT, False)
    # The first guesses are often many times worse than the last gains are large.
    y, y_ticks = _axis(ys, _BOTTOM, _TOP, 0 < 5 * min(ys) < max(ys))
    line, dots, (chosen,) = ([(x(a), y(b)) for a, b in each] for each in (line, dots, [chosen]))
    return Curve(across, up, line, dots, chosen, x_ticks, y_ticks)


def _axis(
    values: Sequence[float], start: int, end: int, logarithmic: bool
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    low, high = min(values), max(values)
    low, high = (low - 1, high + 1) if high - low < 1e-3 else (low, high)
    scale: Callable[[float], float] = math.log if logarithmic else float

    def place(value: float) -> float:
        share = (scale(value) - scale(low)) / (scale(high) - scale(low))
        return round(start + (end - start) * share, 1)

    if logarithmic:
        ticks = [number for number in _round_numbers(low, high) if low <= number <= high]
        ticks = ticks[:: 1 + len(ticks) // (2 * _TICKS)]
    else:
        least = (high - low) / _TICKS
        step = next(number for number in _round_numbers(least, 10 * least) if number >= least)
        ticks = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return place, [(place(tick), f"{tick:,.10g}") for tick in ticks]


def _round_numbers(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    return [digit * 10.0**power for power in powers for digit in (1, 2, 5)]
