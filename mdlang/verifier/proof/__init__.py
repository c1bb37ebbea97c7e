"""Proofs for every length: guess an invariant from samples, and let z3 weaken and check it."""
