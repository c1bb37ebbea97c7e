"""A network as a Python module that needs only the standard library, and keeps its meaning."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from mdlang.compiler.schedule import JUMPS
from mdlang.exports.python_parts import ACTIVATIONS, HELPERS, MODULE, READINGS, TRY_FLOATS
from mdlang.interface.feeds import alphabet_for
from mdlang.language.equations import signed_sum
from mdlang.network import BOUNDARY, Network

# Python's compiler recurses once for each operator of an expression.
_TERMS_A_LINE = 6
_Term = tuple[Fraction, str]  # a weight, and what it multiplies; nothing, for a bias


def to_python(network: Network) -> str:
    used = {unit.activation for unit in network.units} - {"linear"}
    is_curved = bool(used & {"sigmoid", "tanh"})
    functions: dict[str, str] = {
        name: f"def {name}(x):\n    return {ACTIVATIONS[name]}" for name in sorted(used)
    }
    if is_curved:
        functions["curve"] = HELPERS["curve"]
    if "square" in used or any(unit.product for unit in network.units):
        functions["times"] = HELPERS["times"]
    # Normalising jumps where no output is positive.
    is_continuous = not used & JUMPS and network.reading != "normalised"
    tries_floats = is_continuous and (is_curved or network.reading == "softmax")
    if tries_floats:
        least = 0.0 if network.reading == "softmax" else 1e-6
        functions["in_floats"] = HELPERS["in_floats"].format(least=least)
    added = (BOUNDARY,) * alphabet_for(network).added_steps if network.header.inputs else ()
    return MODULE.format(
        before=added if network.header.inputs == "strings" else (),
        after=added if network.header.inputs == "words" else (),
        inputs=network.inputs,
        outputs=network.outputs,
        remembered=[network.units[number].name for number in network.remembered],
        output_names=[network.units[number].name for number in network.output_units],
        functions="".join(f"{function}\n\n\n" for function in functions.values()),
        body="\n    ".join(line for n in network.order for line in _statements(network, n)),
        reading=READINGS[network.reading],
        try_floats=TRY_FLOATS if tries_floats else "",
    )


def _statements(network: Network, number: int) -> Iterator[str]:
    unit = network.units[number]
    terms = [(Fraction(1), f"inputs[{number}]")] if unit.role == "input" else []
    for edge in network.incoming[number]:
        source = f"{'prev' if edge.recurrent else 'now'}[{network.units[edge.source].name!a}]"
        terms.append((edge.weight.value, source))
    if unit.product and len(terms) > 1:
        first, second, *others = ([term] for term in terms)
        product = f"times({_sum(first)}, {_sum(second)})"
        for factor in others:
            yield f"total = {product}"
            product = f"times(total, {_sum(factor)})"
        terms = [(Fraction(1), product)]
    if unit.bias:
        terms.append((unit.bias.value, ""))
    line = terms[:_TERMS_A_LINE]
    for start in range(_TERMS_A_LINE, len(terms), _TERMS_A_LINE):
        yield f"total = {_sum(line)}"
        line = [(Fraction(1), "total"), *terms[start : start + _TERMS_A_LINE]]
    value = _sum(line) if unit.activation == "linear" else f"{unit.activation}({_sum(line)})"
    yield f"now[{unit.name!a}] = {value}"


def _sum(terms: Sequence[_Term]) -> str:
    """Over a common denominator, so that whole values stay whole as long as they can."""
    denominator = math.lcm(*(weight.denominator for weight, _ in terms))
    pieces = []
    for weight, name in terms:
        size = str(abs(weight) * denominator)
        text = size if not name else name if size == "1" else f"{size} * {name}"
        pieces.append((1 if weight > 0 else -1, text))
    total = signed_sum(pieces)
    return total if denominator == 1 else f"ratio({total}, {denominator})"
