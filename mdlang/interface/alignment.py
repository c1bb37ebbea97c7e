"""Pairs of words as they were written, and the step at which each part of a result is due."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mdlang.errors import InputError
from mdlang.interface.alphabet import NOTHING, Alphabet, gather
from mdlang.interface.lag import Aligned, choose_lag
from mdlang.interface.rewriting import Pair
from mdlang.interface.symbols import Unscorable, look_up
from mdlang.interface.words import pieces
from mdlang.network import BOUNDARY

Steps = tuple[tuple[int, ...], tuple[int | None, ...]]  # tokens, and the target after each
UNSCORED = "_"
_ONE_LABEL = "for a label of several letters, give --format labelled"
_RESIZED_SHARE = 0.05  # fewer pairs of another length are taken for slips
_PAIRS_WEIGHED, _SYMBOLS_WEIGHED, _OF_A_WORD = 20_000, 10_000, 100  # in choosing the lag


def are_resized(pairs: Sequence[Pair]) -> bool:
    odd = sum(len(pair.result) not in (1, len(pair.source)) for pair in pairs)
    return odd >= max(2, _RESIZED_SHARE * len(pairs)) or any(pair.tags for pair in pairs)


def are_whole_words(pairs: Sequence[Pair]) -> bool:
    """Of pairs that keep their length: whether they could be words, each with its whole result."""
    if all(source[1:] == result[:-1] for source, result, _ in pairs):
        return False  # the task is to predict the next symbol, which looking ahead would give away
    return all(
        len(pair.source) == len(pair.result) <= _OF_A_WORD
        and UNSCORED not in pair.result
        and pair.is_allowed
        for pair in pairs
    )


class Alignment(NamedTuple):
    """Where words change their length, # is a last step, for what is added at the end."""

    lag: int
    resizes: bool

    @staticmethod
    def chosen(pairs: Sequence[Pair], lag: int | str | None, resizes: bool | None) -> "Alignment":
        if resizes is None:
            resizes = are_resized(pairs)
        if not isinstance(lag, int):
            are_whole = all(len(s) == len(r) and UNSCORED not in r for s, r, _ in pairs)
            some = [Pair(s[:_OF_A_WORD], r[:_OF_A_WORD]) for s, r, _ in pairs[:_PAIRS_WEIGHED]]
            some = some[:: 1 + sum(len(pair.source) for pair in some) // _SYMBOLS_WEIGHED]
            prompt, end = Alignment(0, resizes), [BOUNDARY] if resizes else []
            if resizes or (lag == "auto" and are_whole):
                lag = choose_lag([Aligned([*p.source, *end], prompt.targets(p)) for p in some])
            else:
                lag = 0
        # Among a network's outputs, that symbol says that words change their length.
        return Alignment(lag, resizes or (lag > 0 and any(NOTHING in p.result for p in pairs)))

    def targets(self, pair: Pair) -> Sequence[str]:
        """One for each symbol that is fed, before any lag."""
        if self.resizes:
            return [*[NOTHING] * len(pair.tags), *pieces(pair.source, pair.result)]
        if len(pair.source) != len(pair.result):
            raise Unscorable(
                f"the input has {len(pair.source)} symbols, and the target {len(pair.result)}",
                mend="words keep their length here; if not all do, evolve a network with --resize",
            )
        return [*[UNSCORED] * len(pair.tags), *pair.result]

    def alphabet(self, pairs: Sequence[Pair]) -> Alphabet:
        read, said = {s for pair in pairs for s in pair.fed}, {NOTHING} if self.resizes else set()
        for pair in pairs:
            gather(said, self.targets(pair) if self.resizes else pair.result)
        if not self.lag and not self.resizes:
            return Alphabet.one_hot(read, said - {UNSCORED})
        plain = Alphabet.one_hot(read | {BOUNDARY}, said - {UNSCORED})
        return replace(plain, feed="words", lag=self.lag)

    def steps(self, pair: Pair, alphabet: Alphabet) -> Steps:
        tokens = look_up([*pair.fed, *[BOUNDARY] * (self.lag + self.resizes)], alphabet.token_of)
        if alphabet.feed != "words":
            return with_targets(tokens, pair.result, alphabet)
        return with_targets(tokens, [*[UNSCORED] * self.lag, *self.targets(pair)], alphabet)


def with_targets(tokens: tuple[int, ...], wanted: Sequence[str], alphabet: Alphabet) -> Steps:
    """`wanted` has a symbol for each step, or for the last alone."""
    if not tokens:
        raise InputError("the input is empty, so no step can have this target", mend=_ONE_LABEL)
    if len(wanted) not in (1, len(tokens)):
        mend = (
            f"give one target for the last step, or one for each ({UNSCORED} for none); "
            f"for words that change their length, give --resize; {_ONE_LABEL}"
        )
        message = f"the input has {len(tokens)} symbols, and the target {len(wanted)}"
        raise Unscorable(message, mend=mend)
    if set(wanted) == {UNSCORED}:
        raise InputError("this line has no target to score")
    scored = iter(look_up((s for s in wanted if s != UNSCORED), alphabet.class_of))
    padded = [UNSCORED] * (len(tokens) - len(wanted)) + list(wanted)
    return tokens, tuple(None if s == UNSCORED else next(scored) for s in padded)
