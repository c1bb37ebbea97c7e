"""A run: a search, the folder that it keeps, and its result."""

from mdlang.runs.evolve import evolve
from mdlang.runs.result import Interrupted, Progress, Result

__all__ = ["Interrupted", "Progress", "Result", "evolve"]
