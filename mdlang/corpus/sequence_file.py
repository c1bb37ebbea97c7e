"""A corpus of sequences, whose lines are JSON."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from mdlang.corpus.data import Example
from mdlang.corpus.file import CorpusFile
from mdlang.corpus.formats.sequences import Sequences, sequences_of
from mdlang.corpus.formats.steps import decoded
from mdlang.corpus.lines import Batch
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet


class SequenceFile(CorpusFile):
    """Its alphabet lists the numbers in this file, so it is not `known` itself, but fits it."""

    @cached_property
    def _sequences(self) -> Sequences:
        try:
            return sequences_of(self._rows(), self.known)
        except InputError as error:
            raise error.at(self.place) from None

    def _rows(self) -> Iterator[tuple[Place, Any, Any]]:
        for batch in self.source.batches():
            for number, line in zip(batch.numbers, batch.lines, strict=True):
                place = batch.origin.place(number, line)
                try:
                    yield from [(place, *decoded(line))] if line else ()
                except InputError as error:
                    raise error.at(place) from None

    @cached_property
    def alphabet(self) -> Alphabet:
        return self._sequences.alphabet

    def parsed(
        self, unknown: dict[str, str] | None = None
    ) -> Iterator[tuple[Batch, dict[str, Example]]]:
        examples = iter(self._sequences.examples)
        for batch in self.source.batches():
            yield batch, {line: next(examples) for line in batch.lines if line}

    def require_holdable(self) -> None:
        """Reading sequences has a limit of its own."""

    def describe(self) -> Iterator[str]:
        return (f"{self.place}: {note}" for note in self._sequences.notes)

    def uncounted(self, line: str) -> tuple[str, float]:
        return line, 1
