"""Rows at the top and foot of a table that are not data, and data that only look so."""

import pytest
from corpora import advised, keys_of, written

from mdlang.errors import InputError

GERMAN = "Hund,Hunde\nKatze,Katzen\nTisch,Tische\nFrau,Frauen\nApfel,Äpfel\n"
ENGLISH = "cat,cats\ndog,dogs\nbus,buses\nfox,foxes\n"
SWAHILI = "kitabu,vitabu\nkiti,viti\nkisu,visu\n"
WORDS = "taka\npata\nkapa\n"
TIMED = "taka,120\npata,340\nkapa,95\n"
LABELLED = "ab,1\nba,0\naab,1\nb,0\n"


def readings(path):
    with pytest.raises(InputError) as caught:
        written(path)
    return advised(caught.value)


@pytest.mark.parametrize(
    ("name", "top", "rows"),
    [
        *(("c.csv", top, GERMAN) for top in ("Einzahl,Mehrzahl", "Form1,Form2", "Wort A,Wort B")),
        *(("c.csv", top, ENGLISH) for top in ("definite,indefinite", "one,many", "x,y", "0,1")),
        ("c.csv", "umoja,wingi", SWAHILI),
        ("c.txt", "einzahl\tmehrzahl", ENGLISH.replace(",", "\t")),
        *(("c.csv", top, WORDS) for top in ("mot", "x", "0", "Nomen")),
        *(("c.txt", top, WORDS) for top in ("Word", "Nouns:", "Nouns of the survey\n")),
    ],
)
def test_unknown_names_are_not_taken_for_data(saved, name, top, rows):
    clean, path = written(saved(name, rows)), saved(name, f"{top}\n{rows}")
    assert readings(path) == ["--heading 1", "--heading none"]
    assert written(path, heading=1) == clean


@pytest.mark.parametrize(
    ("top", "units", "rows"),
    [
        *(("word,score", units, TIMED) for units in ("IPA,ms", ",%", "[-],[ms]", ",-")),
        ("word,frequency", ",per million", TIMED),
        *(("string,label", units, LABELLED) for units in ("text,0/1", "str,bool", ",1 = yes")),
        ("word,class", "text,category", "taka,N\npata,V\nkapa,N\ntapa,V\n"),
        ("word,gloss", "IPA,English", "taka,stone\npata,river\n"),
        ("word", "(IPA)", WORDS),
        ("singular,plural", "Einzahl,Mehrzahl", GERMAN),
        ("case,activity,time", ",,s", "1,a,0\n1,b,1\n2,a,2\n"),
        ("word,score", "Type a word,How good is it?\n{q1},{q2}", TIMED),
    ],
)
def test_units_are_not_taken_for_data(saved, top, units, rows):
    clean, path = (
        written(saved("c.csv", f"{top}\n{rows}")),
        saved("c.csv", f"{top}\n{units}\n{rows}"),
    )
    as_units, as_data = readings(path)
    assert (written(path, **keys_of(as_units)), as_data) == (clean, "--heading 1")


@pytest.mark.parametrize(
    ("text", "keys", "first"),
    [
        ("go,went\n" + ENGLISH, {}, "go\twent"),
        ("Arzt,Ärzte\n" + GERMAN, {}, "Arzt\tÄrzte"),
        ("word,gloss\nAaron,name\ntaka,stone\npata,river\n", {}, "#Aaron#"),
        *((f"word,score\nta,{score}\n{TIMED}", {}, "#ta#") for score in ("NA", "?", "-", "")),
        ("word,score\nta,none\n" + TIMED, {"heading": 1}, "#ta#"),
        ("string,label\n,-\na,+\nb,-\n", {}, "\t0"),
        (",3\n\n" + TIMED, {}, "##"),
        ("Einzahl,Mehrzahl\n" + GERMAN, {"heading": "none"}, "Einzahl\tMehrzahl"),
    ],
)
def test_an_unusual_first_row_is_data(saved, text, keys, first):
    assert written(saved("c.csv", text), **keys).split(" / ")[0] == first


def test_a_short_name_over_numbers_is_a_heading(saved):
    path = saved("c.csv", "w,n\n" + LABELLED)
    assert readings(path) == ["--counts n", "--labels n", "--counts none"]
    assert written(path, labels="n") == "ab\t1 / ba\t0 / aab\t1 / b\t0"


@pytest.mark.parametrize("name", ["count", "score"])
@pytest.mark.parametrize("foot", ["Total,560", "Summe,560", ",560", "Mean,140"])
def test_a_total_is_not_taken_for_a_string(saved, name, foot):
    with pytest.raises(InputError, match=r"c\.csv:6: this line is the total or mean"):
        written(saved("c.csv", f"word,{name}\n{TIMED}mean,5\n{foot}\n"))
