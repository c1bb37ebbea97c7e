"""The hidden units of a network on a word list, in the terms of its data."""
