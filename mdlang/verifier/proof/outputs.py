"""The definition of correct, as formulas that hold at least wherever a step breaks it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import fmpq

from mdlang.exact import ONE, ZERO, ball
from mdlang.network import Reading
from mdlang.verifier.proof.curves import EXPONENTIAL, Curves, ends
from mdlang.verifier.proof.query import Query, Term, every, negated, some
from mdlang.verifier.proof.symbolic import relu

Legal = dict[int, str]  # for each target, the formula that it is legal


class Faults(NamedTuple):
    """Each takes a limit."""

    illegal_over: Callable[[fmpq], str]  # the illegal symbols together get more
    legal_under: Callable[[fmpq, bool], str]  # a legal one gets less or, if asked, just that


def _shares(query: Query, masses: Sequence[Term], legal: Legal) -> Faults:
    total = query.sum(masses)

    def illegal_over(limit: fmpq) -> str:
        illegal = query.sum([query.choice(legal[n], ZERO, x) for n, x in enumerate(masses)])
        return query.compare(illegal, ">", query.product(limit, total))

    def legal_under(limit: fmpq, or_at: bool) -> str:
        share, under = query.product(limit, total), "<=" if or_at else "<"
        return some(every([legal[n], query.compare(x, under, share)]) for n, x in enumerate(masses))

    return Faults(illegal_over, legal_under)


def _normalised(query: Query, outputs: Sequence[Term], legal: Legal) -> Faults:
    masses = [query.linear([(ONE, query.rational(x))]) for x in outputs]
    silent = every([query.compare(x, "<=") for x in masses])
    return _shares(query, [query.choice(silent, ONE, relu(query, x)) for x in masses], legal)


def _binary(query: Query, outputs: Sequence[Term], legal: Legal) -> Faults:
    one = query.choice(query.compare(outputs[0], ">", ONE), ONE, relu(query, outputs[0]))
    return _shares(query, [query.linear([(ONE, ONE), (-ONE, one)]), one], legal)


def _softmax(query: Query, outputs: Sequence[Term], legal: Legal) -> Faults:
    """It is enough that each illegal symbol has at most its share of the limit."""
    symbols = [(legal[n], x) for n, x in enumerate(outputs)]

    def gap(odds: fmpq) -> fmpq:
        return ends(ball(odds / (len(symbols) - 1)).log())[0]

    def outweighed(x: Term, by: fmpq) -> str:
        return some(every([ok, query.compare(x, "<=", query.sum([y, by]))]) for ok, y in symbols)

    def illegal_over(limit: fmpq) -> str:
        by = gap(limit / (1 - limit))
        return some(negated(some([ok, outweighed(x, by)])) for ok, x in symbols)

    def legal_under(limit: fmpq, or_at: bool) -> str:
        by = gap(1 / limit - 1)
        return some(
            every([ok, query.compare(y, ">=", query.sum([x, by]))])
            for own, (ok, x) in enumerate(symbols)
            for other, (_, y) in enumerate(symbols)
            if other != own
        )

    return Faults(illegal_over, legal_under)


def exact_softmax(query: Query, outputs: Sequence[Term], legal: Legal, curves: Curves) -> Faults:
    """As close as the curves are drawn, for where the test by pairs is too strict."""
    logits = [query.rational(x) for x in outputs]
    top: Term = logits[0]
    for x in logits[1:]:
        top = query.choice(query.compare(x, ">", top), x, top)
    below = (query.linear([(ONE, x), (-ONE, top)]) for x in logits)
    return _shares(query, [curves.height(EXPONENTIAL, x) for x in below], legal)


def _numeric(query: Query, outputs: Sequence[Term], legal: Legal) -> Faults:
    right = some(every([ok, query.compare(outputs[0], "=", fmpq(n))]) for n, ok in legal.items())
    return Faults(lambda _: negated(right), lambda *_: "false")


FAULTS: dict[Reading, Callable[[Query, Sequence[Term], Legal], Faults]] = {
    "normalised": _normalised,
    "softmax": _softmax,
    "binary": _binary,
    "numeric": _numeric,
}
