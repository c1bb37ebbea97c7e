"""The `parts` code: an arithmetic code for a network as it is written, but for its names.

One function describes each part to a `Tape`, for writing and for reading alike. A reading tape
ignores the values that it is given, which are then blanks, and returns those that the bits hold.
"""
