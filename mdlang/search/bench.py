"""A worker's tools for one search: the corpus in blocks, its compiled scorer, and a workshop."""

import math

import numpy as np
from numpy.typing import NDArray

from mdlang.codes import activation_bits
from mdlang.compiler.blocks import Blocks
from mdlang.compiler.general import compile_scorer
from mdlang.compiler.program import layout
from mdlang.network import ACTIVATIONS
from mdlang.search.genes import Genes
from mdlang.search.native.front import EMPTY
from mdlang.search.native.records import FRONT_SLOTS, Workshop
from mdlang.search.plan import Plan
from mdlang.search.state import Found

Rows = NDArray[np.int64]


class Bench:
    def __init__(self, plan: Plan) -> None:
        tree, code = plan.tree, plan.code
        alphabet = tree.alphabet
        self.plan = plan
        self.blocks = blocks = Blocks(
            alphabet, tree.parents, tree.tokens, tree.counts, plan.columns
        )
        self._scorer = compile_scorer(len(alphabet.outputs), alphabet.reading, code.activations)
        self.row_width = 2 + plan.most_units + plan.most_edges
        self.front_rows = np.zeros((FRONT_SLOTS, self.row_width), np.int64)
        self.shops = np.zeros(1, layout(Workshop))
        self.shop = shop = self.shops[0]
        shop["inputs"], shop["fixed"] = len(alphabet.inputs), plan.fixed_units
        shop["most_units"], shop["most_edges"] = plan.most_units, plan.most_edges
        shop["products"], shop["tacl"] = code.products, code.name == "tacl"
        shop["frozen"] = plan.settings.frozen
        shop["activations"] = len(code.activations)
        for place, name in enumerate(code.activations):
            shop["activation"][place] = ACTIVATIONS.index(name)
            shop["activation_bits"][ACTIVATIONS.index(name)] = activation_bits(code, name)
        shop["floor"] = blocks.floor
        shop["scorer"] = self._scorer.address
        program = shop["program"]
        for array in ("values", "heads", "rounds", "forecasts"):
            program[array] = getattr(blocks, array).ctypes.data
        program["block_bytes"] = blocks.values.strides[0]
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Forget whatever an earlier epoch left that could change the next."""
        self.shop["stream"], self.shop["front_size"] = seed, 0
        self.shop["program"]["blocks"], self.shop["program"]["least_chance"] = self.blocks.count, 0
        self.shop["program"]["stale_block"] = -1
        self.blocks.forecasts["slope"], self.blocks.forecasts["offset"] = 1, -math.inf

    def row(self, genes: Genes) -> Rows:
        row = np.zeros(self.row_width, np.int64)
        row[: len(genes)] = genes
        return row

    def least_total(self) -> float:
        size = self.shop["front_size"]
        totals = self.shop["front_model"][:size] + self.shop["front_data"][:size]
        return float(totals.min(initial=math.inf))

    def front(self) -> list[Found]:
        size = self.shop["front_size"]
        models, datas = (self.shop[name][:size].tolist() for name in ("front_model", "front_data"))
        return [
            Found(genes_of(row), model, data)
            for row, model, data in zip(self.front_rows, models, datas, strict=False)
            if model != EMPTY
        ]


def genes_of(row: Rows) -> Genes:
    return tuple(row[: 2 + row[0] + row[1]].tolist())
