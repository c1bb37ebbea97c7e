"""`verify`: its arguments, and what the network is held to."""

import os
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from mdlang import limits
from mdlang.arguments import require_network, whole
from mdlang.config.reader import TaskLike, resolve
from mdlang.errors import InputError, Place
from mdlang.interface.feeds import alphabet_for
from mdlang.language.header import directive_text
from mdlang.network import Network, TaskLine
from mdlang.specs.task import as_written
from mdlang.tables import printable
from mdlang.verifier.claim import Claim
from mdlang.verifier.deadline import Deadline
from mdlang.verifier.driver import Verification
from mdlang.verifier.verdict import Verdict

_LONGEST_DRAWN = 2_000


def verify(
    network: Network,
    task: TaskLike | None = None,
    *,
    bound: int | None = None,
    tolerance: float | None = None,
    prove: bool = False,
    seconds: float = 60.0,
    work: int | None = None,
    against: Callable[[Any], Any] | None = None,
    inputs: object = None,
) -> Verdict:
    """Check a network on every valid input of up to `bound` steps, or `prove` it for all.

    Without a bound, the check goes as far as a fixed amount of work takes it. It returns within
    about `seconds`, with the verdict `unknown` if that was not enough. A limit on `work`, of
    which a second holds about 10,000 units, replaces that on time and gives a repeatable verdict.

    `against` a function in place of a task, it is only tested, on steps drawn from `inputs`.
    """
    if tolerance is not None and not 0 <= tolerance < 1:
        raise InputError("the tolerance must be at least 0 and below 1")
    bound = whole(bound, "bound")
    if bound is not None and bound < 1:
        raise InputError("the bound must be at least 1 step")
    if not seconds > 0:
        raise InputError("the time limit must be above 0 seconds")
    work = whole(work, "work")
    if work is not None and work < 1:
        raise InputError("the limit on work must be at least 1")
    deadline = Deadline.after_work(work) if work else Deadline.after(seconds)
    require_network(network)
    if against is not None:
        if task is not None or prove:
            mend = "leave out the task and `prove`"
            raise InputError("a network can only be tested against a function", mend=mend)
        return _tested(network, against, inputs, bound, tolerance, deadline)
    if inputs is not None:
        raise InputError("`inputs` goes with `against`: a task has its own")
    if callable(task):
        raise InputError("a function is not a task", mend="give it as against=")
    if isinstance(task, str | os.PathLike) and not Path(task).exists():
        raise InputError("there is no such task file", Place(str(task)))
    given = resolve(task)
    problem = resolve(given, network)
    if (known := problem.task) is None or (line := problem.task_line) is None:
        raise InputError(
            "there is no task to verify against",
            mend="give a task file with a [task] section, or put a task line in the network",
        )
    claim = Claim(
        network, known, as_written(known.tolerance if tolerance is None else float(tolerance))
    )
    verdict = Verification(claim, bound, prove).run(deadline)
    file = str(given.folder / given.name) if given.task_settings else None
    verdict = _with_task(verdict, line, file)
    if problem.is_automaton_file and known.alphabet.predicts:
        # The file has no true chances, and `evolve` would make a recogniser of it.
        return replace(verdict, gap=None, advice=None)
    return verdict


def _with_task(verdict: Verdict, line: TaskLine, file: str | None) -> Verdict:
    written = directive_text("", line.name, line.settings)
    advice = f"mdlang evolve {shlex.quote(file or f'{line.name}.toml')} --until-proved"
    if file is None:
        advice = (
            f"put this task in the file that `mdlang init {line.name}` writes, and run {advice}"
        )
    return replace(
        verdict,
        task=f"{printable(file)}, {written}" if file else f"the network's own, {written}",
        advice=advice if verdict.counterexample else None,
    )


def _tested(
    network: Network,
    function: Callable[[Any], Any],
    inputs: object,
    bound: int | None,
    tolerance: float | None,
    deadline: Deadline,
) -> Verdict:
    from mdlang.verifier.functions.comparison import Comparison
    from mdlang.verifier.functions.search import DEFAULT_LONGEST, compare  # loads hypothesis

    if not callable(function):
        raise InputError("`against` must be a function", mend="a task file is the second argument")
    limits.require_within(bound or 0, _LONGEST_DRAWN, "steps in an input for a function")
    alphabet = resolve(None, network).known_alphabet or alphabet_for(network)
    comparison = Comparison(network, alphabet, function, tolerance)
    verdict = compare(comparison, inputs, bound or DEFAULT_LONGEST, deadline)
    return replace(verdict, task=f"the function {getattr(function, '__name__', 'given')}")
