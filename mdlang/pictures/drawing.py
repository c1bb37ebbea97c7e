"""A network in the paper's manner, with its machines as state diagrams."""

from typing import Any

from mdlang.arguments import require_network
from mdlang.errors import InputError
from mdlang.network import Network
from mdlang.parts import Composed
from mdlang.parts.split import free_units
from mdlang.pictures.graphs import USE_DOT, checked_format, laid_out, lines_label, new_graph
from mdlang.pictures.parts import machine_nodes, part_by_part
from mdlang.pictures.sketch import Sketch, in_groups, unit_by_unit
from mdlang.pictures.states import MOST_ARROWS as MOST_MOVES
from mdlang.pictures.states import add_diagram

MOST_NODES = 150
MOST_ARROWS = 200
_FEWEST_MOVES = 20
_FILLS = {"input": "#ffe97f", "output": "#a9d3f5", "unit": "#ffffff"}


def draw(network: Network, format: str = "svg") -> bytes:
    """The network as `svg`, `png` or `dot`. A large one is drawn in groups, except as `dot`."""
    require_network(network)
    format = checked_format(format)
    sketch = part_by_part(network.parts) if isinstance(network, Composed) else unit_by_unit(network)
    if format == "dot":
        return laid_out(_graph(sketch, whole=True), format)
    if not _fits(sketch):
        sketch = _in_groups(network)
    if not _fits(sketch):
        raise InputError(
            f"too large to draw: even in groups it has {len(sketch.nodes):,} nodes and "
            f"{len(sketch.arrows):,} arrows, and the limits are {MOST_NODES} and {MOST_ARROWS}",
            mend=USE_DOT,
        )
    return laid_out(_graph(sketch, whole=False), format)


def _in_groups(network: Network) -> Sketch:
    if not isinstance(network, Composed):
        return in_groups(network)
    sketch = in_groups(free_units(network))
    return sketch._replace(nodes=[*sketch.nodes, *machine_nodes(network.parts)])


def _fits(sketch: Sketch) -> bool:
    return len(sketch.nodes) <= MOST_NODES and len(sketch.arrows) <= MOST_ARROWS


def _graph(sketch: Sketch, whole: bool) -> Any:
    """Unless it is `whole`, it is made to be laid out.

    Edges that run back are then turned round, so that the layout follows the forward ones.
    """
    graph = new_graph("network")
    graph.graph_attr.update(label=lines_label(sketch.caption))
    graph.node_attr.update(style="filled,rounded", shape="box")
    names = [f"u{number}" for number in range(len(sketch.nodes))]
    machines = {number for number, node in enumerate(sketch.nodes) if node.diagram}
    for number, node in enumerate(sketch.nodes):
        label = lines_label(node.lines)
        if node.diagram:
            graph.graph_attr.update(compound=True)
            look = {"label": label, "style": "rounded", "color": "grey"}
            frame = graph.add_subgraph(name=f"cluster_{number}", **look)
            most = None if whole else max(_FEWEST_MOVES, MOST_MOVES // len(machines))
            names[number] = add_diagram(frame, node.diagram, f"m{number}_", most)
        else:
            rings = {"peripheries": 2} if node.is_many else {}
            graph.add_node(names[number], label=label, fillcolor=_FILLS[node.role], **rings)
    # Graphviz can abort on labelled edges within a rank, so no two joined units are put in one.
    joins = [arrow for arrow in sketch.arrows if arrow.source != arrow.target]
    fed, feeding = {arrow.target for arrow in joins}, {arrow.source for arrow in joins}
    for role, rank, joined in (("input", "min", fed), ("output", "max", feeding)):
        ends = [n for n, node in enumerate(sketch.nodes) if node.role == role and n not in joined]
        graph.add_subgraph([f"u{n}" for n in ends], name=f"{role}s", rank=rank)
    for source, target, recurrent, label in sketch.arrows:
        look = {"label": f" {label} ", "style": "dashed" if recurrent else "solid"}
        if source in machines:
            look["ltail"] = f"cluster_{source}"
        if (
            not whole
            and sketch.nodes[source].depth > sketch.nodes[target].depth
            and source not in machines
        ):
            graph.add_edge(names[target], names[source], dir="back", **look)
        else:
            graph.add_edge(names[source], names[target], **look)
    return graph
