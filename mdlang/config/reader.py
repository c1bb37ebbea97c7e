"""Reading task files, and settling which task a network is held to."""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from msgspec import structs

from mdlang import limits
from mdlang.arguments import require_network
from mdlang.config import automata
from mdlang.config.corpus import CorpusSettings
from mdlang.config.keys import fold_keys, folded, read_section, read_task
from mdlang.config.keywords import FILE_KEYS, configured
from mdlang.config.network import NetworkSettings
from mdlang.config.problem import Problem
from mdlang.config.search import SearchSettings
from mdlang.config.tasks import TASKS, AnyTask, Automaton, Transducer
from mdlang.errors import InputError, Place, did_you_mean
from mdlang.files import read_text
from mdlang.interface.feeds import alphabet_for
from mdlang.network import Network, Setting, Table, TaskLine

TaskLike: TypeAlias = Problem | str | os.PathLike[str] | Iterable[Any]
_KEYS = {
    "task": {"name", *(key for kind in TASKS.values() for key in kind.__struct_fields__)},
    "corpus": set(CorpusSettings.__struct_fields__),
    "network": set(NetworkSettings.__struct_fields__),
    "search": set(SearchSettings.__struct_fields__),
}


def load_task(path: str | os.PathLike[str]) -> Problem:
    """Read a task file, whose name ends in `.toml`, an automaton, or else a bare corpus file."""
    path = Path(path)
    if path.suffix.lower() == ".mdl":
        raise InputError("this is a network, where a task file or corpus is due", Place(str(path)))
    if path.suffix.lower() in automata.ENDINGS:
        return Problem(automata.read_automaton(path), folder=path.parent, name=path.name)
    if path.suffix.lower() != ".toml":
        return Problem(
            None, CorpusSettings(file=path.name), folder=path.parent, name=path.name or "."
        )
    return parse_task(read_text(path, limits.TASK_BYTES), path)


def resolve(task: TaskLike | None, network: Network | None = None, /, **keys: object) -> Problem:
    """The problem that a network is held to. Its own task line stands in where none is named.

    `task` may be the corpus itself. `keys` are settings of `[corpus]`, `[network]` or `[search]`,
    in place of the task file's.
    """
    if network is not None:
        require_network(network)
    if isinstance(task, str | os.PathLike):
        task = load_task(task)
    if task is None or isinstance(task, Problem):
        problem = configured(task or Problem(), keys)
    else:
        problem = configured(Problem(name="CORPUS"), keys | {"file": task})
    if network is None:
        return problem
    settings = problem.task_settings
    if isinstance(settings, Automaton) and problem.is_automaton_file:
        posed = structs.replace(settings, recognise=network.reading == "binary")
        problem = replace(problem, task_settings=posed)
    if problem.task_settings is None and network.header.task:
        try:
            problem = replace(problem, task_settings=_from_line(network.header.task))
            problem.task  # noqa: B018 (refuses settings that make no machine)
        except InputError as error:
            message = f"in the network's task line: {error.message}"
            raise InputError(message, mend=error.mend) from None
    # A transducer spells out the steps of # that such a network adds to what it is given.
    adds_steps = network.header.inputs in ("strings", "words")
    if problem.task is None or (adds_steps and isinstance(problem.task_settings, Transducer)):
        return replace(problem, network_alphabet=alphabet_for(network))
    return problem


def parse_task(text: str, path: Path) -> Problem:
    source = _Source(text, str(path))
    tables = source.sections()

    def section(kind: Any, name: str) -> Any:
        return read_section(kind, tables.get(name, {}), f"[{name}]", partial(source.place, name))

    problem = Problem(
        read_task(tables["task"], partial(source.place, "task")) if "task" in tables else None,
        section(CorpusSettings, "corpus"),
        section(NetworkSettings, "network"),
        section(SearchSettings, "search"),
        path.parent,
        path.name,
        open_network="network" not in tables,
    )
    try:
        problem.task  # noqa: B018 (refuses settings that make no machine)
    except InputError as error:
        assert problem.task_settings
        raise error.at(source.place("task", *problem.task_settings.__struct_fields__[:1])) from None
    if problem.network_settings.activations is not None:
        try:
            problem.network_settings.over(None)
        except InputError as error:
            key = "costs" if problem.network_settings.activations else "activations"
            raise error.at(source.place("network", key)) from None
    for key in FILE_KEYS:
        name = getattr(problem.corpus_settings, key)
        if name is not None and not os.path.exists(path.parent / name):  # noqa: PTH110 (no raise)
            mend = "names are relative to the folder of the task file"
            raise InputError(f"there is no file {name!r}", source.place("corpus", key), mend)
    return problem


def _from_line(line: TaskLine) -> AnyTask:
    def plain(value: Setting) -> Any:
        if isinstance(value, Table):
            return {key: plain(entry) for key, entry in value.entries}
        return [plain(entry) for entry in value] if isinstance(value, tuple) else value

    table = fold_keys(plain(line.settings), lambda key: None)
    return read_task({**table, "name": line.name}, lambda key: None)


class _Source:
    """The text of a task file, which knows where its keys stand: tomllib keeps no positions."""

    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        self.lines = text.split("\n")

    def sections(self) -> dict[str, dict[str, Any]]:
        tables = {}
        for name, table in fold_keys(self._parse(), self.place).items():
            if not isinstance(table, dict):
                mend = _home(name) or "begin with a heading such as [task]"
                raise InputError(f"{name!r} is in no section", self.place("", name), mend)
            if name not in _KEYS:
                mend = did_you_mean(name, _KEYS)
                raise InputError(f"there is no section {name!r}", self.place(name), mend)
            tables[name] = fold_keys(table, partial(self.place, name))
            for key in tables[name]:
                if key not in _KEYS[name] and (home := _home(key)):
                    raise InputError(f"[{name}] has no key {key!r}", self.place(name, key), home)
        return tables

    def _parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except RecursionError:
            raise InputError("lists or tables are nested too deeply", Place(self.file)) from None
        except ValueError as error:
            found = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error), re.DOTALL)
            message, place = str(error), Place(self.file, len(self.text.rstrip().split("\n")))
            if found:
                message, line, column = found[1], int(found[2]), int(found[3])
                place = Place(self.file, line, column, self.lines[line - 1])
            mend = 'write key = value, with text in straight "quotes", 0.5, true and false'
            raise InputError(f"this is not TOML: {message}", place, mend) from None

    def place(self, section: str, key: str = "") -> Place:
        """The line that sets a key, or else the heading of its section."""
        current, best = "", Place(self.file)
        for number, line in enumerate(self.lines, 1):
            is_heading = bool(re.match(r"\s*\[+[\w\s.\"'-]+\]+\s*(#|$)", line))
            head = re.split(r"[=\]#]", line, maxsplit=1)[0].lstrip("[ \t")
            names = [folded(part.strip("\"' \t")) for part in head.split(".")]
            if is_heading:
                current = names[0]
            elif current:
                names.insert(0, current)
            here = Place(self.file, number, text=line)
            if names[:2] == [section, key] or (not section and names[0] == key):
                return here
            if names[0] == section and best.line is None:
                best = here
        return best


def _home(key: str) -> str | None:
    return next((f"it belongs under [{name}]" for name in _KEYS if key in _KEYS[name]), None)
