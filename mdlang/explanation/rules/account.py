"""The rules that a network follows are read off what it says, and checked on other words."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from mdlang.config.problem import Problem
from mdlang.explanation.phrases import counted
from mdlang.explanation.result import Explanation, ToldRule
from mdlang.explanation.rules.contexts import Class, Context, Notation, mentions
from mdlang.explanation.rules.covering import Numbers, Table, covering
from mdlang.explanation.rules.speaker import Pieces, Speaker, made_up
from mdlang.explanation.words.wording import Wording
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.rewriting import Pair, Symbols, sounds_among
from mdlang.interface.vowels import is_vowel
from mdlang.network import Network
from mdlang.parts import parts_of
from mdlang.verifier.deadline import Deadline

_LEFT, _RIGHT = "# _", "_ #"  # in place of a symbol
_MOST_RULES = 60  # for one symbol
_FEWEST_RULES, _FEWEST_OTHERS = 15, 200  # that are read off and checked, however short the time
_EXCEPTIONS_SHOWN = 3


def is_rewriting(alphabet: Alphabet, problem: Problem) -> bool:
    """With a task, a network of fixed alignment is told as the automaton that can be proved."""
    return alphabet.feed == "rewriting" or (alphabet.feed == "words" and problem.task is None)


class _Rule(NamedTuple):
    focus: str
    context: Context
    piece: Symbols


class _Places:
    """Every place of some words, with what a rule could mention there."""

    def __init__(
        self, pairs: Sequence[Pair], said: Sequence[Pieces], tiers: list[Class], tags: list[str]
    ) -> None:
        self.pairs, self.said = pairs, said
        self.where = [(n, at) for n, pair in enumerate(pairs) for at in range(len(pair.source) + 2)]
        self.foci = np.array([symbol for pair in pairs for symbol in (_LEFT, *pair.source, _RIGHT)])
        self.pieces = [piece for own in said for piece in own]
        self._mentions = mentions(tiers, tags)

    def table(self, focus: str) -> tuple[Numbers, Table]:
        rows, numbers = np.flatnonzero(self.foci == focus), {"": 0}
        values = [
            numbers.setdefault(mention.value(self.pairs[n], at), len(numbers))
            for n, at in map(self.where.__getitem__, rows.tolist())
            for mention in self._mentions
        ]
        shaped = np.array(values, np.int64).reshape(len(rows), len(self._mentions))
        return rows, Table(self._mentions, list(numbers), shaped)

    def rules(self, classes: Sequence[Class]) -> Iterator[_Rule]:
        foci = self.foci.tolist()
        changed = {f for f, piece in zip(foci, self.pieces, strict=True) if piece != _unchanged(f)}
        for focus in sorted(changed, key=lambda focus: (focus not in (_LEFT, _RIGHT), focus)):
            rows, table = self.table(focus)
            numbers = {_unchanged(focus): 0}
            pieces = np.array([numbers.setdefault(self.pieces[n], len(numbers)) for n in rows])
            for context, piece in islice(covering(table, pieces, 0, classes), _MOST_RULES):
                yield _Rule(focus, context, list(numbers)[piece])

    def applied(self, rules: Sequence[_Rule]) -> list[_Rule | None]:
        """The first that fits each place."""
        found: list[_Rule | None] = [None] * len(self.foci)
        for focus in dict.fromkeys(rule.focus for rule in rules):
            rows, table = self.table(focus)
            for rule in reversed([rule for rule in rules if rule.focus == focus]):
                for row in rows[table.where(rule.context)].tolist():
                    found[row] = rule
        return found

    def agreeing(self, applied: Sequence[_Rule | None]) -> list[bool]:
        """Whether the rules give each word the network's result."""
        each = zip(applied, self.foci.tolist(), strict=True)
        ruled = (rule.piece if rule else _unchanged(focus) for rule, focus in each)
        return [_joined(list(islice(ruled, len(own)))) == _joined(own) for own in self.said]


def _unchanged(focus: str) -> Symbols:
    return () if focus in (_LEFT, _RIGHT) else (focus,)


def _joined(pieces: Sequence[Symbols]) -> Symbols:
    return tuple(symbol for piece in pieces for symbol in piece)


def of_rules(
    network: Network, problem: Problem, alphabet: Alphabet, tolerance: float, deadline: Deadline
) -> Explanation:
    speaker, rng = Speaker(network, alphabet), random.Random(0)
    given = speaker.known(problem.pairs)
    words = given or made_up((), speaker, rng)
    features = problem.features.values(sounds_among(speaker.letters)) if problem.features else {}
    text = [symbol for pair in given for symbol in pair.source] or ["a", "b"]
    wording = Wording(sorted(speaker.letters), features, text)
    vowels = frozenset(s for s in speaker.letters if wording.are_vowels([s]))
    if not features:
        vowels -= _glides(given, vowels)
    parts = parts_of(network)
    latches = (family for family in parts.families if family.activation == "step")
    own = (speaker.letters.intersection(family.lists[0]) for family in latches)
    tiers = [tier for tier in dict.fromkeys([vowels, *own]) if tier and tier < speaker.letters]
    known = [
        *map(frozenset, features.values()),
        *(frozenset(members) for _, members in parts.classes),
    ]
    classes = [
        speaker.letters,
        vowels,
        speaker.letters - vowels,
        *(each for each in known if each < speaker.letters),
    ]
    shown = _Places(words, speaker.pieces(words), tiers, speaker.tags)
    reading = shown.rules(classes)
    rules = [*islice(reading, _FEWEST_RULES), *takewhile(lambda _: deadline.left, reading)]
    is_cut = len(rules) >= _FEWEST_RULES and not deadline.left
    others = made_up(given, speaker, rng)[: _FEWEST_OTHERS if is_cut else None]
    unseen = _Places(others, speaker.pieces(others), tiers, speaker.tags)
    applied = shown.applied(rules)
    notation = Notation(speaker.letters, vowels, wording, speaker.gap)
    told = tuple(_told(rules, applied, shown, notation, speaker, bool(given)))
    agreed, agreed_later = shown.agreeing(applied), unseen.agreeing(unseen.applied(rules))
    kinds = (
        ("words of the corpus", "words spliced from them") if given else ("made-up words", "others")
    )
    grounds = [
        f"they give the network's result for {_share(agreed)} {kinds[0]} that they were read off, "
        f"and for {_share(agreed_later)} {kinds[1]}"
    ]
    if is_cut:
        grounds.append("time ran out: `mdlang explain` with a longer --time may find more rules")
    if given:
        wrong = sum(
            _joined(said) != pair.result for pair, said in zip(given, shown.said, strict=True)
        )
        if wrong:
            differing = counted(wrong, "word")
            grounds.append(f"the network has another result than the corpus for {differing}")
    return Explanation(
        "rules",
        "checked" if all(agreed) and all(agreed_later) else "unknown",
        _answer(told),
        (*grounds, *notation.legends),
        network,
        tolerance,
        rules=told,
    )


def _glides(pairs: Sequence[Pair], vowels: Class) -> set[str]:
    """A letter such as y is a consonant where it mostly stands next to a vowel."""
    beside: Counter[str] = Counter()
    for word, _, _ in pairs:
        for at, letter in enumerate(word):
            if letter in vowels and not is_vowel(letter):
                beside[letter] += 1 if any(map(is_vowel, word[max(at - 1, 0) : at + 2])) else -1
    return {letter for letter, lead in beside.items() if lead > 0}


def _share(agreed: Sequence[bool]) -> str:
    return f"all {len(agreed):,}" if all(agreed) else f"{sum(agreed):,} of {len(agreed):,}"


def _answer(told: Sequence[ToldRule]) -> str:
    if not told:
        return "It leaves words as they are."
    if len(told) == 1:
        return f"It rewrites words by one rule: {told[0].text}"
    return f"It rewrites words by {len(told)} rules, of which the first that fits applies."


def _told(
    rules: Sequence[_Rule],
    applied: Sequence[_Rule | None],
    places: _Places,
    notation: Notation,
    speaker: Speaker,
    has_results: bool,
) -> Iterator[ToldRule]:
    """Symbols that change in the same contexts share their lines."""
    lists: dict[str, list[_Rule]] = defaultdict(list)
    for rule in rules:
        lists[rule.focus].append(rule)
    alike: dict[object, list[list[_Rule]]] = defaultdict(list)
    for focus, own in lists.items():
        alike[focus if focus in (_LEFT, _RIGHT) else tuple(r.context for r in own)].append(own)
    used: dict[_Rule | None, list[tuple[int, int]]] = defaultdict(list)
    for fitting, place in zip(applied, places.where, strict=True):
        used[fitting].append(place)
    for line in (line for group in alike.values() for line in zip(*group, strict=True)):
        where = sorted(place for rule in line for place in used[rule])
        words = [*dict.fromkeys(n for n, _ in where)]
        broken = {
            n: None
            for n, at in where
            if has_results and _breaks(places.pairs[n].result, places.said[n], at)
        }
        right = (
            n for n in words if not has_results or _joined(places.said[n]) == places.pairs[n].result
        )
        best = min(right, key=lambda n: abs(len(places.pairs[n].source) - 5), default=words[0])
        edge = {_LEFT: -1, _RIGHT: 1}.get(line[0].focus, 0)
        yield ToldRule(
            notation.rule({rule.focus: rule.piece for rule in line}, line[0].context, edge),
            len(words),
            speaker.change(places.pairs[best], _joined(places.said[best])),
            len(broken),
            tuple(
                speaker.change(p, p.result)
                for p in map(places.pairs.__getitem__, islice(broken, _EXCEPTIONS_SHOWN))
            ),
        )


def _breaks(result: Symbols, said: Pieces, at: int) -> bool:
    """Whether the true result has left the network's by this place, from whichever end."""
    if result == _joined(said):
        return False
    start, end = _joined(said[: at + 2]), _joined(said[max(0, at - 1) :])
    holds_from_left = at + 2 < len(said) and result[: len(start)] == start
    holds_from_right = at > 1 and result[len(result) - len(end) :] == end
    return not (holds_from_left or holds_from_right)
