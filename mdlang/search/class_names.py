"""Naming the units that stand for classes of symbols."""

import re
from dataclasses import replace

from mdlang.codes.classes import class_units
from mdlang.network import Classes, Network

_LONGEST = 60


def with_named_classes(network: Network, classes: Classes) -> Network:
    """Its code line lists only the classes in use, which changes no length."""
    units, found = list(network.units), class_units(network, classes)
    for unit, predicts, number in found:
        spoken = re.sub(r"(?<!\S)-", "not ", classes[number][0])
        words = re.findall("[A-Za-z0-9]+", spoken[:_LONGEST]) or ["class"]
        name = "_".join(["next" if predicts else "is", *words])
        while any(name == other.name for other in units):
            name += "_"
        units[unit] = replace(units[unit], name=name)
    code, used = network.header.code, {classes[each.number] for each in found}
    code = code and replace(code, classes=tuple(each for each in code.classes if each in used))
    return replace(network, units=tuple(units), header=replace(network.header, code=code))
