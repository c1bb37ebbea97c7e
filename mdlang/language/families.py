"""A family's line: what it may say, and how it is written."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lark import Token

from mdlang.errors import InputError
from mdlang.language.equations import Equation, expression_text, placed, read_expression
from mdlang.language.lines import Line
from mdlang.language.syntax import Call, Monomial, error_at, parts_of
from mdlang.language.words import check_name, weight_of
from mdlang.network import ACTIVATIONS, Unit, Weight
from mdlang.parts import OUTPUT

_STARTS = re.compile(r'[^="#\[]*+\[')


class FamilyLine(NamedTuple):
    """`equation` has the family's name, which is `OUTPUT` where it adds to the outputs."""

    equation: Equation
    brackets: Sequence[Token]
    loops: Sequence[tuple[Token, Sequence[Token]]]
    scale: Weight


def is_family(line: Line) -> bool:
    return bool(_STARTS.match(line.text))


def read_family(line: Line) -> FamilyLine:
    role, name, index, assign, expression, tree, comment = parts_of(line, "family_line")
    if line.keyword == "input" or (line.keyword == "unit") != bool(name):
        mend = "write output[x] += ..., or unit NAME[x] = ...; for inputs, write: reads a b c"
        raise error_at(line, role, "this is no family's line", mend)
    if (assign == "=") != bool(name):
        message = "a family of units is defined with =" if name else "a family adds to outputs"
        raise error_at(line, assign, message, "write =" if name else "write +=")
    loops = [(loop.children[0], loop.children[1]) for loop in tree.children] if tree else []
    for word in [name] if name else []:
        placed(line, word, check_name)
    _check_loops(line, index, [variable for variable, _ in loops])
    scale, expression = (Weight(), expression) if name else _scaled(line, expression)
    unit, terms = read_expression(line, Unit(str(name or OUTPUT)), expression)
    return FamilyLine(Equation(unit, terms, (comment or "").rstrip()), index, loops, scale)


def _check_loops(line: Line, index: Sequence[Token], variables: Sequence[Token]) -> None:
    seen = set()
    for variable in variables:
        placed(line, variable, check_name)
        if variable in seen:
            raise error_at(line, variable, f"there are two loops over {variable}", "rename one")
        seen.add(str(variable))
    if variables and (len(index) > 1 or index[0] not in seen):
        message = "the brackets must hold one of the line's loop variables"
        raise InputError(message, line.place(index[0].column), f"write [{variables[0]}]")


def _scaled(line: Line, expression: list[Monomial]) -> tuple[Weight, list[Monomial]]:
    """What is added to outputs may be a multiple of a product or of an activation."""
    match expression:
        case [Monomial(sign, [*before, Call() as call])] if call.name.lower() in (
            *ACTIVATIONS,
            "prod",
        ):
            alone = [Monomial(1, [call])]
            match before:
                case []:
                    return Weight(sign), alone
                case [Token(type="NUMBER") as number]:
                    if scale := placed(line, number, lambda text: weight_of(text, sign)):
                        return scale, alone
                    raise error_at(line, number, "a weight cannot be 0", "leave the line out")
    return Weight(), expression


def family_text(family: FamilyLine) -> str:
    unit, text = family.equation.unit, expression_text(family.equation)
    if family.scale != Weight():
        if unit.activation == "linear" and (unit.bias or not unit.product):
            text = f"linear({text})"
        text = f"-{text}" if family.scale == Weight(-1) else f"{family.scale}*{text}"
    index = " ".join(family.brackets)
    head = f"output[{index}] +=" if unit.name == OUTPUT else f"unit   {unit.name}[{index}] ="
    loops = ", ".join(f"{variable} in {' '.join(words)}" for variable, words in family.loops)
    return f"{head} {text} for {loops}" if loops else f"{head} {text}"
