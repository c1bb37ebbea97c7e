"""States and the arrows between them, as automata are drawn."""

from collections.abc import Mapping, Sequence

from mdlang.errors import InputError
from mdlang.pictures.graphs import checked_format, laid_out, lines_label, new_graph

_MOST_ARROWS = 120
_MOST_LINES = 8


def draw_states(
    states: Sequence[str],
    ends: Mapping[str, str],
    arrows: Mapping[tuple[str, str], Sequence[str]],
    format: str,
) -> bytes:
    """The first state is the start. Those among `ends` are ringed twice, and have that remark."""
    format = checked_format(format)
    graph = new_graph("automaton")
    graph.node_attr.update(shape="circle", margin=0.02)
    graph.add_node("begin", shape="point", style="invis")
    number = {state: f"s{n}" for n, state in enumerate(states)}
    for state, node in number.items():
        shape = "doublecircle" if state in ends else "circle"
        graph.add_node(node, label=lines_label([state, ends.get(state, "")]), shape=shape)
    graph.add_edge("begin", "s0")
    for (source, target), lines in arrows.items():
        more = [f"and {len(lines) - _MOST_LINES} more"] * (len(lines) > _MOST_LINES)
        shown = lines if format == "dot" else [*lines[:_MOST_LINES], *more]
        graph.add_edge(number[source], number[target], label=lines_label(f" {s} " for s in shown))
    if format != "dot" and len(arrows) > _MOST_ARROWS:
        message = (
            f"too large to draw: it has {len(arrows):,} arrows, and the limit is {_MOST_ARROWS}"
        )
        raise InputError(message, mend="write it as DOT, which has no limit")
    return laid_out(graph, format)
