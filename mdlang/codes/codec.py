"""Networks to bits and back, in whichever code is asked for."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple, get_args

from mdlang import limits
from mdlang.codes import compact, paper, tacl
from mdlang.codes.bits import BitReader, Field, Part
from mdlang.codes.parts import layout as parts
from mdlang.errors import InputError
from mdlang.interface.quoting import quoted
from mdlang.names import plain_units
from mdlang.network import OPEN_CODES, Activation, Code, Edge, Header, Network, Unit
from mdlang.parts import Family, parts_of


class _Layout(NamedTuple):
    """Of a code that prices plain units."""

    activation_words: Callable[[Code], dict[Activation, str]]
    has_product_bit: Callable[[Code], bool]
    write: Callable[[Network, Code], Iterator[Field]]
    read: Callable[[BitReader, list[Unit], Code], tuple[list[Unit], list[Edge]]]


_LAYOUTS = {
    "paper": _Layout(paper.activation_words, paper.has_product_bit, paper.write, paper.read),
    "tacl": _Layout(tacl.activation_words, tacl.has_product_bit, tacl.write, tacl.read),
    "compact": _Layout(
        compact.activation_words, compact.has_product_bit, compact.write, compact.read
    ),
}


def check_code(code: Code) -> None:
    """Refuse a set of activations in which one's bits begin another's."""
    if code.name in OPEN_CODES:
        return
    words = _LAYOUTS[code.name].activation_words(replace(code, costs=()))
    for first, second in permutations(words, 2):
        if words[second].startswith(words[first]):
            raise InputError(
                f"the {code.name} code is ambiguous with these activations: "
                f"{first} is {words[first]}, which begins {second}, {words[second]}",
                mend="leave one of them out, allow more activations, or use the paper code",
            )


def activation_bits(code: Code, activation: Activation) -> int:
    """The bits that say a unit's activation, and whether it is a product. In `parts`, its cost."""
    if code.name == "parts":
        return dict(code.costs).get(activation, 0)
    layout = _LAYOUTS[code.name]
    return len(layout.activation_words(code)[activation]) + layout.has_product_bit(code)


def code_line(code: Code) -> str:
    """The header line that names a code."""
    settings = [
        f"activations = {json.dumps(code.activations)}",
        f"products = {json.dumps(code.products)}",
    ]
    if code.name in OPEN_CODES and replace(code, costs=(), classes=()) == Code.named(code.name):
        settings = []
    if code.costs:
        settings.append("costs = {" + ", ".join(f"{a} = {bits}" for a, bits in code.costs) + "}")
    if code.classes:
        lists = (
            f"{quoted(name)} = [{', '.join(map(quoted, members))}]"
            for name, members in code.classes
        )
        settings.append("classes = {" + ", ".join(lists) + "}")
    return f"code {code.name}({', '.join(settings)})" if settings else f"code {code.name}"


def widened(code: Code, network: Network) -> Code:
    """The code with whatever more the network uses allowed too."""
    return replace(
        code,
        activations=(*code.activations, *{unit.activation for unit in network.units}),
        products=code.products or any(unit.product for unit in network.units),
    )


def fields(network: Network, code: Code) -> list[Field]:
    """The network's bits, field by field."""
    check_code(code)
    priced: Sequence[Unit | Family] = network.units
    if code.name == "parts":
        written = parts_of(network)
        priced = [*(unit for unit, _ in written.equations), *written.families]
    has_products = code.name in OPEN_CODES or _LAYOUTS[code.name].has_product_bit(code)
    for unit in priced:
        is_known = unit.activation in code.activations
        if not is_known or (unit.product and not has_products):
            raise InputError(
                f"{unit.name} uses {'prod' if is_known else unit.activation}, "
                "which the code does not allow",
                mend="put this line in the network (a task file's [network] overrides it): "
                + code_line(widened(code, network)),
            )
    if code.name == "parts":
        return parts.write(network, code)
    return list(_LAYOUTS[code.name].write(network, code))


def encode(network: Network, code: Code) -> str:
    return "".join(field.bits for field in fields(network, code))


def model_bits(network: Network, code: Code) -> int:
    return len(encode(network, code))


def itemised(network: Network, code: Code) -> dict[Part, int]:
    """The model bits by what they pay for."""
    totals: Counter[Part] = Counter()
    for field in fields(network, code):
        totals[field.part] += len(field.bits)
    return {part: totals[part] for part in get_args(Part)}


def decode(
    bits: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    code: Code,
    header: Header | None = None,
) -> Network:
    """The one network over these symbols whose code is exactly `bits`.

    `header` has the other lines that both sides know, on which the order of symbols depends.
    """
    check_code(code)
    if bits.count("0") + bits.count("1") < len(bits):
        raise InputError("a bit string has only the digits 0 and 1")
    header = replace(header or Header(), code=code)
    if code.name == "parts":
        ordered = Network.build(plain_units(inputs, outputs, 0), [], header)
        return parts.read(bits, ordered.inputs, ordered.outputs, header)
    reader = BitReader(bits)
    hidden = reader.count(limits.UNITS, "units") - len(inputs) - len(outputs)
    if hidden < 0:
        raise reader.refuse("there are fewer units than symbols")
    bare = Network.build(plain_units(inputs, outputs, hidden), [], header)
    units, edges = _LAYOUTS[code.name].read(reader, list(bare.units), code)
    reader.finish()
    return Network.build(units, edges, header)
