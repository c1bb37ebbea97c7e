"""Training by backpropagation through time, and a trained network's predictions."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mdlang.analysis.hypotheses import Labels
from mdlang.baselines.kernels import Indices
from mdlang.baselines.model import Forest, Recurrent
from mdlang.baselines.recipes import Recipe
from mdlang.compiler.readings import wanted_numbers
from mdlang.compiler.tree import prefix_tree
from mdlang.corpus.data import Corpus, Example

_PIECE_STEPS = 20_000  # a corpus is run in pieces of about this size, which bounds memory


class _Piece(NamedTuple):
    """Steps, and targets due at some `rows`. A batch's `shares` sum to 1 over its pieces."""

    forest: Forest
    rows: Tensor
    targets: Tensor
    shares: Tensor
    guides: Sequence[Tensor] = ()


def train(
    corpus: Corpus,
    recipe: Recipe,
    guides: Sequence[Labels] = (),
    on_epoch: Callable[[], None] = lambda: None,
) -> Recurrent:
    """Minimise the mean cross-entropy, or the squared error of a numeric output, with Adam.

    Each guide labels the corpus's steps. A linear head learns it from the cells, adds its error
    to the loss, and is dropped afterwards.
    """
    with torch.random.fork_rng(devices=[]), _tuned_for_small_steps():
        torch.manual_seed(recipe.seed)
        model = Recurrent(corpus.alphabet, recipe.cell, recipe.cells, recipe.embedding)
        heads = nn.ModuleList(nn.Linear(recipe.cells, len(g.classes or [None])) for g in guides)
        weights, betas = [*model.parameters(), *heads.parameters()], (0.9, recipe.beta2)
        adam = torch.optim.AdamW(
            weights, recipe.rate, betas, weight_decay=recipe.weight_decay, fused=True
        )
        batches = _batches(corpus, recipe, guides)
        for epoch in range(recipe.epochs):
            if recipe.cosine:
                fall = (1 + math.cos(math.pi * epoch / recipe.epochs)) / 2
                adam.param_groups[0]["lr"] = recipe.rate * fall
            for batch in batches():
                adam.zero_grad()
                for piece in batch:
                    torch.autograd.backward(_loss(model, heads, piece, recipe.gain))
                if recipe.clip:
                    nn.utils.clip_grad_norm_(weights, recipe.clip, foreach=True)
                adam.step()
            on_epoch()
    for parameter in model.readout.parameters():
        parameter.data *= recipe.gain
    return model


def predict(model: Recurrent, corpus: Corpus) -> NDArray[np.float64]:
    """A row for each step of each example: the chance of each class, or the number."""
    said, has_own = [], corpus.alphabet.feed == "numbers"
    vectors = torch.tensor(corpus.alphabet.vectors, dtype=torch.float32) if has_own else None
    with torch.no_grad(), _tuned_for_small_steps():
        for examples in _in_pieces(corpus.examples):
            tokens = np.concatenate([example.tokens for example in examples])
            lengths = np.array([len(example.tokens) for example in examples])
            outputs = model.readout(model(_chains(tokens, lengths), vectors)).double()
            said.append(outputs if corpus.alphabet.numeric else outputs.softmax(1))
    return torch.cat(said).numpy()


@contextmanager
def _tuned_for_small_steps() -> Iterator[None]:
    """Threads only slow work this small, and vanishing gradients would crawl as denormals."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def _loss(model: Recurrent, heads: nn.ModuleList, piece: _Piece, gain: float) -> Tensor:
    hidden = model(piece.forest)
    alphabet, said = model.alphabet, gain * model.readout(hidden[piece.rows])
    loss: Tensor
    if alphabet.answers:
        rows = wanted_numbers(piece.targets.long().numpy(), alphabet)
        wanted = torch.from_numpy(rows).float()
        loss = ((said - wanted.nan_to_num()).square() * ~wanted.isnan()).sum(1) @ piece.shares
    else:
        loss = _errors(said, piece.targets, alphabet.numeric) @ piece.shares
    for head, labels in zip(heads, piece.guides, strict=True):
        known = ~labels.isnan()
        outputs = gain * head(hidden[known])
        errors = _errors(outputs, labels[known], numeric=outputs.shape[1] == 1)
        loss = loss + errors.sum() / max(1, len(errors))
    return loss


def _errors(outputs: Tensor, targets: Tensor, numeric: bool) -> Tensor:
    if numeric:
        return (outputs[:, 0] - targets).square()
    return nn.functional.cross_entropy(outputs, targets.long(), reduction="none")


def _batches(
    corpus: Corpus, recipe: Recipe, guides: Sequence[Labels]
) -> Callable[[], Iterator[Sequence[_Piece]]]:
    """What gives an epoch's batches."""
    if recipe.batch is None and not guides:
        whole = _merged(corpus)
        return lambda: iter([whole])
    examples = corpus.examples
    tokens = np.concatenate([example.tokens for example in examples])
    targets = np.array([t for example in examples for t in example.targets], np.float32)
    lengths = np.array([len(example.tokens) for example in examples])
    starts = lengths.cumsum() - lengths
    times = np.array([example.times for example in examples], np.float32).repeat(lengths)
    labels = [guide.values.astype(np.float32) for guide in guides]
    size = recipe.batch or len(examples)
    chance = np.random.default_rng(recipe.seed)

    def piece(chosen: Indices) -> _Piece:
        sizes = lengths[chosen]
        steps = np.arange(sizes.sum()) + (starts[chosen] - sizes.cumsum() + sizes).repeat(sizes)
        rows = np.flatnonzero(~np.isnan(targets[steps]))
        scored = steps[rows]
        return _Piece(
            _chains(tokens[steps], sizes),
            torch.from_numpy(rows),
            torch.from_numpy(targets[scored]),
            torch.from_numpy(times[scored] / times[scored].sum()),
            [torch.from_numpy(values[steps]) for values in labels],
        )

    def shuffled() -> Iterator[Sequence[_Piece]]:
        order = chance.permutation(len(examples))
        return ([piece(order[first : first + size])] for first in range(0, len(order), size))

    return shuffled


def _merged(corpus: Corpus) -> list[_Piece]:
    """The whole corpus as prefix trees: the same gradient, from far fewer steps."""
    scored = sum(e.times * (len(e.targets) - e.targets.count(None)) for e in corpus.examples)
    pieces = []
    for examples in _in_pieces(sorted(corpus.examples, key=lambda example: example.tokens)):
        tree = prefix_tree(Corpus(corpus.alphabet, tuple(examples)))
        due = [(node, *pair) for node, counts in enumerate(tree.counts) for pair in counts.items()]
        rows, targets, times = torch.tensor(due, dtype=torch.int64).reshape(-1, 3).T
        forest = Forest(np.array(tree.tokens), np.array(tree.parents) + 1)
        pieces.append(_Piece(forest, rows, targets, times / scored))
    return pieces


def _in_pieces(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    first = steps = 0
    for end, example in enumerate(examples, 1):
        steps += len(example.tokens)
        if steps >= _PIECE_STEPS or end == len(examples):
            yield examples[first:end]
            first, steps = end, 0


def _chains(tokens: Indices, lengths: Indices) -> Forest:
    parents = np.arange(len(tokens))
    parents[lengths.cumsum() - lengths] = 0
    return Forest(tokens, parents)
