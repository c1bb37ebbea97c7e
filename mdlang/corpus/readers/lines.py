"""The lines of a text file of any size."""

import codecs
import gzip
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

from mdlang import limits
from mdlang.corpus.cells import plain_spaces
from mdlang.corpus.table import Origin
from mdlang.errors import InputError, Place
from mdlang.files import unreadable

STANDARD_INPUT = Path("-")
CHUNK_CHARACTERS = 250_000
# Bytes that cannot be decoded become this, which no text holds, so that their line can be named.
_UNDECODED = "\udfff"
codecs.register_error("mdlang", lambda error: (_UNDECODED, getattr(error, "end", 0)))


@dataclass(frozen=True)
class Text:
    """Going through it gives each line without its end, from the top each time."""

    path: Path
    encoding: str | None = None
    longest: int = limits.SEQUENCE_STEPS

    @property
    def origin(self) -> Origin:
        return Origin("standard input" if self.path == STANDARD_INPUT else str(self.path))

    @property
    def ending(self) -> str:
        """`.csv` for `words.CSV.gz`."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._chunks())

    def filled(self) -> Iterator[tuple[int, str]]:
        """The number of each line that is not blank, and its text without spaces around it."""
        return ((number, text) for number, line in enumerate(self, 1) if (text := line.strip()))

    def _chunks(self) -> Iterator[list[str]]:
        path, place = self.path, Place(self.origin.name)
        try:
            is_pipe = path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()
            stored = _spooled(path, place)[1] if is_pipe else path
            limits.require_within(stored.stat().st_size, limits.CORPUS_BYTES, "bytes", place)
            opened = gzip.open if path.suffix.lower() == ".gz" else open
            with opened(stored, "rt", encoding=self.encoding or "utf-8", errors="mdlang") as file:
                count = size = 0
                while text := file.read(CHUNK_CHARACTERS):
                    if not text.endswith("\n"):
                        text += file.readline(self.longest + 1)
                    if (at := text.find(_UNDECODED)) >= 0:
                        raise self._undecodable(count + 1 + text.count("\n", 0, at), at + size)
                    text = text if size else text.removeprefix("\ufeff")
                    lines = plain_spaces(text).removesuffix("\n").split("\n")
                    count, size = count + len(lines), size + len(text)
                    last = Place(place.file, count)
                    limits.require_within(
                        len(lines[-1]), self.longest, "characters in a line", last
                    )
                    limits.require_within(size, limits.CORPUS_BYTES, "bytes", place)
                    yield lines
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"this is not a whole gzip file: {error}", place) from None
        except OSError as error:
            raise unreadable(Path(place.file), error) from None
        except LookupError:
            mend = "give a name such as cp1252, utf-16 or shift_jis"
            raise InputError(f"there is no encoding {self.encoding!r}", place, mend) from None
        except UnicodeError:
            raise self._undecodable(1, 0) from None

    def _undecodable(self, line: int, offset: int) -> InputError:
        likely = "cp1252" if offset or self.encoding else "utf-16"
        mend = f"save it as UTF-8, or name its encoding, as in --encoding {likely}"
        message = f"this line is not {self.encoding or 'UTF-8'} text"
        return InputError(message, self.origin.place(line), mend)


@cache
def _spooled(path: Path, place: Place) -> tuple[object, Path]:
    """A corpus is read more than once, so a pipe is copied. The folder lasts while it is held."""
    if path.is_char_device():
        with path.open("rb") as device:
            if not device.isatty():
                raise InputError("this is a device, and not a corpus", place)
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("standard input is closed")
    folder = tempfile.TemporaryDirectory(prefix="mdlang-")
    copy = Path(folder.name, "corpus")
    opened = nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")
    with opened as pipe, copy.open("wb") as file:
        while file.write(pipe.read(1 << 20)):
            limits.require_within(file.tell(), limits.CORPUS_BYTES, "bytes", place)
    return folder, copy
