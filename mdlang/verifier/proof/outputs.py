"""The definition of correct, as formulas that hold at least wherever a step breaks it."""

from collections.abc import Sequence

from flint import fmpq

from mdlang.exact import ONE, ZERO, ball
from mdlang.network import Reading
from mdlang.verifier.proof.query import Query, Term, every, negated, some
from mdlang.verifier.proof.symbolic import ends, relu


class SymbolicOutputs:
    """The chances that outputs stand for, against formulas that say which symbols are legal."""

    def __init__(
        self, query: Query, outputs: Sequence[Term], reading: Reading, legal: Sequence[str]
    ) -> None:
        self._query = query
        self._softmax = reading == "softmax"
        masses = list(outputs)
        if reading == "binary":
            one = query.choice(query.compare(masses[0], ">", ONE), ONE, relu(query, masses[0]))
            masses = [query.linear([(ONE, ONE), (-ONE, one)]), one]
        elif reading == "normalised":
            masses = [query.linear([(ONE, query.rational(x))]) for x in outputs]
            silent = every([query.compare(x, "<=") for x in masses])
            masses = [query.choice(silent, ONE, relu(query, x)) for x in masses]
        self._total = query.sum(masses)
        self._symbols = list(zip(legal, masses, strict=True))

    def illegal_over(self, limit: fmpq) -> str:
        """The illegal symbols together get more than the limit."""
        query, symbols = self._query, self._symbols
        if not self._softmax:
            illegal = query.sum([query.choice(legal, ZERO, mass) for legal, mass in symbols])
            return query.compare(illegal, ">", query.product(limit, self._total))
        # It is enough that each has at most its share of the limit, against some legal symbol.
        gap = _log_below(limit / (1 - limit) / (len(symbols) - 1))

        def outweighed(x: Term) -> str:
            return some(
                every([ok, query.compare(x, "<=", query.sum([y, gap]))]) for ok, y in symbols
            )

        return some(negated(some([legal, outweighed(x)])) for legal, x in symbols)

    def legal_under(self, limit: fmpq, or_at: bool) -> str:
        """A legal symbol gets less than the limit, or just that."""
        query, symbols = self._query, self._symbols
        if not self._softmax:
            share, under = query.product(limit, self._total), "<=" if or_at else "<"
            return some(every([legal, query.compare(x, under, share)]) for legal, x in symbols)
        gap = _log_below((1 / limit - 1) / (len(symbols) - 1))
        return some(
            every([legal, query.compare(y, ">=", query.sum([x, gap]))])
            for own, (legal, x) in enumerate(symbols)
            for other, (_, y) in enumerate(symbols)
            if other != own
        )


def _log_below(value: fmpq) -> fmpq:
    return ends(ball(value).log())[0]
