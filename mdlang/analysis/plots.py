"""Pictures of traces and probes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mdlang.analysis.probing import Probe
from mdlang.analysis.tracing import Trace
from mdlang.errors import InputError
from mdlang.pictures.plots import literal, new_figure

_MOST_LABELS = 130
_MOST_WRITTEN_CELLS = 300
_MOST_LINES = 30
_LARGEST_DRAWN = 1e100


def heat_map(trace: Trace) -> Figure:
    """A row for each unit and a column for each token. Beyond 1, colour is logarithmic."""
    _require_units(trace)
    steps, count = trace.values.shape
    figure = new_figure(
        _width(steps),
        (2.6 if trace.machines else 1.2) + min(count, _MOST_LABELS) * (0.3 if count < 30 else 0.16),
    )
    axes = figure.subplots()
    values = _drawable(trace).T
    top = max(1.0, float(np.abs(values.data).max()))
    norm = SymLogNorm(1, vmin=-top, vmax=top) if top > 1 else Normalize(-1, 1)
    image = axes.imshow(values, cmap="RdBu_r", norm=norm, aspect="auto", interpolation="nearest")
    axes.set_facecolor("grey")
    ticks = [-top, 0, top] if top < 2 else [-top, -1, 0, 1, top]
    figure.colorbar(image, ax=axes, ticks=ticks, format="%.3g", aspect=max(10, count))
    _name_steps(axes, trace)
    _name_ticks(axes.yaxis, trace.units)
    if values.size <= _MOST_WRITTEN_CELLS and steps <= 40:
        for (row, step), value in np.ndenumerate(trace.values.T):
            dark = abs(value) < _LARGEST_DRAWN and abs(norm(value) - 0.5) > 0.3
            text = f"{round(value, 2) + 0:.3g}" if abs(value) < 1000 else f"{value:.0e}"
            colour = "white" if dark else "black"
            axes.text(step, row, text, ha="center", va="center", size=7, color=colour)
    return figure


def line_plot(trace: Trace) -> Figure:
    _require_units(trace)
    if len(trace.units) > _MOST_LINES:
        raise InputError(
            f"a line plot shows at most {_MOST_LINES} units, and there are {len(trace.units)}",
            mend="choose some with --units, or draw a heat map",
        )
    figure = new_figure(_width(len(trace.tokens)) + 1, max(4, 0.22 * len(trace.units)))
    axes = figure.subplots()
    lines = axes.plot(_drawable(trace), marker="." if len(trace.tokens) < _MOST_LABELS else "")
    for place, line in enumerate(lines):
        line.set_linestyle(("solid", "dashed", "dotted")[place // 10])  # ten colours go round
    figure.legend(lines, [literal(name) for name in trace.units], loc="outside right upper")
    _name_steps(axes, trace)
    axes.set_ylabel("value")
    return figure


def probe_figure(probe: Probe) -> Figure:
    """Predicted against true along one sequence, the fit by length, and each unit's weight."""
    figure = new_figure(max(10, 0.13 * min(len(probe.units), _MOST_LABELS)), 7)
    panels = figure.subplot_mosaic("aab;ccc")
    figure.suptitle(
        f"{literal(probe.hypothesis)}: {probe.measure} = {probe.score:.3f} "
        f"({probe.control}: {probe.control_score:.3f})"
    )
    _along(panels["a"], probe)
    _by_length(panels["b"], probe)
    _weights(panels["c"], probe)
    return figure


def _along(axes: Axes, probe: Probe) -> None:
    axes.plot(probe.example.true, "o-", color="black", fillstyle="none", label="true")
    axes.plot(probe.example.predicted, ".--", color="tab:orange", label="predicted")
    _name_ticks(axes.xaxis, probe.example.tokens)
    if probe.classes:
        _name_ticks(axes.yaxis, probe.classes)
    axes.set_title("Along a sequence")
    axes.legend()


def _by_length(axes: Axes, probe: Probe) -> None:
    lengths = [fit.length for fit in probe.by_length]
    axes.plot(lengths, [fit.score for fit in probe.by_length], "o-", label="network")
    controls = [fit.control_score for fit in probe.by_length]
    axes.plot(lengths, controls, "x:", color="grey", label=probe.control)
    axes.set(title="Fit by length", xlabel="length", ylabel=probe.measure)
    axes.set_ylim(min(0, axes.get_ylim()[0]), 1.05)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()


def _weights(axes: Axes, probe: Probe) -> None:
    axes.bar(range(len(probe.units)), [unit.weight for unit in probe.units])
    axes.axhline(0, color="black", linewidth=0.5)
    _name_ticks(axes.xaxis, [unit.name for unit in probe.units])
    axes.tick_params("x", labelrotation=90 if len(probe.units) > 15 else 0)
    axes.set(title="What happens where", ylabel="weight on the standardised unit")
    axes.margins(x=0.01)


def _require_units(trace: Trace) -> None:
    if not trace.units:
        raise InputError("states and stores alone cannot be plotted", mend="choose some unit too")


def _name_steps(axes: Axes, trace: Trace) -> None:
    """The tokens are below, and the machines' states and stores above."""
    _name_ticks(axes.xaxis, trace.tokens)
    if trace.machines and len(trace.tokens) <= _MOST_LABELS:
        above = axes.secondary_xaxis("top")
        _name_ticks(
            above.xaxis, [" | ".join(t) for t in zip(*trace.machines.values(), strict=True)]
        )
        above.tick_params(labelrotation=90)
        above.set_xlabel(literal(" | ".join(trace.machines)))


def _drawable(trace: Trace) -> "np.ma.MaskedArray[tuple[int, ...], np.dtype[np.float64]]":
    hidden = ~(np.abs(trace.values) < _LARGEST_DRAWN)
    return np.ma.MaskedArray(np.where(hidden, 0, trace.values), hidden)


def _width(steps: int) -> float:
    return min(18, 2.5 + 0.4 * steps)


def _name_ticks(axis: Axis, names: Sequence[str]) -> None:
    """Past the number that can be read, the ticks stay as positions."""
    if len(names) <= _MOST_LABELS:
        shown = [literal(name[:24]) for name in names]
        axis.set_ticks(range(len(names)), shown, size=7 if len(names) > 30 else 9)
