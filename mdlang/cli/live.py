"""Showing a search as it goes, on standard error: redrawn on a terminal, else in plain lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from mdlang.cli.common import console
from mdlang.language import to_text
from mdlang.runs import Progress
from mdlang.runs.result import Scored

_LINE_SECONDS = 10
_WAITING: dict[str | None, str] = {
    "start": "Starting the workers.",
    "compiler": "Compiling the search, which takes about half a minute. Later runs start at once.",
    "workers": "The scheduler has no workers. Waiting for one to join.",
}


def bits_line(best: Scored) -> str:
    return f"{best.model_bits} model + {best.data_bits:.2f} data = {best.total_bits:.2f} bits"


def _status(progress: Progress) -> str:
    if not progress.searching:
        return _WAITING[progress.waiting_for]
    if not progress.candidates:
        return "Searching."
    rate = progress.candidates / progress.seconds
    best = bits_line(progress.best) if progress.best else "no network yet"
    return f"{progress.seconds:6.1f} s  {rate:11,.0f} candidates/s  {best}" + (
        ", proved" if progress.proved else ""
    )


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    screen = console(stderr=True)
    if not screen.is_terminal:
        yield _plain_lines(lambda line: screen.print(line, soft_wrap=True))
        return
    with Live(console=screen, auto_refresh=False, transient=True) as live:

        def redraw(progress: Progress) -> None:
            network = "\n\n" + to_text(progress.best.network).rstrip() if progress.best else ""
            live.update(Panel(Text(_status(progress) + network), title="evolve"), refresh=True)

        yield redraw


def _plain_lines(write: Callable[[str], None]) -> Callable[[Progress], None]:
    last: Progress | None = None

    def show(progress: Progress) -> None:
        nonlocal last
        if (
            last is None
            or (last.waiting_for, last.best) != (progress.waiting_for, progress.best)
            or progress.seconds > last.seconds + _LINE_SECONDS
        ):
            write(_status(progress))
            last = progress

    return show
