"""A network in the paper's manner."""

from typing import Any

from mdlang.arguments import require_network
from mdlang.errors import InputError
from mdlang.network import Network
from mdlang.pictures.graphs import USE_DOT, checked_format, laid_out, lines_label, new_graph
from mdlang.pictures.sketch import Sketch, in_groups, unit_by_unit

MOST_NODES = 150
MOST_ARROWS = 200
_FILLS = {"input": "#ffe97f", "output": "#a9d3f5", "unit": "#ffffff"}


def draw(network: Network, format: str = "svg") -> bytes:
    """The network as `svg`, `png` or `dot`. A large one is drawn in groups, except as `dot`."""
    require_network(network)
    format = checked_format(format)
    sketch = unit_by_unit(network)
    if format == "dot":
        return laid_out(_graph(sketch), format)
    if not _fits(sketch):
        sketch = in_groups(network)
    if not _fits(sketch):
        raise InputError(
            f"too large to draw: even in groups it has {len(sketch.nodes):,} nodes and "
            f"{len(sketch.arrows):,} arrows, and the limits are {MOST_NODES} and {MOST_ARROWS}",
            mend=USE_DOT,
        )
    return laid_out(_graph(sketch, flowing=True), format)


def _fits(sketch: Sketch) -> bool:
    return len(sketch.nodes) <= MOST_NODES and len(sketch.arrows) <= MOST_ARROWS


def _graph(sketch: Sketch, flowing: bool = False) -> Any:
    """`flowing` turns edges that run back round, so that the layout follows the forward ones."""
    graph = new_graph("network")
    graph.graph_attr.update(label=sketch.caption)
    graph.node_attr.update(style="filled,rounded", shape="box")
    for number, node in enumerate(sketch.nodes):
        graph.add_node(f"u{number}", label=lines_label(node.lines), fillcolor=_FILLS[node.role])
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
