"""The published corpora and records, and a reference program whose time is the one to beat.

The data folder holds `corpora/NAME.txt`, and a `records.json` that gives for each NAME its
`total_bits`, `activations` and `products`. They are those of the runs published in
github.com/taucompling/mdlrnn (MIT; Lan, Geyer, Chemla and Katzir, TACL 2022).
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mdlang.config import tasks
from mdlang.config.corpus import CorpusSettings
from mdlang.config.network import NetworkSettings
from mdlang.config.problem import Problem
from mdlang.config.search import SearchSettings

_SOURCE = "the corpora and records of github.com/taucompling/mdlrnn; see tools/published.py"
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


@dataclass(frozen=True)
class Timing:
    total_bits: float
    reached: bool
    cpu_seconds: float
    candidates: int


@dataclass(frozen=True)
class Records:
    folder: Path
    facts: dict[str, dict[str, Any]]

    def target(self, name: str) -> float:
        """The total to get under."""
        return float(self.facts[name]["total_bits"]) - 0.01

    def problem(
        self, name: str, with_task: bool = False, search: SearchSettings | None = None
    ) -> Problem:
        """A published corpus under its code. The task only adds a verdict after the search."""
        facts = self.facts[name]
        return Problem(
            _TASKS[name.rpartition("_")[0]] if with_task else None,
            CorpusSettings(file=f"{name}.txt"),
            NetworkSettings("tacl", tuple(facts["activations"]), facts["products"]),
            search or SearchSettings(),
            self.folder / "corpora",
            open_network=False,
        )


def add_records(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("records", type=read_records, metavar="FOLDER", help=_SOURCE)


def add_yardstick(parser: argparse.ArgumentParser) -> None:
    about = "a Python script to race: given NAME SEED SECONDS, it prints a Timing as JSON"
    parser.add_argument("--yardstick", type=Path, metavar="SCRIPT", help=about)


def read_records(folder: str) -> Records:
    try:
        return Records(Path(folder), json.loads(Path(folder, "records.json").read_text("utf-8")))
    except OSError as error:
        message = f"cannot read {error.filename}; the folder must hold {_SOURCE}"
        raise argparse.ArgumentTypeError(message) from None


def yardstick(script: Path, name: str, seed: int, seconds: float) -> Timing:
    command = [sys.executable, script, name, seed, seconds]
    return Timing(**json.loads(subprocess.check_output([str(part) for part in command])))
