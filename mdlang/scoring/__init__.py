"""What a network costs in bits, and what it predicts."""

from mdlang.scoring.description import Score, score
