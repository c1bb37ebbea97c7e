"""Networks that are worked out from the corpus, where mutation would take long to reach them."""

import random
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import NamedTuple

from mdlang.network import Network
from mdlang.search.plan import Plan


class Round(NamedTuple):
    """`own` is the best that this proposer has given, and `best` the run's."""

    number: int
    rng: random.Random
    best: Network | None
    own: Network | None


# A deterministic function, whose work in one round is bounded. It yields None several times a
# second, so that the run can look at the clock. A round that gives no network is its last.
Propose = Callable[[Plan, Round], Iterator[Network | None]]


class Proposer(NamedTuple):
    function: str  # by name, so that it is loaded only where it applies
    applies: Callable[[Plan], bool]
    leads: Callable[[Plan], bool] = lambda plan: False  # whether it starts before machines do
    is_polished: bool = False  # whether it has one round, from whose best annealing goes on
    warm_up: str | None = None  # a function of the plan that compiles what the rounds need

    @property
    def propose(self) -> Propose:
        function: Propose = resolve_name(self.function)
        return function


def _has_numbers(plan: Plan) -> bool:
    alphabet = plan.tree.alphabet
    return bool(alphabet.answers) or alphabet.feed == "numbers"


def _may_be_a_program(plan: Plan) -> bool:
    return plan.annealed is not None and not plan.tree.alphabet.predicts


def _rules(function: str) -> Proposer:
    module = "mdlang.search.rewriting.proposer"
    return Proposer(
        f"{module}:{function}",
        applies=lambda plan: plan.rewritings is not None,
        leads=lambda plan: plan.tree.alphabet.feed == "rewriting",
        warm_up=f"{module}:warm_up",
    )


PROPOSERS: dict[str, Proposer] = {
    "rules from the left": _rules("from_the_left"),
    "rules from the right": _rules("from_the_right"),
    "programs": Proposer(
        "mdlang.search.programs.proposer:propose", _may_be_a_program, _has_numbers, is_polished=True
    ),
}
