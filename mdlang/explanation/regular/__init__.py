"""Regular languages in a few words: as an expression, or by factors, tiers and counts."""
