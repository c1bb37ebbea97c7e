"""How a function is called on one input, and whether the network, run exactly, agrees with it."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import isfinite
from typing import Any

from flint import fmpq

from mdlang.corpus.readers.objects import plain
from mdlang.errors import InputError
from mdlang.exact import ACTIVATE, HALF, Evaluator, Real, as_rational, ball
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.rewriting import UNSEEN, Pair, as_typed
from mdlang.interface.symbols import HASH, all_characters, listed
from mdlang.interface.words import rewritten
from mdlang.network import BOUNDARY, Network
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rewriter import Rewriter
from mdlang.specs.task import Task, as_written
from mdlang.verifier.verdict import Counterexample, one_word

Function = Callable[[Any], Any]
Steps = Sequence[Any]  # tokens or, for a network of numbers, a tuple of them for each step
Said = dict[str, float] | float
_Fault = tuple[Said, Said, str]  # expected, got, and what is wrong


class Comparison:
    """Steps leave out the # that a network reads before a string, and any after a word."""

    def __init__(
        self, network: Network, alphabet: Alphabet, function: Function, tolerance: float | None
    ) -> None:
        self.alphabet, self._function = alphabet, function
        self._vectors = alphabet.vectors_for(network)
        self._evaluator = Evaluator(network.pruned())
        self._is_lenient = tolerance is None  # the likeliest class, or the nearest whole number
        self.tolerance = Task.tolerance if tolerance is None else float(tolerance)
        self._limit = _exact(self.tolerance)
        self._before = (0,) * (alphabet.labelled or alphabet.predicts)
        self._after = (0,) * alphabet.added_steps * (alphabet.feed == "words")
        self._rewriter = None
        if alphabet.feed == "rewriting":
            self._rewriter = Rewriter(Predictor(network, alphabet))
            if self._rewriter.layout.tags:
                raise InputError(
                    "a function is given no tags", mend="compare with `mdlang predict`"
                )
        self.judged = 0  # inputs on which the function gave an answer

    def disagreement(self, steps: Steps) -> Counterexample | None:
        if self._rewriter:
            return self._in_rewriting(self._rewriter, steps)
        said = list(self._outputs([*self._before, *steps, *self._after]))
        faults = self._in_language if self.alphabet.predicts else self._in_answers
        for length, fault in faults(steps, said):
            spelt = tuple(map(self._spelt, (*self._before, *steps[:length])))
            return Counterexample(spelt, *fault, False, len(spelt), ((spelt, 1),))
        return None

    def _in_rewriting(self, rewriter: Rewriter, steps: Steps) -> Counterexample | None:
        """Steps that are not letters are left out. Only the likeliest result is compared."""
        layout = rewriter.layout
        word = tuple(s for s in map(self._spelt, steps) if s in layout.letters and s != UNSEEN)
        answer = self._call([self.alphabet.token_of[symbol] for symbol in word]) if word else None
        if answer is None:
            return None
        got = layout.result_text(next(rewriter.rewrite([Pair(word, ())])).result)
        due = answer if isinstance(answer, str) else layout.result_text(map(str, answer))
        if due.split() == got.split():
            return None
        fault = "the network writes another word"
        return Counterexample(word, {due: 1.0}, {got: 1.0}, fault, False, len(word), ((word, 1),))

    def allowed(self, steps: Steps) -> list[int]:
        """These steps, each replaced by one that the network allows where it does not."""
        state, token, kept = self._evaluator.start, 0, []
        for wanted in steps:
            values = self._evaluator.step(state, self._vectors[token])
            state, chances = self._evaluator.state(values), self._evaluator.read(values)
            legal = [n for n, chance in enumerate(chances) if n and chance > self._limit]
            if not legal:
                break
            kept.append(token := wanted if wanted in legal else legal[wanted % len(legal)])
        return kept

    def _outputs(self, steps: Steps) -> Iterator[list[Real]]:
        state = self._evaluator.start
        for step in steps:
            fed = self._vectors[step] if isinstance(step, int) else [*map(_exact, step)]
            values = self._evaluator.step(state, fed)
            state = self._evaluator.state(values)
            yield self._evaluator.read(values)

    def _spelt(self, step: Any) -> str:
        return self.alphabet.tokens[step] if isinstance(step, int) else ",".join(map(str, step))

    def _call(self, steps: Steps) -> Any:
        alphabet = self.alphabet
        given: object
        if alphabet.has_channels:
            rows = [alphabet.vectors[step] if isinstance(step, int) else step for step in steps]
            given = [list(row) if len(row) > 1 else row[0] for row in rows]
        else:
            given = symbols = [alphabet.tokens[step].replace(HASH, BOUNDARY) for step in steps]
            letters = self._rewriter.layout.letters if self._rewriter else alphabet.tokens
            if self._rewriter:
                given = symbols = as_typed(symbols)
            if alphabet.feed == "expression" or all_characters(letters):
                given = (" " if alphabet.feed == "expression" else "").join(symbols)
        try:
            answer = plain(self._function(given))
        except Exception as error:
            raise InputError(
                f"on {given!r} the function raised {error!r}",
                mend="return None for an input that does not count",
            ) from error
        is_blank = isinstance(answer, list) and answer and answer.count(None) == len(answer)
        self.judged += answer is not None and not is_blank
        return answer

    def _in_language(self, steps: Steps, said: list[list[Real]]) -> Iterator[tuple[int, _Fault]]:
        """The function says if a string is in the language, or which symbols may follow it."""
        alive = True
        for length, chances in enumerate(said):
            answer, got = self._call(steps[:length]), self._chances(chances)
            if isinstance(answer, list | dict | str):
                legal = {self._class(symbol) for symbol in answer}
                illegal = sum((p for n, p in enumerate(chances) if n not in legal), fmpq(0))
                if illegal > self._limit or any(chances[n] <= self._limit for n in legal):
                    even = [fmpq(n in legal, len(legal) or 1) for n in range(len(chances))]
                    yield length, (self._chances(even), got, "the legal symbols differ")
                if length == len(steps) or steps[length] not in legal:
                    return
            elif answer is not None and bool(answer) != (alive and chances[0] > self._limit):
                does = "does not allow a string of" if answer else "allows a string outside"
                yield length, ({BOUNDARY: float(bool(answer))}, got, f"it {does} the language")
            alive = alive and length < len(steps) and bool(chances[steps[length]] > self._limit)

    def _in_answers(self, steps: Steps, said: list[list[Real]]) -> Iterator[tuple[int, _Fault]]:
        alphabet, answer = self.alphabet, self._call(steps)
        rows = said[alphabet.added_steps :]
        if alphabet.feed == "words" and answer is not None:
            yield from ((len(steps), fault) for fault in self._in_word(answer, said))
            return
        if isinstance(answer, str) and answer not in alphabet.class_of and not alphabet.labelled:
            answer = answer.split() if " " in answer else list(answer)
        if not isinstance(answer, list) or self._is_one_step(answer):
            answer, rows = [answer], said[-1:]
        if len(answer) != len(rows):
            raise InputError(
                f"the function gave {len(answer)} answers for {len(rows)} steps",
                mend="return one for each step, None where none is due, or one for the last step",
            )
        compare = self._in_numbers if alphabet.numeric else self._in_class
        for place, (due, row) in enumerate(zip(answer, rows, strict=True), 1):
            if due is not None and (fault := compare(due, row)):
                expected, got, what = fault
                where = f" at step {place}" if place < len(rows) else ""
                yield len(steps), (expected, got, what + where)

    def _is_one_step(self, answer: list[Any]) -> bool:
        several = self.alphabet.numeric and len(self.alphabet.outputs) > 1
        return several and any(map(is_number, answer))

    def _in_word(self, answer: Any, said: list[list[Real]]) -> Iterator[_Fault]:
        likeliest = [max(range(len(row)), key=lambda n: float(ball(row[n]))) for row in said]
        written = rewritten(likeliest, self.alphabet)
        steps = list(zip(likeliest, said, strict=True))[self.alphabet.lag :]
        due = answer if isinstance(answer, str) else "".join(map(str, answer))
        due, got = ("".join(w.replace(BOUNDARY, "").split()) for w in (due, written))
        if due != got:
            yield {due: 1.0}, {got: 1.0}, "the network writes another word"
        elif any(self._falls_short(right, row) for right, row in steps):
            yield {due: 1.0}, {got: 1.0}, "the network is not sure enough of the word"

    def _falls_short(self, right: int, chances: list[Real]) -> bool:
        if self._is_lenient:
            return any(p >= chances[right] for n, p in enumerate(chances) if n != right)
        return bool(1 - chances[right] > self._limit)

    def _in_class(self, due: Any, chances: list[Real]) -> _Fault | None:
        right = self._class(due)
        wrong = self._falls_short(right, chances)
        name = self.alphabet.classes[right]
        fault = f"the function says {one_word(name)}, and the network does not"
        return ({name: 1.0}, self._chances(chances), fault) if wrong else None

    def _in_numbers(self, due: Any, outputs: list[Real]) -> _Fault | None:
        names, numbers = self.alphabet.outputs, due if isinstance(due, list) else [due]
        if len(numbers) != len(names) or not all(n is None or is_number(n) for n in numbers):
            raise InputError(f"the function gave {due!r}, where {len(names)} numbers are due")
        for name, number, output in zip(names, numbers, outputs, strict=True):
            if number is None:
                continue
            error = output - _exact(number)
            rounds = self._is_lenient and isinstance(number, int)
            if ACTIVATE["floor"](error + HALF) != 0 if rounds else abs(ball(error)) > self._limit:
                return float(number), float(ball(output)), f"the output {name} is not the value"
        return None

    def _class(self, answer: Any) -> int:
        known = self.alphabet.class_of
        whole = isinstance(answer, int | float) and answer in (0, 1)
        for name in (str(answer), str(answer).lower(), str(int(answer)) if whole else ""):
            if name in known:
                return known[name]
        raise InputError(
            f"the function gave {answer!r}, which the network cannot",
            mend=f"its answers are {listed(known)}",
        )

    def _chances(self, chances: Sequence[Real]) -> dict[str, float]:
        return {
            name: float(ball(p)) for name, p in zip(self.alphabet.classes, chances, strict=True)
        }


def is_number(value: object) -> bool:
    return isinstance(value, int | Fraction) or (isinstance(value, float) and isfinite(value))


def _exact(number: float | Fraction) -> fmpq:
    return as_rational(as_written(number) if isinstance(number, float) else number)
