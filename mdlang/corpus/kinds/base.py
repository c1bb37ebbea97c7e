"""What each kind of problem provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

from mdlang import limits
from mdlang.corpus.cells import Cell, Cells
from mdlang.corpus.cutting import Cut, cut_of
from mdlang.corpus.data import Example
from mdlang.corpus.layout import Layout
from mdlang.corpus.options import FileOptions
from mdlang.errors import InputError
from mdlang.interface.alignment import UNSCORED
from mdlang.interface.alphabet import Alphabet, require_visible
from mdlang.interface.symbols import Unscorable, look_up

Item = TypeVar("Item")
_ONE_LABEL = "for a label of several letters, give --format labelled"


class Kind(ABC, Generic[Item]):
    """A row gives an `Item`, which no alphabet has touched, and that gives an example.

    Unless the alphabet is `known` from a task or network, every item is first met.
    """

    title: ClassVar[str]

    def __init__(self, layout: Layout, options: FileOptions, known: Alphabet | None) -> None:
        self.layout, self.options, self.known = layout, options, known
        self.strings = layout.columns.strings
        self.read: set[str] = set()

    @staticmethod
    @abstractmethod
    def fits(alphabet: Alphabet) -> bool: ...

    @cached_property
    def cut(self) -> Cut:
        return cut_of(self.strings, self.options, self.known.token_of if self.known else None)

    def source(self, cells: Cells) -> Sequence[str]:
        """The symbols of a row's input, without any that the network adds."""
        return self.cut(self.strings.of(cells))

    def answer(self, cells: Cells) -> Cell:
        answers = self.layout.answers
        return answers.of(cells) if answers else None

    @abstractmethod
    def item(self, cells: Cells) -> Item: ...

    @abstractmethod
    def meet(self, item: Item) -> None: ...

    @abstractmethod
    def alphabet(self) -> Alphabet:
        """That of the items that were met."""

    @abstractmethod
    def example(self, item: Item, alphabet: Alphabet) -> Example: ...

    def summary(self, alphabet: Alphabet) -> str:
        return self.title

    def notes(self, alphabet: Alphabet) -> Iterable[str]:
        return ()


def gather(seen: set[str], symbols: Sequence[str]) -> None:
    if not seen.issuperset(symbols):
        require_visible(symbols)
        seen.update(symbols)
        limits.require_within(len(seen), limits.SYMBOLS, "symbols")


def with_targets(tokens: tuple[int, ...], wanted: Sequence[str], alphabet: Alphabet) -> Example:
    """`wanted` has a symbol for each step, or for the last alone."""
    if not tokens:
        raise InputError("the input is empty, so no step can have this target", mend=_ONE_LABEL)
    if len(wanted) not in (1, len(tokens)):
        mend = (
            f"give one target for the last step, or one for each ({UNSCORED} for none); "
            f"for words that change their length, give --resize; {_ONE_LABEL}"
        )
        message = f"the input has {len(tokens)} symbols, and the target {len(wanted)}"
        raise Unscorable(message, mend=mend)
    if set(wanted) == {UNSCORED}:
        raise InputError("this line has no target to score")
    scored = iter(look_up((s for s in wanted if s != UNSCORED), alphabet.class_of))
    padded = [UNSCORED] * (len(tokens) - len(wanted)) + list(wanted)
    return Example(tokens, tuple(None if s == UNSCORED else next(scored) for s in padded))
