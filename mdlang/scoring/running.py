"""Running a network: its predictions on an input, and strings drawn from it."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from mdlang import limits
from mdlang.compiler.readings import Floats
from mdlang.config.reader import TaskLike, resolve
from mdlang.errors import InputError
from mdlang.interface.feeds import alphabet_for, read_input, spell, typed_pair, widened
from mdlang.interface.symbols import between_dots, sounds
from mdlang.interface.words import rewritten
from mdlang.network import Network
from mdlang.scoring.answers import NEGLIGIBLE_CHANCE
from mdlang.scoring.predictor import Predictor
from mdlang.scoring.rerun import Rerun
from mdlang.scoring.rewriter import Rewriter

_DRAWN_AT_ONCE = 1024
_CUTS: dict[str | None, Callable[[str], list[str]]] = {"ipa": sounds, "dots": between_dots}


@dataclass(frozen=True)
class Predictions:
    """After reading `input[t]`, `predictions[t]` has the chance or value of each of `outputs`.

    `word` is what a network that rewrites words makes of the input.
    """

    input: list[str]
    outputs: tuple[str, ...]
    predictions: list[list[float]]
    word: str | None = None


class Drawn(NamedTuple):
    """A string as a corpus file has it. One that was cut short has no final #."""

    text: str
    ended: bool


class Runner:
    def __init__(self, network: Network, task: TaskLike | None = None) -> None:
        self.problem = resolve(task, network)
        self.alphabet = self.problem.known_alphabet or alphabet_for(network)
        self.predictor = Predictor(network, self.alphabet)

    def _cut(self, text: str) -> str:
        """The ways to split that the network's symbols cannot show by themselves."""
        cut = _CUTS.get(self.problem.corpus_settings.split)
        return " ".join(cut(text.strip())) if cut and isinstance(text, str) else text

    def _warn(self) -> None:
        for warning in self.predictor.warnings():
            warnings.warn(warning, stacklevel=4)
        self.predictor.rerunner.undecided.clear()

    def predict(self, text: str) -> Predictions:
        if self.alphabet.feed == "rewriting":
            return self._rewrite(text)
        alphabet = widened(self.alphabet, text)
        tokens = read_input(self._cut(text), alphabet)
        said = self.predictor.on(alphabet).read([tokens])
        self._warn()
        word = (
            rewritten(said.argmax(axis=1).tolist(), alphabet) if alphabet.feed == "words" else None
        )
        steps = [alphabet.tokens[token] for token in tokens]
        return Predictions(steps, alphabet.classes, said.tolist(), word)

    def _rewrite(self, text: str) -> Predictions:
        read_input(text, self.alphabet)  # refuses what is not a word
        rewriter = Rewriter(self.predictor)
        pair, alphabet = typed_pair(self._cut(text), rewriter.layout), self.alphabet
        if new := [tag for tag in pair.tags if tag not in rewriter.layout.tags]:
            warnings.warn(f"the tag {new[0]!r} is new to the network, and ignored", stacklevel=4)
        (found,) = rewriter.rewrite([pair])
        said, word = self.predictor.read([found.tokens]), rewriter.layout.result_text(found.result)
        self._warn()
        steps = [alphabet.tokens[token] for token in found.tokens]
        return Predictions(steps, alphabet.classes, said.tolist(), word)

    def draw(self, count: int, prefix: str, seed: int, most_steps: int) -> Iterator[Drawn]:
        """Strings that begin with `prefix` and go on as the network predicts, up to a #."""
        if not self.alphabet.predicts:
            raise InputError("only a network that predicts its next input can make up strings")
        limits.require_within(most_steps, limits.SEQUENCE_STEPS, "steps in a string")
        native = self.predictor.native
        *before, _ = begun = read_input(self._cut(prefix), self.alphabet)
        start = np.zeros((1, native.state_size))
        for token in before:
            _, start = native.step(start, np.array([token]))
        rng = np.random.default_rng(seed)
        for first in range(0, count, _DRAWN_AT_ONCE):
            strings = [list(begun) for _ in range(min(_DRAWN_AT_ONCE, count - first))]
            self._extend(strings, start.repeat(len(strings), axis=0), rng, most_steps)
            yield from (Drawn(spell(string, self.alphabet), string[-1] == 0) for string in strings)
        self._warn()

    def _extend(
        self, strings: list[list[int]], states: Floats, rng: np.random.Generator, most_steps: int
    ) -> None:
        """`states` are those before each string's last token."""
        predictor = self.predictor
        going, tokens = np.arange(len(strings)), np.array([string[-1] for string in strings])
        rerun = cache(lambda index: Rerun(predictor.rerunner, strings[index]))

        def find(row: int) -> tuple[Rerun, int]:
            return rerun(int(going[row])), len(strings[going[row]]) - 1

        for _ in range(most_steps):
            rows, states = predictor.native.step(states, tokens)
            sums = predictor.answers_at(rows, find).read(NEGLIGIBLE_CHANCE).cumsum(axis=1)
            if np.isnan(sums).any():
                raise InputError("the network's outputs cannot be decided on a drawn string")
            tokens = (sums <= rng.random((len(going), 1)) * sums[:, -1:]).sum(axis=1)
            for index, token in zip(going.tolist(), tokens.tolist(), strict=True):
                strings[index].append(token)
            going, states, tokens = (array[tokens > 0] for array in (going, states, tokens))
            if not len(going):
                break
