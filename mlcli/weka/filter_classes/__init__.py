"""The declarations of WEKA's filters, by family. `filters.py` lists them."""
