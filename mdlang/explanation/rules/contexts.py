"""What a rule may mention, and how it is written: `b → p / {a e} C₀ _ #`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from mdlang.explanation.words.wording import Wording
from mdlang.interface.alphabet import NOTHING
from mdlang.interface.rewriting import Pair, Symbols
from mdlang.network import BOUNDARY

Class = frozenset[str]
_REACH, _MOST_SKIPPED = 4, 3
_ANY = "X"


class Mention(NamedTuple):
    """The symbol `step` places away, or the nearest member of a `tier` in that direction, or the
    `parity` of the symbols up to that edge, or whether the word has a `tag`.
    """

    kind: Literal["near", "tier", "parity", "tag"]
    step: int = 0
    members: Class = frozenset()

    def value(self, pair: Pair, place: int) -> str:
        """The word's edges are places too. The value is empty where there is nothing to mention."""
        word, at = pair.source, place - 1
        if self.kind == "tag":
            return "" if self.members.isdisjoint(pair.tags) else min(self.members)
        if self.kind == "near":
            there = at + self.step
            return (
                word[there]
                if 0 <= there < len(word)
                else BOUNDARY
                if -1 <= there <= len(word)
                else ""
            )
        beyond = word[at + 1 :] if self.step > 0 else word[: max(at, 0)][::-1]
        if self.kind == "parity":
            return "odd" if len(beyond) % 2 else "even"
        return next((symbol for symbol in beyond if symbol in self.members), BOUNDARY)


Context = tuple[tuple[Mention, Class], ...]


def mentions(tiers: Sequence[Class], tags: Sequence[str]) -> list[Mention]:
    """The plainest first."""
    near = (Mention("near", sign * step) for step in range(1, _REACH + 1) for sign in (1, -1))
    return [
        *(Mention("tag", 0, frozenset([tag])) for tag in tags),
        *near,
        *(Mention("tier", sign, tier) for tier in tiers for sign in (-1, 1)),
        *(Mention("parity", sign) for sign in (-1, 1)),
    ]


class Notation:
    """`V` and `C` are the vowels and the other letters, where there are `vowels`."""

    def __init__(self, letters: Class, vowels: Class, wording: Wording, gap: str) -> None:
        self._letters, self._vowels, self._wording, self._gap = letters, vowels, wording, gap
        self.legends: dict[str, None] = {}  # for the rules so far
        self._names: Mapping[Class, str] = {letters: _ANY}
        if vowels and {"V", "C"}.isdisjoint(letters):
            self._names = {letters: _ANY, vowels: "V", letters - vowels: "C"}

    def symbols(self, members: Class) -> str:
        sounds, edge = members - {BOUNDARY}, [BOUNDARY] if BOUNDARY in members else []
        if len(sounds) > 1 and sounds in self._names:
            items = [self._names[sounds]]
        elif values := self._wording.natural_class(sounds):
            items = [f"[{', '.join(values)}]"]
        else:
            items = sorted(sounds)
            for whole, name in reversed([*self._names.items()]):
                if sounds < whole and 3 * len(whole - sounds) < len(sounds):
                    items = [f"{name} but {' '.join(sorted(whole - sounds))}"]
                    return "{" + ", ".join([*items, *edge]) + "}"
        return (items + edge)[0] if len(items + edge) == 1 else "{" + " ".join(items + edge) + "}"

    def rule(self, changes: Mapping[str, Symbols], context: Context, edge: int) -> str:
        """`edge` is -1 for what is added before a word, 1 for after it, and otherwise 0."""
        pieces = [self._gap.join(piece) or NOTHING for piece in changes.values()]
        before = NOTHING if edge else " ".join(changes)
        after = pieces[0] if len(set(pieces)) == 1 else (", " if self._gap else " ").join(pieces)
        if len(changes) > 1:
            before = (
                self.symbols(frozenset(changes)) if len(set(pieces)) == 1 else "{" + before + "}"
            )
            after = after if len(set(pieces)) == 1 else "{" + after + "}"
        where = " and ".join(self._environments(context, edge))
        tags = ";".join(min(members) for mention, members in context if mention.kind == "tag")
        return f"{before} → {after}" + (where and f" / {where}") + (tags and f" in {tags}")

    def _environments(self, context: Context, edge: int) -> Iterator[str]:
        left, right = (self._side(context, sign, edge) for sign in (-1, 1))
        if left or right:
            before, after = (side[0] if side else [] for side in (left, right))
            yield " ".join([*before[::-1], "_", *after])
        yield from (" ".join([*items[::-1], "_"]) for items in left[1:])
        yield from (" ".join(["_", *items]) for items in right[1:])

    def _side(self, context: Context, sign: int, edge: int) -> list[list[str]]:
        """Each thing that is asked of one side, from the focus outwards."""
        own = [(mention, members) for mention, members in context if mention.step * sign > 0]
        near = {abs(m.step): self.symbols(members) for m, members in own if m.kind == "near"}
        found = [[near.get(step, _ANY) for step in range(1, max(near) + 1)]] if near else []
        for mention, members in own:
            if mention.kind == "tier":
                found.append([self._skipped(mention.members), self.symbols(members)])
            elif mention.kind == "parity":
                found.append([*([_ANY] if "odd" in members else []), f"({_ANY}{_ANY})₀", BOUNDARY])
        return [[BOUNDARY]] if edge == sign else found

    def _skipped(self, tier: Class) -> str:
        """Any number of symbols that are not on a tier."""
        others = self._letters - tier
        if len(others) <= _MOST_SKIPPED or others in self._names:
            return f"{self.symbols(others)}₀"
        self.legends[f"… is any stretch without {self.symbols(tier)}"] = None
        return "…"
