"""Tiny recurrent networks chosen by Minimum Description Length."""
