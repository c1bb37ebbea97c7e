"""Finite automata for labels and for chances: by state merging, and as products of small ones."""
