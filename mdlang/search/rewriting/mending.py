"""New rules and entries of tables, for the steps that a model gets wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mdlang.search.rewriting import tables
from mdlang.search.rewriting.draws import any_of, similar
from mdlang.search.rewriting.growing import Grower
from mdlang.search.rewriting.menu import Menu
from mdlang.search.rewriting.model import Floats, Model
from mdlang.search.rewriting.rules import Conditions, Rule, Target
from mdlang.search.rewriting.words import ALWAYS, EMPTY, HERE, Members, Values

SLACK_BITS = 6.0  # what a new rule may fall short by, until the others have been fitted to it
_TABLE_SHARE, _TABLE_WEIGHTS = 0.6, (5.0, 8.0, 12.0)
_LEAST_ODDS = 0.5  # of a step that a new table is drawn up from
_REDRAWINGS = 2


class _Change(NamedTuple):
    saved: float
    added: Rule
    replaced: Rule | None = None


class Mender:
    """At the prices that hold when it is made. `offered` are classes that no rule may have yet."""

    def __init__(self, model: Model, offered: Sequence[Members], rng: np.random.Generator) -> None:
        self._model, self._menu, self._rng = model, Menu(model, offered), rng

    def complete(self, draft: Rule) -> None:
        """A rule is polished and added. One without conditions is grown in several ways."""
        grower = Grower(self._model, self._menu, draft.target)
        rules = [grower.polished(draft)] if draft.conditions else grower.candidates(self._rng)
        for change in sorted({_Change(grower.saved(rule), rule) for rule in rules}, reverse=True):
            self._make(change)

    def mend(self, step: int, odds: Floats) -> bool:
        """The best of a rule, an entry, a copy and a table for a step. `odds` weigh other steps."""
        model, rng = self._model, self._rng
        seed, output = model.steps.values[step], int(model.steps.targets[step])
        grower = Grower(model, self._menu, Target((output,)))
        rule = grower.grown(seed, rng)
        changes = [_Change(grower.saved(rule), rule), *self._joinings(seed, output)]
        copyable = model.contexts.copyable
        if copied := [n for n in copyable if n != HERE and seed[n] == output]:
            slot = any_of(rng, copied)
            grower = Grower(model, self._menu, Target(copyable[slot], slot, copyable[slot]))
            copy = grower.grown(seed, rng)
            changes.append(_Change(grower.saved(copy), copy))
        if rng.random() < _TABLE_SHARE:
            slot, conditions = self._table_slot(seed, rule), rule.conditions
            if rng.random() < 0.5:
                others = np.flatnonzero(odds > _LEAST_ODDS)
                others = others[model.steps.values[others, slot] != seed[slot]]
                if len(others):
                    other = similar(seed, model.steps.values[others], odds[others], rng)
                    conditions = self._menu.common(seed, other)
            changes += self._table(conditions, slot)
        return any(map(self._make, sorted(changes, key=lambda change: -change.saved)))

    def restore(self, rule: Rule, weight: float) -> None:
        """A rule that was taken away, if it still pays. A table has the entries that do."""
        restored: Rule | None = rule
        if weight > 0 and tables.entries(rule, slot := rule.target.slot):
            restored = tables.tabulated(self._model, rule.conditions, slot, weight)
        if restored and restored not in self._model.weights:
            self._model.attempt(added=[restored])

    def _make(self, change: _Change) -> bool:
        model, (saved, added, replaced) = self._model, change
        if saved < -SLACK_BITS or added in model.weights:
            return False
        if replaced:
            return model.replace({replaced: added})
        return model.attempt(added=[added], refitted=model.neighbours(added))

    def _joinings(self, seed: Values, output: int) -> Iterator[_Change]:
        """One more entry in a table whose conditions hold at a step."""
        model, held = self._model, seed.tolist()
        for rule, weight in model.weights.items():
            slot = rule.target.slot or HERE
            holds = all(n == slot or held[n] in members for n, members in rule.conditions)
            if weight < 0 or not holds:
                continue
            entries, value = tables.entries(rule, slot), held[slot]
            if entries and value not in entries and model.contexts.domains[slot, value]:
                conditions = rule.where(slot, None).conditions
                entry = Rule(Target((output,)), conditions).where(slot, (value,))
                saved = -model.bits_with(entry, [weight])[0] - tables.entry_bits(
                    model, slot, value, output
                )
                if longer := tables.table(conditions, slot, entries | {value: output}):
                    yield _Change(float(saved), longer, rule)

    def _table_slot(self, seed: Values, rule: Rule) -> int:
        """A cell, a tag, the letter that is answered, or one that a rule for the step asks for."""
        contexts, rng = self._model.contexts, self._rng
        free = [
            (n, slot.kind)
            for n, slot in enumerate(contexts.slots)
            if n not in contexts.barred and seed[n] != EMPTY
        ]
        options = [n for n, kind in free if kind == "cell"] * 3
        if seed[HERE] in contexts.words.letters:
            options += [HERE] * 3
        tags = [n for n, kind in free if kind == "tag"]
        asked = [n for n, kind in free if n in rule.slots and kind != "odd"]
        options += (any_of(rng, some) for some in (tags, asked) if some)
        return any_of(rng, options or [HERE])

    def _table(self, conditions: Conditions, slot: int) -> Iterator[_Change]:
        """Its entries and its conditions are chosen in turn, each for the other."""
        weight, last = any_of(self._rng, _TABLE_WEIGHTS), None
        for _ in range(_REDRAWINGS):
            rule = tables.tabulated(self._model, conditions, slot, weight)
            if rule is None or rule == last or (last is None and rule.target.slot == ALWAYS):
                return
            grower = Grower(self._model, self._menu, rule.target)
            last = grower.polished(rule)
            conditions, weight = last.conditions, grower.weight(last)
            yield _Change(grower.saved(last), last)
