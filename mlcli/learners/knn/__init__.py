"""Nearest neighbours: an exact search, kept apart from the vote."""
