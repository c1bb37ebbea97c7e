"""The answer in a sentence, and what its verdict rests on."""

from collections.abc import Iterator, Sequence

from mdlang.config import tasks
from mdlang.explanation.automata import is_transducer
from mdlang.explanation.brackets import NonEmptyDyck
from mdlang.explanation.copying import Copying
from mdlang.explanation.judging import Judged
from mdlang.explanation.numeric import Program
from mdlang.explanation.phrases import counted
from mdlang.explanation.regular.language import Regular
from mdlang.explanation.result import Word
from mdlang.explanation.simplifying import reads_words
from mdlang.explanation.words.accounts import UnitAccount
from mdlang.interface.alphabet import Alphabet
from mdlang.verifier import Verdict
from mdlang.verifier.verdict import one_word, spell, spell_runs

_NAMED: dict[type, str] = {
    tasks.Identity: "repeats each bit that it reads",
    tasks.Previous: "says the bit before the one that it reads",
    tasks.Addition: "adds two binary numbers, least significant digit first",
}
_EXPRESSIONS = {"random": "", "left": "left-branching ", "right": "right-branching "}


def word_of(verdict: Verdict) -> Word:
    """Without a proof or a counterexample, the lengths that were covered are checked."""
    assert verdict.verdict != "tested"
    return "checked" if verdict.verdict == "unknown" and verdict.bound else verdict.verdict


def automaton_does(language: Regular, settings: object, alphabet: Alphabet) -> str:
    if not is_transducer(language.machine):
        return f"{'generates' if alphabet.predicts else 'accepts'} {language.strings}"
    what = _NAMED.get(type(settings), "answers each step as a finite transducer does")
    return f"{what} ({counted(len(language.machine.states), 'state')})"


def answer(judged: Judged, language: Regular | None, alphabet: Alphabet) -> str:
    guess, found = judged.guess, judged.verdict.counterexample
    does = "generates" if alphabet.predicts else "accepts"
    if language:
        what = automaton_does(language, guess.settings, alphabet)
    else:
        assert guess.pattern
        text, least, variables = guess.pattern
        what = f"{does} well-nested brackets {text}"
        if isinstance(guess.settings, NonEmptyDyck):
            what += ", but not the empty string"
        if isinstance(guess.settings, Copying):
            what = f"{does} {text}, {guess.settings.terms}"
        if guess.kind == "counting":
            names = ", ".join(variables)
            if judged.up_to and not judged.loosely:
                return f"The network {does} {text} up to {names} = {judged.up_to}."
            what = f"{does} {text}, for {names} >= {least}"
    if word_of(judged.verdict) == "unknown":
        return f"By a guess that was not verified, the network {what}."
    if judged.loosely:
        return f"The network roughly {what}."
    but = f", on inputs of up to {counted(judged.verdict.bound, 'step')}" if found else ""
    return f"The network {what}{but}."


def arithmetic_answer(settings: tasks.Arithmetic, verdict: Verdict) -> str:
    but = f" of up to {verdict.bound} tokens" if verdict.counterexample else ""
    kind = _EXPRESSIONS[settings.branching]
    return f"The network gives the value of {kind}bracketed sums and differences{but}."


def wider_fault(verdict: Verdict) -> str:
    assert verdict.counterexample
    return f"on other expressions it can be wrong, as on {spell_runs(verdict.counterexample.runs)}"


def program_answer(program: Program) -> str:
    rounded = ", with its outputs rounded to whole numbers," if program.rounded else ""
    return f"The network{rounded} computes the program below."


def vague_answer(units: Sequence[UnitAccount], alphabet: Alphabet) -> str:
    if units and (reads_words(alphabet) or any(unit.is_harmony for unit in units)):
        count = counted(len(units), "hidden unit")
        return f"The network has graded preferences, in {count}. {gist(units)}"
    is_language = alphabet.predicts or alphabet.labelled
    tried = "automaton, counting pattern or brackets" if is_language else "automaton or program"
    return f"No small {tried} was found to fit this network."


def gist(units: Sequence[UnitAccount]) -> str:
    """A unit of harmony comes before one that saves more: no table of neighbours could show it."""
    return next((unit for unit in units if unit.is_harmony), units[0]).summary


def grounds(verdict: Verdict, loosely: Verdict | None = None) -> Iterator[str]:
    covered = f"every input of up to {counted(verdict.bound, 'step')}"
    if found := verdict.counterexample:
        yield f"it leaves the pattern on {spell_runs(found.runs)}"
        yield f"there {found.fault}"
        if isinstance(found.got, dict):
            yield "got: " + ", ".join(f"{one_word(s)} {p:.3g}" for s, p in found.got.items())
    elif verdict.verdict == "proved":
        yield "on every input of every length, in exact arithmetic"
    elif verdict.bound:
        yield f"on {covered}, in exact arithmetic; no proof for all lengths was found"
    else:
        yield verdict.reason or "nothing was checked"
    if loosely:
        first = next(grounds(loosely))
        yield f"with a tolerance of {loosely.tolerance:g}, {word_of(loosely)}: {first}"


def program_grounds(program: Program) -> str:
    if program.parts_on:
        return f"the program's float64 parts from the network on {spell(program.parts_on)}"
    if not program.bound:
        return "time ran out before the program was run beside the network"
    return (
        f"the two agree on every input of up to {counted(program.bound, 'step')} from "
        f"{' '.join(map(one_word, program.tried))}, and on some longer ones"
    )
