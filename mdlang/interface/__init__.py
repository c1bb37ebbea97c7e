"""Where a network meets data: how a step is fed, and what its outputs stand for."""
