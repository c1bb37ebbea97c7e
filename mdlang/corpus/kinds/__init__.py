"""The kinds of problem that a corpus can pose, each a type in a file of its own."""

from typing import Any

from mdlang.corpus.kinds.arithmetic import Arithmetic
from mdlang.corpus.kinds.base import Kind
from mdlang.corpus.kinds.bits import Bits
from mdlang.corpus.kinds.labels import Labels
from mdlang.corpus.kinds.language import Language
from mdlang.corpus.kinds.numbers import Numbers
from mdlang.corpus.kinds.rewriting import Rewriting
from mdlang.corpus.options import Format

__all__ = ["KINDS", "Kind", "Numbers", "Rewriting"]
KINDS: dict[Format, type[Kind[Any]]] = {
    "strings": Language,
    "labelled": Labels,
    "pairs": Rewriting,
    "inflections": Rewriting,
    "sequences": Numbers,
    "bits": Bits,
    "arithmetic": Arithmetic,
}
