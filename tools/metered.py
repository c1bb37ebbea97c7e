"""A run of `evolve` with its start-up time, processor time and memory measured."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil

import mdlang
from mdlang.config.reader import TaskLike
from mdlang.runs.result import Interrupted


@dataclass
class Meter:
    """`cpu_seconds` is the workers' and the coordinator's, from the first candidate to the last."""

    start_up_seconds: float = 0.0
    cpu_seconds: float = 0.0
    worker_megabytes: dict[int, float] = field(default_factory=dict)  # the most in each minute
    cpu_to_best: float = 0.0  # the workers', until the last gain
    megabytes: float = 0.0  # the most of the coordinator and its workers together


def metered(task: TaskLike, **options: Any) -> tuple[mdlang.Result, Meter]:
    """The option `most_cpu` stops it once the workers have had so many seconds."""
    meter, began = Meter(), time.monotonic()
    if most_cpu := options.pop("most_cpu", None):
        options["seconds"] = 1_000 * most_cpu  # without a budget it would stop once settled
    first_cpu, next_look, least = 0.0, 0.0, math.inf

    def watch(progress: mdlang.Progress) -> None:
        nonlocal first_cpu, next_look, least
        if not progress.searching:
            return
        if not meter.start_up_seconds:
            meter.start_up_seconds, first_cpu = time.monotonic() - began, time.process_time()
        if progress.seconds >= next_look:
            next_look, minute = progress.seconds + 2, int(progress.seconds // 60)
            with suppress(psutil.NoSuchProcess):
                sizes = [child.memory_info().rss / 1e6 for child in psutil.Process().children()]
                meter.worker_megabytes[minute] = max(
                    [meter.worker_megabytes.get(minute, 0), *sizes]
                )
                own = psutil.Process().memory_info().rss / 1e6
                meter.megabytes = max(meter.megabytes, own + sum(sizes))
        meter.cpu_seconds = time.process_time() - first_cpu
        if progress.best and progress.best.total_bits < least:
            least, meter.cpu_to_best = progress.best.total_bits, progress.cpu_seconds
        if most_cpu and progress.cpu_seconds >= most_cpu:
            raise KeyboardInterrupt

    try:
        result = mdlang.evolve(task, progress=watch, **options)
    except Interrupted as stop:
        if not (most_cpu and stop.result and stop.result.cpu_seconds >= most_cpu):
            raise
        result = stop.result
    meter.cpu_seconds += result.cpu_seconds
    return result, meter
