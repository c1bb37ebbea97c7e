"""Files that are easy to misread: each gives what it holds, or a refusal whose flags do."""
# ruff: noqa: RUF001

from pathlib import Path

import numpy as np
import pytest
from corpora import advised, held, keys_of, once, written
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlang
from mdlang.config.problem import Problem
from mdlang.config.reader import resolve
from mdlang.corpus.writing import lines_of
from mdlang.errors import InputError
from mdlang.interface.feeds import read_input

TRAPS = Path(__file__).parent / "files" / "traps"
IPA = {"split": "ipa"}
LOG = "user,action,when\nu,open,1\nv,open,2\nu,close,3\n"


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("pm0.csv", {}, "aa\t+ / ab\t- / ba\t0 / bb\t+ / aab\t0 / abb\t-"),
        ("sgpl.csv", {}, "cat\tcats / dog\tdogs / bus\tbuses / fox\tfoxes"),
        ("mid.tsv", {}, "walk\t1 / jump\t0 / word\t1 / xqz\t0 / bake\t1"),
        ("aligner_sp.dict", {}, "#pato# / #kima# / #kɪma# / #sol#"),
        ("aligner.dict", {}, "#pat̪o# / #kima# / #kɪma# / #sol# / #t̪una#"),
        ("stress.txt", IPA, "#pata# / #kalama#"),
        ("stress.txt", IPA | {"stress": "keep"}, "#ˈpata# / #paˈta# / #ˌkalaˈma#"),
        ("sampa.tsv", {}, '#"pata# / #ka"ta# / #"mina# / #ta"ki# / #"suka# / #pa"mi#'),
        ("zeros.xlsx", {}, "0011\t1 / 0101\t0 / 0001\t1"),
        ("esc.xlsx", {}, "#taka# / #pata#"),
        ("mergedword.xlsx", {}, "#taka# / #pa#"),
        ("hidden.xlsx", {}, "#taka# / #pata#"),
        (
            "numl.csv",
            {},
            '{"input": [1, 2, 3], "target": [1, 3, 6]} / {"input": [4, 5], "target": [4, 9]}',
        ),
        (
            "ipadict.txt",
            IPA | {"column": 2},
            "#təmɑl# / #təmeɪl# / #pikə# / #sunɛt# / #mɪɹə# / #maɪɹə# / #koʊdoʊ#",
        ),
    ],
)
def test_a_file_gives_what_it_holds(name, keys, expected):
    assert written(TRAPS / name, **keys) == expected


@pytest.mark.parametrize(
    ("name", "keys", "symbols"),
    [
        ("prenasal.txt", IPA, "a i l o s t u ᵐb ᵑɡ ⁿd"),
        ("tone_letters.txt", IPA, "a aː l m t ɗ ʔ ˦ˀ˥ ˦˥ ˧˥ ˧˨ ˧˩ ˨˩ˀ"),
        ("tone_super.txt", IPA, "a m n tʰ ²¹⁴ ³⁵ ə ⁵¹ ⁵⁵"),
        ("stress.txt", IPA | {"stress": "keep"}, "a k l m p t ˈ ˌ"),
    ],
)
def test_sounds_are_whole_and_a_network_needs_no_flag_for_them(name, keys, symbols):
    corpus = resolve(TRAPS / name, **keys).corpus
    assert " ".join(corpus.alphabet.tokens[1:]) == symbols
    typed = [
        read_input(word, corpus.alphabet) for word in (TRAPS / name).read_text("utf-8").split()
    ]
    assert typed == [example.tokens for example in corpus.examples]


SUMS = '{"input": [1, 2], "target": [1, 3]}'


@pytest.mark.parametrize(
    ("name", "text", "keys", "expected"),
    [
        ("c.csv", "input,target\n[1. 2.],[1 3]\n", {}, SUMS),
        ("c.csv", 'input,target\n"(1, 2)","(1, 3)"\n', {}, SUMS),
        ("c.csv", 'input,target\n"1,2","1,3"\n', {"format": "sequences"}, SUMS),
        (
            "c.jsonl",
            '{"x": [1, 2], "y": [1, 3]}\n{"x": [1, 2], "y": [1, 3]}',
            {"format": "sequences"},
            SUMS,
        ),
        ("c.jsonl", '{"inputs": [1, 2], "labels": [1, 3]}', {}, SUMS),
        (
            "c.csv",
            "run,time,x,y\na,9,2,3\na,0,1,1\n",
            {"group": 1, "column": 3, "targets": 4},
            SUMS,
        ),
        ("c.csv", "tokens,label\n\"['sh', 'a']\",1\n['a'],0\n", {}, "sh a\t1 / a\t0"),
        (
            "c.csv",
            "verb,past,remark\ngo,went,x\nbe,was,y\nsee,saw,z\n",
            {},
            "go\twent / be\twas / see\tsaw",
        ),
        ("c.txt", "+ aa\n- ab\n0 b\n", {}, "aa\t+ / ab\t- / b\t0"),
        (
            "c.txt",
            "[ta], [tu]\nka, ku\nma214\n",
            IPA,
            "# t a # / # t u # / # k a # / # k u # / # m a 214 #",
        ),
        (
            "c.txt",
            "k a t\tcat\nt a\tta\nk i\tkey\n",
            {"format": "pairs"},
            "kat\tcat / ta\tta / ki\tkey",
        ),
        ("c.txt", "a b\tnoun\nb a\tverb\n", {}, "a b\t_ noun / b a\t_ verb"),
        ("c.txt", "a b b yes\nb a no\n", {"format": "labelled"}, "abb\t1 / ba\t0"),
        ("c.txt", "ab\nb\n", {"counts": "last"}, "#ab# / #b#"),
        ("c.csv", "a b\nb a\n", {"column": 1}, "#ab# / #ba#"),
        ("c.csv", 'input,target\n"c(1, 2)","{+1,3e0}"\n', {}, SUMS),
        ("c.csv", 'input,target\n"[np.int64(1), np.int64(2)]","[1, 3]"\n', {}, SUMS),
        ("c.csv", "tokens\n['sh' 'a']\n['a']\n", {}, "# sh a # / # a #"),
        (
            "c.csv",
            'ipa\n/ta/ or /tu/\n"ka,ku"\nma/mu\n',
            IPA,
            "#ta# / #tu# / #ka# / #ku# / #ma# / #mu#",
        ),
        ("c.txt", "f(a,3)\nf(a,f(b,2))\n", {}, "#f(a,3)# / #f(a,f(b,2))#"),
        ("c.txt", "[[],[]]\n[]\n", {}, "#[[],[]]# / #[]#"),
        ("c.dict", "word\tpronunciation\nta\tt a\n", {}, "#ta#"),
        ("c.txt", "ab: 1.5\nba: 3\n", {"counts": "last"}, "#ab#\t1.5 / #ba#\t3"),
        ("c.csv", "word,syllable_count,gloss\nab,2.5,x\n", {}, "#ab#"),
        ("c.csv", "string,label\na,+\nb,\N{EN DASH}\n", {}, "a\t1 / b\t0"),
        (
            "c.csv",
            "case,event,created\n1,b,2024-01-02\n1.0,a,2024-01-01\n1,c,2024-02-01\n",
            {},
            "#abc#",
        ),
        ("c.csv", "case,event,time\n1,b,10:05\n1,a,9:00:30\n", {}, "#ab#"),
        ("c.csv", "case;event;seq\n1;b;1,5\n1;a;0,5\n", {}, "#ab#"),
        (
            "c.tsv",
            "ta\tSw\nka\tSw\ntak\tSww\nkat\tSww\n",
            {},
            "ta\tSw / ka\tSw / tak\tSww / kat\tSww",
        ),
    ],
)
def test_the_same_traits_in_other_files(saved, name, text, keys, expected):
    assert written(saved(name, text), **keys) == expected


def test_korean_can_keep_its_letters():
    assert any("--split jamo" in note for note in resolve(TRAPS / "jamo.txt").notes)
    alphabet = resolve(TRAPS / "jamo.txt", split="jamo").corpus.alphabet
    assert set(alphabet.tokens) == {"#", *(TRAPS / "jamo.txt").read_text("utf-8")} - {"\n"}
    assert len(read_input("창라", alphabet)) == 1 + 3 + 2


def test_other_traps():
    assert resolve(TRAPS / "sortedyes.csv").corpus.alphabet.targets == "bit"
    assert resolve(TRAPS / "output_key.jsonl").corpus.alphabet.numeric
    traces = held(TRAPS / "events_num.csv")
    assert sum(traces.values()) == 30 and all(trace.endswith(" close") for trace in traces)
    table = resolve(TRAPS / "contours.txt", features=TRAPS / "contours.features.tsv").features
    assert table.signs["nta"] == ("", "")
    pair, _ = resolve(TRAPS / "spelling_to_sounds.tsv", format="pairs").pairs[2]
    assert pair == (tuple("tusu"), ("t", "u_T0", "s", "u_T0"), ())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("error.xlsx", ":3: #NAME. is a spreadsheet's error"),
        ("errorlabel.xlsx", ":4: #N/A is a spreadsheet's error"),
        ("formula.xlsx", ":3: this formula has no value"),
        ("long.xlsx", ":2: this was stored as a number"),
        ("lab12.csv", "--counts last for counts, or --format labelled"),
        ("na_freq.csv", "--missing-count 1"),
    ],
)
def test_what_is_lost_or_in_doubt_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        held(TRAPS / name)


@pytest.mark.parametrize(
    ("name", "text", "readings"),
    [
        (
            "c.csv",
            "aab,1\nab,2\nbb,2\nb,1\n",
            {
                "--counts last": "#aab# / #ab# / #bb# / #b#",
                "--format labelled": "aab\t1 / ab\t2 / bb\t2 / b\t1",
            },
        ),
        (
            "c.txt",
            "sha\tS a\nat\ta t\n",
            {
                "--column 2": "#Sa# / #at#",
                "--column 1": "#sha# / #at#",
                "--format pairs": "sha\tSa / at\tat",
            },
        ),
        (
            "c.csv",
            "word,count\nab,2\nb,NA\n",
            {"--missing-count 1": "#ab# / #b#", "--missing-count 0": "#ab#"},
        ),
        (
            "c.txt",
            "ab\t2\nb\tNA\n",
            {"--counts last --missing-count 1": "#ab# / #b#", "--column 1": "#ab# / #b#"},
        ),
        (
            "c.txt",
            "3 ab\n1 b\n2 a\n",
            {"--counts first": "#ab# / #b# / #a#", "--column 2": "#ab# / #b# / #a#"},
        ),
        (
            "c.txt",
            "ab,0.5\nb,2\n",
            {"--counts last": "#ab#\t0.5 / #b#\t2", "--column 1": "#ab# / #b#"},
        ),
        (
            "c.txt",
            "a b 2\nb a 3\n",
            {"--counts last": "#ab# / #ba#", "--counts none": "#ab2# / #ba3#"},
        ),
        (
            "c.txt",
            "ab 10\nbab 110\n",
            {"--counts last": "#ab# / #bab#", "--format pairs": "ab\t10 / bab\t110"},
        ),
        (
            "c.txt",
            "12\t3\n40\t5\n",
            {
                "--counts first": "#3# / #5#",
                "--counts last": "#12# / #40#",
                "--counts none": "12\t_3 / 40\t_5",
            },
        ),
        (
            "c.txt",
            "ab,xy\nb,y\n",
            {"--format csv": "ab\txy / b\ty", "--split characters": "#ab,xy# / #b,y#"},
        ),
        (
            "c.txt",
            "+ a b\n- b\n",
            {"--format labelled": "ab\t1 / b\t0", "--format strings": "#+ab# / #-b#"},
        ),
        (
            "c.txt",
            "ab\na b\n",
            {"--split tokens": "# ab # / # a b #", "--split characters": "#ab# / #a b#"},
        ),
        (
            "c.txt",
            "a#b\nb#\n",
            {"--hash symbol": "#a\uff03b# / #b\uff03#", "--hash boundary": "#a#b# / #b#"},
        ),
        (
            "c.csv",
            "word\nta.ka\n",
            {"--split dots": "# ta ka #", "--split characters": "#ta.ka#", "--split ipa": "#taka#"},
        ),
        (
            "c.csv",
            "text,target\na,noun\nb,verb\nab,noun\nba,verb\n",
            dict.fromkeys(
                ["--format labelled", "--format pairs"], "a\tnoun / b\tverb / ab\tnoun / ba\tverb"
            ),
        ),
        (
            "c.tsv",
            "ab\t-1.5\nb\t0.25\nba\t-2\n",
            {
                "--targets none": "#ab# / #b# / #ba#",
                "--format labelled": "ab\t-1.5 / b\t0.25 / ba\t-2",
            },
        ),
        (
            "c.tsv",
            "4 9\t4 13\n",
            {
                "--format sequences": '{"input": [4, 9], "target": [4, 13]}',
                "--format pairs": "4 9\t4 13",
            },
        ),
        (
            "c.tsv",
            "go\twent\tV;PST\n",
            {
                "--column 1": "#go#",
                "--column 2": "#went#",
                "--column 3": "#V;PST#",
                "--format inflections": "go\twent\tV;PST",
            },
        ),
        (
            "c.csv",
            "word,ipa\nab,ap\nba,pa\n",
            {
                "--column word": "#ab# / #ba#",
                "--column ipa": "#ap# / #pa#",
                "--format pairs": "ab\tap / ba\tpa",
            },
        ),
        (
            "c.csv",
            "word,n of it\nab,2\nb,3\n",
            {
                "--counts 'n of it'": "#ab# / #b#",
                "--labels 'n of it'": "ab\t2 / b\t3",
                "--counts none": "#ab# / #b#",
            },
        ),
        (
            "c.csv",
            "Wort\nab\nba\naab\n",
            {
                "--heading 1": "#ab# / #ba# / #aab#",
                "--heading none": "#Wort# / #ab# / #ba# / #aab#",
            },
        ),
        (
            "c.txt",
            "cat K AE1 T\nact AE1 K T\n",
            {
                "--format dictionary": "# K AE1 T # / # AE1 K T #",
                "--format strings": "# cat K AE1 T # / # act AE1 K T #",
            },
        ),
        (
            "c.txt",
            "ab yes\nb no\n",
            {"--format labelled": "ab\t1 / b\t0", "--format strings": "# ab yes # / # b no #"},
        ),
        (
            "c.tsv",
            "xx\tab\nyy\tba\nxx\taa\nyy\tbb\n",
            {
                "--format labelled": "ab\txx / ba\tyy / aa\txx / bb\tyy",
                "--format pairs": "xx\tab / yy\tba / xx\taa / yy\tbb",
            },
        ),
        (
            "c.csv",
            "input,target\n1 2,1 3\n",
            {"--format sequences": SUMS, "--format pairs": "12\t13"},
        ),
        (
            "c.jsonl",
            '{"input": [1, 2], "y": [1, 3]}',
            {"--targets y": SUMS, "--targets none": "#12#"},
        ),
        (
            "c.csv",
            "a,b,c\na,c\n",
            {"--column 1": "#a#", "--format strings --split tokens": "#abc# / #ac#"},
        ),
        (
            "c.csv",
            "pid,call,ts\n7,a,1\n8,a,2\n7,b,3\n",
            {"--group pid": "#ab# / #a#", "--group none": "#a# / #b#"},
        ),
        (
            "c.csv",
            LOG,
            {"--group user": "# open close # / # open #", "--group none": "#open# / #close#"},
        ),
        (
            "c.json",
            '[["bad", "bat"], ["dog", "dok"]]',
            {
                "--format pairs": "bad\tbat / dog\tdok",
                "--format labelled": "bad\tbat / dog\tdok",
                "--format strings": "# bad bat # / # dog dok #",
            },
        ),
    ],
)
def test_each_flag_that_a_refusal_advises_gives_its_reading(saved, name, text, readings):
    with pytest.raises(InputError) as caught:
        held(path := saved(name, text))
    assert {flags: written(path, **keys_of(flags)) for flags in advised(caught.value)} == readings


CELLS = st.sampled_from(
    ["ab", "b", "aab", "a b", "yes", "no", "0", "1", "2", "12", "1.5", "+", "-"]
)
ROWS = st.integers(1, 3).flatmap(
    lambda width: st.lists(st.tuples(*[CELLS] * width), min_size=1, max_size=5)
)


def outcome(path, **keys):
    try:
        return resolve(path, **keys).corpus.alphabet
    except InputError as error:
        return error


@settings(max_examples=150)
@given(ROWS, st.sampled_from("\t ,"), st.sampled_from(["", "text\ttarget\n", "word\tlabel\n"]))
def test_the_order_of_rows_has_no_say_and_advice_is_never_given_twice(saved, rows, gap, heading):
    top = heading.replace("\t", gap) if len(rows[0]) == 2 and gap != " " else ""
    forward, backward = (
        outcome(path := saved("c.txt", top + "\n".join(map(gap.join, order))), lag=0)
        for order in (rows[::-1], rows)
    )
    if isinstance(backward, InputError):
        assert isinstance(forward, InputError) or "--heading" in backward.mend
        for flags in advised(backward) if " could " in backward.message else ():
            assert str(outcome(path, lag=0, **keys_of(flags))) != str(backward)
    else:
        assert forward == backward or "--heading" in forward.mend


def test_events_are_grouped_and_put_in_order(saved):
    rows = ["b,pay,2024-03-02 09:00,no", "a,Send bill,2024-03-01T10:00,yes", "a,pay,2024-02-28,yes"]
    path = saved("log.csv", "\n".join(["who,what,time,label", *rows]))
    keys = {"group": "who", "column": "what"}
    assert held(path, **keys) == once("pay>0", "pay Send_bill>1")
    assert held(path, order="none", labels="none", **keys) == once("pay", "Send_bill pay")
    with pytest.raises(InputError, match=r"log\.csv:2: the time '2/3/24' cannot be put in order"):
        held(saved("log.csv", "case,event,time\n1,a,2/3/24\n1,b,3/3/24\n"))


def test_another_encoding_is_named_with_its_line(tmp_path):
    (path := tmp_path / "c.txt").write_bytes("ab\ncafé\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"c\.txt:2: this line is not UTF-8") as caught:
        held(path)
    assert written(path, **keys_of(*advised(caught.value))) == "#ab# / #café#"
    path.write_bytes("ab\ncafé\n".encode("utf-16"))
    with pytest.raises(InputError) as caught:
        held(path)
    assert written(path, **keys_of(*advised(caught.value))) == "#ab# / #café#"


def test_labels_that_differ_by_a_slip(saved):
    assert held(["a", "b", "ab"], labels=["Yes.", "no", "yes"]) == once("a>1", "b>0", "a b>1")
    with pytest.raises(InputError, match="'noun' and 'Noun' could be one name"):
        held(["a", "b", "ab"], labels=["Noun", "verb", "noun"])


def test_inflections_keep_their_tags_and_spaces(saved):
    text = "ir\tno vayas\tV;NEG;IMP\nver\tvi\tV;PST\n"
    problem = resolve(saved("c.tsv", text), format="inflections")
    assert problem.pairs[0] == ((tuple("ir"), tuple("no vayas"), ("V", "NEG", "IMP")), 1)
    assert list(lines_of(problem.corpus)) == text.splitlines()


def test_a_held_out_row_with_a_new_symbol_is_counted_and_stops_nothing():
    result = mdlang.evolve(
        TRAPS / "unseen_train.txt", held_out=TRAPS / "unseen_test.txt", candidates=1, workers=1
    )
    assert "read 150 lines as strings" in result.notes[0]
    assert any("no symbol 'f'; such rows (1) are left out" in note for note in result.notes)
    problem = resolve(
        ["a", "b"], labels=["x", "y"], held_out=["a", "c", "b"], held_out_labels=list("xxz")
    )
    assert (len(problem.held_out.examples), problem.held_out_unscorable) == (1, 2)
    assert resolve(["ab"], held_out=["c"]).held_out is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.txt", "ab\nc\nab\n"),
        ("c.txt", "a b\nc\na b\n"),
        ("c.txt", "ab\t?\nc\t?\nab\t?\n"),
        ("c.csv", "id,word,label\n1,ab,\n2,c,?\n3,ab,\n"),
        ("c.txt", "3 3\n? 2 a b\n-1 1 c\n? 2 a b\n"),
        ("c.jsonl", '{"string": "ab"}\n{"string": "c"}\n{"string": "ab"}\n'),
    ],
)
def test_the_words_of_a_file_need_no_labels(saved, name, text):
    alphabet = resolve(["a", "b"], labels=[0, 1]).corpus.alphabet
    words = Problem().open_words(saved(name, text), alphabet).words()
    assert [list(word.symbols) for word in words] == [["a", "b"], ["c"], ["a", "b"]]


def test_data_frames_and_arrays():
    pandas = pytest.importorskip("pandas", reason="needs the dev extra")
    frame = pandas.DataFrame({"word": ["b", "a", "b"], "gloss": ["x", "y", "z"]})
    assert held(frame.set_index("word")) == {"b": 2, "a": 1}
    assert held(["b", "a"], counts=frame.groupby("word").size()) == {"b": 2, "a": 1}
    assert held([[1, 2]], targets=np.array([[0.1, 0.2]], np.float32)) == once("1 2>0.1 0.2")
    with pytest.raises(InputError, match="item 2: <NA> is not"):
        held(["a", "b", "c"], labels=pandas.array([1, pandas.NA, 0]))
    with pytest.raises(InputError, match="item 2: NaT is not"):
        held(["a", "b", "c"], labels=["x", pandas.NaT, "y"])
    with pytest.raises(InputError, match="--column 1 or --column 2"):
        held(pandas.DataFrame([["ab", "c"]], columns=["word", "word"]))
    with pytest.raises(InputError, match="--format pairs"):
        held([("bad", "bat"), ("dog", "dok")])


def test_few_small_counts_that_tail_off_are_counts(saved):
    counts = [1] * 25 + [2] * 13 + [3] * 9 + [4] * 4 + [6]
    path = saved("few.txt", "".join(f"{'a' * n}b\t{times}\n" for n, times in enumerate(counts, 1)))
    assert [example.times for example in resolve(path).corpus.examples] == counts
