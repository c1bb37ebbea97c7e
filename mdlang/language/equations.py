"""A unit's line: what it may say, and how it is written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from lark import Token

from mdlang.errors import InputError, did_you_mean
from mdlang.language.lines import Line
from mdlang.language.syntax import Call, Indexed, Monomial, brief, error_at, parts_of
from mdlang.language.words import check_letters, check_name, unquoted, weight_of
from mdlang.network import ACTIVATIONS, Activation, Role, Unit, Weight

Value = TypeVar("Value")
OUTSIDE = "in"


class Term(NamedTuple):
    """An edge from `source`, the value from outside, or, without a source, the bias.

    Where the source is `family[words]` or a quoted symbol, `member` has it taken apart.
    """

    weight: Weight
    source: str | None = None
    recurrent: bool = False
    column: int | None = None
    member: Indexed | None = None


class Equation(NamedTuple):
    """A unit and its terms in the order written, the bias among them."""

    unit: Unit
    terms: Sequence[Term]
    comment: str = ""


def read_equation(line: Line) -> Equation:
    _, name, literal, expression, comment = parts_of(line, "unit_line")
    role = cast(Role, line.keyword)
    placed(line, name, check_name)
    symbol = placed(line, literal, unquoted) if literal else str(name)
    if literal and role == "unit":
        raise error_at(line, literal, "a hidden unit has no symbol", "remove it")
    if not symbol:
        raise error_at(line, literal, "a symbol cannot be empty")
    unit = Unit(str(name), role, None if role == "unit" else symbol)
    terms = [Term(Weight(), OUTSIDE)] if role == "input" else []
    if expression:
        unit, terms = read_expression(line, unit, expression)
    return Equation(unit, terms, (comment or "").rstrip())


def read_expression(line: Line, unit: Unit, expression: list[Monomial]) -> tuple[Unit, list[Term]]:
    activation, inner = _unwrapped(line, expression)
    product, terms = _terms(line, inner)
    bias = next((term.weight for term in terms if term.source is None), None)
    unit = replace(unit, activation=activation, product=product, bias=bias)
    _check_terms(line, unit, terms)
    return unit, terms


def placed(line: Line, token: Token, read: Callable[[str], Value]) -> Value:
    try:
        return read(str(token))
    except InputError as error:
        raise error.at(line.place(token.column)) from None


def _call_to(monomial: Monomial, names: Sequence[str]) -> Call | None:
    """The call that is all of a term, but for its sign."""
    first, *others = monomial.factors
    return first if not others and isinstance(first, Call) and first.name.lower() in names else None


def _unwrapped(line: Line, expression: list[Monomial]) -> tuple[Activation, list[Monomial]]:
    call = _call_to(expression[0], ACTIVATIONS)
    if call is None or len(expression) > 1 or expression[0].sign < 0:
        return "linear", expression
    if len(call.arguments) != 1:
        mend = f"write {call.name}(x + y), or {call.name}(0) for no terms"
        raise error_at(line, call, f"{call.name} takes one sum", mend)
    return cast(Activation, call.name.lower()), call.arguments[0]


def _terms(line: Line, monomials: list[Monomial]) -> tuple[bool, list[Term]]:
    """Whether the unit is a product, and its terms."""
    product = next((monomial for monomial in monomials if _call_to(monomial, ["prod"])), None)
    terms = [term for m in monomials if m is not product and (term := _term(line, m))]
    if product is None:
        return False, terms
    call = cast(Call, product.factors[0])
    if product.sign < 0:
        raise error_at(line, call, "prod cannot be negated", "move the minus: prod(-x, y)")
    if edge := next((term for term in terms if term.source), None):
        mend = "give the product a unit of its own, and add that"
        raise InputError("only a bias can be added to prod", line.place(edge.column), mend)
    return True, [_factor(line, argument) for argument in call.arguments] + terms


def _factor(line: Line, argument: list[Monomial]) -> Term:
    term = _term(line, argument[0])
    if len(argument) > 1:
        mend = "give the sum a unit of its own"
        raise error_at(line, argument[1].factors[0], "a factor of prod is one edge", mend)
    if term is None or term.source is None:
        mend = "make it the weight of a factor: prod(2*x, y)"
        raise error_at(line, argument[0].factors[0], "a number cannot be a factor of prod", mend)
    return term


def _is_number(factor: Token | Call | Indexed) -> bool:
    return isinstance(factor, Token) and factor.type == "NUMBER"


def _term(line: Line, monomial: Monomial) -> Term | None:
    """None is the bias 0."""
    sign, factors = monomial
    weight = Weight(sign)
    if _is_number(factors[0]):
        number, factors = cast(Token, factors[0]), factors[1:]
        written = placed(line, number, lambda text: weight_of(text, sign))
        if not factors:
            return Term(written, column=number.column) if written else None
        if written is None:
            raise error_at(line, number, "a weight cannot be 0", "leave the term out")
        weight = written
    if late := next(filter(_is_number, factors), None):
        raise error_at(line, late, "a term has one weight, and it comes first", "write it as 2*x")
    first, *others = [_source(line, factor) for factor in factors]
    term = first._replace(weight=weight)
    if others:
        listed = ", ".join(map(_signed, [term, *others[:5]]))
        raise error_at(line, factors[1], "* only joins a weight to a name", f"write prod({listed})")
    return term


def _source(line: Line, factor: Token | Call | Indexed) -> Term:
    if isinstance(factor, Indexed):
        text = f"{factor.name}[{' '.join(factor.words)}]"
        return Term(Weight(), text, column=factor.name.column, member=factor)
    if isinstance(factor, Token):
        if factor.type == "STRING":
            member = Indexed(factor.update("NAME", "input"), [factor])
            return Term(Weight(), str(factor), column=factor.column, member=member)
        placed(line, factor, check_letters)
        name = OUTSIDE if factor.lower() == OUTSIDE else str(factor)
        return Term(Weight(), name, column=factor.column)
    placed(line, factor.name, check_letters)
    function = factor.name.lower()
    if function in (*ACTIVATIONS, "prod"):
        message = f"{function}(...) cannot be part of a larger expression here"
        raise error_at(line, factor, message, "give it a unit of its own, and use that unit's name")
    if function != "prev":
        mend = did_you_mean(function, (*ACTIVATIONS, "prev", "prod"))
        raise error_at(line, factor, f"unknown activation {brief(factor.name)}", mend)
    match factor.arguments:
        case [[Monomial(1, [Token(type="NAME" | "STRING") | Indexed() as inner])]]:
            if (term := _source(line, inner)).source != OUTSIDE:
                return term._replace(recurrent=True)
    mend = "write 2*prev(x); to look further back, add a unit for each step"
    raise error_at(line, factor, "prev takes the name of one unit", mend)


def _check_terms(line: Line, unit: Unit, terms: Sequence[Term]) -> None:
    seen: set[tuple[str | None, bool]] = set()
    for term in terms:
        place = line.place(term.column)
        if term.source == OUTSIDE:
            if unit.role != "input":
                raise InputError("only an input has `in`", place, "use an input's name")
            if term.weight != Weight() or (OUTSIDE, False) in seen:
                mend = "put the weight on the edges that leave this input"
                raise InputError("`in` stands exactly once, with weight 1", place, mend)
        if (term.source, term.recurrent) in seen:
            if term.source is None:
                raise InputError("a second bias", place, "add the numbers into one")
            mend = "use square(x) for prod(x, x)" if unit.product else "add the weights into one"
            raise InputError(f"a repeated edge from {term.source}", place, mend)
        seen.add((term.source, term.recurrent))
    if unit.role == "input" and (OUTSIDE, False) not in seen:
        mend = "add it, as in: input x = relu(in + y)"
        message = "an input's expression needs `in`, the value from outside"
        raise InputError(message, line.place(line.text.index("=") + 1), mend)


def in_order(unit: Unit, edges: Sequence[Term]) -> Equation:
    """The edges and then the bias, or the bias first to spare a minus."""
    terms = [Term(Weight(), OUTSIDE), *edges] if unit.role == "input" else list(edges)
    if unit.bias:
        leads = terms and not unit.product and terms[0].weight.sign < 0 < unit.bias.sign
        terms.insert(0 if leads else len(terms), Term(unit.bias))
    return Equation(unit, terms)


def expression_text(equation: Equation) -> str:
    """Empty for an input that is only `in`."""
    unit, terms = equation.unit, equation.terms
    pieces = [(term.weight.sign, _unsigned(term)) for term in terms]
    if unit.product:
        factors = [_signed(term) for term in terms if term.source]
        pieces = [(1, f"prod({', '.join(factors)})"), *pieces[len(factors) :]]
    text = signed_sum(pieces)
    if unit.activation != "linear":
        return f"{unit.activation}({text})"
    return "" if text == OUTSIDE else text


def signed_sum(pieces: Sequence[tuple[int, str]]) -> str:
    """Signs and magnitudes as `-a + b - c`, and no pieces as 0."""
    if not pieces:
        return "0"
    (first_sign, first), *rest = pieces
    tail = "".join(f" {'+' if sign > 0 else '-'} {text}" for sign, text in rest)
    return f"-{first}{tail}" if first_sign < 0 else first + tail


def linear_text(terms: Iterable[tuple[int, str]], constant: int, times: str = "*") -> str:
    """Names with whole factors, and a constant, as `2*n - m + 1`."""
    pieces = [(f, name if abs(f) == 1 else f"{abs(f)}{times}{name}") for f, name in terms if f]
    return signed_sum([*pieces, (constant, str(abs(constant)))] if constant else pieces)


def _signed(term: Term) -> str:
    return signed_sum([(term.weight.sign, _unsigned(term))])


def _unsigned(term: Term) -> str:
    size = str(term.weight).removeprefix("-")
    if term.source is None:
        return size
    source = f"prev({term.source})" if term.recurrent else term.source
    return source if size == "1" else f"{size}*{source}"
