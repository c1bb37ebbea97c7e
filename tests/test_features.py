"""Tables of features, and the classes that they give."""

import pytest

from mdlang.config.reader import resolve
from mdlang.errors import InputError

WORDS = ["a o", "e i t"]
TABLE = ",syllabic,back,round\na,+,+,-\no,+,+,+\ne,+,-,-\ni,+,-,-\nt,-,0,-\nk,-,+,-\n"
CLASSES = (
    ("+syllabic", ("a", "e", "i", "o")),
    ("+back", ("a", "o")),
    ("-back", ("e", "i")),
    ("-round", ("a", "e", "i", "t")),
    ("+syllabic -round", ("a", "e", "i")),
)


def classes_of(tmp_path, text, name="f.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return resolve(WORDS, features=tmp_path / name).classes


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.csv", TABLE),
        ("f.csv", "\ufeffVowels;;;\r\n\r\nsound" + TABLE.replace(",", "; ").replace("\n", "\r\n")),
        ("f.tsv", TABLE.replace(",", "\t").replace("-", "\N{MINUS SIGN}")),
        ("f.csv", "\n".join(f"some words,{row[2:]},{row[0]}" for row in ("x" + TABLE).split())),
        ("f.txt", TABLE.replace(",", "  ")),
        ("f.csv", TABLE.replace("+", "1").replace("-", "-1")),
    ],
)
def test_classes_are_values_and_then_their_intersections(tmp_path, name, text):
    assert classes_of(tmp_path, text, name) == CLASSES


def test_features_from_python(tmp_path):
    (_, *names), *rows = (line.split(",") for line in TABLE.split())
    table = {symbol: dict(zip(names, row, strict=True)) for symbol, *row in rows}
    assert resolve(WORDS, features=table).classes == CLASSES
    assert resolve(WORDS).classes == ()
    frame = pytest.importorskip("pandas", reason="needs the dev extra").DataFrame(table).T
    assert resolve(WORDS, features=frame).classes == CLASSES
    assert resolve(WORDS, features=frame.reset_index()).classes == CLASSES


def test_in_a_table_of_ones_and_zeros_zero_is_minus(tmp_path):
    assert classes_of(tmp_path, ",back\na,1\no,1\ne,0\ni,0\nt,\n") == CLASSES[1:3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("o,+,+,+\n", ""), "no row for o"),
        (TABLE + "a,+,+,+\n", "f.csv:8: 'a' has a row already"),
        (TABLE.replace("round", "back"), "f.csv:1: the feature 'back' is there twice"),
        (TABLE.replace("0", "x"), "f.csv:6: 'x' is no value for back"),
        (TABLE.replace("t,-,0,-", "t,-,0"), "f.csv:6: this row has 3 cells"),
        (TABLE.partition("\n")[2], "no feature has a name"),
        (",a,o,e,i,t\nback,+,+,-,-,0\n", "transpose"),
        ("a\no\n", "not a table"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        classes_of(tmp_path, text)
