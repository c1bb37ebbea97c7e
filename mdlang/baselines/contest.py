"""`baseline` from end to end: train the RNNs, save the small ones, rank and judge."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from mdlang.baselines.comparison import MOST_CONVERTED_CELLS, Comparison, Entry, rank
from mdlang.baselines.extra import require_torch
from mdlang.baselines.recipes import Recipe
from mdlang.config.reader import TaskLike, resolve
from mdlang.errors import InputError
from mdlang.files import make_folder, require_new, write_whole
from mdlang.language import load, to_text
from mdlang.verifier import Verdict, verify

Watch = Callable[[str, Recipe], AbstractContextManager[Callable[[], None]]]


class Contest:
    def __init__(self, task: TaskLike, files: Sequence[Path], judged: bool) -> None:
        require_torch()
        self._networks, self._judged = {str(path): load(path) for path in files}, judged
        self.problem = resolve(task, next(iter(self._networks.values()), None))
        # An RNN has no alignment of its own, and so takes the one of fewest edits.
        self.problem = replace(self.problem, is_aligned=True)
        if any(network.header.inputs == "rewriting" for network in self._networks.values()):
            mend = "compare their accuracies, or evolve with --set code=compact for a fixed one"
            raise InputError(
                "this network aligns words in its own way, so its steps are not an RNN's", mend=mend
            )
        if judged and self.problem.task is None:
            raise InputError("--verify needs a known task", mend="name one under [task]")
        self._comparison = Comparison(self.problem)

    def plan(self, recipes: Sequence[Recipe], out: Path | None, force: bool) -> None:
        """Meet every fault that can be met before the training."""
        self.recipes = recipes
        self._comparison.require_trainable(recipes)
        small = [recipe for recipe in recipes if recipe.cells <= MOST_CONVERTED_CELLS]
        self._files = {recipe: out / f"{recipe.name}.mdl" for recipe in small} if out else {}
        for path in self._files.values():
            require_new(path, force)
        self._given = [self._comparison.given(*named) for named in self._networks.items()]
        if out:
            make_folder(out)

    def run(
        self, denominator: int | None, watch: Watch
    ) -> tuple[list[Entry], dict[str, int], dict[str, Verdict]]:
        """All entries from the best down, the given networks' ranks, and the verdicts."""
        entries, networks = [*self._given, *self._comparison.references()], dict(self._networks)
        for number, recipe in enumerate(self.recipes, 1):
            with watch(f"[{number}/{len(self.recipes)}] {recipe.name}", recipe) as on_epoch:
                entry, network = self._comparison.trained(recipe, denominator, on_epoch)
            entries.append(entry)
            if network:
                networks[entry.name] = network
                if recipe in self._files:
                    write_whole(self._files[recipe], to_text(network, [recipe.account]))
        entries.sort(key=lambda entry: entry.loss)
        ranks = {entry.name: rank(entry, entries) for entry in self._given}
        judged = networks if self._judged else {}
        return entries, ranks, {name: verify(net, self.problem) for name, net in judged.items()}
