"""What a run reports, on the way and at the end."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mdlang.network import Network
from mdlang.scoring.marking import Accuracy
from mdlang.scoring.ranking import BitsAStep

if TYPE_CHECKING:
    from mdlang.verifier import Verdict


@dataclass(frozen=True)
class Scored:
    network: Network
    model_bits: int
    data_bits: float

    @property
    def total_bits(self) -> float:
        return self.model_bits + self.data_bits


@dataclass(frozen=True)
class Progress:
    """`searching` is false while `waiting_for` is "start", "compiler" or a cluster's "workers"."""

    searching: bool
    seconds: float
    candidates: int
    best: Scored | None
    waiting_for: str | None = None
    proved: bool = False  # whether `best` is, in a search until proved
    cpu_seconds: float = 0.0  # that the workers spent on the candidates so far


@dataclass(frozen=True)
class Result(Scored):
    """The best network, confirmed in exact arithmetic.

    The same task and `seed` with `candidates` as the budget give the same result. `stopped` is
    "target", "candidates", "time", "generations", "settled" or "interrupted". `cpu_seconds` is what
    the workers spent on those candidates. `verdict` is None where the task is not known.
    `bits_a_step` sets it beside the n-grams, and `warnings` say what to try if it is poor.

    `steered` says that the specification steered the search, and `built` that the network descends
    from one built from it. `unconstrained` is then the network of fewest total bits.
    `notes` begin with how the corpus was read.
    """

    seed: int
    candidates: int
    seconds: float
    cpu_seconds: float
    stopped: str
    front: tuple[Scored, ...]
    folder: Path | None
    verdict: "Verdict | None" = None
    bits_a_step: BitsAStep | None = None
    warnings: tuple[str, ...] = ()
    steered: bool = False
    built: bool = False
    unconstrained: Scored | None = None
    notes: tuple[str, ...] = ()
    accuracy: Accuracy | None = None  # where there are targets


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after the run was saved. `result` is None if no network had been found."""

    def __init__(self, result: Result | None) -> None:
        super().__init__()
        self.result = result
