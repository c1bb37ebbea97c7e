"""Symbols as parts of names."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang.names import word_for


@pytest.mark.parametrize(
    ("symbol", "word"),
    [
        ("=", "equals"),
        ("*", "star"),
        ("?", "question"),
        ("<=", "less_equals"),
        ("-1", "minus_1"),
        ("C++", "C_plus_plus"),
        ("check-in", "check_in"),
        ("GET_/users/new", "GET_users_new"),
        ("<eos>", "eos"),
        ("open()", "open"),
        ("→", "rightwards_arrow"),
        ("ɛ̃", "ɛ̃"),
        ("#", "edge"),
    ],
)
def test_a_symbol_gives_a_telling_word(symbol, word):
    assert word_for(symbol) == word


@settings(max_examples=100)
@given(st.text(min_size=1, max_size=60))
def test_any_symbol_can_end_a_name(symbol):
    word = word_for(symbol)
    assert f"_{word}".isidentifier() and 0 < len(word) <= 40
