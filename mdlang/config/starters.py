"""Files to start from: a commented task file for each task, and the shipped examples."""

from pathlib import Path

from mdlang.config.keys import folded
from mdlang.config.tasks import TASKS
from mdlang.errors import InputError, did_you_mean
from mdlang.files import make_folder, require_new, shipped, write_whole

_TEMPLATES = Path(__file__).with_name("templates")


def commented_task_file(name: str) -> str:
    if folded(name) not in TASKS:
        raise InputError(f"there is no task {name!r}", mend=did_you_mean(name, TASKS))
    parts = (f"{folded(name)}.toml", "ending.txt")
    return "".join((_TEMPLATES / part).read_text("utf-8") for part in parts)


def examples() -> dict[str, str]:
    """Each shipped file by its path within the folder, with the comment on its first line."""
    folder = shipped("examples")
    found = {}
    for path in sorted(folder.rglob("*.*")):
        first = path.read_text("utf-8").partition("\n")[0]
        found[path.relative_to(folder).as_posix()] = first[2:] if first.startswith("# ") else ""
    return found


def copy_examples(folder: Path, replace: bool) -> None:
    """Copy all of them, or none if one would replace a file that differs from it."""
    contents = {folder / name: (shipped("examples") / name).read_bytes() for name in examples()}
    for path, content in contents.items():
        require_new(path, replace or (path.is_file() and path.read_bytes() == content))
    for path, content in contents.items():
        make_folder(path.parent)
        write_whole(path, content)
