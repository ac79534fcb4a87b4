"""Supervised learning on ARFF and CSV files, with WEKA's numbers."""

__version__ = "0.1.0"
