"""Choosing units by group or by name."""

import re
from collections.abc import Sequence

from mdlang.errors import InputError, did_you_mean
from mdlang.network import Network

Units = str | Sequence[str]
_GROUPS = ("all", "inputs", "outputs", "hidden", "cells")


def choose_units(network: Network, units: Units) -> list[int]:
    """Each word is a unit, a group, or a family such as `update` for update1, update2..."""
    words = re.findall(r"[^\s,]+", units) if isinstance(units, str) else units
    if not words:
        raise InputError("no unit is chosen", mend=did_you_mean("", _GROUPS))
    return list(dict.fromkeys(index for word in words for index in _named(network, word)))


def _named(network: Network, word: str) -> Sequence[int]:
    names = [unit.name for unit in network.units]
    if word in names:
        return [names.index(word)]
    members: list[Sequence[int]] = [
        range(len(names)),
        range(len(network.inputs)),
        network.output_units,
        range(network.output_units.stop, len(names)),
        network.remembered,
    ]
    groups = dict(zip(_GROUPS, members, strict=True))
    families = [name.rstrip("0123456789_") for name in names]
    found = groups.get(word.lower(), [i for i, family in enumerate(families) if family == word])
    if not found:
        known = [group for group, indices in groups.items() if indices]
        mend = did_you_mean(word, dict.fromkeys([*known, *families, *names]))
        raise InputError(f"the network has no units called {word!r}", mend=mend)
    return found
