"""A finite transducer that a task file spells out: an answer is due after each token."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mdlang import limits
from mdlang.errors import InputError, did_you_mean
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.machine import Affine, Machine, Move
from mdlang.specs.machine_task import MachineTask

Row = tuple[str | int, str | int, str | int, str | int]


def transducer(rows: Sequence[Row], channels: int, outputs: Sequence[str]) -> MachineTask:
    """Rows are (from, input, to, answer). The inputs that a state takes are equally likely."""
    table = [[unicodedata.normalize("NFC", str(cell)) for cell in row] for row in rows]
    symbols = [unicodedata.normalize("NFC", symbol) for symbol in outputs]
    alphabet = _alphabet({row[1] for row in table}, channels, symbols)
    leaving: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
    for source, token, target, answer in table:
        for name, known, what in (
            (token, alphabet.token_of, "input"),
            (answer, alphabet.class_of, "answer"),
        ):
            if name not in known:
                mend = did_you_mean(name, known)
                if what == "answer" and not outputs:
                    mend = 'for answers other than 0 and 1, list them: outputs = ["x", "y"]'
                elif channels and what == "input":
                    mend = f'write a bit for each channel, as in "{"0" * channels}"'
                raise InputError(f"there is no {what} {name!r}", mend=mend)
        leaving[source].append((alphabet.token_of[token], target, alphabet.class_of[answer]))
    limits.require_within(len(leaving), limits.TASK_STATES, "states")
    if stuck := sorted({row[2] for row in table} - leaving.keys()):
        raise InputError(f"no transition leaves the state {stuck[0]!r}")
    for state, ways in leaving.items():
        if len({token for token, _, _ in ways}) < len(ways):
            mend = "the transducer must be deterministic"
            raise InputError(f"the state {state!r} has two transitions on one input", mend=mend)
    moves = tuple(
        Move(
            source,
            (alphabet.tokens[token],),
            target,
            answer=(alphabet.classes[answer],) if outputs else Affine((), answer),
        )
        for source, ways in leaving.items()
        for token, target, answer in ways
    )
    return MachineTask(alphabet, Machine("transducer", tuple(leaving), moves), stream=True)


def _alphabet(tokens: set[str], channels: int, outputs: Sequence[str]) -> Alphabet:
    limits.require_within(max(len(tokens), len(outputs)), limits.SYMBOLS, "symbols")
    if len(set(outputs)) == 1 or (channels and outputs):
        raise InputError(
            "outputs lists two or more symbols, and does not go with channels",
            mend="leave it out for one output, whose answers are 0 and 1",
        )
    if channels:
        return Alphabet.of_bits(tuple(f"x{n}" for n in range(1, channels + 1)), "y")
    if outputs:
        return Alphabet.one_hot(tokens, outputs)
    return replace(Alphabet.one_hot(tokens, ["y"]), targets="bit")
