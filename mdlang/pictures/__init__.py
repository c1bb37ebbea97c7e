"""Drawings of networks, and what all plots share."""
