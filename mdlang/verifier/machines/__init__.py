"""Proofs about a network's machines, by their configurations and not by their units."""
