"""The bits that a recogniser saves on the strings themselves, by the size principle.

A labelled corpus is its strings and their labels. Most of the strings cost the same under every
network. The tails of a few are sent last, in whichever of two ways is shorter: by a bigram of the
rest or, if the network has every label right, each as one of the strings that have its label. The
fewer those are, the less it costs. docs/scoring.md has the whole code.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from mdlang.compiler.readings import Floats
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import Configuration, Machine
from mdlang.network import Network
from mdlang.parts import parts_of
from mdlang.parts.verdicts import Acceptor, Joint, acceptor
from mdlang.scoring.tails import Tails

_MOST_OUTLINES, _MOST_MOVES = 2_000, 60_000


def string_saving(network: Network, tails: Tails, alphabet: Alphabet) -> float:
    """For a network that gives every label a chance of 1. Only its machines can count strings."""
    parts = parts_of(network)
    accepts = acceptor(parts)
    if accepts is None or alphabet.targets != "bit" or not tails.tails:
        return 0.0
    saving = _Census(parts.machines, accepts, tails, alphabet).saving()
    return max(0.0, round(saving - tails.bigram_saving, 4))  # the same on every processor


class _Census:
    """Counts strings over outlines: configurations in which a store is known by its length alone.

    That is exact for states and counters, and for a store whose entries are alike but for their
    names. Where it is not, each step's chances still sum to 1, so the code is only less short.
    """

    def __init__(
        self, machines: Sequence[Machine], accepts: Acceptor, tails: Tails, alphabet: Alphabet
    ) -> None:
        self._machines, self._accepts, self._tails = machines, accepts, tails
        self._symbols, self._kind_of = _kinds(machines, alphabet)
        self._shares = np.bincount(self._kind_of[1:], tails.shares[1:])
        self._after = cache(self._new_after)
        self._start: Joint = tuple(machine.start for machine in machines)
        self._tops = [
            [*product(machine.entries("stack") or [""], machine.entries("queue") or [""])]
            for machine in machines
        ]
        self._numbers = {self._start: 1}  # 0 stands for all those past the limit

    def _new_after(self, place: int, at: Configuration | None) -> list[Configuration | None]:
        if at is None:
            return [None] * len(self._symbols)
        moves = (self._machines[place].open_move(at, symbol) for symbol in self._symbols)
        return [move.after(at) if move else None for move in moves]

    def _onward(self, at: Joint) -> list[Joint]:
        """For each kind of symbol."""
        return [*zip(*(self._after(place, each) for place, each in enumerate(at)), strict=True)]

    def _instances(self, outline: Joint) -> list[Joint]:
        """One for each entry that may be next out of each store."""
        return [
            *product(
                *(
                    dict.fromkeys(_filled(at, *top) for top in tops)
                    for at, tops in zip(outline, self._tops, strict=True)
                )
            )
        ]

    def _masses(self) -> Floats:
        """By steps left, label and outline, the chance that so many more symbols give the label."""
        outlines, depths, numbers = [self._start], [0], self._numbers
        longest = max(len(tail.tokens) for tail in self._tails.tails)
        accepted, sources, targets, chances = [1.0], [0], [0], [1.0]
        for number, outline in enumerate(outlines, 1):
            instances = self._instances(outline)
            accepted.append(sum(map(self._accepts, instances)) / len(instances))
            for instance in instances:
                for share, after in zip(self._shares, self._onward(instance), strict=True):
                    after = _outline(after)
                    has_room = len(outlines) < _MOST_OUTLINES and len(sources) < _MOST_MOVES
                    if after not in numbers and has_room and depths[number - 1] < longest:
                        outlines.append(after)
                        depths.append(depths[number - 1] + 1)
                        numbers[after] = len(outlines)
                    sources.append(number)
                    targets.append(numbers.get(after, 0))
                    chances.append(share / len(instances))
        masses = np.ones((longest + 1, 2, len(accepted)))
        masses[0, 0, 1:], masses[0, 1] = 1 - np.array(accepted[1:]), accepted
        source, target, chance = map(np.array, (sources, targets, chances))
        for left, label in product(range(1, len(masses)), (0, 1)):
            masses[left, label] = np.bincount(source, chance * masses[left - 1, label, target])
        return masses

    def saving(self) -> float:
        masses, label_shares, bits = self._masses(), np.array(self._tails.label_shares), 0.0

        @cache
        def choices(at: Joint) -> tuple[list[Joint], list[int]]:
            onward = self._onward(at)
            return onward, [self._numbers.get(_outline(after), 0) for after in onward]

        for tokens, length, label in self._tails.tails:
            at, kinds, numbers = self._start, [self._kind_of[token] for token in tokens], []
            for kind in kinds:
                onward, outlines = choices(at)
                at = onward[kind]
                numbers.append(outlines)
            lefts = np.arange(length)[::-1, None]
            weights = masses[lefts, label, numbers[-length:]]
            own = weights[np.arange(length), kinds[-length:]]
            if not own.all():
                return 0.0
            # The label is drawn first, so its chance given the beginning follows by Bayes's rule.
            whole = masses[len(tokens), :, 1]
            ahead = masses[length - 1][:, numbers[-length]] @ self._shares
            odds = label_shares * ahead / np.where(whole > 0, whole, 1)
            bits += math.log2(odds[label] / odds.sum())
            bits += float(np.log2(own / (weights @ self._shares)).sum())
        return bits


def _kinds(machines: Sequence[Machine], alphabet: Alphabet) -> tuple[list[str], list[int]]:
    """A symbol of each kind that the machines can tell apart, and the kind of each token."""
    marks: dict[str, list[object]] = {symbol: [] for symbol in alphabet.tokens}
    for symbols, is_paired in {(m.symbols, m.is_paired) for each in machines for m in each.moves}:
        mark = object()
        for symbol in symbols:
            marks[symbol].append(symbol if is_paired else mark)
    firsts: dict[tuple[object, ...], str] = {}
    kinds = [firsts.setdefault(tuple(marks[symbol]), symbol) for symbol in alphabet.tokens[1:]]
    place = {symbol: place for place, symbol in enumerate(firsts.values())}
    return [*place], [0, *(place[symbol] for symbol in kinds)]


def _filled(at: Configuration | None, top: str, front: str) -> Configuration | None:
    if at is None or not (at.stack or at.queue):
        return at
    return at._replace(stack=(top,) * len(at.stack), queue=(front,) * len(at.queue))


def _outline(at: Joint) -> Joint:
    return tuple(_filled(each, "", "") for each in at)
