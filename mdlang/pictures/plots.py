"""What all plots share: a figure without pyplot, literal labels, and saving to bytes."""

import io
import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from mdlang.errors import InputError, Place

PLOT_FORMATS = ("svg", "png", "pdf")
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def new_figure(width: float = 7, height: float = 4) -> Figure:
    """Sizes are in inches."""
    return Figure(figsize=(width, height), layout="constrained")


def literal(text: str) -> str:
    """A user's text as a label: `$x$` is not set as mathematics, and nothing is invisible."""
    shown = "".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in text)
    return shown.replace("$", r"\$")


def plot_format(path: Path) -> str:
    """The format that a file's name asks for."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in PLOT_FORMATS:
        mend = "end the name in " + ", ".join(f".{name}" for name in PLOT_FORMATS)
        raise InputError("cannot tell the picture's format", Place(str(path)), mend)
    return suffix


def figure_bytes(figure: Figure, format: str) -> bytes:
    """The same figure gives the same bytes. In SVG, text is left to the viewer's fonts."""
    buffer = io.BytesIO()
    style = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "mdlang"})
    with style, warnings.catch_warnings():
        if format == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format=format, dpi=150, metadata=_UNDATED.get(format))
    return buffer.getvalue()
