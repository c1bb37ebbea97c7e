"""An automaton in DOT, as Graphviz's gallery, AALpy and LearnLib draw one.

An arrow without a label, from a node that nothing leads to, marks the start. Accepting states are
ringed twice. A label has a symbol, or several between commas.
"""

import re
from functools import cache
from itertools import pairwise, product
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from mdlang import limits
from mdlang.config.automata.listing import Listing
from mdlang.files import shipped

Attributes = dict[str, str]
_START = 'add an arrow with no label from a node of its own: start -> "the first state"'


@cache
def _parser() -> Lark:
    return Lark((shipped("grammars") / "dot.lark").read_text("utf-8"), parser="lalr")


def read_dot(listing: Listing) -> None:
    try:
        tree = _parser().parse(listing.text)
    except UnexpectedInput as error:
        is_cut = "{" in listing.text and getattr(getattr(error, "token", 0), "type", 0) == "$END"
        message = "the graph is not closed" if is_cut else "this is not a directed graph in DOT"
        mend = None if is_cut else "the file must hold one digraph, with no HTML labels"
        raise listing.error(max(error.line, 1), message, mend) from None
    graph = _Graph(listing)
    graph.read(tree.children[-1], {"node": {}, "edge": {}, "graph": {}}, 0)
    targets, states = {target for _, _, target, _ in graph.arrows}, set[str]()
    for line, source, target, attributes in graph.arrows:
        if symbols := _symbols(attributes):
            states |= {source, target}
            for symbol in symbols:
                listing.add_move(line, source, symbol, target)
        elif source in targets or listing.start is not None:
            what = "this arrow has no label" if source in targets else "this marks a second start"
            raise listing.error(
                line, what, "each transition needs a symbol, and there is one start"
            )
        else:
            listing.start = target
    if states and listing.start is None:
        raise listing.error(graph.arrows[0][0], "no arrow marks the start", _START)
    for name, (line, attributes) in graph.nodes.items():
        is_ringed = attributes.get("shape", "").lower().startswith("double")
        if (is_ringed or attributes.get("peripheries") == "2") and name in states:
            listing.accepting[name] = line


def _symbols(attributes: Attributes) -> list[str]:
    if "symbol" in attributes:
        return [attributes["symbol"].replace("\\\\", "\\")]
    label = attributes.get("label", "").strip()
    parts = [label] if label == "," else re.split(r",|\\n|\n", label)
    return [part.strip().replace("\\\\", "\\") for part in parts if part.strip()]


def _text(token: Token) -> str:
    if token.type != "QUOTED":
        return str(token)
    return re.sub(r"\\([\s\S])", lambda m: {'"': '"', "\n": ""}.get(m[1], m[0]), token[1:-1])


class _Graph:
    """A node takes the defaults that hold where it is first named."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self.nodes: dict[str, tuple[int, Attributes]] = {}
        self.arrows: list[tuple[int, str, str, Attributes]] = []

    def read(self, block: Any, outer: dict[str, Attributes], depth: int) -> list[Token]:
        """The nodes that a block names."""
        limits.require_within(depth, limits.NESTING, "nested graphs", self._listing.place(None))
        defaults, named = {kind: dict(own) for kind, own in outer.items()}, list[Token]()
        for statement in block.children:
            parts, own = list(statement.children), Attributes()
            if isinstance(parts[-1], Tree) and parts[-1].data == "attributes":
                pairs = (setting.children for setting in parts.pop().children)
                own = {_text(key).lower(): _text(value) for key, value in pairs}
            if statement.data == "defaults":
                defaults[parts[0].lower()] |= own
            elif statement.data != "setting":
                parts = [statement] if statement.data == "subgraph" else parts
                ends = [self._end(part, defaults, depth) for part in parts]
                named += (token for end in ends for token in end)
                if statement.data == "arrows":
                    self._connect(ends, defaults["edge"] | own)
                elif statement.data == "nodes":
                    for (token,) in ends:
                        self.nodes[_text(token)][1].update(own)
        return named

    def _end(self, part: Any, defaults: dict[str, Attributes], depth: int) -> list[Token]:
        if part.data == "subgraph":
            return self.read(part.children[-1], defaults, depth + 1)
        token = part.children[0]
        self.nodes.setdefault(_text(token), (token.line, dict(defaults["node"])))
        return [token]

    def _connect(self, ends: list[list[Token]], attributes: Attributes) -> None:
        for sources, targets in pairwise(ends):
            count = len(self.arrows) + len(sources) * len(targets)
            limits.require_within(count, limits.EDGES, "arrows", self._listing.place(None))
            for source, target in product(sources, targets):
                self.arrows.append((source.line or 1, _text(source), _text(target), attributes))
