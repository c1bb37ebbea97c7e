"""Shares of mutations as a table from which native code draws evenly."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mdlang.search.native.records import MENU_SLOTS

Kind = TypeVar("Kind", bound=int)


def menu_slots(shares: Mapping[Kind, float]) -> NDArray[np.int64]:
    """Each mutation, as often as it is to be drawn."""
    ends = np.cumsum([*shares.values()]) * MENU_SLOTS / sum(shares.values())
    return np.array([*shares], np.int64)[np.searchsorted(ends, np.arange(MENU_SLOTS) + 0.5)]
