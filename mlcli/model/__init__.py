"""A learner with its filters, fitted, and the file that it is saved in."""
