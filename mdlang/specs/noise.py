"""Corrupting a training corpus."""

import random
from collections.abc import Iterable, Iterator

from mdlang import limits
from mdlang.corpus.data import Corpus, Example, pick
from mdlang.errors import InputError
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.expressions import NUMERALS

_SLIPS = [number for number in NUMERALS if number]


def corrupted(parts: Iterable[Corpus], share: float, seed: int) -> Iterator[Corpus]:
    """Replace each target by another with chance `share`.

    In a language the target is also the next input, and # is neither replaced nor put in.
    """
    rng = random.Random(f"noise {seed}")
    steps = 0.0
    for part in parts:
        steps += part.steps
        limits.require_within(int(steps), limits.CORPUS_STEPS, "steps in a corpus with noise")
        if part.alphabet.predicts and len(part.alphabet.tokens) < 3:
            raise InputError("noise needs at least two symbols besides #")
        if any(example.times % 1 for example in part.examples):
            raise InputError("noise needs whole counts, and some here are decimals")
        examples = (
            _corrupt(example, part.alphabet, share, rng)
            for example in part.examples
            for _ in range(int(example.times))
        )
        yield Corpus(part.alphabet, tuple(examples))


def _corrupt(example: Example, alphabet: Alphabet, share: float, rng: random.Random) -> Example:
    tokens, targets = list(example.tokens), list(example.targets)
    first = int(alphabet.predicts)
    for step, target in enumerate(targets):
        if target is None or (first and target == 0) or rng.random() >= share:
            continue
        if alphabet.answers:
            targets[step] = pick(range(len(alphabet.answers)), rng)
            continue
        if alphabet.numeric:
            targets[step] = target + pick(_SLIPS, rng)
            continue
        other = pick(range(first, len(alphabet.classes) - 1), rng)
        targets[step] = other = other + (other >= target)
        if alphabet.predicts and step + 1 < len(tokens):
            tokens[step + 1] = other
    return Example(tuple(tokens), tuple(targets))
