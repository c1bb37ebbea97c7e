"""Tables, JSON, published formats and Python's own data, each read as what it holds."""

import gzip
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from corpora import held, once
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang.config.reader import resolve
from mdlang.corpus.readers import lines
from mdlang.corpus.writing import lines_of
from mdlang.errors import InputError

FILES = Path(__file__).parent / "files"
WORDS = {"t a k a": 1, "p a t a": 1, "k a p a": 1}
COUNTED = {"t a k a": 12, "p a t a": 3, "k a p a": 1}
AB = {"a b>1": 1, "b a>0": 1, "a a b b>1": 1, "a a b>0": 1}
EMPTY_WORD = {"": 3, "a b": 2, "a b a b": 1}


HOLDS = {
    "labels-true-false.csv": AB,
    "labels-yes-no.tsv": AB,
    "labels-plus-minus.txt": AB,
    "labels-one-two.csv": once("t a k a>1", "t e k e>2", "p a t a>1", "p e k e>2"),
    "records.jsonl": once("t a k a>1", "t e k a>0", "p a t a>1"),
    "abbadingo.txt": once("0 1>1", "1 0>0", ">1", "0 0 1>0"),
    "pautomac.txt": once("0 1", "", "0 2 2 1"),
    "list.json": WORDS,
    "empty-word.csv": EMPTY_WORD,
    "empty-word-bare.csv": EMPTY_WORD,
    "pandas-index.csv": WORDS,
    "title-and-heading.csv": COUNTED,
    "comments.txt": WORDS,
    "per-million.tsv": {"t a k a": 12.5, "p a t a": 0.75, "k a p a": 3},
    "pronouncing.dict": once("K AE1 T", "T AE1 K", "T AH0 K", "AE1 K T"),
    "dotted.csv": {"sh a t a": 4, "t a sh a": 2, "a t a": 1},
    "ratings.csv": once("t a k a", "t x k a", "p a t a"),
}


@pytest.mark.parametrize("name", HOLDS)
def test_a_file_gives_what_it_holds(name, tmp_path):
    assert held(FILES / name) == HOLDS[name]
    windows = b"\xef\xbb\xbf" + (FILES / name).read_bytes().replace(b"\n", b" \r\n") + b"\r\n"
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(windows))
    assert held(tmp_path / f"{name}.gz") == HOLDS[name]


@pytest.mark.parametrize("name", HOLDS)
def test_what_is_printed_reads_back(name, saved):
    corpus = resolve(FILES / name).corpus
    keys = {"counts": "last"} if name == "per-million.tsv" else {}
    assert held(saved("again.txt", "\n".join(lines_of(corpus))), **keys) == HOLDS[name]


@pytest.mark.parametrize(
    ("name", "key", "value", "expected"),
    [
        ("numbered.txt", "column", "2", WORDS | once("t a p a", "k a t a")),
        ("spelling-and-ipa.tsv", "column", "2", once("t͡ʃ æ t", "t͡ʃ iː t", "t iː t͡ʃ")),  # noqa: RUF001
        ("digits-to-letters.tsv", "format", "pairs", once("1 2 3>a b c", "3 2 1>c b a", "2 2>b b")),
        ("digits-to-letters.tsv", "counts", "first", {"a b c": 123, "c b a": 321, "b b": 22}),
        ("hash-inside.txt", "hash", "symbol", once("0 1 ＃ 0 1", "1 ＃ 1", "＃")),  # noqa: RUF001
    ],
)
def test_an_ambiguous_file_is_refused_with_the_flag_that_settles_it(name, key, value, expected):
    with pytest.raises(InputError, match=f"--{key} {value}"):
        held(FILES / name)
    assert held(FILES / name, **{key: value}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("first.tsv", "yes\tab\nno\tba\nyes\taabb\nno\taab\n", AB),
        ("first.txt", "True\tab\nFalse\tba\nTrue\taabb\nFalse\taab\n", AB),
        ("bits.tsv", "yes\t01\nno\t1\nyes\t11\nno\t0\n", once("0 1>1", "1>0", "1 1>1", "0>0")),
        ("counts.tsv", "yes\t12\nno\t3\nyes\t1\n", {"y e s": 13, "n o": 3}),
        ("titled.csv", "My list,\n,\n,word\n0,taka\n1,pata\n2,kapa\n", WORDS),
        ("keyed.csv", ",word\nn1,taka\nn2,pata\nn3,kapa\n", WORDS),
        ("whole.jsonl", '[\n{"word": "taka"},\n{"word": "pata"},\n{"word": "kapa"}\n]\n', WORDS),
        ("line.jsonl", '[{"word": "taka"}, {"word": "pata"}, {"word": "kapa"}]', WORDS),
    ],
)
def test_columns_and_records_may_stand_otherwise(saved, name, text, expected):
    assert held(saved(name, text)) == expected


@pytest.mark.parametrize(("steps", "is_noted"), [(["1", "2", "3"], True), ([1, 2, 3], False)])
def test_numbers_in_quotes_get_a_note(saved, steps, is_noted):
    path = saved("steps.jsonl", json.dumps({"input": steps, "target": steps}))
    assert any("in quotes" in note for note in resolve(path).notes) == is_noted


@pytest.mark.parametrize(
    ("data", "keys", "expected"),
    [
        (["ab", "ba"], {"counts": {"ba": 1, "ab": 9}}, {"a b": 9, "b a": 1}),
        ([["a", "b"], ["b"]], {"counts": Counter({("b",): 2, ("a", "b"): 5})}, {"a b": 5, "b": 2}),
        (["ab", "ba"], {"labels": {"ba": 0, "ab": 1}}, once("a b>1", "b a>0")),
        (Counter(ab=1, ba=0), {}, once("a b")),
        (
            [["a", "b"], ["b", "a"]],
            {"targets": [["x", "y"], ["y", "x"]], "counts": [3, 1]},
            {"a b>x y": 3, "b a>y x": 1},
        ),
        (["110 100 001"], {"format": "bits"}, once("11 10 00>0 0 1")),
    ],
)
def test_what_is_given_beside_the_strings_is_used(data, keys, expected):
    assert held(data, **keys) == expected


@pytest.mark.parametrize(
    ("name", "text", "keys", "expected"),
    [
        ("a.csv", "word,note\n#ab#,\n# a remark,\n#ba#,x\n", {}, once("a b", "b a")),
        ("a.csv", "input,target,class\nab,xy,noun\n", {"format": "pairs"}, once("a b>x y")),
        ("a.dict", ";;; c\nCAT  K AE T\nAT  AE T\n", {"column": 1}, once("C A T", "A T")),
        ("a.txt", "ab\tyes\nba\tno\n", {"labels": "none"}, once("a b", "b a")),
        ("a.txt", "ab\txy\nba\tyx\n", {"targets": "none"}, once("a b", "b a")),
    ],
)
def test_a_flag_picks_the_columns(saved, name, text, keys, expected):
    assert held(saved(name, text), **keys) == expected


def test_what_cannot_be_honoured_is_refused(saved):
    with pytest.raises(InputError, match="no column 'word'"):
        held(saved("a.csv", "wrd\ntaka\npata\n"), column="word")
    with pytest.raises(InputError, match="no count is given for 'ba'"):
        held(["ab", "ba"], counts={"ab": 1})
    with pytest.raises(InputError, match="take no counts"):
        held([[1, 2]], targets=[[1, 3]], counts=[2])


def test_a_plain_list_may_be_held_out_beside_a_table(saved):
    for plain in (["aa"], saved("plain.txt", "aa\n")):
        problem = resolve({"w": ["ab", "ba"], "n": [1, 2]}, column="w", counts="n", held_out=plain)
        assert (problem.corpus.steps, problem.held_out.steps) == (9, 3)


def test_flags_are_recorded_to_be_replayed_from_the_folder_of_the_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("data/words.txt").write_text("ab\tx\nba\tyxx\n")
    problem = resolve("data/words.txt", held_out="data/words.txt", resize=True, stream=False)
    assert problem.flags == ("--held-out", "words.txt", "--resize", "--no-stream")


def test_ipa_is_suggested_and_then_cut_into_whole_sounds():
    assert "--split ipa" in resolve(FILES / "unspaced-ipa.txt").notes[1]
    expected = once("t͡ʃ iː t", "tʰ iː t͡ʃ", "t͡ʃ æ t")  # noqa: RUF001
    assert held(FILES / "unspaced-ipa.txt", split="ipa") == expected
    assert held(["/ˈtá.ma:/"], split="ipa") == once("t á m a:")  # noqa: RUF001


@pytest.mark.parametrize(
    ("name", "text", "keys", "expected"),
    [
        ("c.csv", "word\ntaka\npata\nkapa\n", {}, WORDS),
        ("c.csv", "Nouns\n\nword\ntaka\npata\nkapa\n", {}, WORDS),
        ("c.txt", "word\nab\n", {}, once("w o r d", "a b")),
        ("c.csv", "text,12\nab,3\n", {}, {"t e x t": 12, "a b": 3}),
        ("c.tsv", "word\tN\nab\tN\nba\tV\n", {}, once("w o r d>N", "a b>N", "b a>V")),
        ("c.tsv", "text\tN\nab\tV\n", {}, once("t e x t>N", "a b>V")),
        ("c.csv", "# text #\n# a text #\n", {}, once("text", "a text")),
        ("c.txt", "0\tno\n1 0\tyes\n", {}, once("0>no", "1 0>yes")),
        ("c.txt", "250\tK AE1\n", {}, {"K AE1": 250}),
        ("c.csv", "Nouns,\n,\ntaka,12\npata,3\nkapa,1\n", {}, COUNTED),
        ("c.csv", ",taka,12\n,pata,3\n,kapa,1\n", {}, COUNTED),
        ("c.csv", '# a, b\nword,gloss\ntaka,"a\nb"\n# c\npata,\nword,gloss\nkapa,x\n', {}, WORDS),
        ("c.csv", "word;freq\nab;1,5\nba;2\n", {}, {"a b": 1.5, "b a": 2}),
        ("c.csv", "word,log_freq,country\ntaka,1,a\npata,2,b\nkapa,3,c\n", {}, WORDS),
        ("c.csv", "Wort,Zahl\ntaka,12\npata,3\nkapa,1\n", {"counts": "zahl"}, COUNTED),
        ("c.txt", '"word" "count"\n"1" "taka" 12\n"2" "pata" 3\n"3" "kapa" 1\n', {}, COUNTED),
        ("c.txt", "x\ttaka\t12\ny\tpata\t3\nz\tkapa\t1\n", {"column": 2, "counts": 3}, COUNTED),
        ("c.txt", "\t3\nab\t2\nabab\t1\n", {}, EMPTY_WORD),
        ("c.txt", "1. taka\n2. pata\n3. kapa\n", {"column": 2}, WORDS),
        ("c.txt", "ab 1.5\nba 2e1\n", {"counts": "last"}, {"a b": 1.5, "b a": 20}),
        ("c.txt", "1 ab\n0 ba\n1 aabb\n0 aab\n", {"format": "labelled"}, AB),
        ("c.txt", "ab,1\nba,-1\naabb,1.0\naab,-1\n", {"format": "labelled"}, AB),
        ("c.txt", "\t1\nab\t0\n", {}, once(">1", "a b>0")),
        ("c.txt", "+ a - b c\n- a b\n", {}, once("+ a - b c", "- a b")),
        ("c.txt", "[]\n{}\n[{}]\n", {}, once("[ ]", "{ }", "[ { } ]")),
        ("c.txt", "# the nouns\nt a\nk a\n# and more\n", {}, once("t a", "k a")),
        ("c.txt", "# t a\nt a k\n", {}, once("t a", "t a k")),
        ("c.csv", "string,label\nab,x\nba,y\n,z\n", {}, once("a b>x", "b a>y", ">z")),
        ("c.csv", "string,label\nab,1\nba,0\n", {"format": "strings"}, once("a b", "b a")),
        ("c.csv", "string,label,count\na#,1,2\nb,0,3\n", {}, {"a #>1": 2, "b>0": 3}),
        ("c.csv", "input,target\nab,xy\nb,y\n", {}, once("a b>x y", "b>y")),
        ("c.json", '{"taka": 12, "pata": 3, "kapa": 1}', {}, COUNTED),
        ("c.json", '{"words": [\n"taka",\n"pata",\n"kapa"\n]}', {}, WORDS),
        ("c.json", '[["sh", "a"], ["a"]]', {}, once("sh a", "a")),
        ("c.json", '[{"input": [1, 2], "target": [null, 3.5]}]', {}, once("1 2>3.5")),
        ("c.txt", '{"input": [1, 2], "target": [1, 3]}\n', {}, once("1 2>1 3")),
        ("c.jsonl", '"taka"\n"pata"\n\n"kapa"', {}, WORDS),
    ],
)
def test_other_files_of_the_same_kinds(saved, name, text, keys, expected):
    assert held(saved(name, text), **keys) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.csv", "word,ipa\nab,ab\n", "--column word, or --column ipa"),
        ("c.csv", "word,count,freq\nab,1,2\n", "--counts count or --counts freq or --counts none"),
        ("c.csv", "word,count\nab,1\nba,2,3\n", "c.csv:3: this row has 3 cells"),
        ("c.csv", "word,count\nab,1\nba,\n", "c.csv:3: this row has no count"),
        ("c.csv", "word,count\nab,1\nba,-2\n", "c.csv:3: the count '-2'"),
        ("c.csv", 'word,count\nab,"1,234"\n', "c.csv:2: .* thousands, or decimals"),
        ("c.csv", "word,count\nab,1\nba,2\nTotal,3\n", "c.csv:4: this line is the total"),
        ("c.csv", "word\nta.ka\npa.ta\n", "--split dots"),
        ("c.csv", "string,label\nab,1\nba,1\n", "every string has the label 1"),
        ("c.csv", "string,label\nab,1\nba,\nb,0\n", "c.csv:3: this string has no label"),
        ("c.csv", "string,label\nab,1\nba,NA\nb,0\n", "c.csv:3: this string has no label"),
        ("c.csv", "string,label\n", "empty"),
        ("c.csv", "word\nab\n#SPILL!\n", "c.csv:3: #SPILL! is a spreadsheet's error"),
        ("c.csv", "```\nab,3\nba,4\n```\n", "Markdown"),
        ("c.csv", "string,label\n11,0\n1.01E+21,1\n", "c.csv:3: .* a spreadsheet rounds"),
        ("c.txt", "5 2\n1 1 0\n0 1 1\n1 0\n", "c.txt:1: this line promises 5 strings"),
        ("c.txt", "4 2\n1 1 0\n0 1 1\n1 0\n1 2 0\n", "c.txt:5: .* length"),
        ("c.txt", "+ a b\n- b a\n", "--format labelled"),
        ("c.txt", "cat K AE1 T\nact AE1 K T\n", "--format dictionary"),
        ("c.json", '[\n"ab",\n]', "c.json:[23]:.* not JSON"),
        ("c.json", '["ab", null]', "c.json, item 2: a string is missing"),
        ("c.jsonl", '{"text": "a", "label": 1}\n{"text": "b"}', "c.jsonl:2: .* no label"),
        ("c.jsonl", '{"input": [1], "target": [1]}\n{"input": [1], "target": [NaN]}', "jsonl:2"),
        ("c.txt.gz", "ab\n", "not a whole gzip"),
        ("c.xlsx", "ab\n", "not an Excel workbook"),
    ],
)
def test_a_fault_is_named(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        held(saved(name, text))


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("taka\t1\n", "teka\t0\n"),
        ("taka\t1\nteka\t0\n", "pata\t5\n"),
        ("taka\t2\n", "teka\t0.5\n"),
        ("a b\n", "aabb\n"),
        ("taka\n", "# more words\npata\n"),
        ("taka\n", "pata 3\n"),
    ],
)
def test_a_long_head_does_not_change_the_reading(saved, monkeypatch, head, tail):
    def outcome():
        try:
            return held(saved("c.txt", head * 30 + tail))
        except InputError as error:
            return error.message

    at_once = outcome()
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", 40)
    assert outcome() == at_once


def test_a_string_with_both_labels_is_kept_and_counted():
    problem = resolve(["ab", "ab", "b", "ab"], labels=[True, False, True, True])
    assert "strings with both labels, which are kept as noise: 1" in " ".join(problem.notes)
    assert held(problem) == {"a b>1": 2, "a b>0": 1, "b>1": 1}


def test_a_workbook(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["About this survey"])
    book.active = book.create_sheet("Nouns")
    for row in (["Nouns"], [], ["Word", "Count"], ["taka", 12], ["pata", 3.0], ["kapa", "1"]):
        book.active.append(row)
    book.save(tmp_path / "c.xlsx")
    assert held(tmp_path / "c.xlsx") == COUNTED
    verbs = book.create_sheet("Verbs")
    verbs.append(["word", "freq"]), verbs.append(["ab", 1.234])
    book.save(tmp_path / "c.xlsx")
    with pytest.raises(InputError, match="--sheet Nouns or --sheet Verbs"):
        held(tmp_path / "c.xlsx")
    assert held(tmp_path / "c.xlsx", sheet="verbs") == {"a b": 1.234}


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    from openpyxl import Workbook

    sheet = Workbook().active
    for row in (["Strings"], ["string", "note"], [11, "x"], ["Longer"], [101, "y"], ["1", "z"]):
        sheet.append(row)
    sheet["A3"].number_format = "0000;@"
    sheet.merge_cells("A1:B1")
    sheet.parent.save(path := tmp_path / "c.xlsx")
    assert "0 0 1 1" in held(path)
    sheet.merge_cells("A4:B4")
    sheet.parent.save(path)
    with pytest.raises(InputError, match=r"c\.xlsx:4: this cell is merged across columns"):
        held(path)


def test_a_folder_of_flare_brings_its_test_set(tmp_path, saved):
    for part, strings in (("train", "0 # 1\n\n"), ("test", "1\n0\n")):
        (tmp_path / part).mkdir()
        saved(f"{part}/main.tok", strings), saved(f"{part}/labels.txt", "1\n0\n")
    assert held(tmp_path) == held(tmp_path / "train") == once("0 # 1>1", ">0")
    assert len(resolve(tmp_path).held_out.examples) == 2
    saved("train/labels.txt", "1\n0\n1\n")
    with pytest.raises(InputError, match=r"labels\.txt:3: this label has no string"):
        held(tmp_path)


def test_standard_input():
    command = [sys.executable, "-m", "mdlang", "sample", "-", "--column", "b"]
    done = subprocess.run(command, input="a,b\nx,pq\n", capture_output=True, text=True, check=True)
    assert done.stdout == "#pq#\n"
    assert "standard input: read 1" in done.stderr


@pytest.mark.parametrize(
    ("data", "keys", "expected"),
    [
        (["taka", "pata", "kapa"], {}, WORDS),
        (iter(("t a k a", "p a t a", "k a p a")), {}, WORDS),
        ({"taka", "pata", "kapa"}, {}, WORDS),
        (np.array(["taka", "pata", "kapa"]), {}, WORDS),
        ([["sh", "a"], ("the",), []], {}, once("sh a", "the", "")),
        (np.array([[0, 1], [1, 10]]), {}, once("0 1", "1 10")),
        (["a,1", "b,2", ""], {}, once("a , 1", "b , 2", "")),
        (Counter({"taka": 12, "pata": 3, "kapa": 1}), {}, COUNTED),
        (["taka", "pata", "kapa"], {"counts": np.array([12.0, 3, 1])}, COUNTED),
        (["ab", "ba", "aabb", "aab"], {"labels": np.array([True, False, True, False])}, AB),
        ({"ab": True, "ba": False, "aabb": True, "aab": False}, {}, AB),
        ([[0, 1], []], {"labels": ["x", "y"]}, once("0 1>x", ">y")),
        (["ab", "b"], {"targets": ["xy", "y"]}, once("a b>x y", "b>y")),
        (np.array([[1, 2]]), {"targets": np.array([[0.5, 3]])}, once("1 2>0.5 3.0")),
    ],
)
def test_data_from_python(data, keys, expected):
    assert held(data, **keys) == expected


def test_data_frames():
    pandas = pytest.importorskip("pandas", reason="needs the dev extra")
    frame = pandas.DataFrame({"w": ["ab", "ba", "aabb", "aab"], "ok": [1, 0, 1, 0]}, [9, 3, 5, 1])
    assert held(frame.w, labels=frame.ok) == held(frame, column="w", labels="ok") == AB
    assert held(pandas.Series(["ab", "b", "ab"]).value_counts()) == {"a b": 2, "b": 1}


@pytest.mark.parametrize(
    ("data", "keys", "message"),
    [
        ([], {}, "empty"),
        (["ab", float("nan")], {}, "item 2: NaN is not text"),
        (["ab", ["a"]], {}, "item 2: text and lists of tokens are mixed"),
        ([("ab", 1), ("ba", 0)], {}, "a string and a number"),
        (["ab", "ba"], {"labels": [1]}, "has 2 items, and its labels are 1"),
        (["ab"], {"hiden_units": 1}, "did you mean hidden_units"),
        (["ab"], {"noise": 2}, "noise: expected a number <= 1"),
        (FILES / "list.json", {"labels": [1, 0, 1]}, "cannot go with a file"),
        (FILES / "comments.txt", {"counts": "lats"}, "no column 'lats'"),
        (12, {}, "cannot be a"),
    ],
)
def test_slips_in_python(data, keys, message):
    with pytest.raises(InputError, match=message):
        resolve(data, **keys).check_files()


def test_any_setting_is_a_keyword():
    problem = resolve(["ab"], held_out=["b"], code="TACL", activations="relu tanh", islands=2)
    assert problem.held_out.examples == (((0, 2), (2, 0), 1),)
    assert problem.network_settings.activations == ("relu", "tanh")
    assert (problem.search_settings.islands, problem.open_network) == (2, False)


PIECES = [*'ab012#+-. \t\n\n\n,;"[]{}:', "word", "label", "count", '"input"', ";;;", "\u0361"]


@settings(max_examples=300)
@given(
    text=st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    name=st.sampled_from(["c.txt", "c.csv", "c.tsv", "c.json", "c.jsonl", "c.dict"]),
    keys=st.fixed_dictionaries(
        {},
        optional={
            "format": st.sampled_from(["labelled", "abbadingo", "pautomac", "csv", "sequences"]),
            "column": st.sampled_from([1, 2, "word"]),
            "counts": st.sampled_from([2, "last", "count"]),
            "split": st.sampled_from(["ipa", "dots"]),
            "hash": st.just("symbol"),
        },
    ),
)
def test_any_text_is_read_or_cleanly_refused(saved, text, name, keys):
    try:
        assert held(saved(name, text), **keys)
    except InputError as error:
        assert name in error.place.file


@pytest.mark.parametrize(
    "text", ["+ ab\n- ba\n+ aab\n", "+\tab\n-\tba\n+\taab\n", "3 2\n1 2 a b\n0 2 b a\n-1 3 a a b\n"]
)
def test_labels_can_be_left_out(saved, text):
    assert held(saved("c.txt", text), labels="none") == once("a b", "b a", "a a b")


def test_labels_can_be_left_out_of_a_folder(saved, tmp_path):
    saved("main.tok", "a b\n\nb a\n"), saved("labels.txt", "1\n1\n0\n")
    assert held(tmp_path, labels="none") == once("a b", "", "b a")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"lag": 1}, "only pairs"), ({"resize": True}, "only pairs"), ({"sheet": "x"}, "no sheets")],
)
def test_a_setting_that_cannot_apply_is_refused(saved, keys, cause):
    with pytest.raises(InputError, match=cause):
        held(saved("c.txt", "ab\naabb\n"), **keys)


@given(st.dictionaries(st.text('ab,;"1', max_size=4), st.integers(2, 9), min_size=2))
def test_a_table_and_json_hold_the_same(saved, counts):
    quoted = (word.replace('"', '""') for word in counts)
    rows = "".join(f'"{word}",{n}\n' for word, n in zip(quoted, counts.values(), strict=True))
    expected = {" ".join(word): n for word, n in counts.items()}
    assert held(saved("c.csv", f"word,count\n{rows}")) == expected
    assert held(saved("c.json", json.dumps(counts))) == held(counts) == expected
