"""The bits of each line of a corpus, in its order and beside its table's other columns."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mdlang.corpus.sources.records import Data
from mdlang.errors import Place
from mdlang.scoring.running import Runner

_MOST_WARNINGS = 10


class Surprisal(NamedTuple):
    """`steps` has the number, target and bits of each scored step. Unknown symbols leave none."""

    line: int
    string: str
    steps: list[tuple[int, str, float]] | None
    others: Sequence[object]


class Surprisals:
    def __init__(self, runner: Runner, given: Path | Data) -> None:
        self.file = runner.problem.open_rows(given, runner.alphabet)
        self._predictor = runner.predictor
        heading = self.file.source.heading
        self._kept = [place for place, name in enumerate(heading) if name != "string"]
        self._unscored: list[tuple[Place, str]] = []
        self._unscored_count = 0

    def other_names(self, taken: Sequence[str]) -> list[str]:
        """Names for the other columns, none of which is `taken` or is used twice."""
        names = list(taken)
        for place in self._kept:
            name = self.file.source.heading[place] or f"column_{place + 1}"
            while name in names:
                name += "_"
            names.append(name)
        return names[len(taken) :]

    def __iter__(self) -> Iterator[Surprisal]:
        file, name = self.file, self.file.alphabet.target_name
        predictor = self._predictor.on(file.alphabet)
        has_answers = file.source.parted and file.alphabet.labelled
        unknown: dict[str, str] = {}
        for batch, examples in file.parsed(unknown):
            parts = predictor.step_bits(list(examples.values()))
            costs = (cost for _, _, bits in parts for cost in bits.tolist())
            steps = {
                line: [
                    (step, name(target), next(costs))
                    for step, target in enumerate(example.targets, 1)
                    if target is not None
                ]
                for line, example in examples.items()
            }
            for at, (number, line) in enumerate(zip(batch.numbers, batch.lines, strict=True)):
                if line in unknown:
                    self._unscored_count += 1
                    if len(self._unscored) < _MOST_WARNINGS:
                        self._unscored.append((batch.origin.place(number), unknown[line]))
                elif line not in steps:
                    continue
                string = file.uncounted(line)[0]
                string = string.partition("\t")[0] if has_answers else string
                others = [batch.rows[at][place] for place in self._kept]
                yield Surprisal(number, string, steps.get(line), others)
            unknown.clear()

    def warnings(self) -> Iterator[str]:
        """Of the lines met so far."""
        yield from self._predictor.warnings()
        for place, symbol in self._unscored:
            yield f"{place}: not scored, since the network has no symbol {symbol[:40]!r}"
        if more := self._unscored_count - len(self._unscored):
            yield f"{self.file.place}: {more:,} more are not scored for an unknown symbol"
