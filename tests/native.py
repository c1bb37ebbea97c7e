"""Entry points into the search's native code, for tests."""

import math

from mdlang.search.native.evaluate import data_bits, free_columns, keep_columns
from mdlang.search.native.genome import copy, load, prune, save
from mdlang.search.native.jit import entry
from mdlang.search.native.length import model_bits
from mdlang.search.native.mutations import mutate


@entry
def _score(workspaces, row, budget):
    work = workspaces[0]
    load(row, work.child)
    free_columns(work)
    return model_bits(work, work.child), data_bits(work, work.child, budget)


def score_genes(context, genes, budget=math.inf):
    context.reset(0)
    return _score(context.workspaces, context.row(genes), budget)


@entry
def mutate_row(workspaces, row):
    """Mutate a scored parent. Gives whether it changed, and the child's bits, reusing values."""
    work = workspaces[0]
    load(row, work.parent)
    free_columns(work)
    if data_bits(work, work.parent, math.inf) == math.inf:
        return False, 0, 0.0
    keep_columns(work, work.parent)
    copy(work.parent, work.child)
    changed = mutate(work, work.child)
    prune(work, work.child)
    save(work.child, row)
    return changed, model_bits(work, work.child), data_bits(work, work.child, math.inf)
