"""Which epochs there are, and what each is given.

Outcomes are taken in the order of the epochs' numbers, and each puts its island back at the end of
the queue. So what an epoch is given never depends on which worker finished first, and all that are
in the queue can run at once.
"""

from msgspec.structs import replace

from mdlang.search import tuning
from mdlang.search.plan import Plan
from mdlang.search.state import Epoch, Island, Outcome, SearchState
from mdlang.search.strategies import strategy_of


def islands(plan: Plan) -> int:
    return plan.settings.islands or strategy_of(plan).islands


def begin(plan: Plan) -> SearchState:
    count, strategy = islands(plan), strategy_of(plan)
    if strategy.open_ended:
        count = min(count, max(tuning.FIRST_ISLANDS, count // 4))
    length = strategy.epoch_length(plan, Island())
    return SearchState(tuple(Epoch(n, n * length, length, Island()) for n in range(count)))


def advance(plan: Plan, state: SearchState, outcome: Outcome, seconds: float) -> SearchState:
    """The state after the outcome of the first epoch in the queue, whole or cut short."""
    standing = state.settled.after(outcome, seconds)
    latest = standing if standing.candidates >= state.latest.candidates else state.latest
    done = state.queue[0]
    if outcome.candidates < done.length:
        return replace(state, latest=latest)
    going_on = [replace(outcome.island, age=done.island.age + 1)]
    strategy = strategy_of(plan)
    if strategy.open_ended and done.number % 2 and len(state.queue) < islands(plan):
        going_on.append(Island())
    queue = list(state.queue)
    for island in going_on:
        if length := strategy.epoch_length(plan, island):
            last = queue[-1]
            offset = last.offset + last.length
            queue.append(
                Epoch(last.number + 1, offset, length, island, standing.best, state.migrants)
            )
    return SearchState(tuple(queue[1:]), standing, latest, outcome.emigrants)
