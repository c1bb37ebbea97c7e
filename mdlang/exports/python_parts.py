"""The fixed text of an exported Python module."""

from mdlang.network import Activation, Reading

ACTIVATIONS: dict[Activation, str] = {
    "linear": "x",
    "abs": "-x if x < 0 else x",
    "relu": "x if x > 0 else 0 * x",
    "sigmoid": "ratio(1 + curve(ratio(x, 2)), 2)",
    "square": "times(x, x)",
    "floor": "math.floor(x)",
    "step": "1 if x > 0 else 0",
    "tanh": "curve(x)",
    "mod2": "x % 2",
    "mod3": "x % 3",
}
READINGS: dict[Reading, str] = {
    "normalised": '''"""The chance of each output symbol."""
    masses = [max(x, 0) for x in outputs]
    total = sum(masses)
    return {s: float(m / total) if total else 1 / len(masses) for s, m in zip(OUTPUTS, masses)}''',
    "softmax": '''"""The chance of each output symbol."""
    largest = max(outputs)
    masses = [math.exp(max(x - largest, -1000)) for x in outputs]
    total = sum(masses)
    return {symbol: mass / total for symbol, mass in zip(OUTPUTS, masses)}''',
    "binary": '''"""The chances of 0 and 1."""
    one = min(max(outputs[0], 0), 1)
    return {"0": float(1 - one), "1": float(one)}''',
    "numeric": '''"""The value of each output."""
    most = sys.float_info.max
    floats = (math.inf if x > most else -math.inf if x < -most else float(x) for x in outputs)
    return dict(zip(OUTPUTS, floats))''',
}
HELPERS = {
    "curve": '''def curve(x):
    """tanh(x). Its distances from 0 and from 1 both have about the context's digits."""
    if isinstance(x, float):
        return math.tanh(x)
    context, size = decimal.getcontext(), Fraction(-x if x < 0 else x)
    if size:
        context.flags[decimal.Inexact] = True
    if size * 10 ** (context.prec // 3) < 1:
        return x
    if size > (far := 10 * context.prec):  # still rising, but with a fraction of bounded length
        size = far * (2 - far / size)
    power = (-2 * decimal.Decimal(math.floor(size * 10**context.prec)).scaleb(-context.prec)).exp()
    value = 1 - Fraction(2 * power / (1 + power))
    return -value if x < 0 else value''',
    "times": '''def times(x, y):
    """Two long factors are shortened, or a unit that squares itself would fill the memory."""
    if isinstance(x, float) or isinstance(y, float):
        return x * y
    context = decimal.getcontext()
    most, product = 100 * context.prec, 1
    lengths = [(z.numerator.bit_length(), z.denominator.bit_length()) for z in (x, y)]
    if min(map(max, lengths)) <= most:
        return x * y
    context.flags[decimal.Inexact] = True
    bound = 2**most + most.bit_length()  # odd and even by turns, as the digits double
    for z, length in zip((x, y), lengths):
        dropped = max(0, min(length) - most // 2)
        top = max(-bound, min(z.numerator >> dropped, bound))
        product *= ratio(top, min(z.denominator >> dropped, bound))
    return product''',
    "in_floats": '''def in_floats(steps):
    """Nothing here jumps, so floats will do, unless they are large or a nudge moves the result."""
    runs = []
    for nudge in (1.0, 1 + 1e-14):
        values, said = START, []
        for inputs in steps:
            values = advance({{name: values[name] * nudge for name in START}}, inputs, float)
            if not -1e6 < min(values.values()) <= max(values.values()) < 1e6:
                return None
            said.append(read([values[name] for name in OUTPUT_UNITS]))
        runs.append(said)
    is_plain = not any(-{least} < x < {least} for step in said for x in step.values())
    return runs[0] if is_plain and agree(*runs) else None''',
}
TRY_FLOATS = """
    with contextlib.suppress(OverflowError):
        if said := in_floats(fed):
            return said"""
MODULE = '''"""A recurrent network, exported by mdlang. Call `run`.

Values are integers and fractions, so they are exact at any size. One that cannot be, such as a
sigmoid, is kept to the digits of the `decimal` context.
"""

import contextlib
import decimal
import math
import numbers
import sys
from fractions import Fraction

INPUTS = {inputs!a}
OUTPUTS = {outputs!a}
OUTPUT_UNITS = {output_names!a}
BEFORE, AFTER = {before!a}, {after!a}
START = {start!a}


def exactly(x):
    """A number as it is written: 0.1 is a tenth."""
    if isinstance(x, int) or x == int(x) and -(2**53) < x < 2**53:
        return int(x)
    return x if isinstance(x, Fraction) else Fraction(str(x))


def ratio(x, denominator):
    if isinstance(x, int):
        whole, rest = divmod(x, denominator)
        return Fraction(x, denominator) if rest else whole
    return x / denominator


{functions}def advance(prev, inputs, number=exactly):
    """Every unit's value by name, given those of the step before (at first, START)."""
    now, inputs = {{}}, list(map(number, inputs))
    {body}
    return now


def read(outputs):
    {reading}


def agree(first, second):
    pairs = (pair for a, b in zip(first, second) for pair in zip(a.values(), b.values()))
    return all(math.isclose(*pair, rel_tol=1e-9) for pair in pairs)


def run(steps):
    """What the network says after each step. A step is one of INPUTS, or a number for each.

    The steps of BEFORE and AFTER are added. If any value was rounded, all is run again with more
    digits, until two runs agree.
    """
    fed = []
    for step in (*BEFORE, *steps, *AFTER):
        if isinstance(step, numbers.Number):
            step = [step]
        elif isinstance(step, str):
            if step not in INPUTS:
                raise ValueError(f"{{step!r}} is not one of {{INPUTS}}")
            step = [step == symbol for symbol in INPUTS]
        if len(step) != len(INPUTS):
            raise ValueError(f"a step needs {{len(INPUTS)}} numbers")
        fed.append(step){try_floats}
    before = None
    for doublings in range(8):
        with decimal.localcontext(decimal.Context(prec=40 << doublings, flags=[])) as context:
            values, said = START, []
            for inputs in fed:
                values = advance(values, inputs)
                said.append(read([values[name] for name in OUTPUT_UNITS]))
            if not context.flags[decimal.Inexact] or (before and agree(before, said)):
                return said
        before = said
    raise ArithmeticError("no number of digits settles what the network says")
'''
