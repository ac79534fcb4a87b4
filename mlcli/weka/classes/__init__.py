"""A module per WEKA classifier, named as the class in lower case, with its `CLASSIFIER`."""
