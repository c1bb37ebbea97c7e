"""Bounded checks, refutations and proofs, all about a network's exact meaning."""

from mdlang.verifier.call import verify
from mdlang.verifier.verdict import Counterexample, Float64, Proof, Verdict, Worst
