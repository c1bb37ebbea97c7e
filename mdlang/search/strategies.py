"""The ways in which an island can search."""

from collections.abc import Callable
from typing import NamedTuple

from mdlang.config.search import StrategyName
from mdlang.search import tuning
from mdlang.search.gradient import tuning as fit
from mdlang.search.plan import Plan
from mdlang.search.state import Island, Method


class Strategy(NamedTuple):
    searcher: str  # its `IslandSearch`, by name, so that only the one in use is compiled
    islands: int
    epoch_length: Callable[[Plan, Island], int]  # in candidates; 0 once the island is done
    # It starts with few islands, so that an easy task is not spread thin, and stops when it no
    # longer gains. Otherwise all islands run from the start to their last epoch.
    open_ended: bool


def _cycles(plan: Plan, island: Island) -> int:
    return tuning.CYCLE * tuning.cycles_an_epoch(len(plan.tree))


def _steered_cycles(plan: Plan, island: Island) -> int:
    if island.built and not island.age:
        return 1  # the built network goes to the verifier at once
    return min(_cycles(plan, island), tuning.CYCLE * tuning.STEERED_CYCLES)


def _tables(plan: Plan, island: Island) -> int:
    """A candidate takes longer with more symbols, so then an epoch has fewer."""
    symbols = max(len(plan.tree.alphabet.inputs), tuning.FEW_SYMBOLS)
    most = tuning.MOST_TABLES * tuning.FEW_SYMBOLS // symbols
    return min(most, tuning.FIRST_TABLES << min(island.age, most.bit_length()))


def _steps(plan: Plan, island: Island) -> int:
    return fit.CANDIDATES_A_STEP * fit.steps(len(plan.tree), island.age)


def _generations(plan: Plan, island: Island) -> int:
    settings = plan.settings
    left = settings.generations - island.age * settings.migration_interval
    return settings.population * max(0, min(left, settings.migration_interval))


_ANNEALED = Strategy("mdlang.search.annealing:Annealing", tuning.ISLANDS, _cycles, True)
_PAPER = Strategy("mdlang.search.genetic:Breeding", 72, _generations, False)
STRATEGIES: dict[StrategyName, dict[Method, Strategy]] = {
    "annealed": {
        "annealed": _ANNEALED,
        "polished": _ANNEALED,
        "machines": Strategy(
            "mdlang.search.machine_annealing:MachineAnnealing",
            tuning.MACHINE_ISLANDS,
            _tables,
            True,
        ),
        "proposed": Strategy("mdlang.search.proposing:Proposing", 1, lambda *_: tuning.ROUND, True),
        "steered": Strategy(
            "mdlang.search.steering.island:Steered", tuning.STEERED_ISLANDS, _steered_cycles, True
        ),
        "refereed": Strategy(
            "mdlang.search.steering.refereed:Refereed", tuning.MACHINE_ISLANDS, _tables, True
        ),
        "written": Strategy("mdlang.search.steering.written:Writing", 1, lambda *_: 1, True),
        "fitted": Strategy("mdlang.search.gradient.fitting:Fitting", fit.ISLANDS, _steps, True),
    },
    "paper": {"annealed": _PAPER},
}


def strategy_of(plan: Plan, method: Method = "annealed") -> Strategy:
    return STRATEGIES[plan.settings.strategy][method]
