"""Task machines, corpora and task files."""
