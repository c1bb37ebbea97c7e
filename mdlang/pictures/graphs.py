"""What all graphs share: the Graphviz that pygraphviz bundles, and literal labels."""

import subprocess
import sys
from collections.abc import Iterable
from typing import Any

from mdlang.errors import InputError

FORMATS = ("svg", "png", "dot")
USE_DOT = "write it as DOT, which has no limit, and lay that out with Graphviz's sfdp"
_FONT = "Helvetica,Arial,sans-serif"
_MOST_SECONDS = 60
_LAY_OUT = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))
"""


def checked_format(format: str) -> str:
    format = format.lower()
    if format not in FORMATS:
        raise InputError(f"cannot draw as {format!r}", mend=f"choose from: {', '.join(FORMATS)}")
    return format


def new_graph(name: str) -> Any:
    from pygraphviz import AGraph

    graph = AGraph(name=name, directed=True, strict=False)
    graph.graph_attr.update(rankdir="LR", pad=0.15, fontname=_FONT)
    graph.node_attr.update(fontname=_FONT, fontsize=12)
    graph.edge_attr.update(fontname=_FONT, fontsize=11, arrowsize=0.7)
    return graph


def lines_label(lines: Iterable[str]) -> str:
    """Graphviz reads backslash escapes and HTML entities in a label."""
    return r"\n".join(line.replace("\\", "\\\\").replace("&", "&amp;") for line in lines if line)


def laid_out(graph: Any, format: str) -> bytes:
    """In a process of its own, because Graphviz can abort, hang, and warn about fonts."""
    if format == "dot":
        return str(graph.string()).encode()
    graph.graph_attr.update(nslimit=5)
    if format == "png":
        graph.graph_attr.update(dpi=144, size="30,30")
    command = [sys.executable, "-P", "-c", _LAY_OUT, format]
    dot: bytes = graph.string().encode()
    try:
        return subprocess.run(
            command, input=dot, capture_output=True, check=True, timeout=_MOST_SECONDS
        ).stdout
    except subprocess.SubprocessError:
        raise InputError("Graphviz could not lay this out", mend=USE_DOT) from None
