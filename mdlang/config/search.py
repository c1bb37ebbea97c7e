"""The keys of `[search]`."""

from typing import Annotated, Literal

from msgspec import Meta

from mdlang import limits
from mdlang.config.section import Positive, Section, Share

StrategyName = Literal["annealed", "paper"]


class SearchSettings(Section, frozen=True):
    strategy: StrategyName = "annealed"
    islands: Annotated[int, Meta(ge=1, le=10_000)] | None = None  # None: the strategy's own number
    hidden_units: Annotated[int, Meta(ge=0, le=limits.SEARCH_UNITS)] | None = None
    start: tuple[str, ...] = ()
    frozen: bool = False
    # The genetic algorithm of the `paper` strategy, with the paper's values.
    population: Annotated[int, Meta(ge=2, le=100_000)] = 2_000
    generations: Positive = 1_000
    tournament: Annotated[int, Meta(ge=1, le=1_000)] = 4
    mutation: Share = 0.9
    crossover: Share = 0.1
    migration_ratio: Share = 0.1
    migration_interval: Annotated[int, Meta(ge=1, le=1_000_000)] = 20
