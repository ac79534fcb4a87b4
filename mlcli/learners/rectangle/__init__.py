"""Axis-aligned boxes, and the version space between the tightest and the widest."""
