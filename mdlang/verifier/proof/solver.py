"""z3, as a child process, so that a deadline or Ctrl-C ends it whatever it is doing."""

import os
import re
import shutil
import subprocess
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TypeAlias

from flint import fmpq

from mdlang.errors import InputError
from mdlang.exact import as_rational
from mdlang.verifier.deadline import Deadline, OutOfTimeError
from mdlang.verifier.proof.query import Query

Model: TypeAlias = dict[str, fmpq]
_Expression: TypeAlias = "str | list[_Expression]"

_MEMORY_MB = 1000
_END = "end of reply"
_GENERAL = "(then simplify solve-eqs smt)"
_RESOURCES_TO_A_UNIT_OF_WORK = 100  # z3 counts its own work, the same on any machine
_RESOURCES_A_MILLISECOND = 1_000
_WORK_TO_ASK = 25
_PATIENCE = 30  # z3 does not count all that it does, so the clock backs a limit on work
# (tactic, about how many milliseconds, whether integers are taken as reals)
_LINEAR_TRIES = ((_GENERAL, 400, False), (_GENERAL, 400, True), ("smt", 3000, False))
_NONLINEAR_TRIES = ((_GENERAL, 150, False), ("qfnra-nlsat", 1000, True), (_GENERAL, 1000, False))


class UndecidedError(Exception):
    """The solver gave neither a proof nor a model."""


class SolverError(Exception):
    """z3 reported an error, and was stopped."""


@cache
def _program() -> str:
    """One that is seen to start, since a z3 that dies at once looks like one out of time."""
    program = _installed()
    try:
        ran = subprocess.run(
            [program, "-version"], capture_output=True, text=True, errors="replace"
        )
        if ran.returncode == 0:
            return program
        reason = ran.stderr.strip()[:300] or f"it ended with status {ran.returncode}"
    except OSError as error:
        reason = str(error.strerror)
    mend = "pip uninstall z3-solver, and put a z3 that runs here on the PATH"
    raise InputError(f"a proof needs z3, and {program} cannot start: {reason}", mend=mend)


def _installed() -> str:
    """The wheel's own z3, or else that of conda or the system."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("z3-solver") or ():
            if file.name in ("z3", "z3.exe") and Path(str(file.locate())).is_file():
                return str(file.locate())
    places = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if found := shutil.which("z3", path=places):
        return found
    mend = "pip install z3-solver, or put z3 on the PATH"
    raise InputError("a proof needs the program z3", mend=mend)


@contextmanager
def running_solver(deadline: Deadline) -> Iterator["Solver"]:
    command = [_program(), "-in", f"-memory:{_MEMORY_MB}"]
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    seconds = deadline.left if deadline.meter.timed else _PATIENCE * (1 + deadline.left)
    alarm = threading.Timer(min(seconds, threading.TIMEOUT_MAX), process.kill)
    try:
        alarm.start()
        yield Solver(process, deadline)
    finally:
        alarm.cancel()
        process.kill()
        with suppress(OSError):
            process.communicate()


class Solver:
    def __init__(self, process: "subprocess.Popen[str]", deadline: Deadline) -> None:
        self._process = process
        self.deadline = deadline
        self._impossible: set[str] = set()
        self._resources = 0

    def find(self, query: Query, goal: str) -> Model | None:
        """Values of the variables that meet a goal. None only if z3 shows that none do."""
        self.deadline.check()
        script = query.script(goal)
        if script.endswith("(assert false)") or script in self._impossible:
            return None
        for tactic, limit, relaxed in _NONLINEAR_TRIES if query.nonlinear else _LINEAR_TRIES:
            text = query.script(goal, relaxed) if relaxed else script
            answer = self._check(text, tactic, limit)
            model = self._values(query.variables) if answer == "sat" else None
            self._send("(pop)")
            if answer == "unsat":
                self._impossible.add(script)
                return None
            if model is not None and all(model[name].q == 1 for name in query.integers):
                return model
        raise UndecidedError

    def _check(self, script: str, tactic: str, milliseconds: int) -> str:
        self.deadline.check(_WORK_TO_ASK)
        if self.deadline.meter.timed:
            tactic = f"(try-for {tactic} {3 * milliseconds})"
        answer, _, used = self._ask(
            f"(push)\n{script}\n(set-option :rlimit {milliseconds * _RESOURCES_A_MILLISECOND})"
            f"(check-sat-using {tactic})(set-option :rlimit 0)(get-info :rlimit)"
        ).split()
        before, self._resources = self._resources, int(used.rstrip(")"))
        self.deadline.spend((self._resources - before) // _RESOURCES_TO_A_UNIT_OF_WORK)
        return answer

    def _values(self, names: Sequence[str]) -> Model:
        if not names:
            return {}
        request = f"(get-value ({' '.join(names)}))"
        reply = self._ask(request)
        if "root-obj" in reply:  # an irrational model only steers guesses: decimals will do
            reply = self._ask(
                f"(set-option :pp.decimal true){request}(set-option :pp.decimal false)"
            )
        return {name: _number(pair[1]) for name, pair in zip(names, _parse(reply), strict=True)}

    def _send(self, commands: str) -> None:
        assert self._process.stdin
        with suppress(OSError):  # its end shows when the reply is read
            self._process.stdin.write(commands + "\n")
            self._process.stdin.flush()

    def _ask(self, commands: str) -> str:
        assert self._process.stdout
        self._send(f'{commands}\n(echo "{_END}")')
        lines = []
        while (line := self._process.stdout.readline()).strip() != _END:
            if not line:  # killed at the deadline, or out of memory
                raise OutOfTimeError
            if line.startswith("(error"):  # nothing that it says after this can be trusted
                self._process.kill()
                raise SolverError(line.strip())
            lines.append(line)
        return "".join(lines).strip()


def _parse(text: str) -> list[_Expression]:
    open_lists: list[list[_Expression]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            open_lists.append([])
        else:
            item = open_lists.pop() if token == ")" else token
            open_lists[-1].append(item)
    return list(open_lists[0][0])


def _number(expression: _Expression) -> fmpq:
    match expression:
        case ["-", value]:
            return -_number(value)
        case ["/", above, below]:
            return _number(above) / _number(below)
        case str():
            with suppress(ValueError):
                return as_rational(Fraction(expression.rstrip("?")))
    raise UndecidedError
