"""A task file once read: the task, its corpora, and the settings of code and search."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from mdlang.config.corpus import CorpusSettings
from mdlang.config.network import NetworkSettings
from mdlang.config.search import SearchSettings
from mdlang.config.tasks import AnyTask
from mdlang.corpus.data import Corpus, Example, merged
from mdlang.corpus.features import FeatureTable, read_features
from mdlang.corpus.file import CorpusFile
from mdlang.corpus.lines import STANDARD_INPUT
from mdlang.corpus.noise import corrupted
from mdlang.corpus.opening import open_corpus
from mdlang.corpus.sources.published import flare_test
from mdlang.corpus.sources.records import Data
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.network import Classes, TaskLine
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.task import Task

_CHECKED_STEPS = 200_000
# A machine's stack is copied at each step, so following a deep line takes quadratic time.
_CHECKED_OF_A_LINE = 2_000
_COLUMN_KEYS = ("column", "counts", "labels", "targets")


@dataclass(frozen=True)
class Problem:
    """File names in the settings are relative to `folder`, which holds the file `name`.

    A corpus file is read in `network_alphabet` if that is given, and else in the task's.
    `data`, `held_out_data` and `feature_data` are a Python caller's, in place of the files.
    """

    task_settings: AnyTask | None = None
    corpus_settings: CorpusSettings = field(default_factory=CorpusSettings)
    network_settings: NetworkSettings = field(default_factory=NetworkSettings)
    search_settings: SearchSettings = field(default_factory=SearchSettings)
    folder: Path = field(default_factory=Path)
    name: str = field(default="TASK.toml", compare=False)
    network_alphabet: Alphabet | None = None
    flags: tuple[str, ...] = field(default=(), compare=False)  # that say what the file does not
    open_network: bool = True  # until a [network] heading, even an empty one, or keyword is given
    data: Data | None = None
    held_out_data: Data | None = None
    feature_data: FeatureTable | None = None

    @cached_property
    def task(self) -> Task | None:
        return self.task_settings.build() if self.task_settings else None

    @property
    def task_line(self) -> TaskLine | None:
        return self.task_settings.line() if self.task_settings else None

    @cached_property
    def corpus(self) -> Corpus:
        """The training corpus, whole. A file's equal lines are merged."""
        if self._training_file is None:
            return next(self.batches())
        self._training_file.require_holdable()
        return merged(self.batches())

    def batches(self) -> Iterator[Corpus]:
        """The training corpus in parts of bounded size."""
        settings = self.corpus_settings
        if self._training_file:
            parts = self._training_file.batches()
        elif self.task:
            parts = iter([self.task.sample(settings.size, settings.seed)])
        else:
            raise InputError(
                "there is no corpus: no task is named, and no corpus file",
                mend="give a corpus file, or a task file with [task] name or [corpus] file",
            )
        return corrupted(parts, settings.noise, settings.seed) if settings.noise else parts

    @cached_property
    def held_out(self) -> Corpus | None:
        """The held-out file, or else a fresh sample of the task. It never has noise."""
        settings = self.corpus_settings
        if self._held_out_file:
            self._held_out_file.require_holdable()
            return merged(self._held_out_file.batches())
        if self.task is None or not settings.held_out_size:
            return None
        try:
            return self.task.held_out(settings.held_out_size, settings.seed)
        except InputError as error:
            raise InputError(error.message, mend="lower [corpus] held_out_size") from None

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """How the corpus files were read."""
        notes: list[str] = []
        for file in filter(None, (self._training_file, self._held_out_file)):
            notes += file.describe()
            if self.task:
                notes += _strangers(file, self.task)
        if self._training_file and self.corpus_settings.size != CorpusSettings().size:
            notes.append("[corpus] size has no effect on a corpus file, which is read whole")
        return tuple(notes)

    @cached_property
    def features(self) -> FeatureTable | None:
        path = self._path(self.corpus_settings.features)
        return self.feature_data or (read_features(path) if path else None)

    @cached_property
    def classes(self) -> Classes:
        """The natural classes among the symbols that the corpus feeds."""
        return self.features.classes(self.corpus.alphabet.tokens) if self.features else ()

    def check_files(self) -> None:
        """Meet any fault in the corpus files now, and not after a long search."""
        self.corpus, self.classes  # noqa: B018
        if self._held_out_file:
            self.held_out  # noqa: B018

    def with_corpus(self, **keys: object) -> "Problem":
        """The same problem with other `[corpus]` settings. None leaves one as it is."""
        given = {key: value for key, value in keys.items() if value is not None}
        return replace(self, corpus_settings=structs.replace(self.corpus_settings, **given))

    def open(self, given: Path | Data, alphabet: Alphabet | None) -> CorpusFile:
        """A file that is read with these settings; it is a stream if the task is one."""
        settings = self.corpus_settings
        if settings.stream is None:
            stream = isinstance(self.task, MachineTask) and self.task.stream
            settings = structs.replace(settings, stream=stream)
        if settings.lag is None and self.open_network and not self.search_settings.start:
            settings = structs.replace(settings, lag="auto")
        return open_corpus(given, settings, alphabet)

    def open_rows(self, given: Path | Data, alphabet: Alphabet) -> CorpusFile:
        """For scoring each row alone, so a table's counts, and labels of no use, are let be."""
        settings = self.corpus_settings
        keys = {"counts": None if settings.counts else "none"}
        if alphabet.predicts:
            keys |= {"labels": "none", "targets": "none"}
        lenient = self.with_corpus(**keys).open(given, alphabet)
        return lenient if lenient.source.parted else self.open(given, alphabet)

    @property
    def known_alphabet(self) -> Alphabet | None:
        return self.network_alphabet or (self.task.alphabet if self.task else None)

    def _path(self, name: str | None) -> Path | None:
        return None if name is None else STANDARD_INPUT if name == "-" else self.folder / name

    @cached_property
    def _training_file(self) -> CorpusFile | None:
        given = self.data or self._path(self.corpus_settings.file)
        return self.open(given, self.known_alphabet) if given else None

    @cached_property
    def _held_out_file(self) -> CorpusFile | None:
        """A language's folder of FLaRe brings its own."""
        given = self.held_out_data or self._path(self.corpus_settings.held_out)
        if not given and self.corpus_settings.held_out_size and self.corpus_settings.file:
            given = flare_test(self.folder / self.corpus_settings.file)
        if not given:
            return None
        training, problem = self._training_file, self
        if isinstance(given, Data):  # it has only the columns that it was given
            own = {key for item in given.items[:1] if isinstance(item, dict) for key in item}
            named = {key: getattr(self.corpus_settings, key) for key in _COLUMN_KEYS}
            if own <= {"string", "input", "label", "target", "count"}:
                kept = {
                    key: name if name in (*own, "none") else None for key, name in named.items()
                }
                problem = replace(
                    self, corpus_settings=structs.replace(self.corpus_settings, **kept)
                )
        return problem.open(given, training.alphabet if training else self.known_alphabet)


def _strangers(file: CorpusFile, task: Task) -> Iterator[str]:
    """Tell of lines that the task cannot produce, among as many as can be checked quickly."""
    steps, strange, first, among = 0, 0, None, ""
    cut = _CHECKED_STEPS if file.settings.stream else _CHECKED_OF_A_LINE
    for batch, examples in file.parsed():
        if steps > _CHECKED_STEPS and batch.lines:
            among = f" among the first {batch.numbers[0] - 1:,}"
            break
        steps += len(batch.lines) + sum(len(example.tokens) for example in examples.values())
        lines = [
            line
            for line, (tokens, targets, _) in examples.items()
            if not task.can_produce(Example(tokens[:cut], targets[:cut]))
        ]
        strange += sum(map(batch.distinct().__getitem__, lines))
        first = first or (batch.place(lines[0]) if lines else None)
    if first:
        yield (
            f"{first}: the task cannot produce this line; "
            f"such lines ({strange:,}{among}) are scored like the others"
        )
