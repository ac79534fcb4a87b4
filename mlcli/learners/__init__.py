"""One module or package per learner."""
