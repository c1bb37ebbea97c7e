"""Settings given as Python keywords or as flags, in place of a task file's."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from mdlang.config.corpus import CorpusSettings
from mdlang.config.keys import fold_keys, read_section
from mdlang.config.network import NetworkSettings
from mdlang.config.problem import Problem
from mdlang.config.search import SearchSettings
from mdlang.corpus.features import features_from
from mdlang.corpus.options import FileOptions
from mdlang.corpus.readers.objects import Data
from mdlang.errors import InputError, did_you_mean
from mdlang.files import relative_to

FILE_KEYS = ("file", "held_out", "features")
_SECTIONS: dict[str, Any] = {
    "corpus": CorpusSettings,
    "network": NetworkSettings,
    "search": SearchSettings,
}
# A plain `seed` is the search's, wherever both could be meant.
_HOMES = {
    "corpus_seed" if key == "seed" else key: (section, key)
    for section, kind in _SECTIONS.items()
    for key in kind.__struct_fields__
}
_OWN_FLAGS = (*FileOptions.__struct_fields__, *FILE_KEYS[1:])
_BESIDE = ("labels", "targets", "counts")


def configured(problem: Problem, keywords: Mapping[str, object]) -> Problem:
    """The problem with these settings. None leaves one as it is. Paths are the caller's own."""
    given = {key: value for key, value in keywords.items() if value is not None}
    if data := take_data(given, "file", "the corpus"):
        problem = replace(problem, data=data)
    if data := take_data(given, "held_out", "the held-out corpus", "held_out_"):
        problem = replace(problem, held_out_data=data)
    if not isinstance(given.get("features", ""), str | os.PathLike):
        problem = replace(problem, feature_data=features_from(given.pop("features")))
    for keyword, value in fold_keys(given, lambda key: None).items():
        if keyword not in _HOMES:
            raise InputError(f"there is no setting {keyword!r}", mend=did_you_mean(keyword, _HOMES))
        section, key = _HOMES[keyword]
        value = _plain(value)
        if key in ("activations", "start") and isinstance(value, str):
            value = value.replace(",", " ").split() if key == "activations" else [value]
        shown = value
        if key in (*FILE_KEYS, "start") and problem.folder != Path():
            # A run is replayed from the folder of its task.
            shown = _moved(value, partial(relative_to, folder=problem.folder))
            value = _moved(value, os.path.abspath)
        flags = (*problem.flags, *_flag(keyword, shown))
        checked = read_section(_SECTIONS[section], {key: value}, f"[{section}]", lambda key: None)
        old = getattr(problem, f"{section}_settings")
        changes = {f"{section}_settings": structs.replace(old, **{key: getattr(checked, key)})}
        still_open = problem.open_network and section != "network"
        problem = replace(problem, flags=flags, open_network=still_open, **changes)
    return problem


def take_data(given: dict[str, object], key: str, name: str, prefix: str = "") -> Data | None:
    """Remove from `given` a corpus that is not a path, with the lists that go beside it."""
    lists = {
        keyword: given.pop(prefix + keyword)
        for keyword in _BESIDE
        if not isinstance(given.get(prefix + keyword), str | int | None)
    }
    if not isinstance(given.get(key, ""), str | os.PathLike):
        return Data.of(name, given.pop(key), **lists)
    if lists:
        mend = "give the strings as a list too, or the name of a column of the file"
        raise InputError(f"a list of {next(iter(lists))} cannot go with a file", mend=mend)
    return None


def _plain(value: Any) -> Any:
    """A value as TOML would give it."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _moved(name: object, move: Callable[[str], str]) -> object:
    if isinstance(name, list):
        return [_moved(each, move) for each in name]
    return move(name) if isinstance(name, str) and name not in ("", "-") else name


def _flag(keyword: str, value: object) -> tuple[str, ...]:
    if keyword in _OWN_FLAGS and isinstance(value, bool):
        return (f"--{'' if value else 'no-'}{keyword}",)
    if keyword in _OWN_FLAGS:
        return f"--{keyword.replace('_', '-')}", str(value)
    return "--set", f"{keyword}={_toml(value)}"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(entry)}" for key, entry in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)
