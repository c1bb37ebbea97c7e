"""The run folder. Each file is replaced atomically, and the checkpoint alone is read back."""

import hashlib
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import filelock
import msgspec
from msgspec import Raw, Struct

from mdlang.config.search import SearchSettings
from mdlang.errors import InputError, Place
from mdlang.files import make_folder, read_text, to_json, write_whole
from mdlang.network import OPEN_CODES, Classes, Code
from mdlang.runs.migration import to_format_3
from mdlang.search.driver import Budget
from mdlang.search.genes import Genes
from mdlang.search.plan import Plan, Prior, Steering
from mdlang.search.state import Improvement, SearchState

FORMAT = 3
CHECKPOINT = "checkpoint.json"
UNCONSTRAINED, FORMER_BEST = "unconstrained.mdl", "former-best.mdl"
_LOCK = ".lock"
_MOST_BYTES = 2_000_000_000


class Identity(Struct, frozen=True, omit_defaults=True):
    """What decides the course of a search. A resumed run must have the same."""

    corpus_sha256: str
    code: Code
    search: SearchSettings
    seed: int
    starts: tuple[Genes, ...]
    priors: tuple[Prior, ...] = ()  # none for a closed `code` that is read by default
    classes: Classes = ()
    steering: Steering | None = None

    @staticmethod
    def of(plan: Plan) -> "Identity":
        tree, alphabet = plan.tree, plan.tree.alphabet
        distinct = {id(targets): targets for targets in tree.counts}  # most nodes share theirs
        pairs = {key: [*targets.items()] for key, targets in distinct.items()}
        counts = [pairs[id(targets)] for targets in tree.counts]
        symbols: list[object] = [alphabet.inputs, alphabet.outputs, alphabet.vectors]
        if alphabet.answers or alphabet.feed == "numbers":
            symbols += [alphabet.tokens, alphabet.answers]
        corpus = msgspec.json.encode([symbols, tree.parents, tree.tokens, counts])
        digest = hashlib.sha256(corpus).hexdigest()
        code = plan.priors[0].code
        is_plain = (
            plan.priors == (Prior(code, alphabet.readings[0]),) and code.name not in OPEN_CODES
        )
        priors = () if is_plain else plan.priors
        return Identity(
            digest, code, plan.settings, plan.seed, plan.starts, priors, plan.classes, plan.steering
        )

    def changes_from(self, old: "Identity") -> Iterator[str]:
        if self.corpus_sha256 != old.corpus_sha256:
            yield "the corpus"
        if self.steering != old.steering:
            is_task = self.steering and old.steering and self.steering.task != old.steering.task
            yield "the task" if is_task else "--until-proved or --unaided"
            return
        if self.classes != old.classes:
            yield "the features"
        if self.starts != old.starts:
            yield "the start networks"
        if self.code == old.code and self.priors != old.priors:
            yield "how outputs are read"
        if self.seed != old.seed:
            yield f"the seed ({old.seed} before, {self.seed} now)"
        for title, before, now in (
            ("code", old.code, self.code),
            ("search", old.search, self.search),
        ):
            for key, value in msgspec.to_builtins(now).items():
                if value != (was := msgspec.to_builtins(getattr(before, key))) and key != "classes":
                    yield f"the {title}'s {key} ({was} before, {value} now)"


class Checkpoint(Struct, frozen=True):
    identity: Identity
    budget: Budget
    state: SearchState


class _Envelope(Struct):
    """The digest keeps damaged genes away from native code."""

    format: int
    sha256: str = ""
    checkpoint: Raw = Raw()


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: dict[Path, str] = {}

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        """Hold the folder against other runs, having checked that nothing in it would be lost."""
        place = Place(str(self.path))
        try:
            self._check(resume, place)
            self.path.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self.path / _LOCK).acquire(blocking=False)
        except filelock.Timeout:
            raise InputError("another mdlang evolve is running in this folder", place) from None
        except OSError as error:
            raise InputError(f"cannot use it as a run folder: {error.strerror}", place) from None
        with lock:
            self._check(resume, place)
            yield

    def _check(self, resume: bool, place: Place) -> None:
        has_run = (self.path / CHECKPOINT).exists()
        if resume and not has_run:
            raise InputError("there is no run to resume here", place, "leave out --resume")
        if not resume and has_run:
            mend = "pass --resume to go on with it, or name another folder with --out"
            raise InputError("a run is here already", place, mend)
        ours = ("best.mdl", "front", "progress.csv", "report.html", "run.json", UNCONSTRAINED)
        if not resume and (taken := [name for name in ours if (self.path / name).exists()]):
            mend = "name another folder with --out"
            raise InputError(f"a run would overwrite the {taken[0]} that is here", place, mend)

    def read(self) -> Checkpoint:
        path = self.path / CHECKPOINT
        try:
            envelope = msgspec.json.decode(read_text(path, _MOST_BYTES), type=_Envelope)
            if envelope.format > FORMAT:
                message = f"this run has format {envelope.format}; this mdlang reads up to {FORMAT}"
                raise InputError(message, Place(str(path)), "upgrade mdlang")
            if hashlib.sha256(envelope.checkpoint).hexdigest() == envelope.sha256:
                body = bytes(envelope.checkpoint)
                if envelope.format < FORMAT:
                    body = msgspec.json.encode(to_format_3(msgspec.json.decode(body)))
                    self._keep_overruling_best()
                return msgspec.json.decode(body, type=Checkpoint)
        except (msgspec.DecodeError, RecursionError, LookupError):
            pass
        mend = 'begin a new run from its best network, with start = ["best.mdl"] under [search]'
        raise InputError("the checkpoint is damaged", Place(str(path)), mend)

    def _keep_overruling_best(self) -> None:
        """An older run's answer need not be its shortest network, which is about to replace it."""
        best, kept = self.path / "best.mdl", self.path / FORMER_BEST
        if best.exists() and (self.path / UNCONSTRAINED).exists() and not kept.exists():
            write_whole(kept, best.read_bytes())

    def write_checkpoint(self, checkpoint: Checkpoint) -> None:
        body = msgspec.json.encode(checkpoint)
        envelope = _Envelope(FORMAT, hashlib.sha256(body).hexdigest(), Raw(body))
        write_whole(self.path / CHECKPOINT, msgspec.json.encode(envelope))

    def write_summary(self, facts: dict[str, object]) -> None:
        summary = to_json(facts)
        self.write("run.json", msgspec.json.format(summary).decode() + "\n")

    def write_log(self, log: Sequence[Improvement]) -> None:
        lines = ["seconds,candidates,model_bits,data_bits,total_bits\n"]
        lines += (
            f"{e.seconds:.2f},{e.candidates},{e.model_bits},{e.data_bits},{e.total_bits}\n"
            for e in log
        )
        self.write("progress.csv", "".join(lines))

    def write_front(self, texts: dict[int, str]) -> None:
        """A file for each size in model bits; those of sizes that were beaten go."""
        names = {f"{bits:05}.mdl": text for bits, text in texts.items()}
        for name, text in names.items():
            self.write(f"front/{name}", text)
        for path in (self.path / "front").glob("[0-9][0-9][0-9][0-9][0-9].mdl"):
            if path.name not in names:
                path.unlink()
                self._written.pop(path, None)

    def remove(self, name: str) -> None:
        """A file that this run wrote, and that no longer applies."""
        if self._written.pop(self.path / name, None):
            (self.path / name).unlink(missing_ok=True)

    def write(self, name: str, text: str) -> None:
        path = self.path / name
        if self._written.get(path) != text:
            make_folder(path.parent)
            write_whole(path, text)
            self._written[path] = text


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("mdlang", "numba", "llvmlite", "python-flint")}
    return {**packages, "python": platform.python_version(), "machine": platform.machine()}


def default_folder(task: Path, resume: bool) -> Path:
    """runs/NAME, runs/NAME-2...: the first that is free or, to resume, the last that is not."""
    last = folder = Path("runs", task.stem)
    number = 1
    while folder.exists():
        number += 1
        last, folder = folder, Path("runs", f"{task.stem}-{number}")
    return last if resume else folder
