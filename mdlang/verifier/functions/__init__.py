"""Testing a network against a Python function. A pass here is never a proof."""
