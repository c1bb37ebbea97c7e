"""Conventional RNNs to compare with, and the bridge to PyTorch."""

from mdlang.baselines.convert import from_torch, to_torch
