"""An explanation as a task file."""

import os
from pathlib import Path

import tomlkit
from msgspec import structs

from mdlang.config.keywords import FILE_KEYS
from mdlang.config.problem import Problem
from mdlang.errors import InputError, Place
from mdlang.explanation.result import Explanation
from mdlang.tables import printable


def require_task_name(path: Path | None) -> None:
    if path and path.suffix.lower() != ".toml":
        raise InputError("a task file's name ends in .toml", Place(str(path)))


def task_text(explanation: Explanation, problem: Problem, folder: Path) -> str:
    """For a file in `folder`. A corpus file of the problem's stays the corpus."""
    if explanation.task is None:
        raise InputError("no task was written, since none fits this network")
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
    if settings.file:
        corpus = {
            field.name: value
            for field in structs.fields(settings)
            if (value := getattr(settings, field.name)) != field.default
        }
        for key in corpus.keys() & set(FILE_KEYS):
            corpus[key] = os.path.relpath(
                (problem.folder / corpus[key]).resolve(), folder.resolve()
            )
        document["corpus"] = corpus
    return tomlkit.dumps(document)
