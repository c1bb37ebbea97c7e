"""Which epochs there are, and what each is given.

Outcomes are taken in the order of the epochs' numbers, and each puts its island back at the end of
the queue. So what an epoch is given never depends on which worker finished first, and all that are
in the queue can run at once.
"""

from msgspec.structs import replace

from mdlang.search import tuning
from mdlang.search.plan import Plan
from mdlang.search.state import Epoch, Island, Outcome, State

_PAPER_ISLANDS = 72


def islands(plan: Plan) -> int:
    own = _PAPER_ISLANDS if plan.settings.strategy == "paper" else tuning.ISLANDS
    return plan.settings.islands or own


def begin(plan: Plan) -> State:
    """Annealing begins with few islands, so that an easy task is not spread thin."""
    count = islands(plan)
    if plan.settings.strategy == "annealed":
        count = min(count, max(tuning.FIRST_ISLANDS, count // 4))
    length = _length(plan, Island())
    return State(tuple(Epoch(n, n * length, length, Island()) for n in range(count)))


def advance(plan: Plan, state: State, outcome: Outcome, seconds: float) -> State:
    """The state after the outcome of the first epoch in the queue, whole or cut short."""
    standing = state.settled.after(outcome, seconds)
    latest = standing if standing.candidates >= state.latest.candidates else state.latest
    done = state.queue[0]
    if outcome.candidates < done.length:
        return replace(state, latest=latest)
    going_on = [replace(outcome.island, age=done.island.age + 1)]
    if (
        plan.settings.strategy == "annealed"
        and done.number % 2
        and len(state.queue) < islands(plan)
    ):
        going_on.append(Island())
    queue = list(state.queue)
    for island in going_on:
        if length := _length(plan, island):
            last = queue[-1]
            offset = last.offset + last.length
            queue.append(
                Epoch(last.number + 1, offset, length, island, standing.best, state.migrants)
            )
    return State(tuple(queue[1:]), standing, latest, outcome.emigrants)


def _length(plan: Plan, island: Island) -> int:
    settings = plan.settings
    if settings.strategy == "annealed":
        return tuning.CYCLE * tuning.cycles_an_epoch(len(plan.tree))
    left = settings.generations - island.age * settings.migration_interval
    return settings.population * max(0, min(left, settings.migration_interval))
