"""The search for a network of least description length."""
