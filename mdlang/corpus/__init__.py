"""Data in memory, and the files that it comes from."""
