"""Annealing small machines, as tables of moves with counters and a stack or a queue.

A candidate says only where moves go and what they do. Which of them exist, their guards, their
odds and their answers are all worked out from the counts of one walk over the corpus.
"""
