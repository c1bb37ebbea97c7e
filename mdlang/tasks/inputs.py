"""Turning typed text into tokens, and back."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from mdlang import limits
from mdlang.errors import InputError
from mdlang.network import BOUNDARY, Network
from mdlang.tasks import arithmetic
from mdlang.tasks.corpus import Alphabet

if TYPE_CHECKING:
    from mdlang.tasks.problem import Problem

MOST_CHANNELS = 8


def alphabet_for(network: Network, problem: "Problem | None" = None) -> Alphabet:
    """The alphabet of the task, where there is one, or else the one that the network implies."""
    if problem is not None and problem.task is not None:
        return problem.task.alphabet
    inputs, outputs = network.inputs, network.outputs
    if network.reading == "numeric":
        return arithmetic.alphabet_with("numeric" if "digit" in inputs else "tokens")
    if len(outputs) > 1:
        return Alphabet.one_hot(inputs, outputs)
    if len(inputs) <= MOST_CHANNELS and not {"0", "1", BOUNDARY} & set(inputs):
        return Alphabet.of_bits(inputs, outputs[0])
    named = Alphabet.one_hot(inputs, outputs)
    return Alphabet(named.inputs, outputs, named.tokens, named.vectors, "binary")


def read_input(text: str, alphabet: Alphabet) -> tuple[int, ...]:
    """The tokens that a network reads: `#aabb` for `aabb`, a pair of digits a step for `10 11`."""
    if not isinstance(text, str):
        mend = "join tokens with spaces"
        raise InputError(f"an input must be text, not a {type(text).__name__}", mend=mend)
    text = unicodedata.normalize("NFC", text).strip()
    limits.require_within(len(text), limits.SEQUENCE_STEPS, "characters in an input")
    if alphabet.reading == "numeric":
        return arithmetic.read_expression(text)
    if alphabet.predicts:
        symbols = [BOUNDARY, *split_known(strip_boundaries(text), alphabet.token_of)]
        return look_up(symbols, alphabet.token_of)
    if not text:
        raise InputError("the input is empty")
    if alphabet.channels and re.fullmatch(r"[01\s,;]+", text):
        rows = re.findall("[01]+", text)
        return read_channels(["".join(rows)] if len(alphabet.inputs) == 1 else rows, alphabet)
    return look_up(split_known(text, alphabet.token_of), alphabet.token_of)


def read_channels(rows: Sequence[str], alphabet: Alphabet) -> tuple[int, ...]:
    """A row of bits for each channel, as a token for each step."""
    if len(rows) != len(alphabet.inputs) or len(set(map(len, rows))) > 1:
        raise InputError(
            f"expected {len(alphabet.inputs)} input rows of 0s and 1s, all of one length",
            mend=f"one for each of {', '.join(alphabet.inputs)}, with a space between them",
        )
    return look_up(map("".join, zip(*rows, strict=True)), alphabet.token_of)


def strip_boundaries(text: str, stream: bool = False) -> str:
    """A string without the # before it and, unless it is a stream, the one after it."""
    words = text.split(maxsplit=1)
    if len(words) > 1 and not (text.startswith(BOUNDARY) and text.endswith(BOUNDARY)):
        # Among spaced tokens, a lone # that touches a word belongs to it, as in C#.
        text = re.sub(r"^#\s+", "", text)
        return text if stream else re.sub(r"\s#$", "", text).rstrip()
    text = text.removeprefix(BOUNDARY)
    return (text if stream else text.removesuffix(BOUNDARY)).strip()


def characters(text: str) -> Sequence[str]:
    """Each character, together with the combining marks that follow it."""
    if text.isascii():
        return text
    found: list[str] = []
    for letter in text:
        if found and unicodedata.category(letter).startswith("M"):
            found[-1] += letter
        else:
            found.append(letter)
    return found


def split_known(text: str, known: Mapping[str, int]) -> Sequence[str]:
    """Split text into symbols in the way that suits an alphabet."""
    words = text.split()
    if " " not in known and (len(words) > 1 or text in known):
        return words
    letters = characters(text)
    is_word = len(letters) > 1 and letters[0] not in known and not all_characters(known)
    return [text] if is_word else letters


def all_characters(symbols: Iterable[str]) -> bool:
    return all(len(characters(symbol)) == 1 for symbol in symbols)


def look_up(symbols: Iterable[str], known: Mapping[str, int]) -> tuple[int, ...]:
    try:
        return tuple(map(known.__getitem__, symbols))
    except KeyError as error:
        raise InputError(
            f"the network or task has no symbol {error.args[0][:40]!r}",
            mend=f"its symbols are {listed(known)}",
        ) from None


def listed(symbols: Iterable[str], most: int = 40) -> str:
    shown = [s if s.isprintable() and s.strip() else repr(s) for s in symbols]
    return " ".join(shown[:most]) + (" ..." if len(shown) > most else "")


def joined(symbols: Iterable[str], among: Sequence[str]) -> str:
    """Symbols as text: run together where that cannot blur those `among` them."""
    return ("" if all_characters(among) else " ").join(symbols)


def spell(tokens: Sequence[int], alphabet: Alphabet) -> str:
    """The text that `read_input` reads as these tokens."""
    symbols = [alphabet.tokens[token] for token in tokens]
    if alphabet.channels:
        return " ".join(map("".join, zip(*symbols, strict=True)))
    return joined(symbols, alphabet.tokens)
