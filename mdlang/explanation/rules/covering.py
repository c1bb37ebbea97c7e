"""An ordered list of rules for what one symbol becomes, by sequential covering."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlang.explanation.rules.contexts import Class, Context, Mention
from mdlang.network import BOUNDARY

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]
_MEMBER_SIZE = 0.1  # beside a condition
_PIECES_TRIED, _MOST_CONDITIONS = 5, 5
_CONDITION_PRICE, _MEMBER_PRICE = 3.0, 0.7  # in places, so that of two rules the plainer is taken


class Table(NamedTuple):
    """`values[place, mention]` numbers `names`, of which the first is empty."""

    mentions: Sequence[Mention]
    names: Sequence[str]
    values: Numbers

    def where(self, context: Context) -> Flags:
        met = np.ones(len(self.values), bool)
        for mention, members in context:
            allowed = np.array([name in members for name in self.names])
            met &= allowed[self.values[:, self.mentions.index(mention)]]
        return met

    def of(self, places: Flags) -> "Table":
        return self._replace(values=self.values[places])


def covering(
    table: Table, pieces: Numbers, unchanged: int, classes: Sequence[Class]
) -> Iterator[tuple[Context, int]]:
    """The first that fits a place gives its piece, and where none does it is `unchanged`."""
    while len(pieces) and (pieces != unchanged).any():
        counts = np.bincount(pieces)
        ranked = [n for n in np.argsort(-counts, kind="stable").tolist() if counts[n]]
        last = unchanged if unchanged in ranked else ranked[0]  # it is left for elsewhere
        tried = [piece for piece in ranked if piece != last][:_PIECES_TRIED]
        if len(ranked) == 2 and last != unchanged:
            tried.append(last)
        grown = [(_grown(table, pieces == piece, classes), piece) for piece in tried]
        worths = [_worth(table, context, pieces == piece) for context, piece in grown]
        if not grown or max(worths) == -math.inf:
            if ranked[0] != unchanged:
                yield (), ranked[0]
            return
        yield (best := grown[worths.index(max(worths))])
        left = ~table.where(best[0])
        table, pieces = table.of(left), pieces[left]


def _worth(table: Table, context: Context, wanted: Flags) -> float:
    met = table.where(context)
    right, wrong = int((met & wanted).sum()), int((met & ~wanted).sum())
    if not context or right <= wrong:
        return -math.inf
    # A narrow rule that is plain goes first, since the broad ones can then be plainer too.
    size = sum(1 + _MEMBER_SIZE * len(members) for _, members in context)
    size += sum(m.kind == "tier" and BOUNDARY in members for m, members in context)  # an absence
    return math.cbrt(right - 10 * wrong) / size


def _grown(table: Table, wanted: Flags, classes: Sequence[Class]) -> Context:
    """Conditions are added by FOIL's gain until no other place is left, and then widened."""
    context: dict[Mention, Class] = {}
    met = np.ones(len(wanted), bool)
    while (met & ~wanted).any() and len(context) < _MOST_CONDITIONS:
        values, right = table.values[met], wanted[met]
        options = [
            _best_values(column, right, m, len(table.names))
            for m, column in zip(table.mentions, values.T, strict=True)
        ]
        best = max(range(len(options)), key=lambda n: options[n][0])
        if options[best][0] == -math.inf:
            break
        context[table.mentions[best]] = frozenset(table.names[n] for n in options[best][1])
        met = table.where(tuple(context.items()))
    wrong = (met & ~wanted).sum()

    def is_safe(other: dict[Mention, Class]) -> bool:
        return bool((table.where(tuple(other.items())) & ~wanted).sum() <= wrong)

    for mention in reversed(list(context)):
        without = {other: members for other, members in context.items() if other != mention}
        if without and is_safe(without):
            context = without
    for mention, members in list(context.items()):
        others = table.where(tuple(each for each in context.items() if each[0] != mention))
        column = table.values[:, table.mentions.index(mention)]
        barred = {"", *(table.names[n] for n in np.unique(column[others & ~wanted]))}
        members |= {table.names[n] for n in np.unique(column[others & wanted])} - barred
        wider: Iterator[Class] = (
            each for each in classes if members < each and barred.isdisjoint(each - members)
        )
        if mention.kind == "tier":
            wider = iter([mention.members] if barred.isdisjoint(mention.members) else [])
        context[mention] = (
            members | max(wider, key=len, default=members) if len(members) > 1 else members
        )
    return tuple(sorted(context.items(), key=lambda each: table.mentions.index(each[0])))


def _best_values(
    column: Numbers, right: Flags, mention: Mention, size: int
) -> tuple[float, list[int]]:
    """Of the values whose places are most often right, as many as gain most."""
    every, good = np.bincount(column, minlength=size), np.bincount(column[right], minlength=size)
    good[0] = 0
    ranked = np.lexsort((-good, -good / np.maximum(every, 1)))[: np.count_nonzero(good)]
    kept, covered = np.cumsum(good[ranked]), np.cumsum(every[ranked])
    gains = kept * np.log2(kept / covered / right.mean())
    price = _CONDITION_PRICE * (mention.kind == "parity") + 0.3 * abs(mention.step)
    gains = np.where(gains > 0, gains - price - _MEMBER_PRICE * np.arange(len(gains)), -np.inf)
    if not len(gains):
        return -math.inf, []
    return float(gains.max()), ranked[: gains.argmax() + 1].tolist()
