"""Choosing units by group or by name."""

import re
from collections import defaultdict
from collections.abc import Sequence

from mdlang.errors import InputError, did_you_mean
from mdlang.network import Network
from mdlang.parts import Composed, named

Units = str | Sequence[str]
EXPANSION = "expansion"
_GROUPS = ("all", "inputs", "outputs", "hidden", "cells")


def words_of(units: Units) -> Sequence[str]:
    return re.findall(r"[^\s,]+", units) if isinstance(units, str) else units


def choose_units(network: Network, units: Units) -> list[int]:
    """Each word is a unit, a group, a machine, or a stem such as `update` for update1, update2...

    Only `expansion`, or its own name, chooses a unit that the network's text does not name.
    """
    if not (words := words_of(units)):
        raise InputError("no unit is chosen", mend=did_you_mean("", _GROUPS))
    place = {unit.name: index for index, unit in enumerate(network.units)}
    groups = {name: [place[unit] for unit in group] for name, group in _groups(network).items()}
    chosen: list[int] = []
    for word in words:
        found = [place[word]] if word in place else groups.get(word) or groups.get(word.lower())
        if not found:
            known = [*(name for name, group in groups.items() if group), *named(network)]
            mend = did_you_mean(word, dict.fromkeys(known))
            raise InputError(f"the network has no units called {word!r}", mend=mend)
        chosen += found
    return list(dict.fromkeys(chosen))


def _groups(network: Network) -> dict[str, Sequence[str]]:
    every, shown = [unit.name for unit in network.units], named(network)
    stems: dict[str, list[str]] = defaultdict(list)
    for name in shown:
        stems[name.rstrip("0123456789_")].append(name)
    groups: dict[str, Sequence[str]] = dict(stems)
    cells = {every[index] for index in network.remembered}
    if isinstance(network, Composed):
        for family in network.parts.families:
            groups[family.name] = [name for name in shown if name.startswith(f"{family.name}_")]
        for machine in network.parts.machines:
            groups[machine.name] = [*machine.readable, *machine.stores.values()]
            cells.update(machine.states)
        groups[EXPANSION] = every
    inputs, ends = len(network.inputs), network.output_units.stop
    members = (
        shown,
        every[:inputs],
        every[inputs:ends],
        shown[ends:],
        [n for n in shown if n in cells],
    )
    return groups | dict(zip(_GROUPS, members, strict=True))
