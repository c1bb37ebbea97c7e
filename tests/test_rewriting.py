"""Transducers: aligning words with their results, choosing a lag, and proposing rules."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlang
from mdlang.config.reader import resolve
from mdlang.corpus.writing import lines_of
from mdlang.errors import InputError
from mdlang.exports.python import to_python
from mdlang.interface.words import pieces, symbols_of
from mdlang.runs.planning import plan_for
from mdlang.scoring.running import Runner
from mdlang.search.programs.proposer import propose
from mdlang.search.proposals import Round

STORED = Path(__file__).parent / "stored" / "format-2"
RNG = random.Random(1)
WORDS = sorted(
    {
        "".join(RNG.choice("ptkbdgsn") + RNG.choice("aiu") for _ in range(RNG.randint(1, 3)))
        + RNG.choice(["", *"ptkbdgsn"])
        for _ in range(250)
    }
)


def devoiced(word):
    return word[:-1] + word[-1].translate(str.maketrans("bdg", "ptk"))


def pairs_of(tmp_path, rule, *more):
    path = tmp_path / "pairs.txt"
    path.write_text("\n".join([*(f"{word}\t{rule(word)}" for word in WORDS), *more]))
    return path


@given(st.text("abc", min_size=1, max_size=6), st.text("abc", max_size=6))
def test_the_pieces_spell_the_result(word, result):
    found = pieces(word, result)
    assert (len(found), "".join(symbols_of(found))) == (len(word) + 1, result)


def test_what_is_added_at_the_end_is_a_piece_of_its_own():
    assert pieces("bus", "buses") == ["b", "u", "s", "e s"]
    assert pieces("lupa", "lup") == ["l", "u", "p", "∅", "∅"]


@pytest.mark.parametrize(
    ("rule", "lag"),
    [
        (devoiced, 1),
        (lambda word: word + ("is" if word[-1] == "s" else "s"), 0),
        (lambda word: re.sub("[aiu]$", "", word), 1),
        (lambda word: re.sub("(?<=[aiu])t(?=i)", "s", word), 1),
    ],
    ids=["devoicing", "plural", "apocope", "assibilation"],
)
def test_a_rule_gets_its_lag_and_a_network_that_stands_alone(tmp_path, rule, lag):
    path = pairs_of(tmp_path, rule)
    problem = resolve(path, code="compact", lag="auto")
    assert problem.corpus.alphabet.lag == lag
    assert list(lines_of(problem.corpus)) == path.read_text().split("\n")
    plan = plan_for(problem, 1)
    *_, found = propose(plan, Round(0, random.Random(1), None, None))
    network = mdlang.parse(str(found))
    score = mdlang.score(network, path)
    assert (score.data_bits, score.sequence_accuracy) == (0, 1)
    for word in ("dabatigud", "gasas", "tatina"):
        assert Runner(network).predict(word).word == rule(word)


@pytest.mark.parametrize(
    "rule",
    [
        lambda word: re.sub("(?<=a)t", "d", word),
        lambda word: "".join("xy"[word[: end + 1].count("a") % 2] for end in range(len(word))),
        lambda word: word[1:] + "#",
    ],
    ids=["left context", "parity", "prediction"],
)
def test_no_lag_is_taken_where_none_is_due(tmp_path, rule):
    assert resolve(pairs_of(tmp_path, rule)).corpus.alphabet.feed == "symbols"


def test_a_stated_prior_or_lag_is_kept_to(tmp_path):
    path = pairs_of(tmp_path, devoiced)
    stated = {"code": "paper"}, {"lag": 0}, {"lag": 2}, {"code": "paper", "lag": "auto"}
    assert [resolve(path, **keys).corpus.alphabet.lag for keys in stated] == [0, 0, 2, 1]


def test_one_result_of_another_length_is_a_slip(tmp_path):
    path = pairs_of(tmp_path, devoiced, "bada\tbad")
    with pytest.raises(InputError, match=rf"pairs.txt:{len(WORDS) + 1}: the input has 4 symbols"):
        resolve(path).check_files()
    assert "∅" in resolve(path, resize=True).corpus.alphabet.outputs


def test_a_stored_transducer_opens_and_exports_with_its_lag():
    network, module = mdlang.load(STORED / "lagging.mdl"), {}
    assert Runner(network).predict("dadad").word == "dadat"
    exec(to_python(network), module)
    assert [max(said, key=said.get) for said in module["run"]("dad")][1:] == list("dat")
