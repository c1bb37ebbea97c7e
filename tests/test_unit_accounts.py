import math

import pytest

from mdlang.config.reader import resolve
from mdlang.explanation import explain, simplify
from mdlang.explanation.simplifying import simplified
from mdlang.explanation.words.wording import Wording
from mdlang.language import parse
from mdlang.parts import expanded

# Consonants and vowels alternate, and h1 keeps back and front vowels apart.
HARMONY = parse("""
outputs softmax
input start "#"
input a
input o
input e
input y
input k
input t
output end "#" = 3*h2 - 4*start - 2
output next_a "a" = 2*h1 - 3*h2
output next_o "o" = 2*h1 - 3*h2
output next_e "e" = -2*h1 - 3*h2
output next_y "y" = -2*h1 - 3*h2
output next_k "k" = 3*h2 - 1
output next_t "t" = 3*h2 - 1
unit h1 = tanh(3*a + 3*o - 3*e - 3*y + 2*prev(h1))
unit h2 = a + o + e + y
""")


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    words = tmp_path_factory.mktemp("words") / "words.txt"
    words.write_text("kato\ntokata\nkety\ntyteke\nkota\nteky\n")
    return explain(HARMONY, words)


def test_harmony_reads_as_harmony(found):
    unit = next(unit for unit in found.units if unit.name == "harmony")
    assert "Vowel harmony: a word tends to keep to a and o, or else to e and y" in found.answer
    up, down = set(unit.raised_by), set(unit.lowered_by)
    assert sorted(map(sorted, (up, down))) == [["a", "o"], ["e", "y"]]
    assert (set(unit.favours), set(unit.forbids), unit.memory) == (up, down, 10)
    assert unit.bits_saved == pytest.approx(6 * unit.bits_saved_a_word)
    assert 0.5 < unit.bits_saved_a_word < 2  # a bit for each vowel but the first, at most
    assert sum(x != y for x, y in zip(unit.pair.good, unit.pair.bad, strict=True)) == 1
    assert unit.pair.bad_bits - unit.pair.good_bits > 3.9 / math.log(2)
    assert abs(unit.pair.gap_without) < 0.5


def test_a_unit_without_memory_and_the_names_that_simplify_takes(found):
    unit = next(unit for unit in found.units if unit.name == "after_k_t")
    assert unit.memory == 0
    assert unit.summary.startswith("After k or t, expect any vowel rather than k, t or the end")
    assert {unit.name for unit in simplify(HARMONY).units[-2:]} == {"harmony", "after_k_t"}


def test_a_natural_class_is_named_by_its_fewest_features():
    features = {"+syllabic": "aoey", "+back": "aoyk", "+round": "oy", "-back": "et"}
    wording = Wording("#aoeykt", features, "katoke")
    assert wording.listed([*"aoy#"], "the end") == "a, o or y [+syllabic, +back] or the end"
    assert wording.listed(["a", "y"], "") == "a or y"


def test_a_clock_is_told_by_its_places_and_is_no_harmony():
    inputs = "".join(f"input {symbol}\n" for symbol in "aeokt")
    outputs = "".join(f'output next_{s} "{s}" = {3 if s in "kt" else -3}*h1\n' for s in "aeokt")
    clock = 'output end "#" = 3*h1 - 1\nunit h1 = start - prev(h1)'
    (unit,) = explain(parse(f'outputs softmax\ninput start "#"\n{inputs}{outputs}{clock}')).units
    assert (unit.name, unit.is_harmony, unit.raised_by) == ("odd_places", False, ())
    assert "at sounds 1, 3, 5 and so on, expect k" in unit.summary


def test_a_state_that_comes_at_fixed_places_is_no_clock(tmp_path):
    (tmp_path / "log.txt").write_text("abcbcdf\nadf\nabcef\naef\nadf\naef\nadf\n")
    machine = """symbols a b c d e f
        machine m
        state first
          a -> waiting
        state waiting
          b -> asked
          d e -> done
        state asked
          c -> waiting
        state done
          f -> over
        state over
          end"""
    network, problem = expanded(parse(machine)), resolve(tmp_path / "log.txt")
    assert explain(network, problem).units == ()  # its automaton says it all
    units = simplified(network, problem, None, 20_000).units
    assert [unit.name for unit in units if "acts" in unit.lines] == ["first"]
    assert not any("sound" in unit.summary or "word" in unit.summary for unit in units)


def test_the_events_of_a_log_are_not_sounds(tmp_path):
    traces = enumerate(["kato", "tokata", "kety", "tyteke", "kota", "teky"])
    rows = (f"{case},{event}\n" for case, trace in traces for event in trace)
    (tmp_path / "log.csv").write_text("case,activity\n" + "".join(rows))
    text = str(explain(HARMONY, tmp_path / "log.csv"))
    assert "Agreement: a sequence" in text
    assert not any(word in text for word in ("sound", "word", "owel"))
