"""What each format of lines provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from mdlang.corpus.data import Example
from mdlang.corpus.options import FileOptions, Split
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.symbols import between_dots, characters, sounds, split_known

Sides = tuple[Sequence[str], Sequence[str]]


@dataclass
class LineFormat(ABC):
    """`known` is the alphabet of the task or network, if any. A line comes without its count."""

    title: ClassVar[str]
    options: FileOptions
    split: Split | Literal["known"]
    known: Alphabet | None
    plain_hash: bool = False

    @staticmethod
    @abstractmethod
    def fits(alphabet: Alphabet) -> bool: ...

    def sides(self, line: str) -> Sides:
        """The symbols of a line that the alphabet must have, among inputs and among targets."""
        return (), ()

    @abstractmethod
    def alphabet(self, first_line: str, read: set[str], predicted: set[str]) -> Alphabet:
        """The file's own alphabet, from all that `sides` gave."""

    @abstractmethod
    def example(self, line: str, alphabet: Alphabet) -> Example: ...

    @staticmethod
    @abstractmethod
    def line(example: Example, alphabet: Alphabet) -> str | None:
        """What `example` reads back as the same, if this format can say it."""

    def symbols(self, text: str) -> Sequence[str]:
        if self.split == "known" and self.known:
            return split_known(text, self.known.token_of)
        if self.split == "tokens":
            return text.split()
        if self.split == "ipa":
            return sounds(text)
        if self.split == "dots":
            return between_dots(text)
        if self.options.split is None and len(text.split()) > 1:
            mend = "mend it, or give --split tokens or --split characters"
            raise InputError("this line has a space, unlike those before it", mend=mend)
        return characters(text)
