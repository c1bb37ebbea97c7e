"""The plots of a search: its progress and its front."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from mdlang.pictures.plots import new_figure

_BLUE, _ORANGE = "#2166ac", "#e08214"


def progress_figure(points: Sequence[tuple[float, float]]) -> Figure:
    """From (seconds, total bits)."""
    figure, axes = _plot("seconds", "best total bits")
    seconds, bits = zip(*points, strict=True)
    axes.step(seconds, bits, where="post", color=_BLUE)
    axes.plot(seconds[-1], bits[-1], "o", color=_ORANGE)
    axes.set_xlim(left=0)
    _scale_bits(axes, bits)
    return figure


def front_figure(points: Sequence[tuple[int, float]], chosen: tuple[int, float]) -> Figure:
    """From (model bits, total bits)."""
    figure, axes = _plot("model bits", "total bits")
    sizes, totals = zip(*points, strict=True)
    axes.plot(sizes, totals, ".-", color=_BLUE)
    axes.plot(*chosen, "o", color=_ORANGE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _scale_bits(axes, totals)
    return figure


def _plot(across: str, up: str) -> tuple[Figure, Axes]:
    figure = new_figure(7, 2.6)
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e5e5e5")
    return figure, axes


def _scale_bits(axes: Axes, bits: Sequence[float]) -> None:
    """The first guesses are often many times worse than the last gains are large."""
    if 0 < 5 * min(bits) < max(bits):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter("{x:,.8g}")
