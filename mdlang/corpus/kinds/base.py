"""What each kind of problem provides."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

from mdlang.corpus.cells import Cell, Cells, text_of, tokens_of
from mdlang.corpus.columns import Columns
from mdlang.corpus.cutting import Cut, cut_of
from mdlang.corpus.data import Example
from mdlang.corpus.options import FileOptions
from mdlang.interface.alphabet import Alphabet

Item = TypeVar("Item")
_TAG = re.compile(r"[^;\s]+")


@dataclass(eq=False)
class Kind(ABC, Generic[Item]):
    """A row gives an `Item`, which no alphabet has touched, and that gives an example.

    Unless the alphabet is `known` from a task or network, every item is first met, which gathers
    the symbols that are `read` and `said`.
    """

    title: ClassVar[str]
    columns: Columns
    options: FileOptions
    known: Alphabet | None
    may_be_free: bool
    read: set[str] = field(default_factory=set)
    said: set[str] = field(default_factory=set)

    @abstractmethod
    def fits(self, alphabet: Alphabet) -> bool: ...

    @cached_property
    def cut(self) -> Cut:
        known = self.known.token_of if self.known else None
        return cut_of(self.columns.strings, self.options, known, self.trim)

    def trim(self, text: str) -> str:
        return text

    def answer(self, cells: Cells) -> Cell:
        return answers.of(cells) if (answers := self.columns.answers) else None

    def source(self, cells: Cells) -> Sequence[str]:
        """The symbols of a row's input, without any that the network adds."""
        return self.cut(self.columns.strings.of(cells))

    def tags(self, cells: Cells) -> tuple[str, ...]:
        if not self.columns.tags or (cell := self.columns.tags.of(cells)) is None:
            return ()
        return tuple(tokens_of(cell) if isinstance(cell, tuple) else _TAG.findall(text_of(cell)))

    @abstractmethod
    def item(self, cells: Cells) -> Item: ...

    def meet(self, item: Item) -> None:
        """Where every corpus has the same alphabet, there is nothing to gather."""

    @abstractmethod
    def alphabet(self) -> Alphabet:
        """That of the items that were met."""

    @abstractmethod
    def example(self, item: Item, alphabet: Alphabet) -> Example: ...

    def summary(self, alphabet: Alphabet) -> str:
        return self.title

    def notes(self, alphabet: Alphabet) -> Iterable[str]:
        return ()
