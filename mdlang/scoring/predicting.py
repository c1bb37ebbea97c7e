"""One answer for each whole input: its class, its rewriting, its numbers or its next symbol."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mdlang.corpus.cells import Cell, builtin, shown
from mdlang.corpus.file import Word
from mdlang.corpus.readers.objects import Data
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet, Number
from mdlang.interface.numbers import read_number, with_steps
from mdlang.interface.rewriting import Pair, as_typed
from mdlang.interface.symbols import Unscorable, all_characters, look_up, tag_symbol
from mdlang.interface.words import symbols_of
from mdlang.scoring.answers import NEGLIGIBLE_CHANCE
from mdlang.scoring.predictor import NUMBERS_AT_ONCE, Predictor
from mdlang.scoring.questions import TIE
from mdlang.scoring.rewriter import Rewriter
from mdlang.scoring.running import Runner
from mdlang.scoring.skipped import MOST_WARNINGS, SkippedRows
from mdlang.tables import distinct_names

_ROWS_AT_ONCE = 5_000


class Prediction(NamedTuple):
    """`steps` are symbols, or the outputs of each step. Numbers have no `chance`."""

    text: str
    chance: float | None
    steps: Sequence[str] | Sequence[Sequence[float]]


def number_text(numbers: Sequence[float]) -> str:
    """One step's outputs, as they are typed. A float's last digits would be noise."""
    return ",".join(
        f"{n + 0:.0f}" if n % 1 == 0 and abs(n) < 2**53 else f"{n:.12g}" for n in numbers
    )


def predictions(predictor: Predictor, sequences: Sequence[Sequence[int]]) -> list[Prediction]:
    """Of classes that share the highest chance, the first is given. No sequence may be empty."""
    alphabet, answers = predictor.alphabet, predictor.answers(sequences)
    bounds = np.cumsum([0, *map(len, sequences)])
    is_last_only = alphabet.labelled or alphabet.predicts or alphabet.feed == "expression"
    if is_last_only:
        answers, bounds = answers[bounds[1:] - 1], np.arange(len(bounds))
    spans = [slice(*span) for span in pairwise(bounds.tolist())]
    if alphabet.numeric:
        rows = answers.read().tolist()
        return [Prediction(" ".join(map(number_text, rows[s])), None, rows[s]) for s in spans]
    read, said = answers.read(NEGLIGIBLE_CHANCE), answers.likeliest()
    said = np.where(said == TIE, read.argmax(axis=1), said)
    classes, chances = said.tolist(), read[np.arange(len(said)), said].tolist()
    is_words, names = alphabet.feed == "words", alphabet.classes
    pieces = [symbols_of([name]) if is_words else [name] for name in names]
    letters = [*(alphabet.tokens if is_words else ()), *chain.from_iterable(pieces)]
    gap, found = "" if all_characters(letters) else " ", []
    for span in spans:
        symbols = [symbol for n in classes[span][alphabet.lag :] for symbol in pieces[n]]
        found.append(
            Prediction(gap.join(symbols), math.prod(chances[span][alphabet.lag :]), symbols)
        )
    return found


class FilePredictions:
    """Each row of a file in order, with its prediction, or None if it has an unknown symbol."""

    def __init__(self, runner: Runner, given: Path | Data) -> None:
        self.file = runner.problem.open_words(given, runner.alphabet)
        self._predictor = runner.predictor
        self._skipped = SkippedRows(self.file.place, "no prediction")
        self._new_tags: dict[str, Place] = {}

    def __iter__(self) -> Iterator[tuple[Word, Prediction | None]]:
        for batch in self._batches():
            if self._predictor.alphabet.feed == "rewriting":
                yield from zip(batch, self._rewritten(batch), strict=True)
                continue
            predictor = self._predictor.on(self._alphabet_of(batch))
            inputs = [self._tokens(word, predictor.alphabet) for word in batch]
            distinct = [tokens for tokens in dict.fromkeys(inputs) if tokens]
            said: dict[tuple[int, ...] | None, Prediction] = {(): Prediction("", None, ())}
            if distinct:
                said.update(zip(distinct, predictions(predictor, distinct), strict=True))
            yield from zip(batch, map(said.get, inputs), strict=True)

    def _rewritten(self, batch: list[Word]) -> Iterator[Prediction | None]:
        rewriter = Rewriter(self._predictor)
        layout, pairs = rewriter.layout, list[Pair | None]()
        for word in batch:
            try:
                pair = Pair(tuple(word.symbols), (), word.tags).plain()
                layout.known(pair)
            except InputError as error:
                self._note_unknown(word, error)
                pairs.append(None)
                continue
            pairs.append(pair)
            for tag in (tag for tag in word.tags if tag not in layout.tags):
                self._new_tags.setdefault(tag, self.file.table.origin.place(word.line))
        distinct = [pair for pair in dict.fromkeys(pairs) if pair]
        said: dict[Pair | None, Prediction] = {
            pair: Prediction(layout.result_text(found.result), found.chance, as_typed(found.result))
            for pair, found in zip(distinct, rewriter.rewrite(distinct), strict=True)
        }
        return map(said.get, pairs)

    def _note_unknown(self, word: Word, error: InputError) -> None:
        self._skipped.add(self.file.table.origin.place(word.line), error)

    def notes(self) -> list[str]:
        table, columns = self.file.table, self.file.columns
        return [
            f"{self.file.place}: {note}"
            for note in (*table.notes, *self.file.kind.cut.notes, *columns.notes())
        ]

    def table(self) -> Iterator[tuple[Any, ...]]:
        """A heading, and each row's own cells before its prediction and the chance of that."""
        columns, added = self.file.table.columns, ("prediction", "chance")
        roles = {self.file.columns.strings: "string", self.file.columns.tags: "tags"}
        names = (
            column.name or roles.get(column) or f"column_{column.at + 1}" for column in columns
        )
        rows = iter(self)
        first = list(islice(rows, 1))  # most faults show before anything is printed
        yield *distinct_names(names, added), *added
        for word, said in chain(first, rows):
            own = (_written(column.of(word.cells)) for column in columns)
            yield *own, *(said[:2] if said else (None, None))

    def _batches(self) -> Iterator[list[Word]]:
        batch: list[Word] = []
        steps, most = 0, NUMBERS_AT_ONCE // len(self._predictor.alphabet.classes)
        for word in self.file.words():
            batch.append(word)
            if (steps := steps + 1 + len(word.symbols)) >= most or len(batch) == _ROWS_AT_ONCE:
                yield batch
                batch, steps = [], 0
        if batch:
            yield batch

    def _alphabet_of(self, batch: list[Word]) -> Alphabet:
        """Numbers need tokens of their own."""
        alphabet = self._predictor.alphabet
        if alphabet.feed != "numbers":
            return alphabet
        steps: dict[str, tuple[Number, ...]] = {}
        for word in batch:
            try:
                for name in set(word.symbols).difference(steps):
                    steps[name] = step = tuple(map(read_number, name.split(",")))
                    if len(step) != len(alphabet.inputs):
                        message = f"a step has {len(step)} numbers"
                        raise InputError(
                            f"{message}, and the network {len(alphabet.inputs)} inputs"
                        )
            except InputError as error:
                raise error.at(self.file.table.origin.place(word.line, word.cells)) from None
        return with_steps(alphabet, steps.values())

    def _tokens(self, word: Word, alphabet: Alphabet) -> tuple[int, ...] | None:
        symbols = [*map(tag_symbol, word.tags), *word.symbols]
        if alphabet.feed == "bits":
            symbols = [symbol.replace(",", "") for symbol in symbols]
        try:
            tokens = look_up(symbols, alphabet.token_of)
        except Unscorable as error:
            self._note_unknown(word, error)
            return None
        boundaries = (0,) * alphabet.added_steps
        return tokens + boundaries if alphabet.feed == "words" else boundaries + tokens

    def warnings(self) -> Iterator[str]:
        """Of the rows met so far."""
        yield from self._predictor.warnings()
        for tag, place in islice(self._new_tags.items(), MOST_WARNINGS):
            yield f"{place}: the tag {tag[:40]!r} is new to the network, and ignored"
        yield from self._skipped.warnings()


def _written(cell: Cell) -> object:
    """A list of tokens has spaces between them, as in a plain file, and so none within one."""
    if not isinstance(cell, tuple):
        return builtin(cell)
    if any(isinstance(step, tuple) for step in cell):
        return json.dumps(builtin(cell), ensure_ascii=False)
    return " ".join("_".join(shown(step).split()) for step in cell)
