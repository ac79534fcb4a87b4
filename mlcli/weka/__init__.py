"""WEKA's flags in, WEKA's layout out."""
