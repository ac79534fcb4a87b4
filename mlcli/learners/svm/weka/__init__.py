"""WEKA's SMO and SMOreg, for `compat=weka`: the same problems, solved along its paths."""
