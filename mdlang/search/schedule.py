"""Which epochs there are, and what each is given.

Outcomes are taken in the order of the epochs' numbers, and each puts its island back at the end of
the queue. So what an epoch is given never depends on which worker finished first, and all that are
in the queue can run at once.
"""

from msgspec.structs import replace

from mdlang.search import tuning
from mdlang.search.gradient import tuning as fit
from mdlang.search.plan import Plan
from mdlang.search.proposals import PROPOSERS, Start
from mdlang.search.state import Epoch, Island, Method, Outcome, SearchState
from mdlang.search.strategies import strategy_of


def islands(plan: Plan, method: Method | None = None) -> int:
    """The most that there can be of a method, or of the plan's main one."""
    if plan.steering:
        return max(2, plan.settings.islands or tuning.STEERED_ISLANDS)
    method = method or ("fitted" if plan.annealed is None else "annealed")
    return plan.settings.islands or strategy_of(plan, method).islands


def _proposers(plan: Plan, start: Start) -> list[Island]:
    if plan.settings.frozen or plan.starts:
        return []
    prior = plan.annealed if plan.annealed is not None else 0
    return [
        Island(method="proposed", prior=prior, proposer=name)
        for name, proposer in PROPOSERS.items()
        if proposer.applies(plan) and proposer.start(plan) == start
    ]


def _machines(plan: Plan, count: int) -> list[Island]:
    return [] if plan.tabled is None else [Island(method="machines", prior=plan.tabled)] * count


def _steered(plan: Plan, count: int) -> list[Island]:
    """Where the task's machine is written as one, the answer is to be a machine."""
    assert plan.steering
    refereed = [replace(island, method="refereed") for island in _machines(plan, 1)]
    proposers = _proposers(plan, "instead")
    if plan.steering.written:
        return [Island(method="written"), *refereed * (count - 1), *proposers, Island()]
    is_free = [number % tuning.FREE_SHARE == 1 for number in range(count)]
    first, *others = [Island(method="annealed" if free else "steered") for free in is_free]
    return [replace(first, built=bool(plan.steering.built)), *refereed, *proposers, *others]


def founders(plan: Plan) -> list[Island]:
    """Machines take a fraction of a second where they are right, so they have a head start."""
    count = islands(plan)
    if plan.steering:
        return _steered(plan, count)
    if not strategy_of(plan).open_ended:
        return [Island()] * count
    early = _proposers(plan, "beside")
    if _has_head_start(plan):
        return [*early, *_machines(plan, min(count, tuning.FIRST_MACHINES))]
    return [*early, *_proposers(plan, "instead"), *_machines(plan, 1), *_others(plan)]


def _has_head_start(plan: Plan) -> bool:
    """Not on what looks like real words, where fitting is mostly ahead."""
    is_wordy = plan.annealed is None and len(plan.tree) > tuning.WORDY_NODES
    return not (plan.steering or plan.tabled is None or is_wordy or _proposers(plan, "instead"))


def joiners(plan: Plan) -> list[Island]:
    """The islands that begin after the machines' head start."""
    return _others(plan, 1) if _has_head_start(plan) else []


def _others(plan: Plan, most: int | None = None) -> list[Island]:
    count = islands(plan)
    count = most or min(count, max(tuning.FIRST_ISLANDS, count // 4))
    fitted = [] if plan.fitted is None else [Island(method="fitted", prior=plan.fitted)]
    if plan.annealed is None:
        return [*fitted * min(islands(plan), fit.FIRST_ISLANDS), *_proposers(plan, "after")]
    return [*_proposers(plan, "after"), *fitted, *[Island(prior=plan.annealed)] * count]


def begin(plan: Plan) -> SearchState:
    queue, offset = [], 0
    for number, island in enumerate(founders(plan)):
        length = strategy_of(plan, island.method).epoch_length(plan, island)
        queue.append(Epoch(number, offset, length, island))
        offset += length
    return SearchState(tuple(queue))


def _kind(method: Method) -> Method:
    return "annealed" if method == "polished" else method


def _stays(plan: Plan, state: SearchState, island: Island, leader: Method) -> bool:
    """Methods that are behind keep one island for a while, and annealing keeps one for good."""
    method, others = _kind(island.method), [_kind(e.island.method) for e in state.queue[1:]]
    if method in (leader, "proposed") or island.method == "polished" or not others:
        return True
    if method == "fitted":
        return island.age <= tuning.LOSING_FITS or (plan.annealed is None and method not in others)
    if method == "machines":
        is_young = island.age <= tuning.LOSING_MACHINES
        best = state.settled.best
        is_close = best and island.record < best.total_bits + tuning.CLOSE * abs(best.total_bits)
        is_hopeful = leader == "annealed" or (leader == "proposed" and bool(is_close))
        return method not in others and (is_young or is_hopeful)
    return leader == "fitted" or method not in others


def _successors(
    plan: Plan, state: SearchState, island: Island | None, leader: Method
) -> list[Island]:
    """The island that came back, unless its method has lost, and now and then a new one."""
    if plan.steering or not strategy_of(plan).open_ended:
        return [island] if island else []
    done = state.queue[0]
    waited = joiners(plan) if done.number < tuning.HEAD_START else []
    is_early = bool(waited)
    following = [island] if island and (is_early or _stays(plan, state, island, leader)) else []
    if is_early:
        is_last = done.number == tuning.HEAD_START - 1 or len(state.queue) + len(following) == 1
        return following + waited if is_last else following
    priors = {"annealed": plan.annealed, "fitted": plan.fitted, "machines": plan.tabled}
    count, prior = sum(_kind(e.island.method) == leader for e in state.queue), priors.get(leader)
    if done.number % 2 and prior is not None and count < islands(plan, leader):
        age = tuning.HEAD_START // tuning.FIRST_MACHINES if leader == "machines" else 0
        following.append(Island(age, method=leader, prior=prior))
    return following


def advance(plan: Plan, state: SearchState, outcome: Outcome, seconds: float) -> SearchState:
    """The state after the outcome of the first epoch in the queue, whole or cut short."""
    standing = state.settled.after(outcome, seconds)
    latest = standing if standing.candidates >= state.latest.candidates else state.latest
    done, leader = state.queue[0], state.leader
    if outcome.candidates < done.length:
        return replace(state, latest=latest)
    if standing.best and standing.best != state.settled.best:
        is_annealable = done.island.method == "proposed" and not standing.best.text
        leader = "annealed" if is_annealable else _kind(done.island.method)
    queue = list(state.queue)
    returned = outcome.island and replace(outcome.island, age=done.island.age + 1)
    for island in _successors(plan, state, returned, leader):
        if length := strategy_of(plan, island.method).epoch_length(plan, island):
            last = queue[-1]
            offset = last.offset + last.length
            epoch = Epoch(last.number + 1, offset, length, island, standing.best, state.migrants)
            is_steered = island.method in ("steered", "refereed")
            queue.append(replace(epoch, findings=standing.findings) if is_steered else epoch)
    return SearchState(tuple(queue[1:]), standing, latest, outcome.emigrants, leader)
