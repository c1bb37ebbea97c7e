"""Rules that rewrite words: weighted conjunctions of what stands near a symbol."""
