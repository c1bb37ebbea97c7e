"""A network as a Python module that needs only the standard library, and keeps its meaning."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from mdlang.compiler.schedule import JUMPS
from mdlang.exports import python_machines
from mdlang.exports.python_parts import ACTIVATIONS, HELPERS, MODULE, READINGS, TRY_FLOATS
from mdlang.exports.python_rewriting import rewriting_functions
from mdlang.interface.feeds import alphabet_for
from mdlang.language.equations import signed_sum
from mdlang.network import BOUNDARY, Network
from mdlang.parts import Composed, parts_of
from mdlang.parts.split import added_to, free_units, split

# Python's compiler recurses once for each operator of an expression.
_TERMS_A_LINE = 6
_Term = tuple[Fraction, str]  # a weight, and what it multiplies; nothing, for a bias


def to_python(whole: Network) -> str:
    """Machines are tables, unless they may be fed numbers that only their plain units can take."""
    has_tables = _runs_machines(whole)
    network = free_units(whole) if isinstance(whole, Composed) and has_tables else whole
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
    tries_floats = is_continuous and not has_tables and (is_curved or network.reading == "softmax")
    if tries_floats:
        least = 0.0 if network.reading == "softmax" else 1e-6
        functions["in_floats"] = HELPERS["in_floats"].format(least=least)
    start: dict[str, object] = {network.units[number].name: 0 for number in network.remembered}
    fed = {symbol: f"inputs[{number}]" for number, symbol in enumerate(whole.inputs)}
    body = [line for number in network.order for line in _statements(network, number, fed)]
    if has_tables:
        parts = parts_of(whole)
        functions["machines"] = f"{python_machines.RUNNER}\n\n\n{python_machines.tables(parts)}"
        start |= python_machines.start_of(parts)
        body = [*python_machines.STEP, *body]
    added = (BOUNDARY,) * alphabet_for(whole).added_steps if network.header.inputs else ()
    module = MODULE.format(
        before=added if network.header.inputs == "strings" else (),
        after=added if network.header.inputs == "words" else (),
        inputs=whole.inputs,
        outputs=network.outputs,
        start=start,
        output_names=[network.units[number].name for number in network.output_units],
        functions="".join(f"{function}\n\n\n" for function in functions.values()),
        body="\n    ".join(body),
        reading=READINGS[network.reading],
        try_floats=TRY_FLOATS if tries_floats else "",
    )
    return module + rewriting_functions(whole) if whole.header.inputs == "rewriting" else module


def _runs_machines(network: Network) -> bool:
    if not (machines := parts_of(network).machines):
        return False
    alphabet = alphabet_for(network)
    if alphabet.feed == "numbers" and any(m.symbols for each in machines for m in each.moves):
        return False
    return bool(split(network, alphabet.vectors_for(network)).machines)


def _is_addend(name: str) -> bool:
    return name.startswith(added_to(""))


def _statements(network: Network, number: int, fed: Mapping[str, str]) -> Iterator[str]:
    """An input that is not `fed` from outside is told by a machine."""
    unit, terms = network.units[number], []
    if _is_addend(unit.name):
        return
    if unit.role == "input":
        terms.append((Fraction(1), fed.get(unit.symbol or "", f"told.get({unit.name!a}, 0)")))
    for edge in network.incoming[number]:
        name = network.units[edge.source].name
        source = f"{'prev' if edge.recurrent else 'now'}[{name!a}]"
        terms.append((edge.weight.value, f"told.get({name!a}, 0)" if _is_addend(name) else source))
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
