"""A language posed as recognition: any string may be read, and each prefix has a label."""

import random
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from operator import attrgetter

from mdlang.corpus.data import Corpus, labelled, pick
from mdlang.interface.alphabet import Alphabet
from mdlang.machines.guards import otherwise
from mdlang.machines.machine import END, Affine, Move, Output
from mdlang.specs.machine_task import CERTAIN, Due, MachineTask, Way
from mdlang.specs.task import Step, Task

REJECT, ACCEPT = 0, 1
_DECISION = 0.5  # a string is accepted or rejected by the likelier label
_END = 0
_DEAD = "a dead end"
_TRIES = 20
_UNRELATED = 0.25  # the share of negatives that are random strings


def recognition(language: Task) -> Task:
    return Recogniser(language) if isinstance(language, MachineTask) else Recognition(language)


class Recogniser(MachineTask):
    """It accepts where the language may end. Where that has no move, it comes to a dead end."""

    tolerance = _DECISION

    def __init__(self, language: MachineTask) -> None:
        own, alphabet = language.machine, Alphabet.of_labels(language.alphabet.tokens)
        moves = tuple(replace(move, odds=None) for move in own.moves if move.symbols != END)
        yes = Affine((0,) * own.width, ACCEPT)
        ends = tuple(Output(m.source, yes, m.guard) for m in own.moves if m.symbols == END)
        super().__init__(alphabet, replace(own, moves=moves, outputs=ends))
        self.language = MachineTask(language.alphabet, own) if language.stream else language
        self.dead_end = dead_end = self.unused_name(_DEAD)
        self.ways[dead_end] = []
        for state in (*own.states, dead_end):
            for token, symbol in islice(enumerate(alphabet.tokens), 1, None):
                known = self.machine.table.get((state, (symbol,)), ())
                self.ways[state] += [
                    Way(token, Move(state, (symbol,), dead_end, guard=guard))
                    for guard in otherwise([move.guard for move in known])
                ]
            self.ways[state].sort(key=attrgetter("token"))
            rejecting = otherwise([due.guard for due in self.due[state]])
            self.due[state] += [Due(REJECT, CERTAIN, guard) for guard in rejecting]

    def sample(self, size: int, seed: int) -> Corpus:
        return _sample(self, self.language, size, seed)


class Recognition(Task):
    """The same for a language that is no machine. A state is the language's, or None."""

    tolerance = _DECISION
    start = "start"

    def __init__(self, language: Task) -> None:
        self.language = language
        self.alphabet = Alphabet.of_labels(language.alphabet.tokens)

    def steps(self, state: Hashable) -> list[Step]:
        own = self.language.start if state == self.start else state
        legal = {} if own is None else {step.token: step for step in self.language.steps(own)}
        return [
            Step(token, step.state, {int(_END in step.expected): Fraction(1)})
            if (step := legal.get(token))
            else Step(token, None, {REJECT: Fraction(1)})
            for token in (legal if state == self.start else range(1, len(self.alphabet.tokens)))
        ]

    def size_of(self, state: Hashable) -> int:
        return 0 if state in (None, self.start) else self.language.size_of(state)

    def outline(self, state: Hashable) -> Hashable:
        return state if state in (None, self.start) else self.language.outline(state)

    def written(self, outline: Hashable) -> str:
        return f"in {_DEAD}" if outline is None else self.language.written(outline)

    def sample(self, size: int, seed: int) -> Corpus:
        return _sample(self, self.language, size, seed)


def _sample(task: Task, language: Task, size: int, seed: int) -> Corpus:
    """Every other string is the language's own. The rest are made from such, to just miss it."""
    rng, symbols = random.Random(f"negatives {seed}"), range(1, len(task.alphabet.tokens))
    examples = []
    for number, example in enumerate(language.sample(size, seed).examples):
        string, label = example.tokens[1:], ACCEPT
        for _ in range(_TRIES if number % 2 else 0):
            other = _spoilt(example.tokens[1:], symbols, rng)
            for step in task.follow((_END, *other)):
                expected = step.expected
            if REJECT in expected:
                string, label = other, REJECT
                break
        examples.append(labelled(string, label))
    return Corpus(task.alphabet, tuple(examples))


def _spoilt(string: Sequence[int], symbols: range, rng: random.Random) -> tuple[int, ...]:
    """A random string of about this length, or this one after an edit or a few."""
    if rng.random() < _UNRELATED:
        return tuple(pick(symbols, rng) for _ in range(pick(range(2 * len(string) + 3), rng)))
    edited = list(string)
    while True:
        at, new = pick(range(len(edited) + 1), rng), [pick(symbols, rng)]
        # An insertion, a deletion, a substitution, or a swap of neighbours.
        edits = ((0, new), (1, new[:0]), (1, new), (2, edited[at : at + 2][::-1]))
        length, put = edits[pick(range(len(edits)), rng)]
        edited[at : at + length] = put
        if rng.random() < 2 / 3:
            return tuple(edited)
