"""Reading users' files, writing files whole, and finding those that ship with the package."""

import os
from pathlib import Path

from mdlang.errors import InputError, Place
from mdlang.limits import require_within


def read_text(path: Path, most_bytes: int) -> str:
    """A UTF-8 file's text, without a byte order mark and with every line end as a newline."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            require_within(os.fstat(file.fileno()).st_size, most_bytes, "bytes", Place(str(path)))
            text = file.read(most_bytes + 1)  # a pipe reports no size
    except (OSError, UnicodeDecodeError) as error:
        raise unreadable(path, error) from None
    require_within(len(text), most_bytes, "bytes", Place(str(path)))
    return text


def unreadable(path: Path, error: OSError | UnicodeDecodeError) -> InputError:
    if isinstance(error, OSError):
        return InputError(f"cannot read it: {error.strerror}", Place(str(path)))
    return InputError("this is not UTF-8 text", Place(str(path)), "save it as UTF-8")


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace a file atomically: a crash or a full disk leaves the old content."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(
                content.encode(errors="backslashreplace") if isinstance(content, str) else content
            )
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", Place(str(path))) from None
    finally:
        if draft.exists():
            draft.unlink()


def to_json(value: object) -> bytes:
    """What JSON lacks is given as text, and the odd bytes of a file's name as escapes."""
    import msgspec

    try:
        return msgspec.json.encode(value, enc_hook=str)
    except UnicodeEncodeError:
        return msgspec.json.encode(_escaped(msgspec.to_builtins(value, enc_hook=str)))


def _escaped(value: object) -> object:
    if isinstance(value, dict):
        return {key: _escaped(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_escaped, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def relative_to(path: str | Path, folder: Path) -> str:
    """The path as seen from a folder; or in full, if it is on another drive of Windows."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return str(Path(path).absolute())


def shipped(folder: str) -> Path:
    """`grammars` or `examples`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def require_new(path: Path | None, force: bool) -> None:
    """Call this before the work that ends in writing `path`."""
    if path is not None and path.exists() and not force:
        raise InputError("it exists already", Place(str(path)), "pass --force to replace it")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make this folder: {error.strerror}", Place(str(path))) from None
