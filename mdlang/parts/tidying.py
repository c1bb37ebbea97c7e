"""Rewrites of a network's parts that keep what it says on every input."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mdlang.circuits.formulas import fresh
from mdlang.graphs import reachable
from mdlang.machines.minimising import grouped, minimised
from mdlang.parts.parts import OUTPUT, Equation, Member, Parts, Term


def tidied(parts: Parts) -> Parts:
    """Without what reaches no output, and with each machine minimised and its moves grouped."""
    parts = _alive(parts)
    read = parts.names_read
    machines = (minimised(m, read.intersection(m.states)) for m in parts.machines)
    return replace(parts, machines=tuple(map(grouped, machines)))


def _alive(parts: Parts) -> Parts:
    owner = {name: machine.name for machine in parts.machines for name in machine.readable}
    lines = {unit.name: list(terms) for unit, terms in parts.equations}
    for family in parts.families:
        lines.setdefault(family.name, []).extend(family.terms)

    def sources(name: str) -> Iterator[str]:
        for source, _, _ in lines.get(name, ()):
            yield source.family if isinstance(source, Member) else owner.get(source, source)

    ends = [unit.name for unit, _ in parts.equations if unit.role != "unit"]
    ends += (machine.name for machine in parts.machines if parts.fed_by(machine))
    live = set(reachable([OUTPUT, *ends], sources))
    machines = tuple(machine for machine in parts.machines if machine.name in live)
    if any(
        m.has_value and all(t.source != m.name for n in live for t in lines.get(n, ()))
        for m in machines
    ):
        return parts  # some line must read a machine's value
    return replace(
        parts,
        equations=tuple(equation for equation in parts.equations if equation.unit.name in live),
        families=tuple(family for family in parts.families if family.name in live),
        machines=machines,
    )


def new_names(parts: Parts, wishes: Mapping[str, str]) -> dict[str, str]:
    """For each unit, a name like its wish that no part has."""
    taken, names = {*parts.declared, *parts.inputs, *parts.outputs}, {}
    for old, wish in wishes.items():
        names[old] = fresh(wish, taken)
        taken.add(names[old])
    return names


def renamed(parts: Parts, names: Mapping[str, str]) -> Parts:
    """With new names for some of the units that have equations."""

    def read(terms: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(
            term._replace(source=names.get(term.source, term.source))
            if isinstance(term.source, str)
            else term
            for term in terms
        )

    equations = (
        Equation(replace(unit, name=names.get(unit.name, unit.name)), read(terms))
        for unit, terms in parts.equations
    )
    families = (replace(family, terms=read(family.terms)) for family in parts.families)
    return replace(parts, equations=tuple(equations), families=tuple(families))
