"""The bits of each line of a corpus, in its order and beside its table's other columns."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mdlang.corpus.cells import builtin, shown
from mdlang.corpus.data import Corpus, Example
from mdlang.corpus.readers.objects import Data
from mdlang.errors import InputError
from mdlang.scoring.rewriter import realigned
from mdlang.scoring.running import Runner
from mdlang.scoring.skipped import SkippedRows
from mdlang.tables import distinct_names

_ROWS_AT_ONCE = 5_000
_UNLABELLED = "for strings with no labels, use mdlang predict"


class Surprisal(NamedTuple):
    """`steps` has the number, target and bits of each scored step. Unknown symbols leave none."""

    line: int
    string: str
    steps: list[tuple[int, str, float]] | None
    others: Sequence[object]


class Surprisals:
    def __init__(self, runner: Runner, given: Path | Data) -> None:
        if runner.alphabet.labelled and runner.problem.corpus_settings.said("labels") == "none":
            raise InputError("a recogniser's surprisal is that of a label", mend=_UNLABELLED)
        self.file = runner.problem.open_rows(given, runner.alphabet)
        self._predictor = runner.predictor
        table = self.file.table
        kept = table.heading[:1] if table.is_log else table.heading  # a log's case
        self._kept = [place for place, name in enumerate(kept) if name != "string"]
        self._skipped = SkippedRows(self.file.place, "not scored")

    def other_names(self, taken: Sequence[str]) -> list[str]:
        """Names for the other columns, none of which is `taken` or is used twice."""
        heading = self.file.table.heading
        return distinct_names((heading[n] or f"column_{n + 1}" for n in self._kept), taken)

    def __iter__(self) -> Iterator[Surprisal]:
        file, name = self.file, self.file.alphabet.target_name
        predictor = self._predictor.on(file.alphabet)
        table, columns = file.table, file.columns
        written = [columns.strings, None if file.alphabet.labelled else columns.answers]
        rows = file.rows(in_order=True)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            examples = list({r.example: None for r in batch if isinstance(r.example, Example)})
            aligned = realigned(predictor, Corpus(file.alphabet, tuple(examples))).examples
            parts = predictor.step_bits(aligned)
            costs = (cost for _, _, bits in parts for cost in bits.tolist())
            steps = {
                example: [
                    (step, name(target), next(costs))
                    for step, target in enumerate(own.targets, 1)
                    if target is not None
                ]
                for example, own in zip(examples, aligned, strict=True)
            }
            for line, cells, _, example, _ in batch:
                string = "\t".join(shown(column.of(cells)) for column in written if column)
                others = [builtin(table.columns[place].of(cells)) for place in self._kept]
                if isinstance(example, Example):
                    yield Surprisal(line, string, steps[example], others)
                    continue
                self._skipped.add(table.origin.place(line), example)
                yield Surprisal(line, string, None, others)

    def warnings(self) -> Iterator[str]:
        """Of the lines met so far."""
        yield from self._predictor.warnings()
        yield from self._skipped.warnings()
        if self._skipped.count and self.file.alphabet.labelled:
            yield _UNLABELLED
