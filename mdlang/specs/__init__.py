"""Tasks: each is one machine that samples, gives the true chances and is the specification."""
