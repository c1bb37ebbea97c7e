"""What each kind of file gives: lines, and whatever it settles about them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mdlang.corpus.lines import Batch, Origin
from mdlang.corpus.options import Format, Split


@dataclass(frozen=True)
class Source:
    """`batches` starts from the top each time.

    The lines of a `parted` source leave nothing to guess but how strings are cut. Each is a
    string, then a tab and its label or target if `format` has one, then a tab and its count if
    it is `counted`. A blank one is the empty string.
    """

    origin: Origin
    batches: Callable[[], Iterator[Batch]]
    parted: bool = False
    format: Format | None = None
    counted: bool = False
    split: Split | None = None
    heading: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
