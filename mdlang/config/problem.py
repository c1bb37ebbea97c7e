"""A task file once read: the task, its corpora, and the settings of code and search."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from mdlang.config import automata
from mdlang.config.corpus import CorpusSettings
from mdlang.config.network import NetworkSettings
from mdlang.config.search import SearchSettings
from mdlang.config.tasks import AnyTask
from mdlang.corpus.data import Corpus, Example, merged
from mdlang.corpus.features import read_features
from mdlang.corpus.file import CorpusFile
from mdlang.corpus.kinds import Rewriting
from mdlang.corpus.readers.lines import STANDARD_INPUT
from mdlang.corpus.readers.objects import Data
from mdlang.corpus.readers.published import flare_test
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.features import FeatureTable
from mdlang.interface.rewriting import Pair, sounds_among
from mdlang.network import Classes, TaskLine
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.noise import corrupted
from mdlang.specs.task import Task

_CHECKED_STEPS = 200_000
# A machine's stack is copied at each step, so following a deep line takes quadratic time.
_CHECKED_OF_A_LINE = 2_000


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
    is_aligned: bool = False  # by fewest edits, as in a run that began before networks could align

    @cached_property
    def task(self) -> Task | None:
        return self.task_settings.build() if self.task_settings else None

    @property
    def is_automaton_file(self) -> bool:
        """Such a file gives only a language: no chances, and no word on how it is posed."""
        return self.task_settings is not None and self.name.lower().endswith(automata.ENDINGS)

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
        """The held-out file, or else a fresh sample of the task. It never has noise.

        Rows that the training alphabet has no place for are left out: see `held_out_unscorable`.
        """
        settings = self.corpus_settings
        if self._held_out_file:
            self._held_out_file.require_holdable()
            parts = list(self._held_out_file.batches())
            return merged(parts) if parts else None
        if self.task is None or not settings.held_out_size:
            return None
        try:
            return self.task.held_out(settings.held_out_size, settings.seed)
        except InputError as error:
            raise InputError(error.message, mend="lower [corpus] held_out_size") from None

    @property
    def held_out_unscorable(self) -> float:
        """How many held-out sequences were left out. An accuracy counts them as wrong."""
        file = self._held_out_file
        return sum(times for _, _, times in file.left_out) if file else 0

    @cached_property
    def pairs(self) -> list[tuple[Pair, float]]:
        """A rewriting's training rows before they are aligned, and how often each occurs."""
        return self._training_file.pairs() if self._training_file else []

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """How the corpus files were read."""
        notes: list[str] = []
        for file in filter(None, (self._training_file, self._held_out_file)):
            notes += file.notes()
            if self.task:
                notes += _strangers(file, self.task)
        if self._training_file and self.corpus_settings.size != CorpusSettings().size:
            notes.append("[corpus] size has no effect on a corpus file, which is read whole")
        return tuple(notes)

    @cached_property
    def features(self) -> FeatureTable | None:
        path = self._path(self.corpus_settings.features)
        return self.feature_data or (
            read_features(path, self.corpus_settings.encoding) if path else None
        )

    @cached_property
    def classes(self) -> Classes:
        """The natural classes among the symbols that the corpus feeds."""
        if not self.features:
            return ()
        alphabet = self.corpus.alphabet
        rewrites = alphabet.feed in ("rewriting", "words")
        return self.features.classes(sounds_among(alphabet.tokens) if rewrites else alphabet.tokens)

    def check_files(self) -> None:
        """Meet any fault in the corpus files now, and not after a long search."""
        self.corpus, self.classes  # noqa: B018
        if self._held_out_file:
            self.held_out  # noqa: B018

    def with_corpus(self, **keys: object) -> "Problem":
        """The same problem with other `[corpus]` settings. None leaves one as it is."""
        given = {key: value for key, value in keys.items() if value is not None}
        return replace(self, corpus_settings=structs.replace(self.corpus_settings, **given))

    def open(self, given: Path | Data, alphabet: Alphabet | None, **ways: bool) -> CorpusFile:
        """A file that is read with these settings; it is a stream if the task is one."""
        settings = self.corpus_settings
        if settings.stream is None:
            stream = isinstance(self.task, MachineTask) and self.task.stream
            settings = structs.replace(settings, stream=stream)
        if settings.lag is None and self.open_network and not self.search_settings.start:
            settings = structs.replace(settings, lag="auto")
        return CorpusFile(given, settings, alphabet, is_free=self.learns_rules, **ways)

    @property
    def learns_rules(self) -> bool:
        """Whether the settings leave the search free to align words, and write rules for them."""
        search = self.search_settings
        is_free = self.open_network and not search.start and search.strategy == "annealed"
        return is_free and not (self.is_aligned or self.task_settings or self.corpus_settings.noise)

    @property
    def has_spaced_results(self) -> bool:
        kind = self._training_file.kind if self._training_file else None
        return isinstance(kind, Rewriting) and kind.is_spaced

    @property
    def is_log(self) -> bool:
        return self._training_file is not None and self._training_file.table.is_log

    def open_rows(self, given: Path | Data, alphabet: Alphabet) -> CorpusFile:
        """For scoring each row alone, so a table's counts, and labels of no use, are let be."""
        file = self.open(given, alphabet, is_lenient=True)
        file.ignore("counts", *(("labels", "targets") if alphabet.predicts else ()))
        return file

    def open_words(self, given: Path | Data, alphabet: Alphabet) -> CorpusFile:
        """For `CorpusFile.words`: inputs to answer, which need no labels or targets."""
        file = self.open(given, alphabet, is_bare=True)
        file.ignore("counts", "labels", "targets")
        return file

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
        training = self._training_file
        alphabet = training.alphabet if training else self.known_alphabet
        return self.open(given, alphabet, is_lenient=True)


def _strangers(file: CorpusFile, task: Task) -> Iterator[str]:
    """Tell of lines that the task cannot produce, among as many as can be checked quickly."""
    steps, strange, first, among = 0, 0, None, ""
    cut = _CHECKED_STEPS if file.options.stream else _CHECKED_OF_A_LINE
    for line, cells, repeats, example, _ in file.rows():
        if steps > _CHECKED_STEPS:
            among = f" among the first {line - 1:,}"
            break
        if isinstance(example, Example):
            steps += 1 + len(example.tokens)
            if not task.can_produce(Example(example.tokens[:cut], example.targets[:cut])):
                strange += repeats
                first = first or file.table.origin.place(line, cells)
    if first:
        yield (
            f"{first}: the task cannot produce this line; "
            f"such lines ({strange:,}{among}) are scored like the others"
        )
