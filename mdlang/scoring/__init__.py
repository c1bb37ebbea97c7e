"""What a network costs in bits, and what it predicts."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mdlang.scoring.description import Score, score

__all__ = ["Score", "score"]


def __getattr__(name: str) -> object:
    # Search workers import the prefix tree from this package, and need none of the rest.
    if name not in __all__:
        raise AttributeError(name)
    from mdlang.scoring import description

    return getattr(description, name)
