"""Faults at large counts: repeat a loop of the task, and solve for where its course changes."""
