"""Small programs, worked out from the corpus and proposed as networks.

Each output is written as a weighted sum of a few signals. `families` enumerates signals, `rules`
solves for some from the targets, `regression` chooses among them and rounds their weights, and
`wiring` makes the network. `induction` takes turns at these until the fit is exact.
"""
