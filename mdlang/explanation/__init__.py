"""What a network computes, said plainly and judged by the verifier."""

from mdlang.explanation.driver import explain
from mdlang.explanation.result import Explanation
from mdlang.explanation.simplifying import simplify
