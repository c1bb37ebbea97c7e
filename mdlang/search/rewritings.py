"""Pairs of words for the search, which aligns them as it sees fit."""

from msgspec import Struct

from mdlang.interface.rewriting import Pair


class Rewritings(Struct, frozen=True):
    """Results are `spaced` if they were given so. With a `lag`, words are read from the left."""

    pairs: tuple[tuple[Pair, float], ...]
    spaced: bool
    lag: int | None
