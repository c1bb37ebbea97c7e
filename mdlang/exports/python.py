"""A network as a Python module that needs only the standard library."""

import math
from collections.abc import Iterator

from mdlang.interface.feeds import alphabet_for
from mdlang.language.equations import signed_sum
from mdlang.network import BOUNDARY, Activation, Edge, Network, Reading, Weight

# Python's compiler recurses once for each operator of an expression.
_TERMS_A_LINE = 6
_LONGEST_FRACTION = 12
_ACTIVATIONS: dict[Activation, str] = {
    "linear": "x",
    "abs": "math.fabs(x)",
    "relu": "0.0 if x <= 0 else x",
    "sigmoid": "(math.exp(x) if x < 0 else 1.0) / (math.exp(-abs(x)) + 1.0)",
    "square": "x * x",
    "floor": "x // 1.0 if math.isfinite(x) else x",
    "step": "1.0 if x > 0 else 0.0",
    "tanh": "math.tanh(x)",
    "mod2": "x - x / 2.0 // 1.0 * 2.0",
    "mod3": "x - x / 3.0 // 1.0 * 3.0",
}
_READINGS: dict[Reading, str] = {
    "normalised": '''"""The chance of each output symbol."""
    masses = [max(x, 0.0) for x in outputs]
    total = sum(masses)
    return {s: mass / total if total else 1 / len(masses) for s, mass in zip(OUTPUTS, masses)}''',
    "softmax": '''"""The chance of each output symbol."""
    largest = max(outputs)
    masses = [math.exp(x - largest) for x in outputs]
    total = sum(masses)
    return {symbol: mass / total for symbol, mass in zip(OUTPUTS, masses)}''',
    "binary": '''"""The chances of 0 and 1."""
    one = min(max(outputs[0], 0.0), 1.0)
    return {"0": 1 - one, "1": one}''',
    "numeric": '''"""The value of each output."""
    return dict(zip(OUTPUTS, outputs))''',
}
_MODULE = '''"""A recurrent network, exported by mdlang. Call `run`."""

import math

INPUTS = {inputs!a}
OUTPUTS = {outputs!a}
BEFORE, AFTER = {before!a}, {after!a}
START = dict.fromkeys({remembered!a}, 0.0)


{functions}def advance(prev, inputs):
    """Every unit's value by name, given those of the step before (at first, START)."""
    now = {{}}
    {body}
    return now


def read(outputs):
    {reading}


def run(steps):
    """What the network says after each step. A step is one of INPUTS, or a number for each.

    The steps of BEFORE and AFTER are added.
    """
    values, said = START, []
    for fed in (*BEFORE, *steps, *AFTER):
        if isinstance(fed, (int, float)):
            fed = [fed]
        elif isinstance(fed, str):
            if fed not in INPUTS:
                raise ValueError(f"{{fed!r}} is not one of {{INPUTS}}")
            fed = [fed == symbol for symbol in INPUTS]
        if len(fed) != len(INPUTS):
            raise ValueError(f"a step needs {{len(INPUTS)}} numbers")
        values = advance(values, [float(x) for x in fed])
        said.append(read([values[name] for name in {output_names!a}]))
    return said
'''


def to_python(network: Network) -> str:
    used = sorted({unit.activation for unit in network.units} - {"linear"})
    added = (BOUNDARY,) * alphabet_for(network).added_steps if network.header.inputs else ()
    return _MODULE.format(
        before=added if network.header.inputs == "strings" else (),
        after=added if network.header.inputs == "words" else (),
        inputs=network.inputs,
        outputs=network.outputs,
        remembered=[network.units[number].name for number in network.remembered],
        output_names=[network.units[number].name for number in network.output_units],
        functions="".join(
            f"def {name}(x):\n    return {_ACTIVATIONS[name]}\n\n\n" for name in used
        ),
        body="\n    ".join(line for n in network.order for line in _statements(network, n)),
        reading=_READINGS[network.reading],
    )


def _statements(network: Network, number: int) -> Iterator[str]:
    """Left to right, in the order of summation."""
    unit = network.units[number]
    terms = [(1, f"inputs[{number}]")] if unit.role == "input" else []
    terms += [(edge.weight.sign, _edge(network, edge)) for edge in network.incoming[number]]

    def combined(some: list[tuple[int, str]]) -> str:
        if not unit.product:
            return signed_sum(some)
        factors = (signed_sum([term]) for term in some)
        return " * ".join(f"({factor})" if "*" in factor else factor for factor in factors)

    line = terms[:_TERMS_A_LINE]
    for start in range(_TERMS_A_LINE, len(terms), _TERMS_A_LINE):
        yield f"total = {combined(line)}"
        line = [(1, "total"), *terms[start : start + _TERMS_A_LINE]]
    pieces = [(1, combined(line))] if line else []
    pieces += [(unit.bias.sign, _size(unit.bias))] if unit.bias else []
    total = signed_sum(pieces or [(1, "0.0")])
    value = total if unit.activation == "linear" else f"{unit.activation}({total})"
    yield f"now[{unit.name!a}] = {value}"


def _edge(network: Network, edge: Edge) -> str:
    source = f"{'prev' if edge.recurrent else 'now'}[{network.units[edge.source].name!a}]"
    return source if abs(edge.weight.value) == 1 else f"{_size(edge.weight)} * {source}"


def _size(weight: Weight) -> str:
    if weight.denominator > 1 and len(str(weight)) <= _LONGEST_FRACTION:
        return f"{weight.numerator} / {weight.denominator}"
    size = abs(float(weight))
    return repr(size) if math.isfinite(size) else "math.inf"
