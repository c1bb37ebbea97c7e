"""The task machines."""

import math
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import published
import pytest
from records import RECORDS, needs_records

from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.problem import Problem
from mdlang.config.reader import load_task
from mdlang.errors import InputError
from mdlang.interface import expressions
from mdlang.interface.alphabet import Alphabet
from mdlang.interface.expressions import read_expression, strategies
from mdlang.interface.feeds import read_input, spell
from mdlang.machines.machine import END, Machine, Move
from mdlang.scoring.held_out import Measurer
from mdlang.specs.arithmetic import Arithmetic
from mdlang.specs.automaton import automaton
from mdlang.specs.machine_task import MachineTask
from mdlang.specs.pattern import parse_pattern

EXAMPLES = Path(__file__).parents[1] / "examples"
MACHINES = [
    tasks.Identity(),
    tasks.Previous(),
    tasks.Exactly(0),
    tasks.Exactly(3),
    tasks.AtLeast(2),
    tasks.Between(3, 6),
    tasks.Counting("a^n b^2n"),
    tasks.Counting("a^n b^m c^(n+m)", least=0),
    tasks.Counting("a b^(2n+1) a^3 c^n", least=2),
    tasks.Dyck(("()",)),
    tasks.Dyck(),
    tasks.Addition(5),
    *(load_task(EXAMPLES / f"{n}.toml").task_settings for n in ("parity", "tomita_2", "tomita_4")),
]


def strings(task, size=300):
    return [spell(e.tokens[1:], task.alphabet) for e in task.sample(size, 1).examples]


@pytest.mark.parametrize("given", MACHINES, ids=repr)
def test_chances_sum_to_one_wherever_a_machine_can_get(given):
    task = given.build()
    states = {task.start}
    for _ in range(9):
        steps = [step for state in states for step in task.steps(state)]
        assert all(sum(step.expected.values()) == 1 for step in steps)
        states = {step.state for step in steps}
    assert states


@pytest.mark.parametrize("given", MACHINES, ids=repr)
def test_a_sample_is_valid_and_repeats(given):
    task = given.build()
    corpus = task.sample(40, 1)
    assert all(map(task.can_produce, corpus.examples))
    assert corpus == given.build().sample(40, 1)


@needs_records
def test_true_distribution_bits_are_the_published_ones():
    records = published.read_records(str(RECORDS))
    for name, record in records.facts.items():
        problem = records.problem(name, with_task=True)
        yardstick = Measurer(problem.corpus, problem.task)
        bits = yardstick.measure(yardstick.truth).bits
        expected = record["true_distribution_bits"]
        if name == "dyck_2_20000":
            # The published figure is that of a network that opens with 2/13, and not 0.15.
            # Each other step, a closing bracket or the end, has chance 0.7.
            opened = (problem.corpus.steps - 20_000) / 2
            expected = -opened * math.log2(0.15) - (opened + 20_000) * math.log2(0.7)
        assert bits == pytest.approx(expected, abs=0.005), name


def test_an_exponent_is_geometric():
    lengths = Counter(len(s) // 2 for s in strings(tasks.Counting("a^n b^n").build(), 3000))
    for n in (1, 2, 3):
        assert lengths[n] / 3000 == pytest.approx(0.3 * 0.7 ** (n - 1), abs=0.025)


@pytest.mark.parametrize("given", [*MACHINES[6:11], *MACHINES[-3:]], ids=repr)
def test_a_machine_knows_its_mean_length(given):
    task = given.build()
    assert task.sample(3000, 1).steps / 3000 == pytest.approx(task.mean_steps, rel=0.1)
    with pytest.raises(InputError, match="too many steps"):
        task.sample(9_000_000, 1)


def test_the_automata_make_their_languages():
    parity, second, fourth = (strings(given.build()) for given in MACHINES[-3:])
    assert {s.count("1") % 2 for s in parity} == {0}
    assert all(s == "10" * (len(s) // 2) for s in second)
    assert any("00" in s for s in fourth) and not any("000" in s for s in fourth)


def test_an_automaton_shares_what_its_chances_leave():
    task = automaton([["start", 0, "start", "1/3"], ["start", "b", "start"]], ["start"], None)
    (first,) = task.steps(task.start)
    assert first.expected == dict.fromkeys(range(3), Fraction(1, 3))


@pytest.mark.parametrize(
    ("rows", "accept", "message"),
    [
        ([["p", "a", "p"], ["p", "a", "q"]], ["p", "q"], "two transitions on one symbol"),
        ([["p", "a", "p", 1]], ["p"], "less than 1"),
        ([["p", "a", "q", 0.9]], ["q"], "sum to 0.9"),
        ([["p", "a", "sink"], ["sink", "a", "sink"]], ["p"], "no string can end"),
        ([["even", "a", "even"]], ["evne"], "did you mean even"),
        ([["p", "#", "p"]], ["p"], "ends every string"),
        ([["p", "a", "p", "1/0"]], ["p"], "not a chance"),
        ([["p", "a", "p", math.nan]], ["p"], "not a chance"),
        ([["p", "a"]], ["p"], "has 2 parts"),
    ],
)
def test_a_faulty_automaton_is_refused(rows, accept, message):
    with pytest.raises(InputError, match=message):
        automaton(rows, accept, None)


def test_words_and_digits_are_one_language():
    tokens = read_expression("( Five minus ( two plus minus six ) )")
    assert tokens == read_expression("(5-(2+-6))") == read_expression("(5 \N{MINUS SIGN} (2 + -6))")
    held = list(strategies(tokens))
    assert [h.total for h in held] == [0, 5, 5, 5, 3, 3, 9, 9, 9]
    assert [h.partial for h in held] == [0, 5, 5, 0, 2, 2, -4, 9, 9]
    assert [h.subtracting for h in held] == [0, 0, 1, 1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize("text", ["", "(5)", "5 + 2", "(5 + 2", "11", "(1 + 2 + 3)", "-(1 + 2)"])
def test_a_malformed_expression_is_refused(text):
    with pytest.raises(InputError):
        read_expression(text)


@pytest.mark.parametrize(
    ("branching", "shapes"), [("random", [1, 1, 2]), ("left", [1] * 3), ("right", [1] * 3)]
)
def test_steps_enumerate_every_expression_of_a_branching(branching, shapes):
    task = Arithmetic([1], branching)
    ways, finished = Counter({task.start: 1}), []
    for _ in range(9):
        onward, ending = Counter(), 0
        for state, count in ways.items():
            for step in task.steps(state):
                onward[step.state] += count
                ending += count * bool(step.expected)
        ways = onward
        finished.append(ending)
    assert finished[::4] == [count * 21 ** (k + 1) * 2**k for k, count in enumerate(shapes)]
    assert sum(finished) == sum(finished[::4])
    assert len(ways) < sum(ways.values()) / 20


@pytest.mark.parametrize("branching", ["random", "left", "right"])
def test_sampled_expressions_have_their_length_and_value(branching):
    task = Arithmetic([1, 6], branching)
    examples = task.sample(30, 1).examples
    assert [len(example.tokens) for example in examples] == [1] * 30 + [21] * 30
    for example in examples:
        text = spell(example.tokens, task.alphabet)
        assert example.targets[-1] == eval(text) == list(strategies(example.tokens))[-1].partial
        assert task.can_produce(example)
        assert read_input(text, task.alphabet) == example.tokens


def test_the_reader_and_the_task_agree_on_what_is_an_expression():
    task, chance = Arithmetic([1]), random.Random(1)
    for example in Arithmetic([3]).sample(300, 1).examples:
        tokens = list(example.tokens)
        tokens[chance.randrange(9)] = chance.choice([0, 1, 2, 4])
        steps = list(task.follow(tokens))
        try:
            is_read = read_expression(spell(tokens, task.alphabet)) == tuple(tokens)
        except InputError:
            is_read = False
        assert is_read == (len(steps) == 9 and bool(steps[-1].expected))


def test_numerals_are_a_number_or_one_hot():
    (token,) = read_expression("minus three")
    assert expressions.alphabet_with("numeric").vectors[token] == (0, 0, 0, 0, -3)
    one_hot = expressions.alphabet_with("tokens")
    assert one_hot.inputs[one_hot.vectors[token].index(1)] == "-3"


@pytest.mark.parametrize("given", [tasks.Counting("a^n b^n"), tasks.Addition()], ids=repr)
def test_noise_corrupts_its_share_of_training_targets_only(given):
    clean, noisy, again = (
        Problem(given, CorpusSettings(size=400, noise=share, held_out_size=20))
        for share in (0, 0.2, 0.2)
    )
    is_language = clean.task.alphabet.predicts
    changed = [
        before != after
        for old, new in zip(clean.corpus.examples, noisy.corpus.examples, strict=True)
        for before, after in zip(old.targets, new.targets, strict=True)
        if before or after or not is_language
    ]
    assert sum(changed) / len(changed) == pytest.approx(0.2, abs=0.025)
    assert noisy.corpus == again.corpus
    if is_language:
        assert all((*e.tokens[1:], 0) == e.targets for e in noisy.corpus.examples)
        assert noisy.held_out == clean.held_out


def test_a_symbol_of_a_pattern_keeps_its_combining_marks():
    blocks = parse_pattern("ɛ\u0303\u0301^n e\u0301 ɛ^2n ɛ\u0303")
    assert [block.symbol for block in blocks] == ["ɛ\u0303\u0301", "é", "ɛ", "ɛ\u0303"]
    assert [block.factors for block in blocks] == [{"n": 1}, {}, {"n": 2}, {}]


@pytest.mark.parametrize(
    ("opening", "fault"),
    [
        ([(1, Fraction(1, 2)), (1, Fraction(1, 2))], "two moves from 'start' are open on one"),
        ([(0, Fraction(1, 2)), (1, Fraction(1, 3))], "do not sum to 1"),
        ([(0, Fraction(1)), (1, Fraction(0))], "do not sum to 1"),
    ],
)
def test_a_machine_refuses_moves_that_are_no_distribution(opening, fault):
    moves = [Move("start", ("#a"[token],), "end", chance) for token, chance in opening]
    machine = Machine("faulty", ("start", "end"), (*moves, Move("end", END, "start", Fraction(1))))
    with pytest.raises(InputError, match=fault):
        MachineTask(Alphabet.of_language("a"), machine)
