"""The per-candidate path, compiled by Numba. No Python runs and nothing is allocated here."""
