"""For each way of feeding a step: typed text to tokens, and back."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace

from mdlang import limits
from mdlang.errors import InputError
from mdlang.interface.alphabet import TARGETS, Alphabet, Feed
from mdlang.interface.expressions import alphabet_with, read_expression
from mdlang.interface.numbers import read_steps, step_name, with_steps
from mdlang.interface.rewriting import Layout, Pair
from mdlang.interface.symbols import joined, look_up, split_known, strip_boundaries
from mdlang.network import BOUNDARY, Network

MOST_CHANNELS = 8


def alphabet_for(network: Network) -> Alphabet:
    """The alphabet that a network implies, where no task gives one."""
    inputs, outputs, targets = network.inputs, network.outputs, TARGETS[network.reading]
    if (feed := network.header.inputs) == "numbers":
        return Alphabet(inputs, outputs, (), (), targets, feed)
    if feed:
        plain, header = Alphabet.one_hot(inputs, outputs), network.header
        stated = replace(plain, outputs=outputs, targets=targets, feed=feed, lag=header.lag)
        stated = replace(stated, backwards=header.backwards, spaced=header.spaced)
        if (stated.added_steps or feed == "rewriting") and BOUNDARY not in inputs:
            message = f"a network for {feed} needs an input for #"
            raise InputError(message, mend='add the line: input edge "#"')
        return stated
    if targets == "numbers":
        arithmetic = alphabet_with("numeric" if "digit" in inputs else "tokens")
        if all({sign, name} & set(inputs) for sign, name in arithmetic.aliases):
            return arithmetic
        return Alphabet(inputs, outputs, (), (), targets, "numbers")
    if len(outputs) > 1:
        return Alphabet.one_hot(inputs, outputs)
    if len(inputs) <= MOST_CHANNELS and not {"0", "1", BOUNDARY} & set(inputs):
        return Alphabet.of_bits(inputs, outputs[0])
    return replace(Alphabet.one_hot(inputs, outputs), targets="bit")


def widened(alphabet: Alphabet, text: str) -> Alphabet:
    """An alphabet in which `read_input` can read a text: numbers need tokens of their own."""
    if alphabet.feed != "numbers" or not isinstance(text, str):
        return alphabet
    return with_steps(alphabet, read_steps(text, len(alphabet.inputs)))


def read_input(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    """The tokens that a network reads: `#aabb` for `aabb`, a pair of digits a step for `10 11`."""
    if not isinstance(text, str):
        mend = "join tokens with spaces"
        raise InputError(f"an input must be text, not {type(text).__name__}", mend=mend)
    text = unicodedata.normalize("NFC", text).strip()
    limits.require_within(len(text), limits.SEQUENCE_STEPS, "characters in an input")
    return READ[alphabet.feed](text, alphabet)


def spell(tokens: Sequence[int], alphabet: Alphabet) -> str:
    """The text that `read_input` reads as these tokens."""
    return SPELL[alphabet.feed]([alphabet.tokens[token] for token in tokens], alphabet.tokens)


def _read_symbols(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    if alphabet.predicts:
        symbols = [BOUNDARY, *split_known(strip_boundaries(text), alphabet.token_of)]
        return look_up(symbols, alphabet.token_of)
    if not text:
        raise InputError("the input is empty")
    return look_up(split_known(text, alphabet.token_of), alphabet.token_of)


def _read_string(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    """A # that is typed belongs to the string, as the mark in the middle of `ab#ba` does."""
    return (0, *look_up(split_known(text, alphabet.token_of), alphabet.token_of))


def _read_word(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    text = strip_boundaries(text) if alphabet.added_steps else text
    return (*_read_symbols(text, alphabet), *[0] * alphabet.added_steps)


def typed_pair(text: str, layout: Layout) -> Pair:
    """A word, and for a network that takes tags, a space or a tab and those: `walk V;PST`."""
    text, tags = unicodedata.normalize("NFC", text).strip(), list[str]()
    found = re.fullmatch(r"(?s)(.*)\s(\S+)", text) if layout.tags else None
    if found and ("\t" in text or not layout.tags.isdisjoint(found[2].split(";"))):
        text, tags = found[1].strip(), found[2].split(";")
    return Pair(tuple(layout.cut(text)), (), tuple(tags)).plain()


def _read_rewriting(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    layout = Layout(alphabet)
    return layout.tokens(layout.known(typed_pair(text, layout)))


def _read_numbers(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    return look_up(map(step_name, read_steps(text, len(alphabet.inputs))), alphabet.token_of)


def _read_bits(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    if not re.fullmatch(r"[01\s,;]+", text):
        return _read_symbols(text, alphabet)
    rows = re.findall("[01]+", text)
    return read_channels(["".join(rows)] if len(alphabet.inputs) == 1 else rows, alphabet)


def read_channels(rows: Sequence[str], alphabet: Alphabet) -> tuple[int, ...]:
    """A row of bits for each channel, as a token for each step."""
    if len(rows) != len(alphabet.inputs) or len(set(map(len, rows))) > 1:
        raise InputError(
            f"expected {len(alphabet.inputs)} input rows of 0s and 1s, all of one length",
            mend=f"one for each of {', '.join(alphabet.inputs)}, with a space between them",
        )
    return look_up(map("".join, zip(*rows, strict=True)), alphabet.token_of)


READ: dict[Feed, Callable[[str, Alphabet], tuple[int, ...]]] = {
    "symbols": _read_symbols,
    "bits": _read_bits,
    "numbers": _read_numbers,
    "expression": lambda text, _: read_expression(text),
    "strings": _read_string,
    "words": _read_word,
    "rewriting": _read_rewriting,
}
SPELL: dict[Feed, Callable[[Sequence[str], Sequence[str]], str]] = {
    "symbols": joined,
    "bits": lambda steps, _: " ".join(map("".join, zip(*steps, strict=True))),
    "numbers": lambda steps, _: " ".join(steps),
    "expression": joined,
    "strings": lambda steps, among: joined(steps[1:], among),
    "rewriting": lambda steps, _: " ".join(steps),
    "words": lambda steps, among: joined(steps, among).rstrip(f"{BOUNDARY} "),
}
