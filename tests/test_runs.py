"""Whole runs, with real processes: repeatable, and whole after whatever ends them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

import mdlang

TASK = '[task]\nname = "counting"\npattern = "a^n b^n"\n[corpus]\nsize = 40\n'
CORPUS_ONLY = '[corpus]\nfile = "strings.txt"\n'
STRINGS = "ab\naabb\nab\naaabbb\nab\naabb\n" * 20
PAPER = '[search]\nstrategy = "paper"\nislands = 3\npopulation = 60\nmigration_interval = 4\n'
LONG = 2_700_001  # several epochs, and part of another
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def write_task(folder, text=CORPUS_ONLY):
    (folder / "strings.txt").write_text(STRINGS)
    (folder / "task.toml").write_text(text)
    return folder / "task.toml"


def networks_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.mdl")}


def command(task, out, *more):
    return [sys.executable, "-m", "mdlang", "evolve", *map(str, [task, "--out", out, *more])]


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    raise AssertionError("it never happened")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def task(tmp_path):
    return write_task(tmp_path)


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    result = mdlang.evolve(write_task(folder), out=folder / "run", candidates=LONG, workers=1)
    assert result.candidates == LONG
    return folder / "run"


@pytest.fixture
def running(task, tmp_path):
    """A run that has saved its first network, and its child processes."""
    arguments = command(task, tmp_path / "run", "--candidates", LONG, "--workers", 1)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, start_new_session=True, **pipes) as process:
        wait_for((tmp_path / "run" / "best.mdl").exists)
        yield process, psutil.Process(process.pid).children(recursive=True)
        process.kill()


def assert_resumes_to(expected, task, out):
    assert mdlang.score(mdlang.load(out / "best.mdl"), task).total_bits < 2000
    assert mdlang.evolve(task, out=out, resume=True).candidates == LONG
    assert networks_in(out) == networks_in(expected)


def test_the_number_of_workers_changes_nothing(task, tmp_path, uninterrupted):
    mdlang.evolve(task, out=tmp_path / "run", candidates=LONG, workers=3)
    assert networks_in(tmp_path / "run") == networks_in(uninterrupted)


def test_the_folder_says_what_was_run(uninterrupted):
    summary = json.loads((uninterrupted / "run.json").read_text())
    assert (summary["format"], summary["seed"], summary["stopped"]) == (3, 1, "candidates")
    assert len(summary["corpus_sha256"]) == 64
    assert summary["versions"].keys() >= {"mdlang", "numba", "python"}
    last = (uninterrupted / "progress.csv").read_text().splitlines()[-1]
    task = uninterrupted.parent / "task.toml"
    best = mdlang.score(mdlang.load(uninterrupted / "best.mdl"), task)
    assert float(last.split(",")[-1]) == pytest.approx(best.total_bits)
    files = sorted((uninterrupted / "front").iterdir())
    front = [mdlang.score(mdlang.load(path), task) for path in files]
    assert [score.model_bits for score in front] == [int(path.stem) for path in files]
    data = [score.data_bits for score in front]
    assert len(data) > 2 and data == sorted(data, reverse=True)
    assert min(score.total_bits for score in front) == best.total_bits
    assert "<svg" in (uninterrupted / "report.html").read_text()


def test_a_run_stopped_by_time_replays_and_can_be_extended(task, tmp_path, uninterrupted):
    timed = mdlang.evolve(task, out=tmp_path / "run", seconds=0.3, workers=1)
    summary = json.loads((tmp_path / "run" / "run.json").read_text())
    assert summary["replay"] == f"mdlang evolve task.toml --seed 1 --candidates {timed.candidates}"
    mdlang.evolve(task, out=tmp_path / "replay", candidates=timed.candidates)
    assert networks_in(tmp_path / "replay") == networks_in(tmp_path / "run")
    mdlang.evolve(task, out=tmp_path / "run", candidates=LONG, resume=True)
    assert networks_in(tmp_path / "run") == networks_in(uninterrupted)


@posix_only
@pytest.mark.parametrize("sent", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_no_worker_and_resumes(sent, running, task, tmp_path, uninterrupted):
    process, children = running
    if sent != "SIGKILL":
        os.killpg(process.pid, getattr(signal, sent))  # as a terminal or a scheduler does
        _, errors = process.communicate()
        assert process.returncode == 130
        assert "--resume" in errors and "Traceback" not in errors
    else:
        process.kill()
    assert children
    wait_for(lambda: all(map(has_ended, children)))
    assert_resumes_to(uninterrupted, task, tmp_path / "run")


def test_a_dead_worker_is_replaced(running, tmp_path, uninterrupted):
    process, children = running
    (worker,) = [child for child in children if "LokyProcess" in " ".join(child.cmdline())]
    worker.kill()
    process.communicate()
    assert process.returncode == 0
    assert networks_in(tmp_path / "run") == networks_in(uninterrupted)


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs a limit on file size")
def test_a_disk_that_takes_no_more_loses_nothing(running, task, tmp_path, uninterrupted):
    process, children = running
    psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (100, 100))  # writes fail part way
    _, errors = process.communicate()
    assert process.returncode == 2
    assert "cannot write it" in errors and "Traceback" not in errors
    wait_for(lambda: all(map(has_ended, children)))
    assert not list((tmp_path / "run").rglob("*.part"))
    assert_resumes_to(uninterrupted, task, tmp_path / "run")


def test_a_folder_in_use_is_refused(running, task, tmp_path):
    with pytest.raises(mdlang.InputError, match="another mdlang evolve is running"):
        mdlang.evolve(task, out=tmp_path / "run", resume=True)


@pytest.mark.parametrize(
    ("file", "added", "options", "message"),
    [
        ("task.toml", "", {"resume": False}, "a run is here already"),
        ("strings.txt", "ab\n", {}, "changed: the corpus"),
        ("task.toml", '[network]\ncode = "tacl"', {}, r"code's name \(parts before, tacl now"),
        ("task.toml", "[search]\nislands = 2", {}, "the search's islands"),
        ("task.toml", "", {"seed": 2}, r"the seed \(1 before, 2 now"),
        ("run/checkpoint.json", "}", {}, "the checkpoint is damaged"),
    ],
)
def test_a_run_is_never_overwritten(file, added, options, message, task, tmp_path, uninterrupted):
    out = shutil.copytree(uninterrupted, tmp_path / "run")
    with (tmp_path / file).open("a") as changed:
        changed.write(added)
    with pytest.raises(mdlang.InputError, match=message):
        mdlang.evolve(task, out=out, **{"resume": True, "candidates": 2 * LONG, **options})
    assert networks_in(out) == networks_in(uninterrupted)


def test_other_folders_and_budgets_that_are_refused(task, tmp_path):
    (tmp_path / "best.mdl").write_text("mine")
    (tmp_path / "later").mkdir()
    (tmp_path / "later" / "checkpoint.json").write_text('{"format": 99}')
    for options, message in [
        ({"out": tmp_path}, "would overwrite the best.mdl"),
        ({"out": task}, "cannot use it as a run folder"),
        ({"out": tmp_path / "none", "resume": True}, "no run to resume"),
        ({"out": tmp_path / "later", "resume": True}, "has format 99"),
        ({"seconds": float("nan")}, "above 0"),
        ({"workers": 0}, "above 0"),
    ]:
        with pytest.raises(mdlang.InputError, match=message):
            mdlang.evolve(task, **options)
    assert (tmp_path / "best.mdl").read_text() == "mine"


def test_the_command_prints_one_object_and_stops_at_its_target(tmp_path):
    arguments = command(write_task(tmp_path, TASK), tmp_path / "run", "--target", 330, "--json")
    printed = json.loads(subprocess.run(arguments, capture_output=True, check=True).stdout)
    score = mdlang.score(mdlang.load(tmp_path / "run" / "best.mdl"), tmp_path / "task.toml")
    assert printed["model_bits"] == score.model_bits
    assert printed["total_bits"] == pytest.approx(score.total_bits)
    assert score.total_bits <= 330
    assert printed["stopped"] == "target"
    assert printed["verdict"] in ("proved", "refuted", "unknown")


def test_the_paper_strategy_repeats_and_runs_its_generations(tmp_path):
    task = write_task(tmp_path, CORPUS_ONLY + PAPER + "generations = 30")
    whole = mdlang.evolve(task, out=tmp_path / "whole", workers=2)
    assert (whole.stopped, whole.candidates) == ("generations", 3 * 60 * 30)
    early = mdlang.evolve(task, out=tmp_path / "parts", candidates=1000, workers=1)
    assert whole.total_bits < early.total_bits
    mdlang.evolve(task, out=tmp_path / "parts", candidates=10**6, workers=1, resume=True)
    assert networks_in(tmp_path / "parts") == networks_in(tmp_path / "whole")


@pytest.mark.parametrize("search", ["[search]\n", PAPER + "generations = 40\n"])
def test_a_frozen_start_moves_only_its_weights(search, tmp_path):
    mine = (
        'input s "#"\ninput a\ninput b\nunit n = a - b + prev(n)\nunit idle = relu(n)\n'
        'output e "#" = 1/2\noutput x "a" = 1 - b\noutput y "b" = relu(2/2*n + 1/3)'
    )
    (tmp_path / "mine.mdl").write_text(mine)
    task = write_task(tmp_path, CORPUS_ONLY + search + 'start = ["mine.mdl"]\nfrozen = true')
    start, result = mdlang.parse(mine), mdlang.evolve(task, candidates=50_000, workers=1)

    def structure(network):
        units = [(unit.activation, unit.bias is None) for unit in network.units]
        return units, [edge.key for edge in network.edges]

    assert structure(result.network) == structure(start)
    assert result.total_bits < min(2000, mdlang.score(start, task).total_bits)


def test_a_costly_activation_goes_unused(tmp_path):
    costs = "[network]\ncosts = {sigmoid = 900, square = 900, relu = 1}"
    result = mdlang.evolve(write_task(tmp_path, CORPUS_ONLY + costs), candidates=200_000, workers=1)
    assert {unit.activation for unit in result.network.units} <= {"linear", "relu"}
    assert dict(result.network.header.code.costs)["sigmoid"] == 900


def test_a_script_needs_no_main_guard(task, tmp_path):
    script = f"import mdlang\nprint(mdlang.evolve({str(task)!r}, candidates=1000).candidates)"
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"]).split() == [b"1000"]


def test_a_cluster_gives_the_same_result_and_survives_a_lost_worker(task, tmp_path, uninterrupted):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        victims = [psutil.Process(cluster.workers[0].pid)]

        def lose_a_worker(progress):
            if progress.candidates and victims:
                victims.pop().kill()

        address = cluster.scheduler_address
        assert address.startswith("tcp://127.0.0.1:")
        out = tmp_path / "run"
        mdlang.evolve(task, out=out, candidates=LONG, scheduler=address, progress=lose_a_worker)
    assert not victims
    assert networks_in(out) == networks_in(uninterrupted)
