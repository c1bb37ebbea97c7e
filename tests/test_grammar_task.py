from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
import soundness
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mdlang.config.reader import parse_task
from mdlang.errors import InputError
from mdlang.language import parse
from mdlang.specs.grammar import grammar
from mdlang.specs.grammar.chances import with_chances
from mdlang.specs.grammar.parses import Parses
from mdlang.specs.grammar.rules import read_rules
from mdlang.specs.machine_task import MachineTask
from mdlang.verifier import verify

AN_BN = "S -> 'a' S 'b' [0.7] | 'a' 'b'"
PALINDROMES = "S -> 'a' S 'a' | 'b' S 'b' |"
ways = st.lists(st.sampled_from(["'a'", "'b'", "'c'", "S", "T"]), max_size=3).map(" ".join)
rules = st.lists(ways, min_size=1, max_size=3).map(" | ".join)


def problem(text, more=""):
    return parse_task(f'[task]\nname = "grammar"\nrules = """{text}"""\n{more}', Path("t.toml"))


def chances_by_steps(task, longest):
    found, level = {}, [((), Fraction(1), *task.steps(task.start))]
    for _ in range(longest + 1):
        found |= {s: p * step.expected[0] for s, p, step in level if 0 in step.expected}
        level = [
            ((*s, after.token), p * step.expected[after.token], after)
            for s, p, step in level
            for after in task.steps(step.state)
        ]
    return found


def chances_by_derivation(known, longest):
    found, waiting = Counter(), [((known.start,), Fraction(1))]
    for row, chance in waiting:
        at = next((n for n, symbol in enumerate(row) if isinstance(symbol, str)), None)
        if sum(symbol not in known.nullable for symbol in row) > longest:
            continue
        if at is None:
            found[row] += chance
        else:
            waiting += [
                (row[:at] + new + row[at + 1 :], chance * p) for new, p in known.chances[row[at]]
            ]
    return dict(found)


@settings(max_examples=15)
@given(rules, rules)
def test_a_sentences_chance_is_that_of_all_its_derivations(first, second):
    text = f"S -> 'a' {first} | 'c'\nT -> 'b' {second}"
    try:
        known = with_chances(read_rules(text))
    except InputError:
        assume(False)
    true = chances_by_derivation(known, 4)
    assert chances_by_steps(Parses(known), 4) == true
    assert chances_by_steps(grammar(text), 4) == true


def test_the_notation_is_read_as_people_write_it():
    plain = "S -> 'a' T | 'b' | 'c'\nT -> 'x' |"
    loose = "# a note\r\n%start S\r\nT→\"x\" [1/2] | '' # why\r\n\r\n"
    loose += "  S->'a' \\\r\n T [0.333]\r\n | 'b' [.333]\nS -> 'c' [0.333]"
    assert chances_by_steps(grammar(loose), 2) == chances_by_steps(grammar(plain), 2)


def test_ways_that_begin_alike_keep_their_chances_and_fit_a_stack():
    task = grammar("E -> T '+' E [0.25] | T\nT -> '(' E ')' [0.1] | 'x'")
    assert isinstance(task, MachineTask)
    plus, x = (task.alphabet.token_of[word] for word in "+x")
    assert chances_by_steps(task, 3)[x, plus, x] == Fraction(9, 10) ** 2 * Fraction(3, 16)


def test_even_chances_are_damped_where_sentences_would_not_end():
    task = grammar("S -> '(' S ')' S |")
    assert next(task.follow([0])).expected == {0: Fraction(4, 5), 1: Fraction(1, 5)}


def test_a_sample_has_the_true_chances():
    task = grammar(PALINDROMES)
    drawn = Counter(example.tokens[1:] for example in task.sample(3000, 1).examples)
    for string, chance in chances_by_steps(task, 4).items():
        assert drawn[string] / 3000 == pytest.approx(float(chance), abs=0.025)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("S -> S 'a' | 'a'", r"S -> S 'a' \| 'a' is left-recursive"),
        ("S -> A T | 'a'\nT -> S 'b'\nA -> 'a' |", "left-recursive, through"),
        ("S -> 'a' T | 'b'\nT -> 'a' T", "T -> 'a' T never ends"),
        ("S -> A B\nA -> 'a' A\nB -> 'b' A", "A -> 'a' A never ends"),
        ("S -> 'x' T\nT -> 'a' T T [0.5] | 'b' [0.5]", "rule T -> .* never ends, on average"),
        ("S -> 'a' [0.5] | 'b' [0.4]", "sum to 0.9"),
        ("S -> 'a' [1] | 'b'", "sum to 1"),
        ("S -> 'a' [0,5] | 'b'", "not a chance"),
        ("S -> 'a' [0.0]", "sum to 0"),
        ("".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(40)) + "A40 -> 'b'", "too long"),
        ("S -> the dog", "put it in quotes"),
        ("S -> 'the dog'", "has a space"),
        ("S -> 'a'\nT = 'b'", "cannot read the rule \"T = 'b'\""),
        (
            "\n".join(f"A{n} -> A{n + 1} A{n + 1} | 'a'" for n in range(20)) + "\nA20 -> 'c' |",
            "blows up at A",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_the_rule(text, fault):
    with pytest.raises(InputError, match=fault):
        problem(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("an_bn", AN_BN),
        ("an_b2n", "S -> 'a' T 'b' 'b'\nT -> S |"),
    ],
)
def test_networks_are_proved_against_grammars_with_a_stack(name, text):
    verdict = verify(soundness.right_networks()[name], problem(text), prove=True, work=200_000)
    assert verdict.verdict == "proved"


def test_a_grammar_that_is_no_machine_is_checked_or_refuted():
    always = 'input s "#"\ninput a\ninput b\noutput e "#" = 1\noutput x "a" = 1\noutput y "b" = 1'
    assert not isinstance(grammar(PALINDROMES), MachineTask)
    assert verify(parse(always), problem(PALINDROMES)).counterexample.input == ("#", "a")
    # Any string at all, by two parses whose chances drift apart.
    drifting = problem("S -> A | B\nA -> 'a' A | 'b' A |\nB -> 'a' B [0.1] | 'b' B |")
    assert not isinstance(drifting.task, MachineTask)
    assert verify(parse(always), drifting, prove=True, work=100).verdict == "proved"


def test_a_way_of_no_chance_is_never_taken():
    assert next(grammar("S -> 'a' [1.0] | S 'b' [0.0]").follow([0])).expected == {1: 1}
