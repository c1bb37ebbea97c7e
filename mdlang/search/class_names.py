"""Naming the units that stand for classes of symbols."""

import re
from dataclasses import replace

from mdlang.codes.classes import class_units
from mdlang.codes.parts.rewriting import InputKinds
from mdlang.network import Classes, Code, Network
from mdlang.parts import Composed, Member

_LONGEST = 60


def class_name(prefix: str, values: str) -> str:
    """Such as `is_not_voice`, for the class `-voice`."""
    spoken = re.sub(r"(?<!\S)-", "not ", values)
    return "_".join([prefix, *(re.findall("[A-Za-z0-9]+", spoken[:_LONGEST]) or ["class"])])


def with_classes_in_use(code: Code, network: Composed) -> Code:
    """Leaving the others out changes no length."""
    parts = network.parts
    lines = [*(terms for _, terms in parts.equations), *(each.terms for each in parts.families)]
    sums = (term.source.of for line in lines for term in line if isinstance(term.source, Member))
    sets = [
        *(symbols for symbols in sums if not isinstance(symbols, int)),
        *(symbols for family in parts.families for symbols in family.lists),
        *(move.symbols for machine in parts.machines for move in machine.moves),
        *(code.classes[each.number][1] for each in class_units(network, code.classes)),
    ]
    used = set(map(frozenset, sets))
    if letters := frozenset(InputKinds.of(network.inputs).letters):
        # A rule's class may be coded by the letters that it lacks.
        wholes = [letters, *(letters.intersection(family.lists[0]) for family in parts.families)]
        used |= {whole - each for whole in set(wholes) for each in used}
    return replace(code, classes=tuple(each for each in code.classes if frozenset(each[1]) in used))


def with_named_classes(network: Network, classes: Classes) -> Network:
    """Its code line lists only the classes in use, which changes no length."""
    units, found = list(network.units), class_units(network, classes)
    for unit, predicts, number in found:
        name = class_name("next" if predicts else "is", classes[number][0])
        while any(name == other.name for other in units):
            name += "_"
        units[unit] = replace(units[unit], name=name)
    code, used = network.header.code, {classes[each.number] for each in found}
    code = code and replace(code, classes=tuple(each for each in code.classes if each in used))
    return replace(network, units=tuple(units), header=replace(network.header, code=code))
