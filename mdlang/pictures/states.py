"""States and the arrows between them, as automata are drawn."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from mdlang.graphs import reachable
from mdlang.pictures.graphs import checked_format, laid_out, lines_label, new_graph

MOST_ARROWS = 120
_MOST_LINES = 8
_WIDTH = 40
_INCHES_A_LETTER = 0.055


@dataclass
class Diagram:
    """The first state is the start, and the `final` ones are ringed twice."""

    states: Sequence[str]
    arrows: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    final: set[str] = field(default_factory=set)


def draw_diagram(diagram: Diagram, format: str) -> bytes:
    format, graph = checked_format(format), new_graph("automaton")
    add_diagram(graph, diagram, "s", None if format == "dot" else MOST_ARROWS)
    return laid_out(graph, format)


def add_diagram(graph: Any, diagram: Diagram, prefix: str, most_arrows: int | None) -> str:
    """Past `most_arrows`, only the states nearest the start are shown.

    It gives the node that lies furthest from the start.
    """
    shown = _nearest(diagram, most_arrows) if most_arrows else diagram.states
    node = {state: f"{prefix}{n}" for n, state in enumerate(shown)}
    graph.add_node(f"{prefix}_begin", shape="point", style="invis", label="")
    for state, name in node.items():
        lines = [state, *_short(diagram.remarks.get(state, []), most_arrows)]
        look = {"shape": "ellipse", "style": "filled", "fillcolor": "white", "margin": 0.04}
        rings = 2 if state in diagram.final else 1
        # Graphviz keeps no room beside a state for the label of its loop.
        loop = _short(diagram.arrows.get((state, state), []), most_arrows)
        look["width"] = round(max(0.75, _INCHES_A_LETTER * max(map(len, loop), default=0)), 2)
        graph.add_node(name, label=lines_label(lines), peripheries=rings, **look)
    graph.add_edge(f"{prefix}_begin", f"{prefix}0")
    for (source, target), lines in diagram.arrows.items():
        if source in node and target in node:
            label = lines_label(f" {line} " for line in _short(lines, most_arrows))
            graph.add_edge(node[source], node[target], label=label)
    if more := len(diagram.states) - len(shown):
        rest = f"{prefix}_rest"
        graph.add_node(rest, label=f"{more:,} more states", shape="box", style="dashed")
        for source in dict.fromkeys(s for s, t in diagram.arrows if s in node and t not in node):
            graph.add_edge(node[source], rest, style="dotted", color="grey")
    return [node[state] for state in _from_the_start(diagram) if state in node][-1]


def _from_the_start(diagram: Diagram) -> list[str]:
    onward = defaultdict(list)
    for source, target in diagram.arrows:
        onward[source].append(target)
    return reachable(diagram.states[:1], onward.__getitem__)


def _nearest(diagram: Diagram, most_arrows: int) -> Collection[str]:
    if len(diagram.arrows) <= most_arrows and len(diagram.states) <= most_arrows:
        return diagram.states
    touching = defaultdict(list)
    for source, target in diagram.arrows:
        touching[source].append(target)
        touching[target].append(source)
    shown: dict[str, None] = {}
    arrows = 0
    for state in _from_the_start(diagram):
        arrows += 1 + sum(other in shown or other == state for other in touching[state])
        if shown and arrows > most_arrows:
            break
        shown[state] = None
    return shown


def _short(lines: Sequence[str], most_arrows: int | None) -> Sequence[str]:
    if not most_arrows:
        return lines
    wrapped = [
        part
        for line in lines
        for part in textwrap.wrap(line, _WIDTH, max_lines=3, placeholder=" \u2026")
    ]
    return wrapped if len(wrapped) <= _MOST_LINES else [*wrapped[:_MOST_LINES], "\u2026"]
