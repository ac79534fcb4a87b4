"""Column transforms, fitted on training rows."""
