"""Turning a search's state into networks, files and a result."""

import math
import shlex
from collections.abc import Sequence
from functools import cache

from mdlang.config.problem import Problem
from mdlang.language import to_text
from mdlang.runs.choice import choose
from mdlang.runs.folder import FORMAT, UNCONSTRAINED, Checkpoint, Identity, RunFolder, versions
from mdlang.runs.result import Progress, Result, Scored
from mdlang.search.confirmation import confirms
from mdlang.search.driver import Search
from mdlang.search.plan import Plan
from mdlang.search.state import Found, Standing, pareto

_CHECKPOINT_SECONDS = 5.0
# Tree nodes that may be computed exactly to confirm the front: on the way, and at the end.
_HURRIED_EFFORT, _FINAL_EFFORT = 3_000, 200_000


class Recorder:
    def __init__(self, problem: Problem, plan: Plan, folder: RunFolder | None) -> None:
        self._problem, self._plan, self._folder = problem, plan, folder
        self.identity = Identity.of(plan)
        self._versions = versions()
        self._confirmed: dict[Found, bool] = {}
        self._saved_at = -math.inf
        self._saved: tuple[Found | None, ...] = (None, None)
        self._scored = cache(self._to_scored)

    def _to_scored(self, found: Found) -> Scored:
        network = self._plan.readable(found, self._problem.task_line)
        return Scored(network, found.model_bits, found.data_bits)

    def progress(self, search: Search) -> Progress:
        latest = search.state.latest
        found = choose(self._plan, latest).found
        best = self._scored(found) if found else None
        state = search.started, search.seconds, latest.candidates
        is_proved = latest.proved is not None
        return Progress(*state, best, search.waiting_for, is_proved, latest.cpu_seconds)

    def save_if_due(self, search: Search) -> None:
        overdue = search.seconds - self._saved_at > _CHECKPOINT_SECONDS
        latest = search.state.latest
        if self._folder and (overdue or (latest.best, latest.findings.chosen) != self._saved):
            self._save(search, self._folder, None)
            if overdue:
                self._saved_at = search.seconds
                self._write_front(self._folder, self._front(latest, final=False))

    def finish(self, search: Search, stopped: str) -> Result | None:
        latest = search.state.latest
        if self._folder:
            self._save(search, self._folder, stopped)
        choice = choose(self._plan, latest)
        if choice.found is None:
            return None
        front = self._front(latest, final=stopped != "interrupted")
        if self._folder:
            self._write_front(self._folder, front)
        best, other = self._scored(choice.found), choice.unconstrained
        return Result(
            best.network,
            best.model_bits,
            best.data_bits,
            self._plan.seed,
            latest.candidates,
            latest.seconds,
            latest.cpu_seconds,
            stopped,
            tuple(map(self._scored, front)),
            self._folder.path if self._folder else None,
            steered=self._plan.steering is not None,
            built=choice.built,
            unconstrained=self._scored(other) if other else None,
            notes=choice.notes,
        )

    def replay(self, candidates: int) -> str:
        name, seed = shlex.join([self._problem.name, *self._problem.flags]), self._plan.seed
        if steering := self._plan.steering:
            name += " --until-proved" if steering.is_aided else " --until-proved --unaided"
        return f"mdlang evolve {name} --seed {seed} --candidates {candidates}"

    def _front(self, standing: Standing, final: bool) -> tuple[Found, ...]:
        """The front's confirmed networks; on a large corpus, those of fewest total bits."""
        ranked = sorted(standing.front, key=lambda found: found.total_bits)
        count = (_FINAL_EFFORT if final else _HURRIED_EFFORT) // len(self._plan.tree)
        ranked = ranked[:count] if final else ranked
        for found in [found for found in ranked if found not in self._confirmed][:count]:
            self._confirmed[found] = found == standing.best or confirms(self._plan, found)
        best = [standing.best] if standing.best else []
        return pareto([*best, *(found for found in ranked if self._confirmed.get(found))])

    def _text(self, found: Found, origin: str, notes: Sequence[str] = ()) -> str:
        bits = (
            f"{found.model_bits} model + {found.data_bits:.2f} data = {found.total_bits:.2f} bits"
        )
        return to_text(self._scored(found).network, [origin, bits, *notes])

    def _write_front(self, folder: RunFolder, front: tuple[Found, ...]) -> None:
        origin = "Evolved: the best network of its size in this run."
        folder.write_front({found.model_bits: self._text(found, origin) for found in front})

    def _save(self, search: Search, folder: RunFolder, stopped: str | None) -> None:
        latest, problem = search.state.latest, self._problem
        folder.write_checkpoint(Checkpoint(self.identity, search.budget, search.state))
        choice = choose(self._plan, latest)
        if choice.found:
            how = "Built from the task, then shortened" if choice.built else "Evolved"
            origin = f"{how}: {self.replay(choice.log[-1].candidates)}"
            folder.write("best.mdl", self._text(choice.found, origin, choice.reasons))
        if choice.unconstrained:
            origin = f"Evolved from the corpus alone: {self.replay(latest.log[-1].candidates)}"
            folder.write(UNCONSTRAINED, self._text(choice.unconstrained, origin))
        else:
            folder.remove(UNCONSTRAINED)
        self._saved = latest.best, latest.findings.chosen
        folder.write_log(choice.log)
        folder.write_summary(
            {
                "format": FORMAT,
                "versions": self._versions,
                "task": problem.task_settings,
                "corpus": problem.corpus_settings,
                "corpus_sha256": self.identity.corpus_sha256,
                "code": self.identity.code,
                "search": self._plan.settings,
                "seed": self._plan.seed,
                "budget": search.budget,
                "stopped": stopped,
                **({"steered": True, "built": choice.built} if self._plan.steering else {}),
                "candidates": latest.candidates,
                "seconds": latest.seconds,
                "replay": self.replay(latest.candidates),
            }
        )
