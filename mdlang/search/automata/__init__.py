"""Automata: induced from a corpus, and written as networks."""
