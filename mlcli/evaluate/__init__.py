"""Cross-validation, losses and metrics."""
