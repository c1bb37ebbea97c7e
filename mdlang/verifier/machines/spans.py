"""Where counters only add up to a value, a few of their settings stand for all that they span."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import cast

from flint import fmpz_mat

from mdlang.machines.machine import Configuration
from mdlang.parts.split import Held
from mdlang.specs.machine_task import MachineTask, compared
from mdlang.verifier.claim import Claim


def only_adds(claim: Claim) -> bool:
    """Whether no guard reads a counter, and the network's value is affine in them."""
    task, split = claim.task, claim.split
    if not (claim.numeric and split.machines and isinstance(task, MachineTask)):
        return False
    guards = (guard for machine in (task.machine, *split.machines) for guard in machine.guards)
    return split.is_affine and not split.free.remembered and not compared(guards)


class Spans:
    """Any later error is then affine in the counters, so it is 0 in the hull of where it is 0."""

    def __init__(self) -> None:
        self._rows: dict[Hashable, list[Sequence[int]]] = defaultdict(list)

    def is_new(self, state: Hashable, held: Held) -> bool:
        """Whether the counters are outside the affine hull of those seen with the same rest."""
        every = [cast(Configuration, state), *(held or ())]
        rows = self._rows[tuple(at._replace(counters=()) for at in every)]
        row = [1, *(counter for at in every for counter in at.counters)]
        if fmpz_mat([*rows, row]).rank() == len(rows):
            return False
        rows.append(row)
        return True
