"""Finite views of stacks and queues. Every run of the real stores has a run of views.

A store may have tallies, which are counters of how many entries of each kind it holds.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from mdlang.machines.machine import Change, Machine, Symbols

Kinds: TypeAlias = Mapping[str, int]  # the column that tallies each entry, if any does
# A stack's last entries. Under the first lies what the frames hold or, if it is None, anything.
Window: TypeAlias = tuple[Symbols | None, ...]

_MOST_RUNS = 4


class ImpreciseError(Exception):
    """These views, or what is known of the counters, cannot show that the network is right."""


class Tally(NamedTuple):
    """A column is at least `least` or, if it is `exact`, just that."""

    column: int
    least: int
    exact: bool


class StackView(NamedTuple):
    """`context` is the situation in which the top was pushed, and `below` the kinds under it."""

    context: Hashable
    top: Symbols
    below: frozenset[int]
    windows: tuple[Window, ...]


class Stacks:
    """One stack, and others that follow it, by the summaries of pushdown reachability.

    A pop returns to any frame from which its context was entered. Each frame also keeps the
    entries that the followers put on while it was on top, so that stacks which rise and fall
    together are known to hold matching entries at every depth. `kept` entries stay in a window.
    """

    def __init__(self, followers: Sequence[Machine], kinds: Kinds, kept: int) -> None:
        self._kinds, self._kept = kinds, kept
        self._any_top = [[(), *((x,) for x in machine.entries("stack"))] for machine in followers]
        self._frames: dict[Hashable, dict[StackView, None]] = defaultdict(dict)
        self.grown: list[Hashable] = []  # contexts that have a new frame to return to
        self.start = StackView(None, (), frozenset(), (((),),) * len(followers))

    def next_out(self, view: StackView) -> list[Symbols]:
        return [view.top, *(window[-1] or () for window in view.windows)]

    def tallies(self, view: StackView) -> Iterator[Tally]:
        for column in dict.fromkeys(self._kinds.values()):
            on_top = sum(self._kinds[entry] == column for entry in view.top)
            yield Tally(column, on_top + (column in view.below), column not in view.below)

    def gains(self, view: StackView, change: Change) -> Counter[int]:
        return _gains(self._kinds, view.top, change)

    def after(
        self, view: StackView, changes: Sequence[Change], situation: Hashable
    ) -> Iterator[StackView]:
        (pop, push), *others = changes
        pops = pop and bool(view.top)
        for kept in self._uncovered(view) if pops and not push else [view]:
            for windows in product(*map(self._changed, kept.windows, others, self._any_top)):
                if push and not pops:
                    yield self._entered(kept._replace(windows=windows), push, situation)
                else:
                    yield kept._replace(top=push or kept.top, windows=windows)

    def frozen(self, view: StackView) -> StackView:
        """Less is kept of a stack that will never change again."""
        return view._replace(context=None, windows=tuple((None, w[-1]) for w in view.windows))

    def _uncovered(self, view: StackView) -> list[StackView]:
        return [
            frame._replace(windows=tuple(map(_joined, frame.windows, view.windows)))
            for frame in self._frames[view.context]
        ]

    def _changed(self, window: Window, change: Change, any_top: list[Symbols]) -> list[Window]:
        if change.pop and window[-1] != ():
            window = window[:-1]
        if change.push:
            window = (*window, change.push)
        if window in ((), (None,)):
            return [(None, top) for top in any_top]
        return [(None, *window[-self._kept :]) if len(window) > self._kept + 3 else window]

    def _entered(self, view: StackView, push: Symbols, situation: Hashable) -> StackView:
        below = view.below.union(self._kinds[entry] for entry in view.top if self._kinds)
        windows = tuple(window[-self._kept :] for window in view.windows)
        context = situation, push, below, windows
        frame = view._replace(windows=tuple(window[: -self._kept] for window in view.windows))
        if frame not in self._frames[context]:
            self._frames[context][frame] = None
            self.grown.append(context)
        return StackView(context, push, below, windows)


def _joined(stored: Window, window: Window) -> Window:
    return window if window[0] is None else stored + window


class QueueView(NamedTuple):
    """`runs` has the kind of each run of entries, from the front."""

    front: Symbols = ()
    runs: tuple[int, ...] = ()


class Queue:
    """A queue with a few runs of like entries, whose lengths the tallies hold."""

    start = QueueView()

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds

    def tallies(self, view: QueueView) -> Iterator[Tally]:
        for column in dict.fromkeys(self._kinds.values()):
            yield Tally(column, view.runs.count(column), column not in view.runs)

    def gains(self, view: QueueView, change: Change) -> Counter[int]:
        return _gains(self._kinds, view.front, change)

    def after(self, view: QueueView, change: Change) -> Iterator[QueueView]:
        for front, runs in self._popped(view) if change.pop and view.runs else [view]:
            if change.push and runs[-1:] != (self._kinds[change.push[0]],):
                runs = (*runs, self._kinds[change.push[0]])
            if len(runs) > _MOST_RUNS:
                raise ImpreciseError
            yield QueueView(front or change.push, runs)

    def _popped(self, view: QueueView) -> Iterator[QueueView]:
        for runs in (view.runs, view.runs[1:]):
            if runs:
                yield from (QueueView((x,), runs) for x, k in self._kinds.items() if k == runs[0])
            else:
                yield QueueView()


def _gains(kinds: Kinds, next_out: Symbols, change: Change) -> Counter[int]:
    gains: Counter[int] = Counter()
    if kinds:
        gains.update(kinds[entry] for entry in change.push)
        gains.subtract(kinds[entry] for entry in next_out if change.pop)
    return gains
