"""`explain` on networks that are written with machines, and the words for regular languages."""

import re
from itertools import product
from pathlib import Path

import bench_explain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang import explain, load, parse
from mdlang.explanation.automata import YES, acceptor, trimmed
from mdlang.explanation.regular.regex import regex_of
from mdlang.explanation.regular.subregular import Language, descriptions
from mdlang.explanation.regular.wording import in_words
from mdlang.machines.machine import Machine, Move, Output

MACHINES = Path(__file__).parents[1] / "examples" / "machines"
RECOGNISER = "inputs strings\nreads a b c d\n"
TIER = (
    "machine m1\nstate free\naccept\na -> after_a\nother\nstate after_a\naccept\na d\nc -> free\n"
)
PARITY = "machine m2\nstate even\naccept\nd -> odd\nother\nstate odd\nd -> even\nother\n"


def strings(symbols, longest):
    return (string for length in range(longest + 1) for string in product(symbols, repeat=length))


def acceptor_of(pattern, symbols="abcd"):
    """The minimal one, from the strings of up to 3 symbols that may follow each prefix."""

    def future(prefix):
        return tuple(bool(re.fullmatch(pattern, prefix + "".join(s))) for s in strings(symbols, 3))

    prefixes, names, moves = [""], {future(""): "q0"}, []
    for prefix in prefixes:
        for symbol in symbols:
            if (after := future(prefix + symbol)) not in names:
                names[after] = f"q{len(names)}"
                prefixes.append(prefix + symbol)
            moves.append(Move(names[future(prefix)], (symbol,), names[after]))
    outputs = tuple(Output(name, YES) for after, name in names.items() if after[0])
    return trimmed(Machine("m", tuple(names.values()), tuple(moves), outputs=outputs))


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("(?!.*ab).*", "no `ab`"),
        ("(?!.*ad*b).*", "no `ab` on the tier of a, b and c"),
        ("(?!.*a.*b.*c).*", "no subsequence `abc`"),
        (".*abc.*", "at least 1 `abc`"),
        (".*a.*b.*c.*", "the subsequence `abc`"),
        ("[^a]*((a[^a]*){3})*", "a number of `a` that is 0 modulo 3"),
        ("[^a]*a[^a]*a[^a]*", "exactly 2 `a`"),
        ("(..)*", "an even number of symbols"),
        (".*ab", "`ab` at the end"),
        (".*(aa|bb).*", "at least 1 `aa` or at least 1 `bb`"),
        ("(?!.*[ab]c).*", "no `[ab]c`"),
    ],
)
def test_a_language_is_said_in_a_phonologists_words(pattern, words):
    assert in_words(acceptor_of(pattern), "abcd", (), 10**5) == words


def count(constraint, language, string):
    """By a plain search of the text, which shares nothing with the automata."""
    pattern = constraint.pattern

    def letters(classes):
        return "".join(symbol for number in classes for symbol in language.classes[number])

    text = "".join(symbol for symbol in string if symbol in letters(pattern.tier))
    body = (".*" if pattern.is_subsequence else "").join(f"[{letters(p)}]" for p in pattern.places)
    found = len(re.findall(f"{'^' * pattern.at_start}(?={body}{'$' * pattern.at_end})", text))
    return found % constraint.size if constraint.is_modular else min(found, constraint.size - 1)


@settings(max_examples=100)
@given(
    st.lists(st.integers(0, 4), min_size=12, max_size=12),
    st.sets(st.integers(0, 3), min_size=1),
    st.integers(1, 4),
)
def test_every_description_gives_just_the_language(targets, accepting, size):
    table = {
        (f"q{state}", symbol): f"q{target % size}"
        for (state, symbol), target in zip(product(range(4), "abc"), targets, strict=True)
        if target < 4
    }
    moves = tuple(Move(state, (symbol,), target) for (state, symbol), target in table.items())
    outputs = tuple(Output(f"q{state}", YES) for state in accepting)
    if not (live := trimmed(Machine("m", ("q0", "q1", "q2", "q3"), moves, outputs=outputs))):
        return
    language, regex = Language.of(acceptor(live), "abc"), regex_of(acceptor(live))
    found = list(descriptions(language, 10**4))
    in_words(acceptor(live), "abc", (), 10**4)
    for string in strings("abc", 5):
        state = "q0"
        for symbol in string:
            state = table.get((state, symbol))
        accepts = state in {output.state for output in outputs}
        assert not regex or bool(re.fullmatch(regex, "".join(string))) == accepts
        for constraints, any_of in found:
            obeyed = (count(each, language, string) in each.counts for each in constraints)
            assert (any if any_of else all)(obeyed) == accepts


@pytest.mark.parametrize("name", ["reber", "adder"])
def test_a_finite_machine_is_read_in_its_own_names(name, monkeypatch):
    monkeypatch.setattr("mdlang.explanation.guesses.learn", None)
    network = load(MACHINES / f"{name}.mdl")
    found = explain(bench_explain.bare(network))
    assert (found.kind, found.verdict) == ("automaton", "proved")
    assert set(found.machine.states) == set(network.parts.machines[0].states)
    assert bench_explain.contradiction(network, found, 0) is None


def test_a_product_is_said_factor_by_factor():
    network = parse(f"{RECOGNISER}{TIER}{PARITY}output accept = prod(m1, m2)")
    found = explain(network)
    assert found.constraints == "no `ab` on the tier of a, b and c; and an even number of `d`"
    assert (found.verdict, found.states, [*found.roles]) == ("proved", 4, ["m1", "m2"])
    assert "q0: a -> q1, b c -> q0, d -> q2, accepts" in str(found)
    assert bench_explain.contradiction(network, found, 0) is None
    opposite = explain(parse(f"{RECOGNISER}{TIER}output accept = 1 - m1"))
    assert opposite.constraints == "at least 1 `ab` on the tier of a, b and c"


def test_a_long_list_of_symbols_is_shortened_only_truly():
    head = "inputs strings\nreads a b c d e f g h\noutput accept = m\nmachine m\nstate x\naccept\n"
    found = explain(parse(head + "a b c d e f g"))
    assert (found.regex, str(found).splitlines()[-1]) == ("[a-g]*", "x: all but h -> x, accepts")
    found = explain(parse(head + "a -> y\nother\nstate y\nother -> x"))
    assert "x: a -> y, any other -> x, accepts\ny: any symbol -> x" in str(found)


def test_a_rare_move_is_allowed_and_exceptions_are_told_apart():
    machine = "symbols a b\nmachine m\nstate x\na: odds 999\nb -> y\nstate y\nend"
    found = explain(parse(f"exceptions 1/10\n{machine}"))
    assert (found.regex, found.verdict) == ("a*b", "proved")
    assert "at a rate of 1/10" in found.answer
    assert bench_explain.contradiction(parse(machine), found, 0) is None


def test_counters_and_stacks_have_roles():
    found = explain(bench_explain.bare(load(MACHINES / "an_bn_cn_dn.mdl")))
    assert (found.pattern, found.verdict) == ("a^n b^n c^n d^n", "proved")
    assert found.roles["m"].startswith("A counter that goes up by 1 on b; goes down by 1 on c.")
    majority = "machine m\ncounter n\nstate x\naccept if n > 1\na: n += 2\nb c: n -= 1\nd\n"
    found = explain(parse(f"{RECOGNISER}{majority}output accept = m"))
    assert (found.kind, found.verdict) == ("machine", "proved")
    assert "in which 2*#a > #b + #c + 1," in found.answer


def test_brackets_without_the_empty_string_and_the_arithmetic_machine_are_proved():
    moves = "state x\na: n += 1 -> y\nstate y\na: n += 1\nb if n > 0: n -= 1\nend if n = 0"
    found = explain(parse(f"symbols a b\nmachine m\ncounter n\n{moves}"))
    assert (found.kind, found.verdict, found.task) == ("dyck", "proved", None)
    assert found.answer.endswith("brackets ab, but not the empty string.")
    found = explain(bench_explain.bare(load(MACHINES / "arithmetic.mdl")))
    assert (found.verdict, found.task["name"], found.program) == ("proved", "arithmetic", None)


def test_a_reversal_is_named():
    text = (MACHINES / "marked_copy.mdl").read_text("utf-8")
    for old, new in {"enqueue": "push", "dequeue": "pop", "queue": "stack", "front": "top"}.items():
        text = text.replace(old, new)
    found = explain(parse(text))
    assert (found.kind, found.pattern, found.verdict) == ("copy", 'w "=" reverse(w)', "proved")


def test_log_events_are_not_sounds(tmp_path):
    (tmp_path / "log.txt").write_text("open read close\nopen write exit abort\n" * 5)
    network = parse(
        "outputs softmax\nsymbols abort close exit open read write\n"
        "unit h1 = open\noutput[read write] += 4*h1"
    )
    found = explain(network, tmp_path / "log.txt")
    assert found.units[0].name == "after_open"
    assert "after_open" in str(found.simplified)
    assert not re.search("sound|word|vowel", str(found))
