"""The task's machine and the network's, side by side: one row of counters, and views of stores."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from flint import fmpq

from mdlang.machines.machine import Affine, Configuration, Machine, Move, Store, Symbols
from mdlang.parts.split import STUCK, Split
from mdlang.specs.machine_task import MachineTask, compared
from mdlang.verifier.machines.points import Points
from mdlang.verifier.machines.stores import Kinds, Queue, QueueView, Stacks, StackView, Tally

_MOST_KINDS = 6  # of entries that are tallied apart


class Abstraction(NamedTuple):
    """How closely a proof looks."""

    window: int = 0  # where the network's stacks follow the task's, the entries kept in sight
    tallied: Literal["nothing", "lengths", "entries"] = "nothing"
    sharp: bool = False  # the last token, and the sign of every form, are told apart


class Views(NamedTuple):
    stacks: tuple[StackView, ...]
    queues: tuple[QueueView, ...]


class Location(NamedTuple):
    """All that is known for certain. `memory` is the free units', or None at the start."""

    states: tuple[str, ...]
    views: Views
    signs: tuple[int, ...]
    memory: tuple[fmpq, ...] | None = None
    token: int | None = None


class Signed(Configuration):
    """It stands for all configurations in which the forms that guards test have these `signs`."""

    signs: Mapping[Affine, int]

    def compared(self, form: Affine) -> int:
        return self.signs[form]


class Joint:
    """The task's machine is number 0. The columns are each machine's counters, then the tallies."""

    def __init__(self, task: MachineTask, split: Split, abstraction: Abstraction) -> None:
        self.task, self.abstraction = task, abstraction
        self.machines = machines = [task.machine, *split.machines]
        self.names: list[tuple[int, str]] = []  # of each column, with its machine's number
        self._spans = []
        for n, machine in enumerate(machines):
            self._spans.append(slice(len(self.names), len(self.names) + len(machine.counters)))
            self.names += [(n, counter) for counter in machine.counters]
        self._counters = len(self.names)
        stacked = [n for n, machine in enumerate(machines) if machine.stack]
        self.stacks: list[tuple[list[int], Stacks]] = []
        for group in [stacked] if abstraction.window else [[n] for n in stacked]:
            kinds = {} if abstraction.tallied == "nothing" else self._tallied(group[0], "stack")
            followers = [machines[n] for n in group[1:]]
            self.stacks.append((group, Stacks(followers, kinds, abstraction.window)))
        queued = [n for n, machine in enumerate(machines) if machine.queue]
        self._queues = [(n, Queue(self._tallied(n, "queue"))) for n in queued]
        self._tested, self._lifted = cache(self._find_tested), cache(self._lift)
        self._columns = [Affine.of(column, len(self.names)) for column in range(len(self.names))]
        tested = [
            self._lifted(n, form)
            for n, machine in enumerate(machines)
            for state in machine.states
            for form in self._tested(n, state)
        ]
        self.bounded = (
            list(dict.fromkeys([*tested, *self._columns])) if self._matter(tested) else []
        )

    def _matter(self, tested: Sequence[Affine]) -> bool:
        """Whether any move can turn on the counters' values."""
        return bool(tested) or len(self.names) > self._counters

    def _tallied(self, number: int, store: Store) -> Kinds:
        machine, first = self.machines[number], len(self.names)
        entries, name = machine.entries(store), machine.stores[store]
        if self.abstraction.tallied == "entries" and 1 < len(entries) <= _MOST_KINDS:
            self.names += [(number, f"count({entry} in {name})") for entry in entries]
            return {entry: column for column, entry in enumerate(entries, first)}
        self.names.append((number, f"length({name})"))
        return dict.fromkeys(entries, first)

    def _find_tested(self, number: int, state: str) -> list[Affine]:
        machine = self.machines[number]
        if not number:
            return self.task.tested(state)
        guards = [guard for _, guard in machine.tests]
        if state != STUCK:
            guards += [move.guard for move in machine.moves_from[state]]
            guards += [output.guard for output in machine.outputs_in[state]]
        return compared(guards)

    def _lift(self, number: int, form: Affine, amounts: tuple[int, ...] = ()) -> Affine:
        """A machine's own form, as one of all the columns."""
        span, factors = self._spans[number], [0] * len(self.names)
        width = span.stop - span.start
        factors[span] = [*form.factors, *[0] * width][:width]
        return Affine(tuple(factors), form.at((*[0] * width, *amounts)))

    def forms(self, states: Sequence[str]) -> list[Affine]:
        """Those whose signs decide what the machines do and say in these states."""
        return [
            self._lifted(n, f) for n, state in enumerate(states) for f in self._tested(n, state)
        ]

    def start(self) -> tuple[Location, Points]:
        states = (self.task.start.state, *(machine.states[0] for machine in self.machines[1:]))
        views = Views(
            tuple(stacks.start for _, stacks in self.stacks),
            tuple(queue.start for _, queue in self._queues),
        )
        ((signs, zero),) = self.cases(states, Points((Affine(()),) * len(self.names)))
        return Location(states, views, signs), zero

    def cases(self, states: Sequence[str], points: Points) -> list[tuple[tuple[int, ...], Points]]:
        """The points, divided by the signs of the `forms` and, to be sharp, of more."""
        cases: list[tuple[tuple[int, ...], Points]] = [((), points)]
        for form in self.forms(states) + (self.bounded if self.abstraction.sharp else []):
            cases = [
                ((*signs, sign), part)
                for signs, whole in cases
                for sign in (0, 1, -1)
                if (part := whole.where(form, sign))
            ]
        return cases

    def next_out(self, views: Views) -> tuple[dict[int, Symbols], dict[int, Symbols]]:
        """The tops of the stacks and the fronts of the queues, by their machines' numbers."""
        tops: dict[int, Symbols] = {}
        for (group, stacks), view in zip(self.stacks, views.stacks, strict=True):
            tops.update(zip(group, stacks.next_out(view), strict=True))
        return tops, {n: v.front for (n, _), v in zip(self._queues, views.queues, strict=True)}

    def configurations(self, location: Location, point: Sequence[int]) -> list[Signed]:
        """Guards hold in them as they do all over the location. Values are those at the point."""
        (tops, fronts), signs, found = self.next_out(location.views), iter(location.signs), []
        for n, state in enumerate(location.states):
            at = Signed(state, tuple(point[self._spans[n]]), tops.get(n, ()), fronts.get(n, ()))
            at.signs = dict(zip(self._tested(n, state), signs, strict=False))
            found.append(at)
        return found

    def after(
        self,
        location: Location,
        points: Points,
        moves: Sequence[Move],
        amounts: Sequence[tuple[int, ...]],
    ) -> Iterator[tuple[Views, Points]]:
        """Whatever may come of these moves, one for each machine."""
        states, gains = tuple(move.target for move in moves), Counter[int]()
        of_stacks, of_queues = [], []
        for (group, stacks), view in zip(self.stacks, location.views.stacks, strict=True):
            changes = [moves[n].stack for n in group]
            gains.update(stacks.gains(view, changes[0]))
            views = stacks.after(view, changes, states)
            is_over = not group[0] and states[0] == self.task.dead_end
            of_stacks.append([*dict.fromkeys(map(stacks.frozen, views) if is_over else views)])
        for (n, queue), seen in zip(self._queues, location.views.queues, strict=True):
            gains.update(queue.gains(seen, moves[n].queue))
            of_queues.append([*queue.after(seen, moves[n].queue)])
        if gains or any(move.update for move in moves):
            update = [form._replace(constant=gains[n]) for n, form in enumerate(self._columns)]
            for n, move in enumerate(moves):
                if move.update:
                    update[self._spans[n]] = [self._lifted(n, f, amounts[n]) for f in move.update]
            points = points.mapped(update)
        for both in map(Views._make, product(product(*of_stacks), product(*of_queues))):
            if part := self._agreeing(points, both):
                yield both, part

    def _agreeing(self, points: Points, views: Views) -> Points | None:
        """Those whose tallies fit what the stores are seen to hold."""
        tallies: list[Tally] = []
        for (_, stacks), view in zip(self.stacks, views.stacks, strict=True):
            tallies += stacks.tallies(view)
        for (_, queue), seen in zip(self._queues, views.queues, strict=True):
            tallies += queue.tallies(seen)
        for column, least, exact in tallies:
            sign = 0 if exact else 1
            part = points.where(self._columns[column]._replace(constant=sign - least), sign)
            if part is None:
                return None
            points = part
        return points

    def contexts(self, location: Location) -> list[Hashable]:
        return [(n, view.context) for n, view in enumerate(location.views.stacks)]

    def grown_contexts(self) -> list[Hashable]:
        """Those from which a pop has had more places to return to since the last call."""
        grown: list[Hashable] = []
        for n, (_, stacks) in enumerate(self.stacks):
            grown += [(n, context) for context in dict.fromkeys(stacks.grown)]
            stacks.grown.clear()
        return grown


def abstractions(task: Machine, machines: Sequence[Machine]) -> list[Abstraction]:
    """Those that are worth a try, the cheapest first."""
    every = [task, *machines]
    has_stores = any(machine.stores for machine in every)
    if not has_stores and not any(machine.counters for machine in every):
        return [Abstraction()]
    in_step = bool(task.stack) and any(machine.stack for machine in machines)
    tries = {
        Abstraction(window=1): in_step,
        Abstraction(): True,
        Abstraction(tallied="entries"): has_stores,
        Abstraction(window=2, tallied="lengths"): in_step,
        Abstraction(tallied="entries", sharp=True): True,
        Abstraction(window=2, tallied="entries", sharp=True): in_step,
    }
    return [abstraction for abstraction, applies in tries.items() if applies]
