"""A network as LaTeX equations, for amsmath."""

from collections.abc import Iterator

from mdlang.language.clauses import Row
from mdlang.language.equations import OUTSIDE, Equation, Term, signed_sum
from mdlang.language.families import FamilyLine
from mdlang.language.parts_writer import statements_of
from mdlang.language.words import quoted
from mdlang.language.writer import equations_of
from mdlang.network import Activation, Network, Weight
from mdlang.parts import OUTPUT, Composed

_TERMS_A_LINE = 4
_ROWS_A_PAGE = 30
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
    written = (
        _part_rows(network) if isinstance(network, Composed) else map(_row, equations_of(network))
    )
    rows = " \\\\\n".join(written)
    block = f"\\begin{{align*}}\n{rows}\n\\end{{align*}}\n"
    return f"{{\\allowdisplaybreaks\n{block}}}\n" if rows.count("\n") > _ROWS_A_PAGE else block


def _part_rows(network: Composed) -> Iterator[str]:
    """A machine's moves are arrows between its states, with the file's own words on them."""
    state = ""
    for statement in statements_of(network.parts, network.header):
        if isinstance(statement, Equation):
            yield _row(statement)
        elif isinstance(statement, FamilyLine):
            yield _family_row(statement)
        elif not isinstance(statement, Row):
            continue
        elif statement.depth == 2:
            yield _state_row(state, statement)
        elif statement.head.startswith("state "):
            state = statement.head.removeprefix("state ")
        else:
            yield f"  &{_code(statement.head)}"


def _state_row(state: str, row: Row) -> str:
    words = _code(f"{row.head}: {row.actions}" if row.actions else row.head)
    if row.head.split()[0] in ("accept", "say", "end") and not row.target:
        return rf"  {_name(state)} &: {words}"
    return rf"  {_name(state)} &\xrightarrow{{{words}}} {_name(row.target or state)}"


def _family_row(family: FamilyLine) -> str:
    unit, value = family.equation.unit, _expression(family.equation)
    if family.scale != Weight():
        scale = signed_sum([(family.scale.sign, _unsigned(Term(family.scale)))])
        value = rf"{scale} \cdot ({value})"
    relation = r"\mathrel{+}=" if unit.name == OUTPUT else "="
    row = rf"  {_name(unit.name)}[{_code(' '.join(family.brackets))}]_{{t}} &{relation} {value}"
    loops = (rf"{_name(name)} \in {_code(' '.join(words))}" for name, words in family.loops)
    return rf"{row} && \text{{for }} {', '.join(loops)}" if family.loops else row


def _row(equation: Equation) -> str:
    unit = equation.unit
    row = f"  {_name(unit.name)}_{{t}} &= {_expression(equation)}"
    if unit.symbol is None:
        return row
    return rf"{row} && \text{{{unit.role} \texttt{{{_typewritten(quoted(unit.symbol)[1:-1])}}}}}"


def _expression(equation: Equation) -> str:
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
    return f"{opening}{''.join(parts) or 0}{closing}"


def _unsigned(term: Term) -> str:
    numerator, denominator = term.weight.numerator, term.weight.denominator
    size = str(numerator) if denominator == 1 else rf"\tfrac{{{numerator}}}{{{denominator}}}"
    if term.source is None:
        return size
    name = r"\mathrm{in}" if term.source == OUTSIDE else _name(term.source)
    source = name + ("_{t-1}" if term.recurrent else "_{t}")
    return source if size == "1" else rf"{size}\,{source}"


def _name(name: str) -> str:
    if not name.isidentifier():  # a symbol, or a family with its brackets
        return _code(name)
    return r"\textit{" + name.replace("_", r"\_") + "}"


def _code(text: str) -> str:
    return rf"\texttt{{{' '.join(map(_typewritten, text.split(' ')))}}}"


def _typewritten(text: str) -> str:
    """ASCII punctuation goes by its number, so that none of it is a command or a ligature."""
    return "".join(c if c.isalnum() or not c.isascii() else rf"{{\char{ord(c)}}}" for c in text)
