"""Two units that a programmer would write as one `max`, `min` or `%`."""

from collections import Counter
from typing import Literal, NamedTuple

from mdlang.circuits.formulas import Formula, Formulas, Number, Source, nonzero


class Idiom(NamedTuple):
    """A unit is `operator` of two sums, which makes the unit `helper` needless."""

    operator: Literal["max", "min", "%"]
    first: Formula
    second: Formula
    helper: str


def idiom_of(name: str, formulas: Formulas, read: Counter[Source]) -> Idiom | None:
    formula = formulas[name]
    for source, weight in formula.terms.items() if formula.is_sum else ():
        helper = formulas[source.name]
        is_private = read[source] == 1 and not read[Source(source.name, True)]
        if source.recurrent or not is_private or helper.role != "unit" or helper.product:
            continue
        others = {other: w for other, w in formula.terms.items() if other != source}
        rest = Formula(terms=others, bias=formula.bias)
        both = _plus(rest, weight, helper)
        if helper.activation == "relu" and len(both.terms) < len(others) + len(helper.terms) > 1:
            return Idiom("max" if weight > 0 else "min", rest, both, source.name)
        if helper.activation == "floor" and not both.terms and not both.bias and weight < 0:
            return Idiom("%", rest, Formula(bias=-weight), source.name)
    return None


def _plus(first: Formula, weight: Number, second: Formula) -> Formula:
    terms = {
        source: first.terms.get(source, 0) + weight * second.terms.get(source, 0)
        for source in {**first.terms, **second.terms}
    }
    return Formula(terms=nonzero(terms), bias=first.bias + weight * second.bias)
