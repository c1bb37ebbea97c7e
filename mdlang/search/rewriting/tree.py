"""What the parts code asks for its tree of rules, kept up as they come and go.

An urn's bits do not depend on the order of its choices, so a change is priced without writing the
whole tree again. Weights and classes are left out.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from mdlang.codes.parts import rule_tree
from mdlang.codes.parts.rule_tree import ELSEWHERE, FIRST_WEIGHTS, count_bits, next_to, shape_at
from mdlang.codes.parts.urns import STEP
from mdlang.search.rewriting.contexts import Contexts
from mdlang.search.rewriting.rules import Rule, Target
from mdlang.search.rewriting.words import ALWAYS, EMPTY, Members

_USUAL_SOURCES = 12  # a network has units for only some of the slots


class Counts:
    """An urn without a tape. Its first weights may be for more choices than will be on offer."""

    def __init__(self, weights: Sequence[int], total: int = 0) -> None:
        self._weights, self._total = list(weights), total or sum(weights)

    def bits(self, choice: int) -> float:
        return math.log2(self._total / self._weights[choice])

    def add(self, choice: int, times: int = 1) -> None:
        self._weights[choice] += STEP * times
        self._total += STEP * times


Choices = list[tuple[Counts, int]]


class _Node:
    def __init__(self) -> None:
        self.effects = self.branches = 0
        self.singles: Counter[int] = Counter()  # for each slot
        self.children: dict[tuple[int, Members], _Node] = {}


_NEW = _Node()


@cache
def _shape_bits(depth: int, effects: int, branches: int) -> float:
    shape = shape_at(depth)
    if effects or not depth:
        return count_bits(shape.effects, effects) + count_bits(shape.branches, branches)
    if not branches:
        return 0.0  # there is no such node yet
    return count_bits(shape.effects, 0) + count_bits(shape.further, branches - 1)


@cache
def _singles_bits(depth: int, count: int, among: int) -> float:
    if not count:
        return 0.0
    subsets = math.comb(max(among, count), count)
    return count_bits(shape_at(depth).singles, count - 1) + math.log2(subsets)


class Tree:
    def __init__(self, contexts: Contexts) -> None:
        words, slots = contexts.words, contexts.slots
        self.bits, self._root = _shape_bits(0, 0, 0), _Node()
        self._sizes = [len(words.units(slot)) for slot in slots]
        self._is_unit = [slot.kind == "odd" for slot in slots]
        self._older: dict[int, int] = {}
        for kind, sign in (("read", -1), ("spelt", 1)):
            own = [n for n, slot in enumerate(slots) if slot.kind == kind]
            self._older |= dict(pairwise(sorted(own, key=lambda n: sign * slots[n].depth)))
        self._newer = {older: n for n, older in self._older.items()}
        self._steps = [Counts(FIRST_WEIGHTS["step"]) for _ in range(ELSEWHERE + 1)]
        weight = rule_tree.SOURCE_WEIGHT
        self._sources = [Counts([weight] * len(slots), weight * _USUAL_SOURCES) for _ in range(2)]
        self._is_class = Counts(FIRST_WEIGHTS["is class"])
        self._effects = Counts(FIRST_WEIGHTS["effect"])
        self._outputs = Counts(rule_tree.output_weights(words.names[: words.outputs]))
        self._sources_of = cache(self._source_choices)

    def add(self, rule: Rule) -> None:
        bits, choices = self._addition(rule)
        for counts, choice in choices + self._target_choices(rule.target):
            bits += counts.bits(choice)
            counts.add(choice)
        self.bits += bits
        node = self._root
        for condition in rule.conditions:
            if condition not in node.children:
                node.children[condition] = _Node()
                self._count_child(node, *condition, 1)
            node = node.children[condition]
        node.effects += 1

    def remove(self, rule: Rule) -> None:
        nodes = [self._root]
        for condition in rule.conditions:
            nodes.append(nodes[-1].children[condition])
        nodes[-1].effects -= 1
        for (parent, node), condition in zip(
            reversed([*pairwise(nodes)]), reversed(rule.conditions), strict=True
        ):
            if not node.effects and not node.children:
                del parent.children[condition]
                self._count_child(parent, *condition, -1)
        bits, choices = self._addition(rule)
        for counts, choice in choices + self._target_choices(rule.target):
            counts.add(choice, -1)
            bits += counts.bits(choice)
        self.bits -= bits

    def conditions_bits(self, rule: Rule) -> float:
        """What a rule's place in the tree would cost, at the urns' present weights."""
        bits, choices = self._addition(rule)
        return bits + sum(counts.bits(choice) for counts, choice in choices)

    def target_bits(self, target: Target) -> float:
        return sum(counts.bits(choice) for counts, choice in self._target_choices(target))

    def _is_single(self, slot: int, members: Members) -> bool:
        return len(members) == 1 and members[0] != EMPTY and not self._is_unit[slot]

    def _count_child(self, node: _Node, slot: int, members: Members, change: int) -> None:
        if self._is_single(slot, members):
            had = node.singles[slot] > 0
            node.singles[slot] += change
            change = (node.singles[slot] > 0) - had
        node.branches += change

    def _addition(self, rule: Rule) -> tuple[float, Choices]:
        """The bits of the counts and symbols that a rule adds, and its choices from urns."""
        conditions, target = rule.conditions, rule.target
        sources = self._sources_of((*(slot for slot, _ in conditions), target.slot))
        node, bits, choices = self._root, 0.0, [*sources[-1]]
        for depth, condition in enumerate(conditions):
            if child := node.children.get(condition):
                node = child
                continue
            slot, members = condition
            is_single = self._is_single(slot, members)
            beside = node.singles[slot] if is_single else 0
            if is_single:
                bits += _singles_bits(depth, beside + 1, self._sizes[slot])
                bits -= _singles_bits(depth, beside, self._sizes[slot])
            if not beside:
                bits += _shape_bits(depth, node.effects, node.branches + 1)
                bits -= _shape_bits(depth, node.effects, node.branches)
                choices += sources[depth]
                if is_single or len(members) > 1:
                    choices.append((self._is_class, not is_single))
            node = _NEW
        bits += _shape_bits(len(conditions), node.effects + 1, node.branches)
        return bits - _shape_bits(len(conditions), node.effects, node.branches), choices

    def _source_choices(self, slots: tuple[int, ...]) -> list[Choices]:
        """For each slot of a path in turn."""
        found, step = list[Choices](), ELSEWHERE
        for depth, slot in enumerate(slots):
            choices: Choices = []
            if depth and slot != ALWAYS:
                near = [next_to(slots[:depth], way) for way in (self._older, self._newer)]
                choices.append((self._steps[step], [*near, slot].index(slot)))
                step = choices[0][1]
            if step == ELSEWHERE and slot != ALWAYS:
                choices.append((self._sources[depth > 0], slot))
            found.append(choices)
        return found

    def _target_choices(self, target: Target) -> Choices:
        if target.slot == ALWAYS and len(target.outputs) > 1:
            return [(self._effects, rule_tree.SEVERAL)]
        if target.copies:
            return [(self._effects, rule_tree.COPY)]
        kind = rule_tree.ONE if target.slot == ALWAYS else rule_tree.TABLE
        return [(self._effects, kind), *((self._outputs, output) for output in target.outputs)]
