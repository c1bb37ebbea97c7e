"""Marks that people type between two columns give what a tab gives, or a refusal."""

import pytest
from corpora import advised, held, keys_of

from mdlang.errors import InputError

WORDS = ["taka", "pata", "mulo", "sirin", "bedu", "gofa", "hiwe", "yuzo"]
COUNTED = list(zip(WORDS, (12, 3, 45, 7, 1, 22, 9, 130), strict=True))
PAIRS = [(word, f"{word}s") for word in WORDS]
LABELLED = [("ab", "yes"), ("aabb", "yes"), ("ba", "no"), ("b", "no")]
GAPS = [" -> ", "->", " → ", " => ", ">", " ~ ", "|", " | ", ": ", "=", " - ", " / "]


def text_of(rows, form):
    return "".join(form.format(*row) + "\n" for row in rows)


def first_advised(path):
    with pytest.raises(InputError) as caught:
        held(path)
    return held(path, **keys_of(advised(caught.value)[0]))


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("rows", [PAIRS, LABELLED], ids=["pairs", "labels"])
def test_the_advised_flag_gives_what_a_tab_gives(saved, rows, gap):
    clean = held(saved("clean.txt", text_of(rows, "{}\t{}")))
    assert first_advised(saved("c.txt", text_of(rows, f"{{}}{gap}{{}}"))) == clean


def test_words_beside_their_forms_are_no_sentences(saved):
    clean = held(saved("clean.txt", text_of(PAIRS, "{}\t{}")))
    assert first_advised(saved("c.txt", text_of(PAIRS, "{} {}"))) == clean


@pytest.mark.parametrize("form", ["{} ({})", "{}({})", "{} [{}]", "{} - {}", "{} -> {}"])
def test_counts_in_brackets_or_after_a_dash(saved, form):
    assert held(saved("c.txt", text_of(COUNTED, form))) == {" ".join(w): n for w, n in COUNTED}


def test_a_markdown_table_needs_its_heading(saved):
    rows = text_of(COUNTED, "| {} | {} |")
    table = saved("c.txt", "| word | count |\n| --- | ---: |\n" + rows)
    assert held(table) == {" ".join(word): count for word, count in COUNTED}
    with pytest.raises(InputError, match="bars of a table"):
        held(saved("d.txt", rows))


@pytest.mark.parametrize("form", ['"{}"', "- {}", "• {}"])
def test_quotes_and_bullets_are_no_part_of_words(saved, form):
    found = first_advised(saved("c.txt", text_of(zip(WORDS), form)))
    assert found == dict.fromkeys(map(" ".join, WORDS), 1)


@pytest.mark.parametrize("text", ["ab|ba a|a abb|bba", "a>b aa>bb", "f(1) g(2) f(3)", "a-b b-a"])
def test_marks_stay_symbols_of_a_formal_language(saved, text):
    assert set(held(saved("c.txt", text.replace(" ", "\n")))) == set(map(" ".join, text.split()))
