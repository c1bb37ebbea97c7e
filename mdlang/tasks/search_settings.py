"""The keys of `[search]`."""

from typing import Literal

from mdlang.tasks.settings import Section


class SearchSettings(Section, frozen=True):
    strategy: Literal["annealed", "paper"] = "annealed"
    start: tuple[str, ...] = ()
    frozen: bool = False
