import gc
import json
import os
import signal
import sys
import threading
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
import soundness
from records import cases, needs_records
from typer.testing import CliRunner

from mdlang.cli import app, main
from mdlang.errors import InputError
from mdlang.language import from_json, load, parse
from mdlang.verifier import verify
from mdlang.verifier.referee import Referee

ROOT = Path(__file__).parents[1]
ADDER = ROOT / "examples" / "addition.mdl"
AN_BN = (ROOT / "tools" / "right_networks" / "an_bn.mdl").read_text()
# Right to n = 200: the count is clipped there.
CLIPPED = AN_BN.replace("step(count)", "step(count - 1000*over)") + "unit over = relu(count - 200)"
ONE_BIT = "task identity\ninput x\n"


def published(name, task):
    header = parse(f"task {task}\ninput x\noutput y").header
    return replace(from_json(cases()[name]), header=header)


def command(*arguments):
    return CliRunner().invoke(app, ["verify", *map(str, arguments)])


def test_the_adder_is_proved_with_its_worst_chance():
    verdict = verify(load(ADDER), prove=True)
    assert verdict.verdict == "proved"
    assert 0.9994 <= verdict.proof.worst.least_legal <= 0.99948106


@pytest.mark.parametrize("prove", [False, True])
def test_the_adder_is_refuted_at_a_tighter_tolerance(prove):
    found = verify(load(ADDER), tolerance=0.0005, prove=prove).counterexample
    assert found.shortest
    assert 0.0005 < min(found.got.values()) < 0.00052


def test_the_adder_is_checked_to_64_digits_in_a_few_states():
    verdict = verify(load(ADDER), bound=64)
    assert (verdict.verdict, verdict.bound, verdict.float64.parts_on) == ("checked", 64, None)
    assert verdict.states < 10


def test_equal_futures_merge_up_to_n_1000():
    verdict = verify(parse(AN_BN), bound=2001)
    assert (verdict.verdict, verdict.bound, verdict.float64.steps) == ("checked", 2001, 2001)
    assert verdict.states < 5000
    assert verdict.proof is None


@needs_records
@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("tacl_an_bn", 'counting(pattern = "a^n b^n")'),
        ("tacl_an_bn_cn", 'counting(pattern = "a^n b^n c^n")'),
        ("tacl_dyck_2", "dyck"),
        ("addition_floor", "addition"),
    ],
)
def test_published_networks_are_proved(name, task):
    assert verify(published(name, task), prove=True).verdict == "proved"


@needs_records
def test_the_published_dyck_1_network_fails_at_depth_298():
    found = verify(published("tacl_dyck_1", 'dyck(pairs = ["[]"])'), prove=True).counterexample
    assert found.input == ("#", *"[" * 298)
    assert found.shortest
    assert found.got["["] == pytest.approx(1 / 201)


@pytest.mark.parametrize("name", soundness.right_networks())
def test_right_networks_are_proved(name):
    assert verify(soundness.right_networks()[name], prove=True).verdict == "proved"


def test_a_proof_speaks_in_the_networks_names():
    account = str(verify(parse(AN_BN), prove=True))
    assert "after a^k: count = k" in account
    assert "after b^k: count = n - k" in account


def test_wrong_only_past_200():
    assert verify(parse(CLIPPED), bound=100).verdict == "checked"
    found = verify(parse(CLIPPED), prove=True).counterexample
    assert found.input == ("#", *"a" * 201)
    assert (found.expected["b"], found.got["b"]) == (0.3, 0)


def test_a_fault_beyond_all_samples_is_solved_for():
    verdict = verify(parse(CLIPPED.replace("- 200", "- 1000000000")), prove=True)
    assert (verdict.counterexample.length, verdict.counterexample.input) == (1_001_001_003, ())
    assert "# a^1001001002\n" in str(verdict)


def test_a_fault_at_one_count_is_found_from_the_solvers_model():
    text = AN_BN.replace("step(count)", "step(count - 9000*spike)")
    text += "unit spike = relu(1 - away)\nunit away = abs(count - 1500)"
    assert verify(parse(text), prove=True).counterexample.input == ("#", *"a" * 1500)


def test_an_irrational_constant_cancels():
    text = (
        AN_BN.replace("relu(", "relu(leak - copy + ") + "unit leak = sigmoid(1)\nunit copy = leak"
    )
    assert verify(parse(text), prove=True).verdict == "proved"


def test_a_users_automaton_is_proved():
    network = parse("""
        input start "#"
        input zero "0"
        input one "1"
        unit ones = prev(ones) + one
        unit odd = mod2(ones)
        output end "#" = 1 - odd
        output next_zero "0" = 1
        output next_one "1" = 1
    """)
    assert verify(network, ROOT / "examples" / "parity.toml", prove=True).verdict == "proved"


def test_softmax_outputs_are_proved():
    text = """
        task counting(pattern = "a^n b^n")
        outputs softmax
        input start "#"
        input a
        input b
        unit count = a - b + prev(count)
        unit more = step(count)
        output end "#" = 20*b - 20*more
        output next_a "a" = 20*start + 20*a
        output next_b "b" = 19*more
    """
    assert verify(parse(text), prove=True).verdict == "proved"


def test_the_tolerance_itself_is_allowed_to_illegal_symbols():
    assert verify(parse(ONE_BIT + "output y = x + 1/200"), prove=True).verdict == "proved"
    assert verify(parse(ONE_BIT + "output y = x + 1/199"), prove=True).verdict == "refuted"


def test_a_fault_too_small_for_floats_is_named_rightly():
    found = verify(parse(ONE_BIT + "unit s = sigmoid(-60)\noutput y = x + s + 1/200"))
    assert found.counterexample.fault == "illegal symbols get just over the tolerance of 0.005"


def test_a_certified_bound_does_not_underflow_to_0():
    proof = verify(parse(ONE_BIT + "output y = x + 1e-350"), prove=True).proof
    assert 0 < proof.worst.most_illegal < 1e-200


def test_the_gap_is_one_that_an_input_has():
    # The box round the values of `mark` holds others, at which `between` would be 1.
    network = parse("""
        task automaton(transitions = [["s", "a", "s"], ["s", "b", "s"]], accept = ["s"])
        input start "#"
        input a
        input b
        unit mark = 1/1000*start + 1/1000*a + 3/1000*b
        unit low = step(prev(mark) - 15/10000)
        unit high = step(prev(mark) - 25/10000)
        unit between = relu(low - high)
        output end "#" = 1 + 5*between
        output next_a "a" = 1
        output next_b "b" = 1
    """)
    assert verify(network, prove=True).gap < 1e-12


@pytest.mark.parametrize(
    "units",
    [
        "unit none = relu(-a)\nunit odd = 1e-320*prev(none) + prev(count)",
        "unit far = 1e20*count\nunit odd = 1e-300*prev(count) + prev(far)",
        "unit u0 = 1/3\nunit odd = u40\n"
        + "".join(f"unit v{n} = u{n}\nunit u{n + 1} = prod(u{n}, v{n})\n" for n in range(40)),
    ],
    ids=["tiny weight", "huge ratio", "constant of 2^40 digits"],
)
def test_extreme_numbers_do_not_stop_a_proof(units):
    text = AN_BN.replace("step(count)", "step(count - below)") + "unit below = step(-1 - odd)\n"
    assert verify(parse(text + units), prove=True).verdict == "proved"


def test_a_proof_covers_a_bound_of_any_size():
    verdict = verify(load(ADDER), bound=10**20)
    assert (verdict.verdict, verdict.bound) == ("checked", 10**20)


def test_a_unit_is_told_from_a_counter_of_the_same_name():
    account = str(verify(parse(AN_BN.replace("count)", "n)").replace("count ", "n ")), prove=True))
    assert "after b^k: unit n = n - k" in account


def test_a_crash_is_not_taken_for_a_refutation(monkeypatch):
    monkeypatch.setattr("mdlang.verifier.verify", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["mdlang", "verify", str(ADDER)])
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 70


def test_what_balls_cannot_decide_is_unknown():
    text = "unit p = sigmoid(1)\nunit q = sigmoid(-1)\nunit z = step(p + q - 1)\noutput y = x + z"
    verdict = verify(parse(ONE_BIT + text), bound=3)
    assert (verdict.verdict, verdict.bound) == ("unknown", 0)


def test_float64_parting_is_told_apart_from_the_verdict():
    text = "unit t = 1/10\nunit z = step(3*t - 3/10)\noutput y = x + z"
    verdict = verify(parse(ONE_BIT + text), prove=True)
    assert (verdict.verdict, verdict.float64.parts_on) == ("proved", ("0",))
    assert "in plain float64" in str(verdict)


def test_arithmetic_is_checked_on_every_expression():
    text = (ROOT / "examples" / "arithmetic.mdl").read_text()
    assert verify(parse(text), bound=6).verdict == "checked"
    found = verify(parse(text.replace("2*taken", "taken")), bound=9).counterexample
    assert found.input[2] == "-"
    assert len(found.input) == 5
    assert found.got != found.expected


def test_arithmetic_with_one_way_of_branching_is_proved():
    assert (
        verify(load(ROOT / "examples" / "evolved" / "arithmetic_left.mdl"), prove=True).verdict
        == "proved"
    )


@pytest.mark.parametrize("seed", [0, 1, 4, 15])
def test_planted_faults_are_refuted(seed):
    network = soundness.planted(seed)
    verdict = Referee(soundness.problem_of(network).task).prove(network, 100_000)
    assert verdict.counterexample.length > 300
    if verdict.counterexample.length < 1000:
        assert soundness.contradiction(network, verdict, seed) is None


def test_a_verdict_names_its_task_and_a_missing_one_is_refused():
    assert verify(load(ADDER), bound=2).task == "the network's own, addition"
    assert (
        "addition.toml, addition" in verify(load(ADDER), ADDER.with_suffix(".toml"), bound=2).task
    )
    with pytest.raises(InputError, match=r"nosuch\.txt: there is no such task file"):
        verify(load(ADDER), "nosuch.txt", prove=True)


def test_arithmetic_that_is_wrong_only_when_deeply_nested_is_refuted():
    network = load(ROOT / "examples" / "evolved" / "arithmetic.mdl")
    found = verify(network, prove=True).counterexample
    assert len(found.input) > 9
    assert found.expected != found.got


def test_running_out_of_time_claims_only_what_was_covered():
    verdict = verify(load(ROOT / "examples" / "arithmetic.mdl"), bound=200, seconds=0.2)
    assert (verdict.verdict, verdict.reason) == ("unknown", "time ran out")
    assert verdict.bound < 200


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_gets_through_and_leaves_no_solver():
    me, done = psutil.Process(), threading.Event()

    def solvers():
        return [child for child in me.children() if child.name() == "z3"]

    def interrupt():
        while not done.wait(0.005):
            if solvers():
                done.wait(0.02)
                return os.kill(os.getpid(), signal.SIGINT)
        return None

    gc.disable()  # hypothesis hooks the collector, and Python drops an interrupt inside a hook
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            verify(soundness.right_networks()["an_bn_leak"], prove=True)
    finally:
        done.set()
        gc.enable()
    assert not solvers()


@pytest.mark.parametrize(
    "options", [{"bound": 0}, {"tolerance": 1}, {"tolerance": float("nan")}, {"seconds": 0}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        verify(load(ADDER), **options)


def test_a_task_is_needed():
    with pytest.raises(InputError, match="no task"):
        verify(parse("input x\noutput y = x"))


def test_json_and_exit_status():
    proved = command(ADDER, "--prove", "--json")
    assert (proved.exit_code, json.loads(proved.stdout)["verdict"]) == (0, "proved")
    refuted = command(ADDER, "--tolerance", 0.0005, "--json")
    assert refuted.exit_code == 1
    assert {"input", "expected", "got"} <= json.loads(refuted.stdout)["counterexample"].keys()
    assert command(ROOT / "examples" / "arithmetic.mdl", "--prove", "--time", 0.1).exit_code == 3


def test_no_verdict_on_a_mutant_is_contradicted():
    verdicts = set()
    for seed in range(130):
        network = soundness.mutant(seed)
        verdict = verify(network, soundness.problem_of(network), prove=True, seconds=1)
        assert soundness.contradiction(network, verdict, seed) is None, seed
        verdicts.add(verdict.verdict)
    assert {"proved", "refuted"} <= verdicts
