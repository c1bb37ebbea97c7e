"""A network as it is written: each machine a state diagram, and each class or family one node."""

from collections.abc import Hashable, Iterator, Sequence

from mdlang.language.lists import ListWriter
from mdlang.language.machine_writer import MachineWriter
from mdlang.language.syntax import brief
from mdlang.machines.machine import END, Machine, Symbols
from mdlang.network import Role, Unit, Weight
from mdlang.parts import INPUT, OUTPUT, Family, Member, Parts, Term
from mdlang.pictures.sketch import Arrow, Node, Sketch, function_of, unit_lines, weight_label
from mdlang.pictures.states import Diagram

_LONGEST_LIST = 40


def part_by_part(parts: Parts) -> Sketch:
    """Inputs and outputs that only a machine or a family names have no nodes of their own."""
    return _Sketcher(parts).sketch


def machine_nodes(parts: Parts) -> Iterator[Node]:
    lists = ListWriter(parts.every_symbol, parts.classes)
    for machine in parts.machines:
        rows = list(MachineWriter(machine, lists, parts.inputs).rows())
        heading = [row.head for row in rows if row.depth < 2 and not row.head.startswith("state ")]
        lines = [f"{r.head}: {r.actions}" if r.actions else r.head for r in rows if r.depth == 2]
        yield Node("unit", 1, heading, _diagram(machine, iter(lines)))


def _diagram(machine: Machine, lines: Iterator[str]) -> Diagram:
    """`lines` are the file's, under each state in turn."""
    diagram = Diagram(machine.states)
    for state in machine.states:
        for output in machine.outputs_in[state]:
            _remark(diagram, state, next(lines), output.accepts)
        for move in machine.moves_from[state]:
            if move.symbols == END and machine.predicts and move.target == machine.states[0]:
                _remark(diagram, state, next(lines), is_final=True)
            else:
                diagram.arrows[state, move.target].append(next(lines))
    return diagram


def _remark(diagram: Diagram, state: str, line: str, is_final: bool) -> None:
    if is_final:
        diagram.final.add(state)
    if line not in ("end", "accept"):  # the double ring says as much
        diagram.remarks[state].append(line)


class _Sketcher:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._lists = parts, ListWriter(parts.every_symbol, parts.classes)
        self._units = {unit.name: unit for unit, _ in parts.equations}
        self._owner = {name: m.name for m in parts.machines for name in m.readable}
        caption = [f"class {name} = {self._each(members)}" for name, members in parts.classes]
        if parts.exceptions:
            caption.append(f"exceptions {parts.exceptions}")
        self.sketch = Sketch(list(machine_nodes(parts)), [], caption)
        self._place: dict[Hashable, int] = {m.name: n for n, m in enumerate(parts.machines)}
        for family in parts.families:
            if family.name != OUTPUT:
                self._add(family.name, "unit", self._family_lines(family))
        for unit, terms in parts.equations:
            if terms or unit != Unit(unit.name, unit.role, unit.symbol) or unit.role == "unit":
                self._join(terms, self._unit(unit.name))
        for number, family in enumerate(parts.families):
            key = number if family.name == OUTPUT else family.name
            self._join(family.terms, self._add(key, "output", self._family_lines(family)), family)
        if len(self.sketch.nodes) > len(parts.machines):
            self._show_what_machines_add()

    def _add(self, key: Hashable, role: Role, lines: list[str], is_many: bool = True) -> int:
        if key not in self._place:
            self._place[key] = len(self.sketch.nodes)
            depth = {"input": 0, "unit": 1, "output": 2}[role]
            self.sketch.nodes.append(Node(role, depth, lines, is_many=is_many))
        return self._place[key]

    def _unit(self, name: str) -> int:
        unit = self._units[name]
        return self._add(name, unit.role, unit_lines(unit), is_many=False)

    def _each(self, symbols: Symbols) -> str:
        return brief(self._lists.each(symbols), _LONGEST_LIST)

    def _list(self, symbols: Symbols) -> str:
        return brief(self._lists.text(symbols), _LONGEST_LIST)

    def _family_lines(self, family: Family) -> list[str]:
        head = f"{family.name}[{self._list(family.lists[0])}]"
        unit = Unit(family.name, activation=family.activation, product=family.product)
        return [
            f"{head} +=" if family.name == OUTPUT else head,
            function_of(unit),
            f"bias {weight_label(family.bias)}" if family.bias else "",
            f"times {weight_label(family.scale)}" if family.scale != Weight() else "",
        ]

    def _join(self, terms: Sequence[Term], target: int, family: Family | None = None) -> None:
        for written, weight, recurrent in terms:
            source, which = self._source(written, family)
            label = f"{which}: {weight_label(weight)}" if which else weight_label(weight)
            self.sketch.arrows.append(Arrow(source, target, recurrent, label))

    def _source(self, source: str | Member, family: Family | None) -> tuple[int, str]:
        """A node, and which of its values is meant."""
        if isinstance(source, str):
            if (owner := self._owner.get(source)) is None:
                return self._unit(source), ""
            return self._place[owner], "" if source == owner else source
        name, of = source
        symbols = family.lists[of] if family and isinstance(of, int) else of
        assert not isinstance(symbols, int)
        which = "each" if isinstance(of, int) else "sum" if len(symbols) > 1 else ""
        if name not in (INPUT, OUTPUT):
            return self._place[name], f"{which} {self._list(symbols)}".strip()
        if len(symbols) == 1:
            units = self._parts.inputs if name == INPUT else self._parts.outputs
            return self._unit(units[symbols[0]]), ""
        if name == INPUT:
            return self._add((name, symbols), "input", [self._list(symbols)]), which
        return self._add((name, symbols), "output", [f"{name}[{self._list(symbols)}]"]), which

    def _show_what_machines_add(self) -> None:
        for machine in self._parts.machines:
            if self._parts.fed_by(machine):
                outputs = self._add(OUTPUT, "output", ["the outputs"])
                label = "odds" if machine.predicts else "what it says"
                self.sketch.arrows.append(Arrow(self._place[machine.name], outputs, False, label))
