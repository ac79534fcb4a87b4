"""Grids of one fit-and-score task."""
