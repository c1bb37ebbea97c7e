"""A network as LaTeX equations, for amsmath."""

from mdlang.language.equations import OUTSIDE, Equation, Term, signed_sum
from mdlang.language.words import quoted
from mdlang.language.writer import equations_of
from mdlang.network import Activation, Network

_TERMS_A_LINE = 4
# No \left and \right, which could not span the lines of a long sum.
_ACTIVATIONS: dict[Activation, tuple[str, str]] = {
    "linear": ("", ""),
    "relu": (r"\operatorname{ReLU}(", ")"),
    "sigmoid": (r"\sigma(", ")"),
    "square": ("(", ")^2"),
    "floor": (r"\lfloor ", r" \rfloor"),
    "step": (r"\operatorname{step}(", ")"),
    "tanh": (r"\tanh(", ")"),
    "mod2": ("(", r") \bmod 2"),
    "mod3": ("(", r") \bmod 3"),
    "abs": (r"\lvert ", r" \rvert"),
}


def to_latex(network: Network) -> str:
    rows = " \\\\\n".join(_row(equation) for equation in equations_of(network))
    return f"\\begin{{align*}}\n{rows}\n\\end{{align*}}\n"


def _row(equation: Equation) -> str:
    unit = equation.unit
    pieces = [(term.weight.sign, _unsigned(term)) for term in equation.terms]
    edges = len(pieces) - bool(unit.bias)
    parts = []
    for place, piece in enumerate(pieces):
        text = signed_sum([piece])
        if unit.product and place < edges:
            factor = f"({text})" if piece[0] < 0 else text
            text = rf" \cdot {factor}" if place else factor
        elif place:
            text = signed_sum([(1, ""), piece])
        parts.append(" \\\\\n    &\\qquad" + text if place and not place % _TERMS_A_LINE else text)
    opening, closing = _ACTIVATIONS[unit.activation]
    row = f"  {_name(unit.name)}_{{t}} &= {opening}{''.join(parts) or 0}{closing}"
    if unit.symbol is None:
        return row
    return rf"{row} && \text{{{unit.role} \texttt{{{_typewritten(unit.symbol)}}}}}"


def _unsigned(term: Term) -> str:
    numerator, denominator = term.weight.numerator, term.weight.denominator
    size = str(numerator) if denominator == 1 else rf"\tfrac{{{numerator}}}{{{denominator}}}"
    if term.source is None:
        return size
    name = r"\mathrm{in}" if term.source == OUTSIDE else _name(term.source)
    source = name + ("_{t-1}" if term.recurrent else "_{t}")
    return source if size == "1" else rf"{size}\,{source}"


def _name(name: str) -> str:
    return r"\textit{" + name.replace("_", r"\_") + "}"


def _typewritten(symbol: str) -> str:
    """ASCII punctuation goes by its number, so that none of it is a command or a ligature."""
    return "".join(
        c if c.isalnum() or not c.isascii() else rf"{{\char{ord(c)}}}" for c in quoted(symbol)[1:-1]
    )
