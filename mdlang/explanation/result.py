"""An explanation, and its account in plain text."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from rich.cells import cell_len

from mdlang.explanation.automata import Automaton
from mdlang.explanation.guesses import Kind
from mdlang.explanation.words.accounts import UnitAccount
from mdlang.network import Network
from mdlang.tables import printable
from mdlang.verifier import Counterexample
from mdlang.verifier.verdict import one_word

Word = Literal["proved", "checked", "refuted", "unknown"]
_WIDTH = 100


@dataclass(frozen=True)
class Explanation:
    """Which language or function a network computes: `answer` in a sentence, and the `verdict`.

    `grounds` say what the verdict rests on. The answer holds on every input of up to `bound`
    steps, and a refuted counting pattern while no variable is above `up_to`. `task` has the keys of
    the `[task]` that was verified. `units` are those of `simplified`.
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
    automaton: Automaton | None = None
    task: dict[str, Any] | None = None
    units: tuple[UnitAccount, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "simplified"}

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield self.answer
        for place, line in enumerate(self.grounds):
            yield f"  {line}" if place else f"{self.verdict}: {line}"
        if self.automaton:
            yield ""
            yield from automaton_lines(self.automaton)
        if self.program:
            yield ""
            yield from self.program.split("\n")
        for unit in self.units:
            yield ""
            yield from textwrap.wrap(f"{unit.name}: {unit.summary}", _WIDTH, subsequent_indent="  ")
            width = max(map(len, unit.lines))
            for label, text in unit.lines.items():
                head = f"    {label:{width}}  "
                yield from textwrap.wrap(
                    text, _WIDTH, initial_indent=head, subsequent_indent=" " * len(head)
                )


def automaton_lines(automaton: Automaton) -> Iterator[str]:
    """A line for each state."""
    width = max(map(cell_len, automaton.states))
    for state in automaton.states:
        ways = [
            f"{one_word(t.symbol)} -> {t.target}{_aside(t.chance, t.answer)}"
            for t in automaton.transitions
            if t.source == state
        ]
        if state in automaton.accept:
            chance = automaton.accept[state]
            ways.append("accepts" if chance is None else f"ends{_aside(chance, None)}")
        yield f"{state + ':':{width + 1}} {', '.join(ways)}"


def _aside(chance: float | None, answer: str | None) -> str:
    if answer is not None:
        return f" (says {one_word(answer)})"
    return "" if chance is None else f" ({chance:.2g})"
