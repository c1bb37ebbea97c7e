"""`--until-proved`: the built start, the demands in native code, and whole runs."""

import json
import random
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise

import pytest
from test_verify import CLIPPED
from typer.testing import CliRunner

import mdlang
from mdlang.building.lean import lean_network
from mdlang.cli import app
from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.network import NetworkSettings
from mdlang.config.problem import Problem
from mdlang.errors import InputError
from mdlang.network import Code, Weight
from mdlang.runs.planning import plan_for
from mdlang.search.annealing import Phase
from mdlang.search.genes import to_genes
from mdlang.search.state import Entrant, Epoch, Findings, Found, Island
from mdlang.search.steering.demands import SteeredContext
from mdlang.search.steering.island import Steered
from mdlang.search.steering.judged import LONGEST_INPUT, DemandTree, can_demand
from mdlang.specs.task import Task
from mdlang.verifier.claim import Claim
from mdlang.verifier.referee import Referee

REGEX = '[task]\nname = "regex"\npattern = "(aab)*"\n[corpus]\nsize = 30\n'


def faults_by_the_verifier(network, task, tree):
    claim = Claim(network, task, Fraction(str(task.tolerance)))
    states, faults = {-1: claim.evaluator.start}, 0
    for node, (parent, step) in enumerate(zip(tree.parents, tree.steps, strict=True)):
        values = claim.evaluator.step(states[parent], claim.vectors[tree.tokens[node]])
        states[node] = claim.evaluator.state(values)
        faults += bool(step) and not claim.judge(values, step.expected).right
    return faults


@pytest.mark.parametrize(
    ("settings", "outputs"),
    [
        (tasks.Regex("(ab)*c"), "normalised"),
        (tasks.Regex("(ab)*c"), "softmax"),
        (tasks.Regex("(ab)*c", recognise=True), "binary"),
        (tasks.Arithmetic((1, 2), "left"), "numeric"),
    ],
)
def test_the_scorer_finds_the_faults_that_the_verifier_does(settings, outputs):
    network_settings = NetworkSettings("compact", outputs=outputs)
    problem = Problem(settings, CorpusSettings(size=5), network_settings, open_network=False)
    plan, rng = plan_for(problem, 1, "proved"), random.Random(1)
    island = Steered(plan, Epoch(0, 0, 1, Island(method="steered")), rng)
    right, tree = plan.network(plan.steering.built), DemandTree(plan.tree, problem.task)
    context, counts, floored = plan.kept(SteeredContext, 0), [], []
    for place in [None, *rng.sample(range(len(right.edges)), 5)]:
        edges = [
            replace(edge, weight=Weight(-1, 3, 8)) if number == place else edge
            for number, edge in enumerate(right.edges)
        ]
        network = replace(right, edges=tuple(edges))
        whole = Phase(0, 1.0, 1.0, 1.5, context.blocks.count)  # all targets are floored alike
        next(island._cool(context.row(to_genes(network, plan.tree.alphabet)), whole, 0))
        counts.append(faults_by_the_verifier(network, problem.task, tree))
        floored.append(float(context.work["scorer"]["program"]["floored"]))
    assert [each - floored[0] for each in floored] == counts
    assert counts[0] == 0 and any(counts)


def test_a_proof_says_where_float64_loses_a_stack():
    problem = Problem(tasks.Dyck())
    network = lean_network(problem.task, Code.named("compact"), "normalised")
    verdict = mdlang.verify(network, problem, prove=True)
    assert verdict.verdict == "proved" and len(verdict.float64.parts_on) > 52


def test_a_deep_stack_is_no_demand():
    task = tasks.Dyck().build()
    opening = task.alphabet.token_of["("]
    assert can_demand(task, [0, *[opening] * 10]) and not can_demand(task, [0, *[opening] * 60])


def test_a_counterexample_too_long_to_demand_is_never_followed(monkeypatch):
    late = mdlang.verify(mdlang.parse(CLIPPED.replace("- 200", "- 50000")), prove=True)
    assert len(late.counterexample.input) > 10 * LONGEST_INPUT
    task, settings = tasks.Counting("a^n b^n"), NetworkSettings("compact")
    problem = Problem(task, CorpusSettings(size=5), settings, open_network=False)
    plan = plan_for(problem, 1, "proved")
    island = Steered(plan, Epoch(0, 0, 1, Island(method="steered")), random.Random(1))
    follow = Task.follow

    def follow_if_short(task, tokens):
        assert len(tokens) <= LONGEST_INPUT
        return follow(task, tokens)

    monkeypatch.setattr(Task, "follow", follow_if_short)
    monkeypatch.setattr(Referee, "prove", lambda *_: late)
    list(island.run(1))
    island.leave(set())
    assert island.findings.leader.right_for == late.counterexample.length - 1
    assert island.findings.dead_ends and not island.findings.counterexamples


def test_a_proof_leads_and_then_the_network_that_is_right_for_longest():
    short, long = Found(10, 0.0, ()), Found(99, 0.0, ())
    order = [
        Entrant(short, False, right_for=3),
        Entrant(long, False, right_for=50),
        Entrant(long, False),
        Entrant(long, True, proved=True),
        Entrant(short, False, proved=True),
    ]
    for worse, better in pairwise(order):
        assert Findings(worse).and_then(Findings(better)).leader == better
        assert Findings(better).and_then(Findings(worse)).leader == better


def test_a_run_is_proved_labelled_and_the_same_when_resumed(tmp_path):
    (task := tmp_path / "task.toml").write_text(REGEX + "[network]\n[search]\nislands = 2\n")
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    result = mdlang.evolve(task, out=whole, until_proved=True, candidates=400_000, workers=1)
    assert result.verdict.verdict == "proved" and result.steered and result.unconstrained
    best = (whole / "best.mdl").read_text()
    assert "--until-proved" in best and "not learning from the corpus alone" in best
    assert ("built from the task's machine" in best) == result.built
    assert mdlang.score(result.network, task).total_bits == pytest.approx(result.total_bits)
    assert "corpus alone" in (whole / "unconstrained.mdl").read_text()
    mdlang.evolve(task, out=parts, until_proved=True, candidates=1, workers=1)
    mdlang.evolve(task, out=parts, resume=True, candidates=400_000, workers=2)
    for name in ("best.mdl", "unconstrained.mdl"):
        assert (parts / name).read_bytes() == (whole / name).read_bytes()
    with pytest.raises(InputError, match="--unaided"):
        mdlang.evolve(task, out=parts, resume=True, until_proved=True, unaided=True)


def test_by_default_the_answer_is_a_proved_machine(tmp_path):
    (task := tmp_path / "task.toml").write_text('[task]\nname = "counting"\npattern = "a^n b^n"\n')
    search = partial(mdlang.evolve, task, until_proved=True, workers=1)
    first = search(out=tmp_path / "parts", candidates=1)
    assert first.built and first.verdict.verdict == "proved"
    assert "machine counting" in (tmp_path / "parts" / "best.mdl").read_text()
    resumed = search(out=tmp_path / "parts", resume=True, candidates=100_000)
    assert resumed.verdict.verdict == "proved" and resumed.network.parts.machines
    assert not resumed.built and resumed.total_bits < first.total_bits
    assert resumed.network == search(candidates=100_000).network


def test_a_cluster_proves_the_same_network(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    (task := tmp_path / "task.toml").write_text(REGEX + "[network]\n[search]\nislands = 2\n")
    search = partial(mdlang.evolve, task, until_proved=True, candidates=400_000)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        there = search(scheduler=cluster.scheduler_address)
    here = search(workers=1)
    assert there.verdict.verdict == "proved"
    assert (there.network, there.unconstrained) == (here.network, here.unconstrained)


def test_with_no_proof_the_status_is_3(tmp_path):
    (task := tmp_path / "task.toml").write_text(REGEX + '[network]\nactivations = ["square"]\n')
    flags = ["--until-proved", "--candidates", "20000", "--workers", "1", "--json"]
    ran = CliRunner().invoke(app, ["evolve", str(task), "--out", str(tmp_path / "run"), *flags])
    assert ran.exit_code == 3 and json.loads(ran.stdout)["verdict"] == "refuted"
    assert "No network was proved" in (tmp_path / "run" / "best.mdl").read_text()


def test_with_no_specification_it_refuses(tmp_path):
    with pytest.raises(InputError, match="needs a specification"):
        mdlang.evolve(["ab", "aabb"], until_proved=True, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
