"""Networks that are worked out from the corpus, where mutation would take long to reach them."""

import random
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import Literal, NamedTuple

from mdlang.network import Network
from mdlang.search.plan import Plan
from mdlang.search.state import Bits

_LARGE_TREE = 10_000  # nodes: enough to bear out more states than are annealed


class Round(NamedTuple):
    """`own` is the best that this proposer has given, and `best` the run's."""

    number: int
    rng: random.Random
    best: Network | None
    own: Network | None
    best_bits: Bits | None = None
    own_bits: Bits | None = None
    stale: int = 0  # rounds since `own` was found


# A deterministic function, whose work in one round is bounded. It yields None several times a
# second, so that the run can look at the clock. A round that gives no network is its last.
Propose = Callable[[Plan, Round], Iterator[Network | None]]
# When its island starts: in place of the machines' head start, beside them, or after it.
Start = Literal["instead", "beside", "after"]


class Proposer(NamedTuple):
    function: str  # by name, so that it is loaded only where it applies
    applies: Callable[[Plan], bool]
    start: Callable[[Plan], Start] = lambda plan: "after"
    is_polished: bool = False  # whether it has one round, from whose best annealing goes on
    warm_up: str | None = None  # a function of the plan that compiles what the rounds need

    @property
    def propose(self) -> Propose:
        function: Propose = resolve_name(self.function)
        return function


def _start_of_programs(plan: Plan) -> Start:
    alphabet = plan.tree.alphabet
    return "instead" if alphabet.answers or alphabet.feed == "numbers" else "after"


def _start_of_merging(plan: Plan) -> Start:
    return "beside" if plan.tree.alphabet.labelled or len(plan.tree) > _LARGE_TREE else "after"


def _may_be_a_program(plan: Plan) -> bool:
    return plan.annealed is not None and not plan.tree.alphabet.predicts


def _rules(function: str) -> Proposer:
    module = "mdlang.search.rewriting.proposer"
    return Proposer(
        f"{module}:{function}",
        applies=lambda plan: plan.rewritings is not None,
        start=lambda plan: "instead" if plan.tree.alphabet.feed == "rewriting" else "after",
        warm_up=f"{module}:warm_up",
    )


def _has_strings(plan: Plan) -> bool:
    """Whole ones, with or without labels, for which a machine can be written."""
    tree, is_free = plan.tree, plan.has_parts and plan.settings.strategy == "annealed"
    if not is_free or len(tree) < 2 or plan.prior_for(tree.alphabet.readings[0]) is None:
        return False
    has_ends = tree.alphabet.predicts and any(0 in counts for counts in tree.counts)
    return (tree.alphabet.labelled or has_ends) and tree.tokens.count(0) == 1 and not tree.tokens[0]


def _has_verdicts(plan: Plan) -> bool:
    return plan.tree.alphabet.targets == "bit" and _has_strings(plan)


PROPOSERS: dict[str, Proposer] = {
    "rules from the left": _rules("from_the_left"),
    "rules from the right": _rules("from_the_right"),
    "merging": Proposer(
        "mdlang.search.merging.proposer:propose",
        _has_strings,
        start=_start_of_merging,
        warm_up="mdlang.search.merging.proposer:warm_up",
    ),
    "accepted strings": Proposer(
        "mdlang.search.merging.accepted:propose",
        _has_verdicts,
        warm_up="mdlang.search.merging.accepted:warm_up",
    ),
    "products": Proposer(
        "mdlang.search.products.proposer:propose",
        _has_verdicts,
        start=lambda plan: "beside",
        warm_up="mdlang.search.products.proposer:warm_up",
    ),
    "programs": Proposer(
        "mdlang.search.programs.proposer:propose",
        _may_be_a_program,
        start=_start_of_programs,
        is_polished=True,
    ),
}
