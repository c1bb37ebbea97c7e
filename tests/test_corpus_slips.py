"""Counts after a mark, footers, names in two letter cases, a sheet's conversions, and logs."""
# ruff: noqa: RUF001

from datetime import date, time, timedelta

import pytest
from corpora import advised, held, keys_of, once, written
from openpyxl import Workbook

from mdlang.config.reader import resolve
from mdlang.errors import InputError

COUNTS = {"taka": 12, "pata": 3, "kimo": 7}
COUNTED = {" ".join(word): count for word, count in COUNTS.items()}
GLOSSED = "word,gloss\ntaka,stone\npata,river\nkimo,tree\n"


def readings(path):
    with pytest.raises(InputError) as caught:
        held(path)
    return {flags: held(path, **keys_of(flags)) for flags in advised(caught.value)}


@pytest.mark.parametrize("mark", [":", "|", "=", "："])
@pytest.mark.parametrize("side", ["first", "last"])
def test_a_number_after_a_mark_is_a_count_or_symbols(saved, mark, side):
    lines = [mark.join((w, str(n))[:: 1 if side == "last" else -1]) for w, n in COUNTS.items()]
    assert readings(saved("c.txt", "\n".join(lines))) == {
        f"--counts {side}": COUNTED,
        "--counts none": once(*map(" ".join, lines)),
    }


@pytest.mark.parametrize("gap", [" | ", " = ", " : "])
def test_a_spaced_mark_is_no_part_of_the_word(saved, gap):
    text = "".join(f"{word}{gap}{count}\n" for word, count in COUNTS.items())
    assert held(saved("c.txt", text), counts="last") == COUNTED


@pytest.mark.parametrize("gap", [":", ": ", "|", "="])
def test_a_heading_settles_what_a_mark_is(saved, gap):
    rows = {"word": "count"} | COUNTS
    assert held(saved("c.txt", "".join(f"{w}{gap}{n}\n" for w, n in rows.items()))) == COUNTED


def test_one_odd_line_hides_no_counts(saved):
    with pytest.raises(InputError, match="--counts last"):
        held(path := saved("c.txt", "taka:12\npata:3\nkimo:7\nEnd\n"))
    assert held(path, counts="last", footer="skip") == COUNTED


def test_a_number_after_a_mark_may_be_a_label(saved):
    found = readings(saved("c.txt", "ab:1\nba:0\naabb:1\n"))
    assert found["--format labelled"] == once("a b>1", "b a>0", "a a b b>1")


@pytest.mark.parametrize(
    "text",
    [
        "1+2=3 2+2=4 7+5=12",
        "10|10 1|1 110|110",
        "12:30 9:45 10:15",
        "a|1 aa|11 aaa|111",
        "a:1 aa:2 a:1 a:1 aa:2 aaa:3",
        "a|1 a|b b|a b|1",
        "aA bB abBA",
    ],
)
def test_marks_digits_and_capitals_stay_symbols_of_a_language(saved, text):
    assert set(held(saved("c.txt", text.replace(" ", "\n")))) == set(map(" ".join, text.split()))


@pytest.mark.parametrize(
    ("name", "table", "foot"),
    [
        ("c.csv", GLOSSED, "Confidential"),
        ("c.csv", GLOSSED, "draft,"),
        ("c.csv", GLOSSED + "sumi,\nnapa,sun\n", "\nEND"),
        ("c.csv", GLOSSED + "sumi,sky\nnapa,sun\nlaki,sea\n", "Source:\nfieldwork"),
        ("c.csv", "word\ntaka\npata\nkimo\n", "Total"),
        ("c.txt", "taka\t12\npata\t3\nkimo\t7\n", "end"),
        ("c.csv", "word,gloss\ntaka,stone\npata,river\n", "Total"),
        ("c.txt", "taka 12\npata 3\nkimo 7\n", "Draft"),
    ],
)
def test_a_footer_is_skipped_or_kept(saved, name, table, foot):
    clean, found = held(saved(name, table)), readings(saved(name, f"{table}{foot}\n\n"))
    kept = once(*(" ".join(word) for word in foot.strip(",").split()))
    assert found == {"--footer skip": clean, "--footer keep": clean | kept}


@pytest.mark.parametrize(
    "table",
    [
        "singular,plural\ncat,cats\ndog,dogs\npen,pens\n",
        "case,event\n1,open\n1,close\n2,open\n",
        "yes\tab\nno\tba\nyes\taabb\n",
    ],
)
def test_a_footer_under_other_kinds_of_table(saved, table):
    clean = held(saved("c.csv", table))
    with pytest.raises(InputError, match="--footer skip"):
        held(path := saved("c.csv", table + "Draft\n"))
    assert held(path, footer="skip") == clean


@pytest.mark.parametrize(
    ("name", "text", "last"),
    [
        ("c.csv", "word,gloss\ntaka,\npata,river\nkimo,tree\nmata,\n", "#mata#"),
        ("c.csv", "word\nband\nden\nhand\nend\n", "#end#"),
        ("c.txt", "taka\t12\npata\t3\nkimo\t7\nmata\n", "#mata#"),
        ("c.csv", "string,label\nab,yes\nba,no\nb,no\n,yes\n", "\t1"),
    ],
)
def test_an_ordinary_last_row_is_data(saved, name, text, last):
    assert written(saved(name, text), footer="skip").split(" / ")[-1] == last


@pytest.mark.parametrize(
    ("text", "ignored", "kept"),
    [
        (
            "case,event\n1,open\n1,close\n2,open\n2,CLOSE\n",
            {"open close": 2},
            once("open close", "open CLOSE"),
        ),
        (
            "case,event,target\n1,a,ok\n1,b,bad\n2,a,OK\n2,b,ok\n",
            once("a b>ok bad", "a b>ok ok"),
            once("a b>ok bad", "a b>OK ok"),
        ),
        (
            "string,label\na,ok\nb,OK\nab,bug\n",
            once("a>ok", "b>ok", "a b>bug"),
            once("a>ok", "b>OK", "a b>bug"),
        ),
        (
            "input,target\na a,Noun\na b,Noun\nb a,noun\nb b,verb\na,verb\nb,verb\n",
            once("a a>Noun", "a b>Noun", "b a>Noun", "b b>verb", "a>verb", "b>verb"),
            once("a a>Noun", "a b>Noun", "b a>noun", "b b>verb", "a>verb", "b>verb"),
        ),
    ],
)
def test_a_name_in_two_letter_cases_is_one_or_two(saved, text, ignored, kept):
    found = readings(saved("c.csv", text))
    assert found == {"--name-case ignore": ignored, "--name-case keep": kept}


def test_a_slip_in_the_first_row_is_no_row_of_units(saved):
    path = saved("c.csv", "string,label\na,NOUN\nb,noun\nab,noun\nba,verb\nbb,verb\n")
    assert readings(path)["--name-case ignore"]["a>noun"] == 1


def test_single_letters_differ_by_their_case_unless_one_is_rare(saved):
    assert held(saved("c.csv", "case,event\n1,a\n1,A\n2,a\n")) == once("a A", "a")
    assert held(["a", "b", "ab"], labels=["Bb", "bb", "BB"]) == once("a>Bb", "b>bb", "a b>BB")
    with pytest.raises(InputError, match="'N' and 'n' could be one name"):
        held(["a" * n for n in range(1, 13)], labels=list("NNNNNNNNNNnV"))


def test_held_out_events_take_the_spelling_of_the_training_file(saved):
    log = saved("a.csv", "case,event\n1,check in\n1,pay\n")
    held_out = saved("b.csv", "case,event\n1,CHECK IN\n1,Pay\n2,pay\n")
    assert resolve(log, held_out=held_out).held_out_unscorable == 1
    assert resolve(log, held_out=held_out, name_case="ignore").held_out_unscorable == 0


def workbook(path, *rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("cell", [True, False, time(1, 2), date(2024, 3, 1), timedelta(hours=30)])
def test_a_cell_that_a_sheet_converted_is_no_word(tmp_path, cell):
    rows = [("word", "label", "gloss"), ("ta", "noun", "sun"), ("ka", "verb", "go")]
    for last in [(cell, "noun", "sea"), ("ma", cell, "sea")]:
        with pytest.raises(InputError, match=r"c\.xlsx:4: .* was not stored as text"):
            held(workbook(tmp_path / "c.xlsx", *rows, last))
    unused = workbook(tmp_path / "c.xlsx", *rows, ("ma", "noun", cell))
    assert held(unused) == once("t a>noun", "k a>verb", "m a>noun")


def test_a_sheet_may_hold_truths_as_labels_and_times_as_an_order(tmp_path):
    rows = [(1, "pay", time(10, 5), True), (1, "go", time(9), True), (2, "go", time(8), False)]
    path = workbook(tmp_path / "c.xlsx", ("case", "event", "time", "label"), *rows)
    assert held(path) == once("go pay>1", "go>0")


def test_the_notes_on_a_log_speak_of_its_own_columns_and_of_cases(saved):
    path = saved("c.csv", "Case ID,Activity,clerk,result\n7,go,x,won\n7,pay,y,won\n8,go,x,lost\n")
    notes = [note.partition("c.csv: ")[2] for note in resolve(path, labels="result").notes]
    assert notes[0].startswith("read 2 cases as labelled strings")
    assert notes[2:] == [
        "columns: cases in 'Case ID', events in 'Activity', labels in 'result'; not used: 'clerk'",
        "the events of a case are in the order of the rows",
    ]
    with pytest.raises(InputError, match="name it with --labels"):
        held(path, format="labelled")
