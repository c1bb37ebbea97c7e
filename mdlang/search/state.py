"""The plain data that a search consists of. A checkpoint is these values and nothing else."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from mdlang.search.genes import Genes

# What an island of the default strategy does. A `polished` one is later `annealed`.
Method = Literal[
    "machines", "proposed", "polished", "annealed", "fitted", "steered", "refereed", "written"
]
_DEMANDED_STEPS, _DEAD_ENDS = 4_000, 64


class Bits(Struct, frozen=True):
    model_bits: int
    data_bits: float

    @property
    def total_bits(self) -> float:
        return self.model_bits + self.data_bits


class Found(Bits, frozen=True, omit_defaults=True):
    """A network of plain units has `genes`; one with parts or a long weight has its `text`."""

    genes: Genes
    prior: int = 0  # its place among the plan's
    text: str = ""
    table: bytes = b""  # of an annealed machine, so that other islands need not parse its text

    def beats(self, other: "Found | None") -> bool:
        return other is None or self.total_bits < other.total_bits - 1e-9


def pareto(networks: Iterable[Found]) -> tuple[Found, ...]:
    """Those that no other beats in both model and data bits, smallest first."""
    front: list[Found] = []
    for found in sorted(networks, key=lambda found: (found.model_bits, found.data_bits)):
        if not front or found.data_bits < front[-1].data_bits - 1e-9:
            front.append(found)
    return tuple(front)


class Entrant(Struct, frozen=True):
    """A network that the verifier has judged. `right_for` counts the steps before a known fault."""

    found: Found
    built: bool  # whether it descends from the network that was built from the task's machine
    proved: bool = False
    right_for: int | None = None

    @property
    def rank(self) -> tuple[bool, float, float]:
        reach = math.inf if self.right_for is None else self.right_for
        return self.proved, reach, -self.found.total_bits


class Findings(Struct, frozen=True, omit_defaults=True):
    """What steered islands have learned from the verifier.

    `dead_ends` are the totals of networks that were neither proved nor given a demand to meet.
    """

    leader: Entrant | None = None
    counterexamples: tuple[tuple[int, ...], ...] = ()
    dead_ends: tuple[float, ...] = ()

    @property
    def chosen(self) -> Found | None:
        return self.leader.found if self.leader else None

    def and_then(self, more: "Findings") -> "Findings":
        """Old counterexamples go, where they would slow the scorer."""
        inputs = [*dict.fromkeys(self.counterexamples + more.counterexamples)]
        while sum(map(len, inputs)) > _DEMANDED_STEPS:
            del inputs[0]
        entrants = filter(None, (self.leader, more.leader))
        return Findings(
            max(entrants, key=lambda entrant: entrant.rank, default=None),
            tuple(inputs),
            (self.dead_ends + more.dead_ends)[-_DEAD_ENDS:],
        )


class Island(Struct, frozen=True):
    """What a strategy carries from one epoch to the next. A new island has nothing."""

    age: int = 0  # in epochs
    # Annealing: where the walk stands, the fewest bits it has had, and the cycles since then.
    current: Found | None = None
    record: float = 0.0
    stale: int = 0
    # The genetic algorithm: compressed rows of genes, fittest first.
    population: bytes = b""
    method: Method = "annealed"
    prior: int = 0
    built: bool = False  # whether it descends, or is to, from the network built from the task
    proposer: str = ""  # its name among `PROPOSERS`
    tables: tuple[bytes, ...] = ()  # the best machines so far, compressed


class Epoch(Struct, frozen=True):
    """`length` candidates on one island, after `offset` candidates in the run's own order."""

    number: int
    offset: int
    length: int
    island: Island
    best: Found | None = None
    immigrants: bytes = b""
    findings: Findings | None = None  # for an island that consults the verifier


class Cut(NamedTuple):
    """What may end an epoch early. It shortens the walk, and never steers it."""

    candidates: int | None = None  # in the run as a whole
    deadline: float | None = None
    target: float | None = None
    clock: str = "monotonic"  # the function of `time` that the deadline is by


class Outcome(Struct, frozen=True):
    """`best` is confirmed in exact arithmetic, and beats the epoch's; `front` is not confirmed."""

    candidates: int
    island: Island | None  # none where it has no more to do
    emigrants: bytes
    best: Found | None
    front: tuple[Found, ...]
    cpu_seconds: float
    findings: Findings = Findings()


class Improvement(Bits, frozen=True):
    seconds: float
    candidates: int


class Standing(Struct, frozen=True):
    """What a run has to show. `best`, `front` and `log` owe nothing to the task."""

    candidates: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    best: Found | None = None
    front: tuple[Found, ...] = ()
    log: tuple[Improvement, ...] = ()
    findings: Findings = Findings()
    findings_log: tuple[Improvement, ...] = ()  # each new leader

    @property
    def proved(self) -> Found | None:
        leader = self.findings.leader
        return leader.found if leader and leader.proved else None

    def after(self, outcome: Outcome, seconds: float) -> "Standing":
        candidates, best, log = self.candidates + outcome.candidates, self.best, self.log
        if outcome.best and outcome.best.beats(best):
            best = outcome.best
            log += (Improvement(best.model_bits, best.data_bits, seconds, candidates),)
        front = pareto(self.front + outcome.front)
        cpu_seconds = self.cpu_seconds + outcome.cpu_seconds
        findings, news = self.findings.and_then(outcome.findings), self.findings_log
        if (found := findings.chosen) and found != self.findings.chosen:
            news += (Improvement(found.model_bits, found.data_bits, seconds, candidates),)
        return Standing(candidates, seconds, cpu_seconds, best, front, log, findings, news)


class SearchState(Struct, frozen=True):
    """`settled` counts whole epochs, and the search goes on from it with the epochs in `queue`.

    `latest` may also count the beginning of the next epoch, where a run was stopped inside it.
    """

    queue: tuple[Epoch, ...]
    settled: Standing = Standing()
    latest: Standing = Standing()
    migrants: bytes = b""  # from the island that came back last, bound for the next
    leader: Method = "annealed"  # the method that found the best network
