"""Standard output and error that may be closed, full, or unable to show a symbol."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import Any, TextIO


class OutputError(Exception):
    """Not an OSError, which the libraries of the command line would turn into status 1."""

    def __init__(self, error: OSError) -> None:
        super().__init__(error.strerror)
        self.is_closed_pipe = error.errno == errno.EPIPE


class _Stream(io.FileIO):
    """After one failure it drops what it is given, so that Python's last flush does not fail."""

    failed = False

    def write(self, data: Any, /) -> int:
        try:
            return len(data) if self.failed else super().write(data)
        except OSError as error:
            self.failed = True
            if self.fileno() == 1:
                raise OutputError(error) from None
            return len(data)  # notes that nobody reads are no reason to stop


def guard_streams() -> None:
    """Output to a file or pipe is UTF-8, as input is. A terminal shows what it lacks as escapes."""
    sys.stdout, sys.stderr = _guarded(sys.stdout, False), _guarded(sys.stderr, True)


def _guarded(stream: TextIO | None, by_line: bool) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123 (open until the end)
    with suppress(io.UnsupportedOperation):  # a test's stand-in has no descriptor
        if stream.isatty() and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            return stream
        raw = io.BufferedWriter(_Stream(stream.fileno(), "w", closefd=False))
        unbuffered = by_line or getattr(stream, "write_through", False)
        return io.TextIOWrapper(raw, "utf-8", "backslashreplace", line_buffering=unbuffered)
    return stream
