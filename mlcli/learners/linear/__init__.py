"""Least squares, logistic regression and the perceptron."""
