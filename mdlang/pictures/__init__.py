"""Drawings of networks, and what all plots share."""

from mdlang.pictures.drawing import draw
