"""A task file once read: the task, its corpora, and the settings of code and search."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mdlang.network import TaskLine
from mdlang.tasks.corpus import Corpus
from mdlang.tasks.search_settings import SearchSettings
from mdlang.tasks.settings import AnyTask, CorpusSettings, NetworkSettings
from mdlang.tasks.task import Task


@dataclass(frozen=True)
class Problem:
    """File names in the settings are relative to `folder`."""

    task_settings: AnyTask | None = None
    corpus_settings: CorpusSettings = field(default_factory=CorpusSettings)
    network_settings: NetworkSettings = field(default_factory=NetworkSettings)
    search_settings: SearchSettings = field(default_factory=SearchSettings)
    folder: Path = field(default_factory=Path)

    @cached_property
    def task(self) -> Task | None:
        return self.task_settings.build() if self.task_settings else None

    @property
    def task_line(self) -> TaskLine | None:
        raise NotImplementedError

    @cached_property
    def corpus(self) -> Corpus:
        """The training corpus, whole."""
        if self.corpus_settings.file is None and self.task:
            return self.task.sample(self.corpus_settings.size, self.corpus_settings.seed)
        raise NotImplementedError
