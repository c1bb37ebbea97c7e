"""Recognisers that are Boolean combinations of small machines."""
