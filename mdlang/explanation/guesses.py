"""The tasks that a network may be doing, the plainest first. None of them is yet verified."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Literal

from msgspec import structs

from mdlang.config import tasks
from mdlang.errors import InputError
from mdlang.explanation import automata, patterns
from mdlang.explanation.behaviour import Behaviour, Conjecture, counterexample, near_visits
from mdlang.explanation.brackets import brackets
from mdlang.explanation.copying import copyings
from mdlang.explanation.learning import learn, machine_of
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import Machine
from mdlang.specs.recognition import Recogniser
from mdlang.specs.task import Task
from mdlang.verifier.deadline import OutOfTimeError

Kind = Literal["automaton", "counting", "dyck", "copy", "machine", "program", "rules", "none"]
# A network that leaks a little chance shows its language only above a higher threshold.
_COARSER = (0.02, 0.08)
FEWEST_STEPS_HELD = 4
_POINTS_GLANCED_AT = 3
_TOKENS_GLANCED_AT = 6
_NAMED_TRANSDUCERS = (tasks.Identity(), tasks.Previous(), tasks.Addition())


@dataclass(frozen=True)
class Guess:
    """The network follows `conjecture` where what gets over `threshold` counts as allowed.

    `fails_on` is an input on which it was seen not to.
    """

    kind: Kind
    settings: tasks.TaskSettings
    conjecture: Conjecture
    threshold: float
    fails_on: tuple[int, ...] | None = None
    automaton: Machine | None = None
    pattern: patterns.Pattern | None = None

    @property
    def allows_anything(self) -> bool:
        is_one_state = self.automaton is not None and len(self.automaton.states) == 1
        return (
            is_one_state
            and isinstance(self.settings, tasks.Automaton)
            and not self.settings.symbols
        )


def usual_tolerance(alphabet: Alphabet) -> float:
    return (Recogniser if alphabet.labelled else Task).tolerance


def guesses(behaviour: Behaviour, tolerance: float) -> Iterator[Guess]:
    for threshold in _thresholds(behaviour, tolerance):
        found: list[Guess] = []
        if not _is_sharp(behaviour, threshold):
            continue
        with suppress(OutOfTimeError):
            if behaviour.is_language:
                found += _of_patterns(behaviour, threshold)
        if found:
            yield max(found, key=lambda guess: (guess.fails_on is None, len(guess.fails_on or ())))
        if guess := automaton_guess(behaviour, threshold):
            yield guess


def _thresholds(behaviour: Behaviour, tolerance: float) -> Iterator[float]:
    if not behaviour.alphabet.predicts:
        yield Recogniser.tolerance
        return
    yield tolerance
    for finer, coarser in pairwise([tolerance, *(each for each in _COARSER if each > tolerance)]):
        if behaviour.has_said_between(finer, coarser) or not _is_sharp(behaviour, finer):
            yield coarser


def _is_sharp(behaviour: Behaviour, threshold: float) -> bool:
    """Whether the first steps part the allowed from the rest, as those of a word list do not."""
    if not behaviour.alphabet.predicts:
        return True
    behaviour.renew()
    with suppress(OutOfTimeError):
        points = [behaviour.after(behaviour.opening)]
        for point in islice(points, _POINTS_GLANCED_AT + len(behaviour.symbols) // 2):
            if not sum(chance for chance in point.chances if chance <= threshold) <= threshold:
                return False
            tokens = behaviour.onward(point, threshold)[:_TOKENS_GLANCED_AT]
            points += [behaviour.step(point, token) for token in tokens]
        return True
    return False


def _of_patterns(behaviour: Behaviour, threshold: float) -> Iterator[Guess]:
    strings, symbols = patterns.shortest_strings(behaviour, threshold), behaviour.alphabet.tokens
    drafts: list[tuple[Kind, tasks.Language, patterns.Pattern]] = [
        ("counting", tasks.Counting(pattern.text, least=pattern.least), pattern)
        for pattern in patterns.counting_patterns(strings, symbols)
    ]
    for nested in brackets(strings, symbols):
        drafts.append(("dyck", nested, patterns.Pattern(" ".join(nested.pairs), 0, "")))
    for copying in copyings(strings, symbols):
        drafts.append(("copy", copying, patterns.Pattern(copying.text, 0, "")))
    for kind, plain, pattern in drafts:
        settings = structs.replace(plain, recognise=not behaviour.alphabet.predicts)
        try:
            task = settings.build()
        except InputError:  # its symbols or sizes are beyond what a task can say
            continue
        if task.alphabet.tokens != symbols:
            continue
        conjecture = Conjecture.of(task)
        fails_on = counterexample(behaviour, conjecture, threshold)
        if fails_on is None or len(fails_on) > FEWEST_STEPS_HELD:
            fitted = _with_chances(settings, behaviour, conjecture)
            yield Guess(kind, fitted, conjecture, threshold, fails_on, pattern=pattern)
        if fails_on is None:
            return


def _with_chances(
    settings: tasks.Language, behaviour: Behaviour, conjecture: Conjecture
) -> tasks.Language:
    """The mean chance that a bracket opens, or that a block which may grow does."""
    if settings.recognise or not isinstance(settings, tasks.Counting | tasks.Dyck):
        return settings
    pairs = settings.pairs if isinstance(settings, tasks.Dyck) else ()
    opening = [behaviour.alphabet.tokens.index(pair[0]) for pair in pairs]
    total = weights = 0.0
    for _, arc, point, weight in near_visits(behaviour, conjecture):
        may_grow = arc.token != 0 and arc.token in arc.label and len(arc.label) > 1
        chance = sum(point.chances[token] for token in opening or [arc.token])
        if (opening or may_grow) and weight * chance > 0:
            total += weight * chance
            weights += weight
    if not weights:
        return settings
    if opening:
        return structs.replace(settings, nest=min(max(round(total / weights, 2), 0.01), 0.49))
    return structs.replace(settings, stop=min(max(round(1 - total / weights, 2), 0.01), 0.99))


def automaton_guess(
    behaviour: Behaviour, threshold: float, hints: Sequence[tuple[int, ...]] = ()
) -> Guess | None:
    """`hints` are inputs on which earlier guesses were wrong."""
    behaviour.renew()
    if not (learned := learn(behaviour, threshold, hints)):
        return None
    behaviour.renew()
    with suppress(OutOfTimeError, InputError):
        if not (automaton := machine_of(behaviour, learned)):
            return None
        alphabet = behaviour.alphabet
        settings = named_transducer(automaton, alphabet) or automata.task_of(automaton, alphabet)
        settings.build()
        return Guess("automaton", settings, learned, threshold, automaton=automaton)
    return None


def named_transducer(machine: Machine, alphabet: Alphabet) -> tasks.AnyTask | None:
    """The built-in task, if any, that answers as this automaton does."""
    if alphabet.feed != "bits":
        return None
    return next(
        (each for each in _NAMED_TRANSDUCERS if _is_same(each.build(), machine, alphabet)), None
    )


def _is_same(task: Task, machine: Machine, alphabet: Alphabet) -> bool:
    if task.alphabet.tokens != alphabet.tokens:
        return False
    pairs = [(machine.states[0], task.start)]
    for mine, theirs in pairs:
        for token, target, expected in task.steps(theirs):
            (move,) = machine.table[mine, (alphabet.tokens[token],)]
            if [automata.answer_of(move)] != [alphabet.classes[answer] for answer in expected]:
                return False
            if (move.target, target) not in pairs:
                pairs.append((move.target, target))
    return True
