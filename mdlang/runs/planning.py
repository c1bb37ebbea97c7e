"""From a problem to the plan of a search: which priors compete, and from which networks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Literal

from mdlang.config.problem import Problem
from mdlang.errors import InputError, Place
from mdlang.interface.alignment import are_whole_words
from mdlang.language import load
from mdlang.network import OPEN_CODES, Code, Header, Network
from mdlang.parts import compose
from mdlang.search.plan import Plan, Prior, Steering, make_plan, start_genes
from mdlang.search.rewritings import Rewritings
from mdlang.specs.machine_task import MachineTask

# The shortest network, or the shortest proved one, with or without a start built from the task.
Aim = Literal["short", "proved", "proved unaided"]


def plan_for(problem: Problem, seed: int, aim: Aim = "short", own: Sequence[Prior] = ()) -> Plan:
    """The prior is open where there is no `[network]`, unless a resumed run has its `own`."""
    paths = [problem.folder / name for name in problem.search_settings.start]
    networks = [load(path) for path in paths]
    priors, starts = [*own] or _priors(problem, networks), []
    if aim != "short" and problem.open_network and not networks and not own:
        priors = [Prior(priors[0].code, problem.corpus.alphabet.readings[0])]
    for path, network in zip(paths, networks, strict=True):
        try:
            if network.reading != priors[0].reading:
                message = f"its outputs are {network.reading}, and the search's {priors[0].reading}"
                raise InputError(message, mend="make them agree, with [network] outputs")
            starts.append(start_genes(network, problem.corpus.alphabet, priors[0].code))
        except InputError as error:
            raise error.at(Place(str(path))) from None
    steering = None if aim == "short" else _steering(problem, priors[0], aim)
    settings, classes = problem.search_settings, problem.classes
    words = _rewritings(problem) if problem.learns_rules else None
    return make_plan(problem.corpus, priors, settings, seed, starts, classes, steering, words)


def _rewritings(problem: Problem) -> Rewritings | None:
    """Words that change their length or, unless the user has said when outputs come, any words."""
    settings, pairs = problem.corpus_settings, problem.pairs
    lag = settings.lag if isinstance(settings.lag, int) else None
    may_compete = lag is None and not settings.stream and are_whole_words([p for p, _ in pairs])
    if problem.corpus.alphabet.feed != "rewriting" and not may_compete:
        return None
    plain = tuple((pair.plain(), times) for pair, times in pairs if times)
    return Rewritings(plain, problem.has_spaced_results, lag)


def require_steerable(problem: Problem) -> None:
    if problem.task_settings is None:
        mend = "give a task file with a [task] section; `mdlang explain` can suggest one"
        raise InputError("--until-proved needs a specification to prove against", mend=mend)
    if problem.search_settings.strategy != "annealed":
        mend = "leave out [search] strategy"
        raise InputError("--until-proved works with the annealed strategy only", mend=mend)


def _steering(problem: Problem, prior: Prior, aim: Aim) -> Steering:
    from mdlang.building.lean import lean_network
    from mdlang.building.own import own_machine
    from mdlang.search.tables.finishing import shortest_writing

    settings, task, alphabet = problem.task_settings, problem.task, problem.corpus.alphabet
    assert settings and task
    if aim == "proved unaided" or problem.search_settings.frozen:
        return Steering(settings)
    takes_machines = prior.code.name == "parts" and prior.reading != "softmax"
    if takes_machines and isinstance(task, MachineTask) and not problem.search_settings.start:
        with suppress(InputError):  # the language cannot say it, or not within its limits
            parts, _ = shortest_writing(own_machine(task), Fraction(0), alphabet, prior.code)
            compose(parts, alphabet.stated(Header.of(None, prior.code, prior.reading)))
            return Steering(settings, written=True)
    with suppress(InputError):  # it is past the limits of the search
        if network := lean_network(task, prior.code, prior.reading):
            return Steering(settings, start_genes(network, alphabet, prior.code))
    return Steering(settings)


def _priors(problem: Problem, starts: Sequence[Network]) -> list[Prior]:
    """Softmax comes first where it competes with another reading."""
    alphabet, settings = problem.corpus.alphabet, problem.network_settings
    code = Code.named("parts") if problem.open_network else settings.over(None)
    if settings.outputs and settings.outputs not in alphabet.readings:
        message = f"[network] outputs cannot be {settings.outputs} for this corpus"
        raise InputError(message, mend="choose from: " + ", ".join(alphabet.readings))
    inherited = [start.reading for start in starts if start.reading in alphabet.readings]
    readings = [settings.outputs] if settings.outputs else inherited[:1]
    can_fit = problem.search_settings.strategy == "annealed" and alphabet.feed == "symbols"
    if not readings and can_fit and "softmax" in alphabet.readings:
        if problem.open_network:
            readings = ["softmax", "normalised"]
        elif problem.classes:
            readings = ["softmax"]
    if code.name in OPEN_CODES:
        code = replace(code, classes=problem.classes)
    return [Prior(code, reading) for reading in readings or alphabet.readings[:1]]
