"""The kinds of recurrent cell, and the recipes by which they are trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

from mdlang.errors import InputError, did_you_mean

# `gru` is PyTorch's. `gru-cho` is the GRU as first published, which the arithmetic study uses:
# its reset gate comes before the matrix, and its update gate weighs the new state.
Cell = Literal["elman", "gru", "lstm", "gru-cho"]
CELLS: tuple[Cell, ...] = get_args(Cell)


@dataclass(frozen=True)
class Recipe:
    """How to build and train one network. The defaults are the MDL paper's protocol.

    `batch` of None is the whole corpus. With `cosine` the rate falls to 0. `clip` bounds the
    gradient's norm. The read-out is multiplied by `gain`, so that cells can reach large targets
    without saturating. `guides` name hypotheses that the cells must also predict.
    """

    cell: Cell
    cells: int
    seed: int = 1
    epochs: int = 1000
    rate: float = 0.01
    batch: int | None = None
    embedding: int = 0
    cosine: bool = False
    beta2: float = 0.999
    weight_decay: float = 0
    clip: float | None = None
    gain: float = 1
    guides: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        guided = "-guided" if self.guides else ""
        return f"{self.cell}-{self.cells}{guided}-seed{self.seed}"

    @property
    def account(self) -> str:
        guided = f", guided by {' and '.join(self.guides)}" if self.guides else ""
        how = f"{self.epochs:,} epochs of Adam from seed {self.seed}{guided}"
        return f"Trained by backpropagation: {self.cells} {self.cell} cells, {how}."


_PAPER = [Recipe(cell, cells) for cell in ("elman", "gru", "lstm") for cells in (2, 4, 32, 128)]
_ARITHMETIC_GRU = Recipe(
    "gru-cho",
    15,
    epochs=40,
    rate=0.03,
    batch=64,
    embedding=2,
    cosine=True,
    beta2=0.99,
    weight_decay=0.01,
    clip=1,
    gain=5,
)
_ARITHMETIC = [_ARITHMETIC_GRU, replace(_ARITHMETIC_GRU, cell="elman")]


def recipes_for(
    numeric: bool,
    kinds: Sequence[str] = (),
    sizes: Sequence[int] = (),
    seeds: Sequence[int] = (1,),
    epochs: int | None = None,
    guides: Sequence[str] = (),
) -> list[Recipe]:
    """The MDL paper's twelve RNNs, or the arithmetic study's two, with any of it changed."""
    if unknown := [kind for kind in kinds if kind.lower() not in CELLS]:
        raise InputError(f"no kind of cell {unknown[0]!r}", mend=did_you_mean(unknown[0], CELLS))
    cells = [cast(Cell, kind.lower()) for kind in kinds]
    usual = _ARITHMETIC if numeric else _PAPER
    base = replace(usual[0], epochs=epochs or usual[0].epochs, guides=tuple(guides))
    return [
        replace(base, cell=cell, cells=size, seed=seed)
        for cell in dict.fromkeys(cells or [recipe.cell for recipe in usual])
        for size in dict.fromkeys(sizes or [recipe.cells for recipe in usual])
        for seed in dict.fromkeys(seeds)
    ]
