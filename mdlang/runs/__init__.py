"""A run: a search, the folder that it keeps, and its result."""

from mdlang.runs.result import Interrupted, Progress, Result
from mdlang.runs.run import evolve
