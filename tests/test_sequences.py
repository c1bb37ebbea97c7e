"""Numeric sequences: reading them, the code for their errors, and accuracy."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlang.corpus.formats.sequences import decoded, line_of, sequences_of
from mdlang.errors import InputError, Place
from mdlang.interface.numbers import read_steps

SUMS = "outputs numeric\ninput x\noutput y = x + prev(y)\n"


def written(tmp_path, *lines, name="data.jsonl"):
    path = tmp_path / name
    texts = (
        line if isinstance(line, str) else json.dumps({"input": line[0], "target": line[1]})
        for line in lines
    )
    path.write_text("\n".join(texts) + "\n", encoding="utf-8")
    return path


def read(path):
    def rows():
        for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
            try:
                if line:
                    yield Place(str(path), number), *decoded(line)
            except InputError as error:
                raise error.at(Place(str(path), number)) from None

    return sequences_of(rows(), None).corpus


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"input": [[1, 2]], "target": [1]}', "one input here is 2 numbers"),
        ('{"input": [1], "target": [[1, 2]]}', "one target here is 2 numbers"),
        ('{"input": ["1"], "target": [1]}', "one input here is a symbol"),
        ('{"input": [1], "target": [NaN]}', "NaN is not a number"),
        ('{"input": [1], "target": [1e999999999999999999999]}', "too many digits"),
        ('{"input": [1, 2], "target": [1]}', "the input has 2 steps, and the target 1"),
        ('{"input": [null], "target": [1]}', "cannot be null"),
        ('{"input": [true], "target": [1]}', "1 and 0 for true and false"),
        ('{"input": [[[1]]], "target": [1]}', "a step is a number"),
        ('{"input": [], "target": []}', "one or more steps"),
        ('{"input": [1]}', 'no "target"'),
        ('{"input": [1], "Input": [2], "target": [1]}', "given twice"),
        ('{"input": [1], "target": [1]', "not JSON"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, complaint):
    with pytest.raises(InputError, match=complaint) as caught:
        read(written(tmp_path, ([1], [2]), "", line))
    assert caught.value.place.line == 3


def test_one_class_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"jsonl:1: there is nothing to predict"):
        read(written(tmp_path, ([1, 2], ["a", "a"])))


def test_spellings_of_one_sequence_agree(tmp_path):
    untidy = '\ufeff { "Inputs": [[1.0], 2e0], "TARGET": 3, "id": 7 }\r'
    assert read(written(tmp_path, untidy)) == read(written(tmp_path, ([1, 2], [None, 3])))


def test_decimals_are_kept_to_the_files_last_place(tmp_path):
    alphabet = read(written(tmp_path, ([0.1, 2], [[0.25, None], [-1, 3]]))).alphabet
    assert alphabet.tokens == ("0.1", "2")
    assert (alphabet.decimals, alphabet.rows) == (2, ((25, None), (-100, 300)))
    noisy = read(written(tmp_path, ([1, 2], [0.1 + 0.2, 12.5]))).alphabet
    assert (noisy.decimals, noisy.rows) == (7, ((3_000_000,), (125_000_000,)))


NUMBERS = st.integers(-9, 9) | st.integers(-999, 999).map(lambda n: n / 100)
PAIRS = st.lists(NUMBERS, min_size=2, max_size=2)


@settings(max_examples=25)
@given(st.lists(st.tuples(PAIRS, PAIRS | st.none()), max_size=4), st.booleans())
def test_a_printed_corpus_reads_back(tmp_path_factory, steps, symbols):
    inputs, targets = map(list, zip(([0, 1], [1, None]), *steps, strict=True))
    folder = tmp_path_factory.mktemp("printed")
    corpus = read(written(folder, (list(map(str, inputs)) if symbols else inputs, targets)))
    assert read(written(folder, line_of(corpus.examples[0], corpus.alphabet))) == corpus


@pytest.mark.parametrize(
    "text",
    ["3,0 -1,2", "3, 0  -1, 2", "[[3, 0], [-1, 2]]", "3 0; \N{MINUS SIGN}1 2;", "(3,0) (-1,2)"],
)
def test_typed_steps(text):
    assert read_steps(text, 2) == [(3, 0), (-1, 2)]
    assert read_steps(text, 1) == [(3,), (0,), (-1,), (2,)]
