"""`evolve`: plan, search, then judge and report."""

import math
import os
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import loky
import msgspec

from mdlang.arguments import whole
from mdlang.config.problem import Problem
from mdlang.config.reader import TaskLike, resolve
from mdlang.corpus.data import Corpus
from mdlang.errors import InputError, Place
from mdlang.runs.advice import advice
from mdlang.runs.folder import Identity, RunFolder
from mdlang.runs.planning import Aim, plan_for, require_steerable
from mdlang.runs.recorder import Recorder
from mdlang.runs.result import Interrupted, Progress, Result
from mdlang.runs.signals import terminate_as_interrupt
from mdlang.scoring.marking import marked
from mdlang.scoring.ranking import Ranking
from mdlang.search import schedule
from mdlang.search.driver import Budget, Search
from mdlang.search.plan import Plan, Prior
from mdlang.search.state import Standing
from mdlang.search.workers import ClusterWorkers, LocalWorkers, Workers

_IDLE_SECONDS = 1.0
_TIMED_VERDICT_SECONDS, _VERDICT_SECONDS, _KNOWN_PROOF_SECONDS = 1.0, 5.0, 300.0


def evolve(
    task: TaskLike,
    *,
    out: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    workers: int | None = None,
    seconds: float | None = None,
    candidates: int | None = None,
    target: float | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    progress: Callable[[Progress], None] | None = None,
    until_proved: bool = False,
    unaided: bool = False,
    began: float | None = None,
    **settings: object,
) -> Result:
    """Search for the network of least description length, on all cores.

    It stops at the first of `seconds`, `candidates` and `target` total bits, or else by itself.
    With `out` it keeps a run folder, and `resume` goes on from that, with its seed and budget
    unless they are given. The seed of a new run is 1 by default. `scheduler` is a Dask address.
    Any key of `[corpus]`, `[network]` or `[search]` may be given as a keyword.

    With `until_proved` the task's specification steers it to the shortest network that the verifier
    proves. One start is then built from the task's machine, unless it is to be `unaided`.

    `seconds` count from this call, or from the `time.monotonic()` at which the work `began`.
    """
    began = began or time.monotonic()
    seed, workers = whole(seed, "seed"), whole(workers, "workers")
    candidates = whole(candidates, "candidates")
    for name, amount in (("time", seconds), ("candidates", candidates), ("workers", workers)):
        if amount is not None and not 0 < amount < math.inf:
            raise InputError(f"the {name} must be above 0, not {amount}")
    if target is not None and not math.isfinite(target):
        raise InputError(f"the target must be a number of bits, not {target}")
    if seed is not None and not 0 <= seed < 2**63:
        raise InputError("the seed must be from 0 to 2**63 - 1")
    if resume and out is None:
        raise InputError("resuming needs the run's folder", mend="give it as `out`")
    problem, budget = resolve(task, **settings), Budget(seconds, candidates, target)
    if unaided and not until_proved:
        raise InputError("--unaided is a way of --until-proved", mend="give both, or neither")
    aim: Aim = "proved unaided" if unaided else "proved" if until_proved else "short"
    if until_proved:
        require_steerable(problem)
    problem.check_files()
    folder = None if out is None else RunFolder(Path(out))
    first_seed = 1 if seed is None else seed
    # A new run is planned first, so that a fault in its settings leaves no folder behind.
    plan = None if resume else plan_for(problem, first_seed, aim)
    with terminate_as_interrupt(), folder.claimed(resume) if folder else nullcontext():
        saved = folder.read() if folder and resume else None
        if saved:
            problem, plan = _planned_again(problem, seed, aim, saved.identity)
        assert plan
        recorder = Recorder(problem, plan, folder)
        if saved and (changes := list(recorder.identity.changes_from(saved.identity))):
            message = "cannot resume, since these have changed: " + "; ".join(changes)
            raise InputError(message, Place(str(out)), "undo that, or name a new folder with --out")
        if saved and budget == Budget():
            budget = saved.budget
        ranking = cache(lambda: Ranking(problem.corpus, _held_out(problem)))
        with closing(_workers(plan, workers, scheduler)) as pool:
            search = Search(
                plan, saved.state if saved else schedule.begin(plan), budget, pool, began
            )
            _run(search, recorder, progress, [ranking, _load_report] if folder else [ranking])
        try:
            return _conclude(problem, search, recorder, folder, ranking())
        except KeyboardInterrupt:
            raise Interrupted(recorder.finish(search, "interrupted")) from None


def _planned_again(
    problem: Problem, seed: int | None, aim: Aim, old: Identity
) -> tuple[Problem, Plan]:
    """With the run's own seed, steering and prior, where no others are asked for."""
    if old.steering and aim == "short":
        require_steerable(problem)
        aim = "proved" if old.steering.is_aided else "proved unaided"
    problem = replace(problem, is_aligned=old.code.name != "parts")
    own = old.priors if problem.open_network else ()
    if problem.open_network and not old.priors:
        # It began with a closed prior, and so with no lag.
        problem = problem.with_corpus(lag=0)
        own = (Prior(old.code, problem.corpus.alphabet.readings[0]),)
    seed = old.seed if seed is None else seed
    plan = plan_for(problem, seed, aim, own)
    if plan.tree.alphabet.answers and Identity.of(plan).corpus_sha256 != old.corpus_sha256:
        problem = problem.with_corpus(precision="shared")  # as formats 1 and 2 kept targets
        plan = plan_for(problem, seed, aim, own)
    return problem, plan


def _workers(plan: Plan, count: int | None, scheduler: str | None) -> Workers:
    packed = msgspec.msgpack.encode(plan)
    if scheduler:
        return ClusterWorkers(packed, scheduler)
    return LocalWorkers(packed, min(count or loky.cpu_count(), schedule.islands(plan)))


def _load_report() -> None:
    from mdlang.report import page_template

    page_template()


def _run(
    search: Search,
    recorder: Recorder,
    progress: Callable[[Progress], None] | None,
    chores: list[Callable[[], object]],
) -> None:
    """`chores` prepare the conclusion, and are done while the workers are busy."""
    try:
        recorder.save_if_due(search)
        for _ in search:
            recorder.save_if_due(search)
            if progress:
                progress(recorder.progress(search))
            if chores and (search.budget.seconds or search.seconds > _IDLE_SECONDS):
                chores.pop()()
    except KeyboardInterrupt:
        raise Interrupted(recorder.finish(search, "interrupted")) from None


def _conclude(
    problem: Problem, search: Search, recorder: Recorder, folder: RunFolder | None, ranking: Ranking
) -> Result:
    result = recorder.finish(search, str(search.reason))
    if result is None:
        raise InputError(
            "no network gave every step of the corpus a chance above 0", mend="search for longer"
        )
    notes = problem.notes
    if result.network.header.inputs == "rewriting":  # it has inputs and outputs of its own
        problem = resolve(problem, result.network)
    if problem.task:
        from mdlang.verifier import verify

        seconds = _TIMED_VERDICT_SECONDS if search.reason == "time" else _VERDICT_SECONDS
        seconds = _KNOWN_PROOF_SECONDS if search.state.latest.proved else seconds
        verdict = verify(result.network, problem, prove=True, seconds=seconds)
        if result.steered and verdict.verdict != "proved":
            verdict = replace(verdict, advice="go on with --resume and a larger --time")
        result = replace(result, verdict=verdict)
    corpus = problem.corpus
    accuracy = marked(result.network, corpus, _held_out(problem), problem.held_out_unscorable)
    result = replace(result, bits_a_step=ranking.of(result.network), accuracy=accuracy)
    result = replace(result, warnings=tuple(advice(result, search.state.latest, corpus.alphabet)))
    if folder:
        page = _report(problem, result, search.state.latest, recorder.replay(result.candidates))
        folder.write("report.html", page)
    return replace(result, seconds=search.seconds, notes=(*notes, *result.notes))


def _held_out(problem: Problem) -> Corpus | None:
    """A task's own sample may be refused for its size, which is no reason to lose a search."""
    with suppress(InputError):
        return problem.held_out
    return None


def _report(problem: Problem, result: Result, standing: Standing, replay: str) -> str:
    from mdlang.report import report_html

    log = standing.findings_log if result.steered else standing.log
    return report_html(
        network=result.network,
        problem=problem,
        steered=result.steered,
        bits_a_step=result.bits_a_step,
        accuracy=result.accuracy,
        notes=(*result.warnings, *result.notes),
        data_bits=result.data_bits,
        progress=[
            *((entry.seconds, entry.candidates, entry.total_bits) for entry in log),
            (result.seconds, result.candidates, result.total_bits),
        ],
        front=[(each.network, each.model_bits, each.data_bits) for each in result.front],
        verdict=result.verdict,
        facts={
            "Replay": replay,
            "Search": f"{problem.search_settings.strategy}, {result.seconds:.1f} s",
            "Stopped": result.stopped,
        },
    )
