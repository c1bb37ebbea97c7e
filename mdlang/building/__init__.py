"""The compiler from a task's machine to few plain units, in whatever activations a code allows."""
