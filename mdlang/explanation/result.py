"""An explanation, and its account in plain text."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import msgspec

from mdlang.config.tasks import TASKS, TaskSettings
from mdlang.explanation import automata
from mdlang.explanation.guesses import Kind
from mdlang.explanation.listing import automaton_lines
from mdlang.explanation.words.accounts import UnitAccount
from mdlang.machines.machine import Machine
from mdlang.network import Network
from mdlang.tables import printable
from mdlang.verifier import Counterexample

Word = Literal["proved", "checked", "refuted", "unknown"]
_WIDTH = 100


@dataclass(frozen=True)
class ToldRule:
    """A rule of rewriting, which applies in so many `words`; in its `exceptions` it fails."""

    text: str
    words: int
    example: str
    exception_count: int
    exceptions: tuple[str, ...]

    @property
    def remark(self) -> str:
        words = f"{self.words:,} word{'s' if self.words != 1 else ''}, as in {self.example}"
        if not self.exceptions:
            return words
        more = self.exception_count - len(self.exceptions)
        return f"{words}; but {', '.join(self.exceptions)}" + (
            f" and {more:,} more" if more else ""
        )


@dataclass(frozen=True)
class Explanation:
    """Which language or function a network computes: `answer` in a sentence, and the `verdict`.

    `grounds` say what the verdict rests on. The answer holds on every input of up to `bound`
    steps, and a refuted counting pattern while no variable is above `up_to`. `task` has the keys of
    the `[task]` that was verified. `units` are those of `simplified`. `machine` is the automaton,
    where that is the answer, and `roles` say what each counter, store or factor is for.
    `rules` are those by which words are rewritten.
    """

    kind: Kind
    verdict: Word
    answer: str
    grounds: tuple[str, ...]
    simplified: Network = field(repr=False)
    tolerance: float
    bound: int = 0
    states: int | None = None
    pattern: str | None = None
    regex: str | None = None
    program: str | None = None
    up_to: int | None = None
    counterexample: Counterexample | None = None
    machine: Machine | None = field(default=None, repr=False)
    task: dict[str, Any] | None = None
    units: tuple[UnitAccount, ...] = ()
    constraints: str | None = None
    roles: dict[str, str] = field(default_factory=dict)
    rules: tuple[ToldRule, ...] = ()

    @property
    def automaton(self) -> dict[str, Any] | None:
        """`machine` as plain data: its `states`, `transitions` and `accept`."""
        return automata.as_json(self.machine) if self.machine else None

    @property
    def other_words(self) -> list[str]:
        """The ways to say a regular language that the answer has not used."""
        forms = {"In words: the strings with": self.constraints, "As an expression:": self.regex}
        said = (
            f"{head} {text}" for head, text in forms.items() if text and text not in self.answer
        )
        return [] if "every string" in self.answer else list(said)

    def as_json(self) -> dict[str, object]:
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.repr}
        return plain | {"automaton": self.automaton}

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield self.answer
        for place, line in enumerate(self.grounds):
            yield f"  {line}" if place else f"{self.verdict}: {line}"
        if self.other_words or self.roles:
            yield ""
        yield from self.other_words
        for name, role in self.roles.items():
            yield from textwrap.wrap(f"{name}: {role}", _WIDTH, subsequent_indent="  ")
        if self.machine:
            yield ""
            yield from automaton_lines(self.machine, self.simplified)
        if self.program:
            yield ""
            yield from self.program.split("\n")
        if self.rules:
            yield ""
        for rule in self.rules:
            yield rule.text
            yield from textwrap.wrap(
                rule.remark, _WIDTH, initial_indent="    ", subsequent_indent="    "
            )
        for unit in self.units:
            yield ""
            yield from textwrap.wrap(f"{unit.name}: {unit.summary}", _WIDTH, subsequent_indent="  ")
            width = max(map(len, unit.lines))
            for label, text in unit.lines.items():
                head = f"    {label:{width}}  "
                yield from textwrap.wrap(
                    text, _WIDTH, initial_indent=head, subsequent_indent=" " * len(head)
                )


def task_keys(settings: TaskSettings) -> dict[str, Any] | None:
    """None unless a task file can say it."""
    if type(settings) not in TASKS.values():
        return None
    keys = json.loads(msgspec.json.encode(settings))
    return {k: v for k, v in keys.items() if v is not None and v is not False and v != []}
