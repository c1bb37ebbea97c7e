"""`explain`: guess, verify, and say what was found."""

from dataclasses import replace
from typing import NamedTuple

from mdlang.config.problem import Problem
from mdlang.config.reader import TaskLike, resolve
from mdlang.config.tasks import TaskSettings
from mdlang.errors import InputError
from mdlang.explanation import machines, numeric, sentences
from mdlang.explanation.behaviour import Behaviour
from mdlang.explanation.guesses import usual_tolerance
from mdlang.explanation.judging import Judge
from mdlang.explanation.regular.language import regular
from mdlang.explanation.rejection import of_rejection
from mdlang.explanation.result import Explanation, task_keys
from mdlang.explanation.rules.account import is_rewriting, of_rules
from mdlang.explanation.simplifying import (
    GUESSING_WORK,
    SAMPLED_STEPS,
    alphabet_of,
    can_be_guessed,
    simplified,
)
from mdlang.network import Network
from mdlang.parts import Composed, expanded, parts_of
from mdlang.verifier import Verdict
from mdlang.verifier.deadline import Deadline

_STEPS_A_SECOND = 100_000
_FEWEST_STEPS = 40_000
_WORDING_TO_GUESSING = 5


class Effort(NamedTuple):
    """`guessing` is the work for each line of guesses; units are described on `steps` steps."""

    deadline: Deadline
    guessing: int = GUESSING_WORK
    steps: int = SAMPLED_STEPS

    @property
    def wording(self) -> int:
        """The work for each search for constraints, whose steps are far cheaper."""
        return _WORDING_TO_GUESSING * self.guessing


def explain(
    network: Network,
    task: TaskLike | None = None,
    *,
    tolerance: float | None = None,
    seconds: float = 20.0,
    **settings: object,
) -> Explanation:
    """Say which language or function a network computes, and verify that within about `seconds`.

    The guess comes from the network alone. A task or corpus, read with these `settings`, gives
    the words on which the units of a word list's network are described.
    """
    if tolerance is not None and not 0 < tolerance < 1:
        raise InputError("the tolerance must be above 0 and below 1")
    if not seconds > 0:
        raise InputError("the time limit must be above 0 seconds")
    effort = Effort(Deadline.after(seconds))
    return explained(network, resolve(task, network, **settings), effort, tolerance)


def explained(
    network: Network,
    problem: Problem,
    effort: Effort,
    tolerance: float | None = None,
    verdict: Verdict | None = None,
) -> Explanation:
    """`verdict` is the network's on the problem's own task, which a guess may turn out to be."""
    alphabet, told = alphabet_of(network, problem), None
    if is_rewriting(alphabet, problem):
        tolerance = float(tolerance or usual_tolerance(alphabet))
        return of_rules(network, problem, alphabet, tolerance, effort.deadline)
    if not isinstance(network, Composed):
        return _guessed(network, problem, effort, tolerance, verdict)
    if can_be_guessed(problem, alphabet):
        deadline, work = effort.deadline.share(0.8), effort.wording
        told = machines.of_finite_machines(network, alphabet, tolerance, deadline, work)
    told = told or _guessed(network, problem, effort, tolerance, verdict)
    # A machine as it is written says more than an automaton that it soon leaves.
    is_vague = told.kind == "none" or (told.kind == "automaton" and told.verdict == "refuted")
    if network.parts.machines and is_vague:
        told = machines.as_written(told, network, alphabet)
    return machines.with_parts(told, network, alphabet)


def _guessed(
    network: Network,
    problem: Problem,
    effort: Effort,
    tolerance: float | None,
    verdict: Verdict | None,
) -> Explanation:
    alphabet, ruled = alphabet_of(network, problem), machines.without_exceptions(network)
    tolerance = float(tolerance or usual_tolerance(alphabet))
    verdict = verdict if ruled is network else None
    settled = (problem.task_settings, verdict) if problem.task_settings and verdict else None
    judge, judged = Judge(ruled, tolerance, effort.deadline.share(0.9), settled), None
    if can_be_guessed(problem, alphabet):
        judged = judge.best(Behaviour(ruled, alphabet, judge.deadline, effort.guessing))
    why = "there is no pattern to verify" if judge.deadline.left else "time ran out"
    steps = min(effort.steps, max(_FEWEST_STEPS, round(effort.deadline.left * _STEPS_A_SECOND)))
    if judged and judged.has_the_chances and network.reading != "softmax":
        steps = 0  # its units are the automaton's wiring, and no graded preferences
    plain = simplified(network, problem, judged.guess if judged else None, steps)
    vague = sentences.vague_answer(plain.units, alphabet)
    base = Explanation(
        "none", "unknown", vague, (why,), plain.network, tolerance, units=plain.units
    )
    if alphabet.numeric:
        return _of_numbers(base, network, problem, judge)
    is_unguessed = judged is None and alphabet.recognises and can_be_guessed(problem, alphabet)
    if is_unguessed and (rejection := of_rejection(judge, alphabet)):
        return replace(
            _with_verdict(base, None, rejection[1]), kind="automaton", answer=rejection[0]
        )
    if judged is None or (plain.units and judged.guess.allows_anything and judged.loosely):
        return base
    guess, language = judged.guess, None
    if guess.automaton:
        language = regular(guess.automaton, alphabet, parts_of(network).classes, effort.wording)
        base = machines.with_automaton(base, language)
    answer = sentences.answer(judged, language, alphabet)
    if plain.units and (guess.allows_anything or any(unit.is_harmony for unit in plain.units)):
        answer += f" {sentences.gist(plain.units)}"
    return replace(
        _with_verdict(base, guess.settings, judged.verdict, judged.loosely),
        kind=guess.kind,
        answer=answer,
        pattern=guess.pattern.text if guess.pattern else None,
        up_to=judged.up_to,
    )


def _of_numbers(base: Explanation, network: Network, problem: Problem, judge: Judge) -> Explanation:
    alphabet = alphabet_of(network, problem)
    if len(base.simplified.edges) <= numeric.MOST_EDGES and not parts_of(network).machines:
        program = numeric.program_of(expanded(network), problem, judge.deadline)
        base = replace(
            base,
            kind="program",
            verdict="checked" if program.bound else "unknown",
            answer=sentences.program_answer(program),
            grounds=(sentences.program_grounds(program),),
            bound=program.bound,
            program=program.text,
        )
    found = numeric.arithmetic_of(judge, alphabet) if alphabet.feed == "expression" else []
    if not found:
        return base
    told = _with_verdict(base, *found[-1])
    wider = tuple(sentences.wider_fault(verdict) for _, verdict in found[:-1])
    answer = sentences.arithmetic_answer(*found[-1])
    return replace(told, kind="program", answer=answer, grounds=told.grounds + wider)


def _with_verdict(
    base: Explanation,
    settings: TaskSettings | None,
    verdict: Verdict,
    loosely: Verdict | None = None,
) -> Explanation:
    return replace(
        base,
        verdict=sentences.word_of(verdict),
        grounds=tuple(sentences.grounds(verdict, loosely)),
        bound=verdict.bound,
        counterexample=verdict.counterexample,
        task=task_keys(settings) if settings else None,
    )
