"""The plain data that a search consists of. A checkpoint is these values and nothing else."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from mdlang.search.genes import Genes

# What an island of the default strategy does. One that is `proposed` goes on as `annealed`.
Method = Literal["annealed", "proposed", "fitted"]


class Bits(Struct, frozen=True):
    model_bits: int
    data_bits: float

    @property
    def total_bits(self) -> float:
        return self.model_bits + self.data_bits


class Found(Bits, frozen=True, omit_defaults=True):
    genes: Genes
    prior: int = 0  # its place among the plan's

    def beats(self, other: "Found | None") -> bool:
        return other is None or self.total_bits < other.total_bits - 1e-9


def pareto(networks: Iterable[Found]) -> tuple[Found, ...]:
    """Those that no other beats in both model and data bits, smallest first."""
    front: list[Found] = []
    for found in sorted(networks, key=lambda found: (found.model_bits, found.data_bits)):
        if not front or found.data_bits < front[-1].data_bits - 1e-9:
            front.append(found)
    return tuple(front)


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


class Epoch(Struct, frozen=True):
    """`length` candidates on one island, after `offset` candidates in the run's own order."""

    number: int
    offset: int
    length: int
    island: Island
    best: Found | None = None
    immigrants: bytes = b""


class Cut(NamedTuple):
    """What may end an epoch early. It shortens the walk, and never steers it."""

    candidates: int | None = None  # in the run as a whole
    deadline: float | None = None
    target: float | None = None
    clock: str = "monotonic"  # the function of `time` that the deadline is by


class Outcome(Struct, frozen=True):
    """`best` is confirmed in exact arithmetic, and beats the epoch's; `front` is not confirmed."""

    candidates: int
    island: Island
    emigrants: bytes
    best: Found | None
    front: tuple[Found, ...]
    cpu_seconds: float


class Improvement(Bits, frozen=True):
    seconds: float
    candidates: int


class Standing(Struct, frozen=True):
    """What a run has to show."""

    candidates: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    best: Found | None = None
    front: tuple[Found, ...] = ()
    log: tuple[Improvement, ...] = ()

    def after(self, outcome: Outcome, seconds: float) -> "Standing":
        candidates, best, log = self.candidates + outcome.candidates, self.best, self.log
        if outcome.best and outcome.best.beats(best):
            best = outcome.best
            log += (Improvement(best.model_bits, best.data_bits, seconds, candidates),)
        front = pareto(self.front + outcome.front)
        cpu_seconds = self.cpu_seconds + outcome.cpu_seconds
        return Standing(candidates, seconds, cpu_seconds, best, front, log)


class SearchState(Struct, frozen=True):
    """`settled` counts whole epochs, and the search goes on from it with the epochs in `queue`.

    `latest` may also count the beginning of the next epoch, where a run was stopped inside it.
    """

    queue: tuple[Epoch, ...]
    settled: Standing = Standing()
    latest: Standing = Standing()
    migrants: bytes = b""  # from the island that came back last, bound for the next
    leader: Method = "annealed"  # the method that found the best network
