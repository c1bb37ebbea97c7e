"""What a worker holds for one search: the corpus in blocks, its scorer, and a workspace."""

import math
import random
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mdlang.codes import activation_bits
from mdlang.codes.compact import weight_word
from mdlang.codes.parts.values import WEIGHT_SEEDS, activation_seeds
from mdlang.compiler.blocks import Blocks
from mdlang.compiler.general import compile_scorer
from mdlang.compiler.program import layout
from mdlang.network import ACTIVATIONS, CODES, Weight
from mdlang.search.genes import Genes
from mdlang.search.native.front import EMPTY
from mdlang.search.native.records import COMMON_SPAN, FRONT_SLOTS, Workspace
from mdlang.search.plan import Plan
from mdlang.search.state import Epoch, Found

Rows = NDArray[np.int64]


class Context:
    judged = False  # whether its scorer holds networks to a task

    def __init__(self, plan: Plan, prior: int = 0) -> None:
        tree, code, reading = plan.tree, plan.priors[prior].code, plan.priors[prior].reading
        alphabet = tree.alphabet
        self.plan, self.prior = plan, prior
        self._scorer = compile_scorer(len(alphabet.outputs), reading, code.activations, self.judged)
        self.row_width = 2 + plan.most_units + plan.most_edges
        self.front_rows = np.zeros((FRONT_SLOTS, self.row_width), np.int64)
        self.workspaces = np.zeros(1, layout(Workspace))
        self.work = work = self.workspaces[0]
        space, prices, scorer = work["space"], work["prices"], work["scorer"]
        space["inputs"], space["fixed"] = len(alphabet.inputs), plan.fixed_units
        space["most_units"], space["most_edges"] = plan.most_units, plan.most_edges
        space["products"], prices["code"] = code.products, CODES.index(code.name)
        space["frozen"] = plan.settings.frozen
        space["activations"] = len(code.activations)
        for place, name in enumerate(code.activations):
            space["activation"][place] = ACTIVATIONS.index(name)
            prices["activation_bits"][ACTIVATIONS.index(name)] = activation_bits(code, name)
        for parts in product(range(1, COMMON_SPAN), repeat=2):
            word = weight_word(Weight(1, *parts))
            prices["weight_bits"][parts[0] * COMMON_SPAN + parts[1]] = len(word)
        for weight, seed in WEIGHT_SEEDS.items():
            prices["weight_seeds"][weight.numerator * COMMON_SPAN + weight.denominator] = seed
        for name, seed in zip(code.activations, activation_seeds(code), strict=True):
            prices["activation_seeds"][ACTIVATIONS.index(name)] = seed
        scorer["address"] = self._scorer.address
        self.use(Blocks(alphabet, tree.parents, tree.tokens, tree.counts, plan.columns))

    def use(self, blocks: Blocks) -> None:
        scorer = self.work["scorer"]
        self.blocks, scorer["floor"] = blocks, blocks.floor
        program = scorer["program"]
        for array in ("values", "heads", "rounds", "forecasts"):
            program[array] = getattr(blocks, array).ctypes.data
        program["block_bytes"] = blocks.values.strides[0]
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Forget whatever an earlier epoch left that could change the next."""
        self.work["rng"]["state"], self.work["front"]["count"] = seed, 0
        program = self.work["scorer"]["program"]
        program["blocks"], program["least_chance"] = self.blocks.count, 0
        program["stale_block"] = -1
        self.blocks.forecasts["slope"], self.blocks.forecasts["offset"] = 1, -math.inf

    def row(self, genes: Genes) -> Rows:
        row = np.zeros(self.row_width, np.int64)
        row[: len(genes)] = genes
        return row

    def least_total(self) -> float:
        front = self.work["front"]
        return float((front["model"] + front["bits"])[: front["count"]].min(initial=math.inf))

    def front(self) -> list[Found]:
        front = self.work["front"]
        models, datas = (front[name][: front["count"]].tolist() for name in ("model", "bits"))
        return [
            Found(model, data, genes_of(row), self.prior)
            for row, model, data in zip(self.front_rows, models, datas, strict=False)
            if model != EMPTY
        ]


class NativeSearch:
    """What the strategies that run in Numba share: a context that no earlier epoch has marked."""

    context_kind: type[Context] = Context

    def __init__(self, plan: Plan, epoch: Epoch, rng: random.Random) -> None:
        self._context = plan.kept(self.context_kind, epoch.island.prior)
        self._context.reset(int(rng.random() * 2**53))
        self.front, self.least_total = self._context.front, self._context.least_total


def genes_of(row: Rows) -> Genes:
    return tuple(row[: 2 + row[0] + row[1]].tolist())
