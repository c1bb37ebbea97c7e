"""Pipes, terminals, file names, caches and clusters that are not as one would wish."""

import json
import ntpath
import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numba
import pytest

from mdlang.errors import InputError
from mdlang.files import relative_to
from mdlang.runs.signals import terminate_as_interrupt
from mdlang.search import versions
from mdlang.search.cold import needs_compiling
from mdlang.search.native import cache
from mdlang.search.workers import ClusterWorkers

EXAMPLES = Path(__file__).parents[1] / "examples"
MDLANG = [sys.executable, "-m", "mdlang"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's files and signals")


@linux_only
def test_a_closed_pipe_is_not_a_refutation():
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*MDLANG, "examples"], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (141, b"")


@linux_only
def test_a_full_output_is_an_error():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*MDLANG, "examples"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "error: cannot write the output: No space left on device\n"


@linux_only
def test_a_narrow_encoding_and_a_latin_1_name(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.txt")
    path.write_text("ʃa\n", encoding="utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1251"}
    done = subprocess.run([*MDLANG, "sample", path], capture_output=True, env=env, check=True)
    assert done.stdout.decode() == "#ʃa#\n"
    path.write_text("1 1 0\n", encoding="utf-8")
    command = [*MDLANG, "score", EXAMPLES / "addition.mdl", path, "--json"]
    done = subprocess.run(command, capture_output=True, env=env, check=True)
    assert "caf" in json.loads(done.stdout)["notes"][0]


@linux_only
def test_sigterm_interrupts_only_meanwhile():
    with pytest.raises(KeyboardInterrupt), terminate_as_interrupt():
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def twice(number):
    return 2 * number


@pytest.fixture
def is_cold(tmp_path, monkeypatch):
    """Whether a new process would compile `twice`; afterwards it has been compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def check():
        compiled = cache.cached(numba.njit(twice), ["limits.py"])
        cold = needs_compiling(lambda: compiled(1))
        assert compiled(21) == 42
        return cold

    return check


@pytest.mark.parametrize("damage", [lambda data: data[:99], lambda data: data[:-50] + bytes(50)])
def test_a_damaged_cache_is_made_again(is_cold, tmp_path, damage):
    assert [is_cold(), is_cold()] == [True, False]
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_cold(), is_cold()] == [True, False]


def test_each_processor_has_its_own_file(is_cold, tmp_path, monkeypatch):
    assert is_cold()
    with monkeypatch.context() as patch:
        patch.setattr(numba.core.codegen.CPUCodegen, "magic_tuple", lambda _: ("another",))
        assert is_cold()
    assert not is_cold()
    assert len(list(tmp_path.rglob("*.nbc"))) == 2


def test_with_nowhere_to_write_each_run_compiles(is_cold, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert [is_cold(), is_cold()] == [True, True]


def test_a_cluster_with_no_workers_and_then_one_of_another_version(monkeypatch):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    settings = {"processes": False, "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=0, **settings) as cluster:
        workers = ClusterWorkers(b"", cluster.scheduler_address)
        pending = workers.warm_up()
        assert workers.waiting_for == "workers"
        with monkeypatch.context() as patch, pytest.raises(InputError, match="lost the Dask"):
            patch.setattr(distributed.Client, "nthreads", Mock(side_effect=OSError("Timed out")))
            str(workers.waiting_for)
        monkeypatch.setattr(versions.metadata, "version", lambda _: "0.0.1")
        cluster.scale(1)
        with pytest.raises(InputError, match=r"a worker cannot search: it has mdlang 0\.0\.1"):
            workers.wait(pending, 60)
        workers.close()


def test_a_path_on_another_drive_stays_whole(monkeypatch, tmp_path):
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("C:/a", "D:/b"))
    assert relative_to(tmp_path, Path()) == str(tmp_path)
