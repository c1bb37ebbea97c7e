"""What the long studies share: results kept as JSON, so that they go on where they stopped."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from mdlang.files import write_whole
from mdlang.language import to_text
from mdlang.scoring import score
from mdlang.scoring.held_out import HeldOut

Result = TypeVar("Result")


def recall(path: Path, kind: type[Result]) -> Result | None:
    return msgspec.convert(json.loads(path.read_text("utf-8")), kind) if path.exists() else None


def kept(path: Path, kind: type[Result], compute: Callable[[], Result]) -> Result:
    """What is stored at `path`, which is computed first if need be."""
    if (result := recall(path, kind)) is None:
        result = _store(path, compute)
    return result


def _store(path: Path, compute: Callable[[], Result]) -> Result:
    print(f"computing {path}", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    result = compute()
    # msgspec would write infinite bits as null, which reads back as no number.
    write_whole(path, json.dumps(msgspec.to_builtins(result), indent=1))
    return result


@dataclass(frozen=True)
class Search:
    """One run of `evolve`, and how its best network fares."""

    seed: int
    budget: float
    candidates: int
    network: str
    model_bits: int
    total_bits: float
    held_out: HeldOut
    verdict: str


def search_file(folder: Path, seed: int) -> Path:
    return folder / f"search-seed{seed}.json"


def searched(
    task: Path,
    folder: Path,
    seed: int,
    seconds: float,
    workers: int | None,
    until_proved: bool = False,
) -> Search:
    """A stored search, resumed first if it is unfinished or had a smaller budget."""

    def search() -> Search:
        from mdlang.runs import evolve
        from mdlang.verifier import verify

        out = folder / f"run-seed{seed}"
        run = evolve(
            task,
            out=out,
            seed=seed,
            workers=workers,
            seconds=seconds,
            resume=out.exists(),
            until_proved=until_proved,
        )
        scored = score(run.network, task)
        assert scored.held_out
        figures = scored.model_bits, scored.total_bits, scored.held_out
        verdict = verify(run.network, task, prove=True).verdict
        return Search(seed, seconds, run.candidates, to_text(run.network), *figures, verdict)

    path = search_file(folder, seed)
    found = recall(path, Search)
    return found if found and found.budget >= seconds else _store(path, search)


def markdown(heading: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    names = list(heading)
    lines = [names, ["---"] * len(names), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)
