import sys
from itertools import accumulate
from pathlib import Path

import pytest
import soundness
from hypothesis import settings
from hypothesis import strategies as st

from mdlang import InputError, load, parse, verify
from mdlang.verifier.functions import search

EXAMPLES = Path(__file__).parents[1] / "examples"
FIVES = soundness.right_networks()["recognise_fives"]
AN_BN = soundness.right_networks()["an_bn"]
SUMS = parse("outputs numeric\ninput x\noutput y = x + prev(y)")


@pytest.fixture(autouse=True)
def fewer_inputs(monkeypatch):
    monkeypatch.setattr("mdlang.verifier.functions.search._DRAWN_INPUTS", 60)
    monkeypatch.setattr("mdlang.verifier.functions.search._SHORT_INPUTS", 40)


def test_a_pass_is_only_tested():
    verdict = verify(FIVES, against=lambda string: string.count("1") % 5 == 0)
    assert (verdict.verdict, verdict.proof, verdict.bound) == ("tested", None, 0)
    assert str(verdict).startswith("tested: no disagreement on")


def test_a_disagreement_is_shrunk():
    found = verify(FIVES, against=lambda s: s.count("1") in (0, 5, 10), bound=30).counterexample
    assert found.input == ("#", *"1" * 15)
    found = verify(SUMS, against=lambda xs: [min(y, 50) for y in accumulate(xs)]).counterexample
    assert (found.input, found.expected, found.got) == (("51",), 50, 51)


def test_answers_may_be_for_each_step_or_the_last():
    assert verify(SUMS, against=accumulate, inputs=st.floats(-9, 9)).verdict == "tested"
    assert verify(SUMS, against=sum, inputs=range(3)).verdict == "tested"
    assert verify(SUMS, against=max, inputs=[0, 1]).counterexample.input == ("1", "1")
    assert verify(SUMS, against=lambda _: None).verdict == "unknown"


def test_a_language_is_given_by_its_strings_or_its_next_symbols():
    def belongs(s):
        return s != "" and s == "a" * (len(s) // 2) + "b" * (len(s) // 2)

    def following(s):
        return "a" if not s else "ab" if "b" not in s else "#" if belongs(s) else "b"

    assert verify(AN_BN, against=belongs, bound=40).verdict == "tested"
    assert verify(AN_BN, against=following, bound=40).verdict == "tested"
    found = verify(AN_BN, against=lambda s: belongs(s) and len(s) < 4).counterexample
    assert found.input == tuple("#aabb")


def test_a_word_is_rewritten_late():
    devoicing, voiceless = load(EXAMPLES / "evolved/devoicing.mdl"), str.maketrans("bdgz", "ptks")
    assert (
        verify(devoicing, against=lambda w: w[:-1] + w[-1].translate(voiceless)).verdict == "tested"
    )
    assert verify(devoicing, against=lambda w: w).counterexample.input == ("b",)


def test_a_word_may_lose_and_gain_symbols():
    network = parse(
        'inputs words(lag = 0)\ninput start "#"\ninput a\ninput b\n'
        'output same "a" = a\noutput suffix "a s" = start\noutput none "∅" = b'
    )
    assert verify(network, against=lambda word: word.replace("b", "") + "as").verdict == "tested"
    assert verify(network, against=lambda word: word + "as").counterexample.input == ("b",)


def test_channels_and_expressions():
    def added(pairs):
        total = sum((x + y) << place for place, (x, y) in enumerate(pairs))
        return [total >> place & 1 for place in range(len(pairs))]

    assert verify(load(EXAMPLES / "addition.mdl"), against=added, bound=20).verdict == "tested"
    found = verify(load(EXAMPLES / "arithmetic.mdl"), against=lambda text: 0).counterexample
    assert found.input in (("1",), ("-1",))


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"against": lambda s: s[0] == "1"}, "on '' the function raised IndexError"),
        ({"against": lambda s: "maybe"}, "gave 'maybe'"),
        ({"against": bool, "prove": True}, "only be tested"),
        ({"against": "parity.toml"}, "must be a function"),
    ],
)
def test_slips_are_named(options, fault):
    with pytest.raises(InputError, match=fault):
        verify(FIVES, **options)


def test_a_function_has_no_deadline_of_its_own(monkeypatch):
    monkeypatch.setattr(search, "find", lambda *_, settings, random: sys.exit(settings.deadline))
    settings.register_profile("hurried", deadline=1)
    settings.load_profile("hurried")
    try:
        with pytest.raises(SystemExit) as ended:
            verify(FIVES, against=lambda string: string.count("1") % 5 == 0)
    finally:
        settings.load_profile("seeded")
    assert ended.value.code is None
