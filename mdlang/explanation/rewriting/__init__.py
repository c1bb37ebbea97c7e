"""Rewrites of a network that keep what it says on every input."""
