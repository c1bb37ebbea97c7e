"""What the verifier found, and its account in plain text."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Literal

from flint import fmpq

_RUNS_SHOWN = 60
_TASK_WIDTH = 200


@dataclass(frozen=True)
class Counterexample:
    """A valid input, after whose last step the network is wrong in exact arithmetic.

    `expected` and `got` give each symbol's chance, or are numbers where the output is numeric.
    `runs` is the same input as words, each with how often it is repeated, `length` steps in all.
    Past 10,000,000 steps `input` is left empty.
    """

    input: tuple[str, ...]
    expected: dict[str, float] | float
    got: dict[str, float] | float
    fault: str
    shortest: bool
    length: int = 0
    runs: tuple[tuple[tuple[str, ...], int], ...] = ()


@dataclass(frozen=True)
class Worst:
    """Rigorous bounds on the chance of all illegal symbols together, and of any legal one."""

    most_illegal: float
    least_legal: float

    def __str__(self) -> str:
        return (
            f"illegal symbols get at most {self.most_illegal:g} together, "
            f"and each legal symbol at least {self.least_legal:g}"
        )


@dataclass(frozen=True)
class Proof:
    """Facts that hold of the network's state on every valid input, and what follows from them."""

    invariant: tuple[str, ...]
    worst: Worst | None


@dataclass(frozen=True)
class Float64:
    """Every input of up to `steps` steps was run in float64, and some of up to `longest`.

    `parts_on` is an input on which one of float64 and exact arithmetic is right, the other wrong.
    """

    steps: int
    longest: int
    parts_on: tuple[str, ...] | None


@dataclass(frozen=True)
class Verdict:
    """The network is right on every valid input of up to `bound` steps, whatever the verdict.

    `worst` and `gap`, the largest distance from a true chance, are over the `states` explored.
    Against a function, `states` counts the inputs tried.
    `reason` says why a verdict is unknown. `task` is what the network was held to, and `advice`
    what to try after a refutation.
    """

    verdict: Literal["checked", "proved", "refuted", "tested", "unknown"]
    tolerance: float
    bound: int
    states: int
    worst: Worst | None = None
    gap: float | None = None
    counterexample: Counterexample | None = None
    proof: Proof | None = None
    float64: Float64 | None = None
    reason: str | None = None
    task: str | None = None
    advice: str | None = None

    def __str__(self) -> str:
        head, *details = self._lines()
        return "\n  ".join([f"{self.verdict}: {head}", *details])

    def _lines(self) -> Iterator[str]:
        covered = f"right on every input of up to {self.bound:,} steps"
        if self.counterexample:
            yield from _refutation(self.counterexample)
        elif self.verdict == "proved":
            yield "right on every input of every length, in exact arithmetic"
        elif self.verdict == "checked":
            yield f"{covered}, in exact arithmetic"
        elif self.verdict == "tested":
            yield f"no disagreement on {self.states:,} inputs, which proves nothing of the others"
        else:
            yield self.reason or ""
            yield covered if self.bound else "no length was covered"
        if self.proof:
            yield "invariant:"
            yield from (f"  {fact}" for fact in self.proof.invariant)
            if self.proof.worst:
                yield f"certified: {self.proof.worst}"
        if self.worst and not self.counterexample:
            if not self.proof:
                yield f"in {self.states:,} states: {self.worst}"
            if self.gap is not None:
                yield f"largest gap seen to a true chance: {self.gap:.3g}"
        if self.float64 and self.float64.parts_on:
            does, where = "right" if self.counterexample else "wrong", spell(self.float64.parts_on)
            yield f"in plain float64, which mdlang does not rely on, it is {does} on {where}"
        if self.task:
            yield f"task: {textwrap.shorten(self.task, _TASK_WIDTH, placeholder=' ...')}"
        if self.advice:
            yield f"next: {self.advice}"


def _refutation(found: Counterexample) -> Iterator[str]:
    yield f"at step {found.length:,}, {found.fault}"
    label = "a shortest input" if found.shortest else "shortest input found"
    yield f"{label}: {spell_runs(found.runs)}"
    for label, said in (("expected", found.expected), ("got", found.got)):
        if isinstance(said, dict):
            yield f"{label}: " + ", ".join(f"{one_word(s)} {p:.6g}" for s, p in said.items())
        else:
            yield f"{label}: {said:.12g}"


def one_word(symbol: str) -> str:
    return symbol if symbol.isprintable() and " " not in symbol else ascii(symbol)


def control_written(control: str) -> str:
    """A counting machine's controls are named for the block last read, as in a^k."""
    name = control if control.isprintable() else ascii(control)
    if name.startswith(("before ", "after ")):
        return name
    return f"after {name}" if "^" in name or name.startswith("#") else f"in {name}"


def sum_written(terms: Iterable[tuple[fmpq | int, str]]) -> str:
    """Each name times its factor. The constant's name is empty."""
    text = ""
    for factor, name in sorted(terms, key=lambda term: (not term[1], term[0] < 0)):
        if factor:
            word = f"{abs(factor)}*{name}".removeprefix("1*") if name else str(abs(factor))
            sign = "-" if factor < 0 else "+"
            text += f" {sign} {word}" if text else sign.strip("+") + word
    return text or "0"


def spell(steps: Sequence[str]) -> str:
    return spell_runs([(steps, 1)])


def spell_runs(runs: Sequence[tuple[Sequence[str], int]]) -> str:
    """An input with its runs folded, as in `# a^200 b b (c d)^50`."""
    parts: list[tuple[str, int]] = []
    for word, times in runs:
        if len(word) > 1 and times > 1:
            parts.append((f"({spell(word)})", times))
        else:
            parts += [(one_word(symbol), times * len(list(run))) for symbol, run in groupby(word)]
    words = []
    for symbol, run in groupby(parts, itemgetter(0)):
        times = sum(count for _, count in run)
        words += [f"{symbol}^{times}"] if times > 3 else [symbol] * times
    if len(words) > _RUNS_SHOWN:
        words[_RUNS_SHOWN // 2 : -_RUNS_SHOWN // 2] = ["..."]
    return " ".join(words)
