"""Ways that begin alike, joined until they part, so that they count as one parse till then."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import takewhile

from mdlang.specs.grammar.rules import Row, Rules, Way


def factored(rules: Rules, chances: Mapping[str, Sequence[tuple[Row, Fraction]]]) -> Rules:
    """The same chances of sentences. `E -> T '+' E | T` becomes `E -> T E.1`, and a new rule."""
    ways: dict[str, list[Way]] = {}
    waiting = [(name, chances[name]) for name in rules.ways]
    for name, given in waiting:
        groups: dict[Row, dict[Row, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
        for row, chance in given:
            groups[row[:1]][row] += chance
        ways[name] = []
        for number, group in enumerate(groups.values(), 1):
            row, total = next(iter(group)), sum(group.values(), Fraction(0))
            if len(group) > 1:
                alike = takewhile(lambda column: len(set(column)) == 1, zip(*group, strict=False))
                shared, rest = len(list(alike)), f"{name}.{number}"
                waiting.append((rest, [(r[shared:], p / total) for r, p in group.items()]))
                row = (*row[:shared], rest)
            ways[name].append(Way(row, total))
    return Rules(rules.alphabet, ways)
