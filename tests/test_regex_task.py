import re
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang.corpus.data import Example
from mdlang.errors import InputError
from mdlang.specs.regular import regular

patterns = st.recursive(
    st.sampled_from(["a", "b", ".", "[^a]", "[ab]", r"\w", "(?i:B)", ""]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("({}|{})".format, inner, inner),
        st.builds(
            "(?:{}){}".format, inner, st.sampled_from(["*", "+?", "?", "{2}", "{,2}", "{2,}"])
        ),
    ),
    max_leaves=5,
)


@settings(max_examples=80)
@given(patterns)
def test_a_pattern_means_what_it_means_to_python(pattern):
    pattern = f"^(?:{pattern}|ccc)$"
    task = regular(pattern, "abc", None)
    for string in ("".join(s) for n in range(5) for s in product("abc", repeat=n)):
        tokens = tuple(task.alphabet.token_of[letter] for letter in string)
        made = task.can_produce(Example((0, *tokens), (*tokens, 0)))
        assert made == bool(re.fullmatch(pattern, string)), string


def test_chances_are_even_but_for_stop():
    for stop, ending in ((None, Fraction(1, 3)), (Fraction(1, 5), Fraction(1, 5))):
        (first,) = regular("[ab]*", (), stop).follow([0])
        assert first.expected == {0: ending, 1: (1 - ending) / 2, 2: (1 - ending) / 2}


def test_the_symbols_are_those_spelt_out():
    assert "".join(regular(r"[x-z]{16,17}[^q]\d?", (), None).alphabet.tokens) == "#0123456789qxyz"


@pytest.mark.parametrize(
    ("pattern", "fault"),
    [
        ("(a|b)*a(a|b){30}", "blows up"),
        ("((a{99}){99}){99}", "blows up"),
        ("(){999999999}a", "blows up"),
        ("(a?){900}", "blows up"),
        (r"(a)\1", "backreference"),
        ("(?!b)a", "lookahead"),
        ("a^b", "anchor"),
        ("(a", "missing"),
        pytest.param("a{" + "9" * 5000 + "}", "cannot read", id="a huge count"),
        ("[[:alpha:]]+", "two ways"),
        ("a b", "space"),
        (".*", "names no symbol"),
        ("[^a]", "none of its symbols"),
        ("[^a]*a", "none of its symbols, a"),
        ("(" * 2000 + "a" + ")" * 2000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(pattern, fault):
    with pytest.raises(InputError, match=fault):
        regular(pattern, (), None)


@pytest.mark.parametrize("pattern", [r"(?a:\w)+", r"(?a)\w+", r"(?a:(?u:\w))", r"(?i:A)|(?a:\W)"])
def test_flags_mean_what_they_mean_to_python(pattern):
    task = regular(pattern, "aé", None)
    for letter, token in list(task.alphabet.token_of.items())[1:]:
        made = task.can_produce(Example((0, token), (token, 0)))
        assert made == bool(re.fullmatch(pattern, letter))
