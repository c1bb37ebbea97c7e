"""The logic of guards."""

from collections.abc import Iterable

from mdlang.machines.checks import exclusive
from mdlang.machines.machine import Compare, Guard, Peek, Relation

_OPPOSITE: dict[Relation, Relation] = {
    "=": "!=",
    "!=": "=",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}


def opposite(test: Compare | Peek) -> Compare | Peek:
    if isinstance(test, Peek):
        return test._replace(negated=not test.negated)
    return test._replace(relation=_OPPOSITE[test.relation])


def otherwise(guards: Iterable[Guard]) -> list[Guard]:
    """Guards that exclude each other, one of which holds just where none of these does."""
    cases: list[Guard] = [()]
    for guard in guards:
        cases = [part for case in cases for part in _without(case, guard)]
    return cases


def _without(case: Guard, guard: Guard) -> list[Guard]:
    new = [test for test in guard if test not in case]
    if exclusive(case, guard):
        return [case]
    parts = ((*new[:place], opposite(test)) for place, test in enumerate(new))
    return [case + part for part in parts if not exclusive(case, part)]
