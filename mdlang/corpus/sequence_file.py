"""A corpus file of sequences in JSON Lines."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from mdlang.corpus.data import Example
from mdlang.corpus.file import CorpusFile
from mdlang.corpus.formats.sequences import Coder, Line, Side, read_line
from mdlang.corpus.lines import Batch, batches_of
from mdlang.errors import InputError, Place
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import listed

_BEGINS = re.compile(r'\{.*"\s*(input|target)s?\s*"\s*:\s*\[', re.IGNORECASE)


def holds_sequences(path: Path) -> bool:
    first = next((line for batch in batches_of(path) for line in batch.lines if line), "")
    return bool(_BEGINS.match(first))


class SequenceFile(CorpusFile):
    """Its alphabet lists the numbers in this file, so it is not `known` itself, but fits it."""

    @cached_property
    def _contents(self) -> tuple[dict[str, Line], Coder]:
        self.require_holdable()
        lines: dict[str, Line] = {}
        inputs, targets, first = Side("input"), Side("target"), Place(str(self.path))
        for batch in batches_of(self.path):
            for text, place in batch.places().items():
                first = first if lines else place
                try:
                    line = lines[text] = lines.get(text) or read_line(text)
                    inputs.add(line.inputs)
                    targets.add(line.targets)
                except InputError as error:
                    raise error.at(place) from None
        if not targets.steps:
            raise InputError("the corpus has no step to score: every target is null", first)
        try:
            return lines, Coder(inputs, targets, self.known)
        except InputError as error:
            raise error.at(first) from None

    @cached_property
    def alphabet(self) -> Alphabet:
        return self._contents[1].alphabet

    def parsed(self) -> Iterator[tuple[Batch, dict[str, Example]]]:
        lines, coder = self._contents
        for batch in batches_of(self.path):
            examples = {}
            for text, place in batch.places().items():
                try:
                    examples[text] = coder.example(lines[text])
                except InputError as error:
                    raise error.at(place) from None
            yield batch, examples

    def describe(self) -> Iterator[str]:
        alphabet = self.alphabet
        count = sum(len(batch.lines) - batch.lines.count("") for batch in batches_of(self.path))
        given = f"the symbols {listed(alphabet.tokens)}"
        if alphabet.has_channels:
            given = f"numbers for {listed(alphabet.inputs)}"
        wanted = f"the symbols {listed(alphabet.classes)}"
        if alphabet.numeric:
            places = f" to {alphabet.decimals} decimal places" if alphabet.decimals else ""
            wanted = f"{'' if places else 'whole '}numbers{places} for {listed(alphabet.outputs)}"
        yield f"{self.path}: read {count:,} sequences; the inputs are {given}, the targets {wanted}"
        if self._contents[1].rounds:
            yield f"{self.path}: targets with more than {alphabet.decimals} decimals were rounded"

    def uncounted(self, line: str) -> tuple[str, int]:
        return line, 1
