"""An explanation as a task file."""

from pathlib import Path

import tomlkit
from msgspec import structs

from mdlang.config.keys import read_task
from mdlang.config.keywords import FILE_KEYS
from mdlang.config.problem import Problem
from mdlang.errors import InputError, Place
from mdlang.explanation.result import Explanation
from mdlang.files import relative_to
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.task import Task
from mdlang.tables import printable


def require_task_name(path: Path | None) -> None:
    if path and path.suffix.lower() != ".toml":
        raise InputError("a task file's name ends in .toml", Place(str(path)))


def task_text(explanation: Explanation, problem: Problem, folder: Path) -> str:
    """For a file in `folder`. A corpus file of the problem's stays the corpus."""
    assert explanation.task
    document = tomlkit.document()
    document.add(tomlkit.comment(printable(explanation.answer)))
    document.add(
        tomlkit.comment(f"Guessed from a network by mdlang explain: {explanation.verdict}.")
    )
    document["task"] = task = tomlkit.table()
    for key, value in explanation.task.items():
        task[key] = value
        if key == "transitions":
            task[key].multiline(True)
    settings = problem.corpus_settings
    if settings.file and settings.file != "-":
        corpus = {
            field.name: value
            for field in structs.fields(settings)
            if (value := getattr(settings, field.name)) != field.default
        }
        for key in corpus.keys() & set(FILE_KEYS):
            corpus[key] = relative_to((problem.folder / corpus[key]).resolve(), folder.resolve())
        # Unless it is told, a file is read as a stream just where its task is one.
        if _is_stream(problem.task) != _is_stream(
            read_task(explanation.task, lambda _: None).build()
        ):
            corpus.setdefault("stream", _is_stream(problem.task))
        document["corpus"] = corpus
    return tomlkit.dumps(document)


def _is_stream(task: Task | None) -> bool:
    return isinstance(task, MachineTask) and task.stream
