"""Learners of rule lists and of decision tables."""
