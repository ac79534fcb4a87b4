"""Learners that combine the answers of other learners."""
