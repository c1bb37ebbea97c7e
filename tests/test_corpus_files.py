"""Corpus files, in the forms that people keep them."""

import tracemalloc
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlang
from mdlang import limits
from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.problem import Problem
from mdlang.config.reader import load_task, resolve
from mdlang.corpus.data import merged
from mdlang.corpus.readers import lines
from mdlang.corpus.writing import lines_of
from mdlang.errors import InputError
from mdlang.language import parse

EXAMPLES = Path(__file__).parents[1] / "examples"
AB = parse(
    'input s "#"\ninput a\ninput b\noutput e "#"\noutput next_a "a"\noutput next_b "b"',
)


@pytest.fixture
def problem_of(tmp_path):
    def make(text, task=None, **keys):
        (tmp_path / "c.txt").write_bytes(text.encode())
        return Problem(task, CorpusSettings(file="c.txt", **keys), folder=tmp_path)

    return make


@pytest.mark.parametrize("network", [None, AB])
@pytest.mark.parametrize(
    "text",
    [
        "ab\nab\naabb\n",
        "#ab#\n#aabb#\n#ab#",
        "\ufeffab\r\nab \r\n\r\n  aabb\r\n",
        "ab\rab\raabb\r",
        "a b\na  b\na a b b\n",
        "# a b #\n#a b#\na\xa0a b b #\n",
        "ab\t2\naabb\t1\n",
        "ab\t2\naabb\n",
        "a b\t2\na a b b\t1\n",
        "# my strings\nab\nab\naabb\n",
        "word,count\nab,2\naabb,1\n",
        "Word\tFreq\nab\t2.0\naabb\t1\n",
        "word count\nab   2\naabb 1\n",
        "ab 2\naabb 1\n",
        "ab,2\naabb,1\n",
        "ab\xa02\naabb\u30001\n",
        "ab २\naabb १\n",
        "ab\t٢\naabb\t\uff11\n",
        "ab; 2\naabb; 1\n",
        "      2 #ab#\n      1 #aabb#\n",
    ],
)
def test_every_form_gives_the_same_corpus(problem_of, text, network):
    corpus = resolve(problem_of(text), network).corpus
    assert corpus.alphabet.tokens == ("#", "a", "b")
    assert corpus.examples == (((0, 1, 2), (1, 2, 0), 2), ((0, 1, 1, 2, 2), (1, 1, 2, 2, 0), 1))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_symbol_is_a_character_with_its_marks(problem_of, form):
    text = unicodedata.normalize(form, "bɛ\u0303\né한\n")
    assert problem_of(text).corpus.alphabet.tokens == ("#", "b", "é", "ɛ\u0303", "한")


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        ("the dog\nC# x\nx C#", {}, ["# the dog #", "# C# x #", "# x C# #"]),
        ("0 1\n0 0 1 1\n", {}, ["#01#", "#0011#"]),
        ("0 1 1\n1 1 0\n", {}, ["#011#", "#110#"]),
        ("01\t2\n0011\t1\n", {}, ["#01#", "#01#", "#0011#"]),
        ("#01#0\n10", {"stream": True}, ["#01#0", "#10"]),
        ("a#b\n##\n", {}, ["#a#b#", "##"]),
        ("ab\n\nb\n", {"blank_lines": "empty"}, ["#ab#", "##", "#b#"]),
        ("ice cream\ntea", {"split": "characters"}, ["#ice cream#", "#tea#"]),
        ("k a 2\n", {"counts": "last"}, ["#ka#", "#ka#"]),
        ("abb\txyy\nba\t_x\n", {}, ["abb\txyy", "ba\t_x"]),
        ("abba\t1\nab\t0\n", {}, ["abba\t___1", "ab\t_0"]),
        ("the dog\tD N\nthe\tD", {}, ["the dog\tD N", "the\tD"]),
        ("a a b\tyes\na b\tno", {}, ["a a b\t_ _ yes", "a b\t_ no"]),
        ("ta\t10\nkat\t100", {"counts": "none"}, ["ta\t10", "kat\t100"]),
        ("a,b\naa,bb", {"split": "characters"}, ["#a,b#", "#aa,bb#"]),
        ("110 100 001\n10,10,01\n", {}, ["110 100 001", "10 10 01"]),
        ("0110\t0011\n", {}, ["0110 0011"]),
        ("(1 - two) = -1\n3 = 3", {}, ["( 1 - 2 ) = -1", "3 = 3"]),
        ("(one plus two)", {"format": "arithmetic"}, ["( 1 + 2 ) = 3"]),
    ],
)
def test_other_layouts(problem_of, text, keys, expected):
    assert list(lines_of(problem_of(text, **keys).corpus)) == expected


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("aabb\nab\na b\n", 3, "--split tokens"),
        ("k a t 12\nd o g 3\n", 1, "--counts last"),
        ("cat\t3\ndog\t0\n", 1, "counts or labels"),
        ("ta\t10\nkat\t100\ntaka\t1000\n", 1, "counts or targets"),
        ("ab" * 12 + "\t" + "10" * 12, 1, "counts or targets"),
        ("NV 1\nNNV 0\nNNVV 1\n", 1, "--format labelled"),
        ("cat\tN\nrun\tV\nbig\tADJ\n", 3, "could be one label"),
        ("aabb\tnoun\nabb\tverb\n", 2, "--format labelled"),
        ("cat;3;\ndog;2;\n", 1, "';' is in every line"),
        ("abba,xyyx\nab,xy\n", 1, "',' is in every line"),
        ("cat\t1 234\ndog\t2\n", 1, "but not this\n  cat→1 234"),
        ("12\t3\n40\t5\n", 1, "either column"),
        ("Wort\tAnzahl\ncat\t3\ndog\t5\n", None, "--counts Anzahl"),
        ("cat\t3\ndog\t1.5\ncow\t2\n", 2, "count"),
        ("cat\t3.0\ndog\t1.0\n", 1, "--counts last"),
        ("cat\t3E+00\ndog\t1E+01\n", 1, "--counts last"),
        ("cat,0.3\ndog,0.7\n", 1, "--counts last"),
        ("```\nab\n```\n", 1, "Markdown"),
        ("ab\txy\nabb\txy\n", 2, "3 symbols, and the target 2"),
        ("110 100 001\n110 100 011\n110 100\n", 3, "for each of: x y sum"),
        ("ab\na\u200bb\n", 2, "U.200B"),
        ("a\0b\0\n", 1, "U.0000"),
        ('[task]\nname = "dyck"', 1, "looks like a task file"),
        ("\n\n", None, "empty"),
    ],
)
def test_what_is_faulty_or_ambiguous_is_refused(problem_of, text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        assert problem_of(text).corpus
    assert caught.value.place.line == line


def test_a_symbol_that_the_network_lacks_is_named_with_its_line(problem_of, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", 7)
    with pytest.raises(InputError, match=r"c\.txt:12: .* no symbol 'c'"):
        assert resolve(problem_of("ab\n" * 10 + "\nacb\n"), AB).corpus


def test_a_corpus_need_not_use_all_of_a_networks_symbols(problem_of):
    assert resolve(problem_of("bb\n"), AB).corpus.examples == (((0, 2, 2), (2, 2, 0), 1),)


def test_notes_say_what_was_applied(problem_of):
    skipped, kept = (problem_of("ab\n\nb\n", blank_lines=way).notes for way in ("skip", "empty"))
    assert "2 lines as strings, a symbol to a character" in skipped[0]
    assert "blank lines skipped: 1" in skipped[1]
    assert "read as the empty string: 1" in kept[1]
    assert "--stream" in problem_of("#01#0\n").notes[1]


def test_notes_name_the_targets_and_what_is_left_out(problem_of):
    assert problem_of("aab\txyz\nab\tzy\n").notes[0].endswith("a b, and the targets x y z")
    assert problem_of("ab 2\nba 0\n", counts="last").notes[1].endswith("count is 0: 1")


def test_a_number_that_is_a_known_symbol_is_not_taken_for_a_count(problem_of):
    tones = parse(
        'input s "#"\ninput ma\ninput t "3"\noutput e "#"\noutput m "ma"\noutput u "3"',
    )
    with pytest.raises(InputError, match="counts or symbols"):
        assert resolve(problem_of("ma 3\n"), tones).corpus
    assert resolve(problem_of("ma\t3\n"), tones).corpus.examples[0].times == 3


def test_a_fault_in_the_held_out_file_is_met_before_a_search(problem_of, tmp_path):
    (tmp_path / "test.txt").write_text("ab\t1\nba\t1.5.5\n")
    with pytest.raises(InputError, match=r"test\.txt:2: .* count"):
        mdlang.evolve(problem_of("ab\n", held_out="test.txt"), candidates=1)


def test_a_line_that_the_task_cannot_produce_is_kept_and_named(problem_of):
    problem = problem_of("ab\naab\nba\naab\n", tasks.Counting("a^n b^n"))
    assert problem.corpus.steps == 14
    assert "c.txt:2: the task cannot produce this line; such lines (3)" in problem.notes[1]


def test_a_held_out_file_is_read_in_the_training_alphabet(problem_of, tmp_path):
    (tmp_path / "test.txt").write_text("b\n")
    assert problem_of("ab\n", held_out="test.txt").held_out.examples == (((0, 2), (2, 0), 1),)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.name)
def test_a_printed_corpus_reads_back(problem_of, path, noise):
    problem = load_task(path).with_corpus(noise=noise, size=100)
    text, whole = "\n".join(lines_of(problem.corpus)), merged([problem.corpus])
    again = problem_of(text, problem.task_settings).corpus
    if noise and not problem.task:  # the alphabet is the data's own, which noise changes
        assert sorted(lines_of(again)) == sorted(lines_of(whole))
        return
    assert again == whole
    bare = problem_of(text, stream=getattr(problem.task, "stream", False)).corpus
    assert (bare.alphabet.tokens, bare.examples) == (whole.alphabet.tokens, whole.examples)


def test_memory_follows_distinct_lines_and_not_the_file(problem_of, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_CHARACTERS", 5_000)
    problem = problem_of(("a" * 49 + "\n" + "b" * 49 + "\n") * 20_000)
    tracemalloc.start()
    examples = problem.corpus.examples
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [example.times for example in examples] == [20_000, 20_000]
    assert peak < 1_000_000


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", '"ab","2"\n,\n"a,b",1,\n'),
        ("c.CSV", "ab;2\na,b;1\n"),
        ("c.tsv", '"ab"\t"2"\na,b\t1\t\n'),
    ],
)
def test_a_spreadsheet_is_read_as_its_cells(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(lines_of(load_task(tmp_path / name).corpus)) == ["#ab#", "#ab#", "#a,b#"]


@given(
    text=st.text('ab01#_ \t\n\n,;="()-\u0301', max_size=24),
    name=st.sampled_from(["c.txt", "c.csv"]),
    task=st.sampled_from([None, None, tasks.Addition(), tasks.Exactly(1)]),
    form=st.sampled_from([None, None, "strings", "pairs", "bits", "arithmetic"]),
    counts=st.sampled_from([None, None, "first", "last"]),
)
def test_any_text_is_read_or_cleanly_refused(tmp_path, text, name, task, form, counts):
    (tmp_path / name).write_text(text)
    keys = CorpusSettings(file=name, format=form, counts=counts)
    problem = Problem(task, keys, folder=tmp_path)
    try:
        corpus = problem.corpus
    except InputError as error:
        assert error.place.file.endswith(name)
    else:
        assert problem.notes
        assert all(0 < len(e.tokens) == len(e.targets) for e in corpus.examples)


def test_only_distinct_lines_count_against_memory(problem_of, monkeypatch):
    monkeypatch.setattr(limits, "HELD_CHARACTERS", 6)
    assert problem_of("ab\naabb\n" * 50).corpus.steps == 400
    too_large = problem_of("ab\naabb\nba\n")
    with pytest.raises(InputError, match="characters in distinct lines"):
        too_large.corpus  # noqa: B018
    assert sum(part.steps for part in too_large.batches()) == 11


@pytest.mark.parametrize("mark", ",;|")
def test_a_line_that_names_the_separator_is_no_word(tmp_path, mark):
    (tmp_path / "c.csv").write_text(f"sep={mark}\nab{mark}2\nba{mark}1\n")
    assert list(lines_of(load_task(tmp_path / "c.csv").corpus)) == ["#ab#", "#ab#", "#ba#"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.tsv", "ab,xy\nba,yx\n", "c.tsv:1: the name ends in .tsv"),
        ("c.csv", "ab,2\nba,3\nTotal,5\n\n", "c.csv:3: this line is the total"),
    ],
)
def test_what_a_spreadsheet_leaves_is_not_taken_for_data(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_task(tmp_path / name).corpus  # noqa: B018


def test_total_can_be_a_word(problem_of):
    assert problem_of("ab\t2\ntotal\t3\n").corpus.steps == 2 * 3 + 3 * 6
