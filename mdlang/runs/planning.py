"""From a problem to the plan of a search: which priors compete, and from which networks."""

from collections.abc import Sequence
from dataclasses import replace

from mdlang.config.problem import Problem
from mdlang.errors import InputError, Place
from mdlang.language import load
from mdlang.network import Code, Network
from mdlang.search.plan import FEW_OUTPUTS, Plan, Prior, make_plan, start_genes


def is_open(problem: Problem) -> bool:
    """Whether the choice of the prior is left to the search."""
    return problem.task_settings is None and problem.open_network


def plan_for(problem: Problem, seed: int, open_prior: bool) -> Plan:
    paths = [problem.folder / name for name in problem.search_settings.start]
    networks = [load(path) for path in paths]
    priors, starts = _priors(problem, networks, open_prior), []
    for path, network in zip(paths, networks, strict=True):
        try:
            if network.reading != priors[0].reading:
                message = f"its outputs are {network.reading}, and the search's {priors[0].reading}"
                raise InputError(message, mend="make them agree, with [network] outputs")
            starts.append(start_genes(network, problem.corpus.alphabet, priors[0].code))
        except InputError as error:
            raise error.at(Place(str(path))) from None
    return make_plan(problem.corpus, priors, problem.search_settings, seed, starts, problem.classes)


def _priors(problem: Problem, starts: Sequence[Network], open_prior: bool) -> list[Prior]:
    """Softmax comes first where it competes with another reading."""
    alphabet, settings = problem.corpus.alphabet, problem.network_settings
    code = Code.named("compact") if open_prior else settings.over(None)
    if settings.outputs and settings.outputs not in alphabet.readings:
        message = f"[network] outputs cannot be {settings.outputs} for this corpus"
        raise InputError(message, mend="choose from: " + ", ".join(alphabet.readings))
    inherited = [start.reading for start in starts if start.reading in alphabet.readings]
    readings = [settings.outputs] if settings.outputs else inherited[:1]
    can_fit = problem.search_settings.strategy == "annealed" and alphabet.feed == "symbols"
    if not readings and can_fit and "softmax" in alphabet.readings:
        # A chance of 0 suits a small formal language, and fails on the next real word.
        is_natural = alphabet.predicts and len(alphabet.outputs) > FEW_OUTPUTS
        if problem.classes or (open_prior and is_natural):
            readings = ["softmax"]
        elif open_prior:
            readings = ["softmax", "normalised"]
    if code.name == "compact":
        code = replace(code, classes=problem.classes)
    return [Prior(code, reading) for reading in readings or alphabet.readings[:1]]
