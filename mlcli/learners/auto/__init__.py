"""The best model in one command: a portfolio of learners, and the blend that errs least."""
