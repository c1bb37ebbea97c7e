"""The published corpora and records, and the scalar C annealer that is the time to beat.

They lie in ../shared, beside the checkout. Corpora and records are from taucompling/mdlrnn (MIT).
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.network import NetworkSettings
from mdlang.config.problem import Problem
from mdlang.config.search import SearchSettings

SHARED = Path(__file__).resolve().parents[2] / "shared"
_TASKS: dict[str, tasks.AnyTask] = {
    "an_bn": tasks.Counting("a^n b^n"),
    "an_bn_cn": tasks.Counting("a^n b^n c^n"),
    "an_bn_cn_dn": tasks.Counting("a^n b^n c^n d^n"),
    "an_b2n": tasks.Counting("a^n b^2n"),
    "an_bm_cn_plus_m": tasks.Counting("a^n b^m c^(n+m)"),
    "dyck_1": tasks.Dyck(("[]",)),
    "dyck_2": tasks.Dyck(),
    "addition_0": tasks.Addition(),
}


@cache
def records() -> dict[str, dict[str, Any]]:
    """Ends the program, without fault, where the records are absent."""
    path = SHARED / "records" / "records.json"
    if not path.exists():
        print("skipped: the published records are not in ../shared/records", file=sys.stderr)
        sys.exit(0)
    found: dict[str, dict[str, Any]] = json.loads(path.read_text("utf-8"))
    return found


def record(name: str) -> float:
    """The total to get under, as the yardstick has it."""
    return float(records()[name]["total_bits"]) - 0.01


def problem(name: str, with_task: bool = False, search: SearchSettings | None = None) -> Problem:
    """A published corpus under its code. The task only adds a verdict after the search."""
    facts = records()[name]
    return Problem(
        _TASKS[name.rpartition("_")[0]] if with_task else None,
        CorpusSettings(file=f"{name}.txt"),
        NetworkSettings("tacl", tuple(facts["activations"]), facts["products"]),
        search or SearchSettings(),
        SHARED / "records" / "corpora",
    )


@dataclass(frozen=True)
class Timing:
    total_bits: float
    reached: bool
    cpu_seconds: float
    candidates: int


def yardstick(name: str, seed: int, seconds: float) -> Timing:
    command = [sys.executable, SHARED / "yardstick" / "run", name, seed, seconds]
    return Timing(**json.loads(subprocess.check_output([str(part) for part in command])))
