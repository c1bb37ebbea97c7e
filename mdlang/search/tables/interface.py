"""How a machine meets a corpus's alphabet: what it reads, what it adds up and what it counts."""

from typing import NamedTuple

import numpy as np

from mdlang.compiler.tree import ROOT, PrefixTree
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import OTHER, Symbols
from mdlang.search.tables.native import genes
from mdlang.search.tables.native.genes import COLUMNS

LARGEST_NUMBER = 2**31 - 1


class Interface(NamedTuple):
    """How a machine reads an alphabet: its symbols, the one that each token is, and its amounts."""

    kind: int
    symbols: tuple[Symbols, ...]
    of_token: tuple[int, ...]
    amounts: tuple[int, ...] = ()  # the places of the inputs that it may add up
    bare: frozenset[int] = frozenset()  # the symbols beside which every amount is 0


def interface_of(tree: PrefixTree) -> Interface | None:
    """None where no small machine could do what the targets ask."""
    alphabet = tree.alphabet
    tokens = range(len(alphabet.tokens))
    interface = Interface(genes.ANSWERS, tuple((token,) for token in alphabet.tokens), (*tokens,))
    if alphabet.predicts and _is_stream(tree):
        interface = interface._replace(kind=genes.STRINGS)
    elif alphabet.predicts:  # the boundary is only ever predicted
        interface = Interface(genes.STRINGS, interface.symbols[1:], tuple(n - 1 for n in tokens))
    elif alphabet.labelled:
        interface = interface._replace(kind=genes.LABELS)
    elif alphabet.numeric:
        if (numeric := _numeric_interface(alphabet)) is None:
            return None
        interface = numeric
    elif alphabet.feed not in ("symbols", "bits"):
        return None
    fits = 0 < len(interface.symbols) <= genes.SYMBOLS and columns(interface, alphabet) <= COLUMNS
    return interface if fits else None


def _is_stream(tree: PrefixTree) -> bool:
    """Whether the boundary is read in mid-sequence, like any symbol."""
    nodes = zip(tree.parents, tree.tokens, strict=True)
    return any(token == 0 and parent != ROOT for parent, token in nodes)


def _numeric_interface(alphabet: Alphabet) -> Interface | None:
    """Inputs that are 0 or 1, and never 1 together, are symbols. The others are amounts."""
    values = np.array(alphabet.vectors, np.float64).reshape(-1, len(alphabet.inputs))
    is_whole = (values == np.round(values)).all() and np.abs(values).max() <= LARGEST_NUMBER
    if len(alphabet.outputs) > 1 or alphabet.decimals or not is_whole:
        return None
    of_token, flags, amounts = np.full(len(values), -1), list[int](), list[int]()
    for place, column in enumerate(values.T):
        if np.isin(column, (0, 1)).all() and (of_token[column == 1] < 0).all():
            of_token[column == 1] = len(flags)
            flags.append(place)
        else:
            amounts.append(place)
    symbols: list[Symbols] = [(alphabet.inputs[place],) for place in flags]
    if (of_token < 0).any():
        of_token[of_token < 0] = len(symbols)
        symbols.append(OTHER)
    if len(amounts) > genes.AMOUNTS:
        return None
    bare = frozenset(range(len(symbols))) - set(of_token[values[:, amounts].any(axis=1)].tolist())
    return Interface(genes.NUMBERS, (*symbols,), (*of_token.tolist(),), (*amounts,), bare)


def columns(interface: Interface, alphabet: Alphabet) -> int:
    """What a context counts: each symbol, and then the end, each label or each symbol's answers."""
    symbols, classes = len(interface.symbols), len(alphabet.classes)
    if interface.kind == genes.ANSWERS:
        return symbols * (classes + 1)
    return symbols + (classes if interface.kind == genes.LABELS else 1)
