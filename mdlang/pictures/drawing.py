"""A network in the paper's manner, laid out by the Graphviz that pygraphviz bundles."""

import subprocess
import sys
from typing import Any

from mdlang.arguments import require_network
from mdlang.errors import InputError
from mdlang.network import Network
from mdlang.pictures.sketch import Sketch, in_groups, unit_by_unit

FORMATS = ("svg", "png", "dot")
MOST_NODES = 150
MOST_ARROWS = 200
_FILLS = {"input": "#ffe97f", "output": "#a9d3f5", "unit": "#ffffff"}
_FONT = "Helvetica,Arial,sans-serif"
_MOST_SECONDS = 60
_USE_DOT = "write it as DOT, which has no limit, and lay that out with Graphviz's sfdp"
_LAY_OUT = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))
"""


def draw(network: Network, format: str = "svg") -> bytes:
    """The network as `svg`, `png` or `dot`. A large one is drawn in groups, except as `dot`."""
    require_network(network)
    format = format.lower()
    if format not in FORMATS:
        raise InputError(f"cannot draw as {format!r}", mend=f"choose from: {', '.join(FORMATS)}")
    sketch = unit_by_unit(network)
    if format == "dot":
        return str(_graph(sketch).string()).encode()
    if not _fits(sketch):
        sketch = in_groups(network)
    if not _fits(sketch):
        raise InputError(
            f"too large to draw: even in groups it has {len(sketch.nodes):,} nodes and "
            f"{len(sketch.arrows):,} arrows, and the limits are {MOST_NODES} and {MOST_ARROWS}",
            mend=_USE_DOT,
        )
    graph = _graph(sketch, flowing=True)
    graph.graph_attr.update(nslimit=5)
    if format == "png":
        graph.graph_attr.update(dpi=144, size="30,30")
    return _laid_out(graph.string(), format)


def _laid_out(dot: str, format: str) -> bytes:
    """In a process of its own, because Graphviz can abort, hang, and warn about fonts."""
    command = [sys.executable, "-P", "-c", _LAY_OUT, format]
    try:
        return subprocess.run(
            command, input=dot.encode(), capture_output=True, check=True, timeout=_MOST_SECONDS
        ).stdout
    except subprocess.SubprocessError:
        raise InputError("Graphviz could not lay this network out", mend=_USE_DOT) from None


def _fits(sketch: Sketch) -> bool:
    return len(sketch.nodes) <= MOST_NODES and len(sketch.arrows) <= MOST_ARROWS


def _graph(sketch: Sketch, flowing: bool = False) -> Any:
    """`flowing` turns edges that run back round, so that the layout follows the forward ones."""
    from pygraphviz import AGraph

    graph = AGraph(name="network", directed=True, strict=False)
    graph.graph_attr.update(rankdir="LR", pad=0.15, fontname=_FONT, label=sketch.caption)
    graph.node_attr.update(style="filled,rounded", shape="box", fontname=_FONT, fontsize=12)
    graph.edge_attr.update(fontname=_FONT, fontsize=11, arrowsize=0.7)
    for number, node in enumerate(sketch.nodes):
        label = r"\n".join(_literal(line) for line in node.lines if line)
        graph.add_node(f"u{number}", label=label, fillcolor=_FILLS[node.role])
    # Graphviz can abort on labelled edges within a rank, so no two joined units are put in one.
    joins = [arrow for arrow in sketch.arrows if arrow.source != arrow.target]
    fed, feeding = {arrow.target for arrow in joins}, {arrow.source for arrow in joins}
    for role, rank, joined in (("input", "min", fed), ("output", "max", feeding)):
        ends = [n for n, node in enumerate(sketch.nodes) if node.role == role and n not in joined]
        graph.add_subgraph([f"u{n}" for n in ends], name=f"{role}s", rank=rank)
    for source, target, recurrent, label in sketch.arrows:
        look = {"label": f" {label} ", "style": "dashed" if recurrent else "solid"}
        if flowing and sketch.nodes[source].depth > sketch.nodes[target].depth:
            graph.add_edge(f"u{target}", f"u{source}", dir="back", **look)
        else:
            graph.add_edge(f"u{source}", f"u{target}", **look)
    return graph


def _literal(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities in a label."""
    return text.replace("\\", "\\\\").replace("&", "&amp;")
